//! Tasks, and the ranges and changes of repeated ones.

use kinetra_sbml::xml::Element;
use kinetra_sim::Result;

use super::calculation::{Address, Calculation};
use super::simulations::grid_point;
use super::{fault, finite, members, ordered_members, required, steps, text, unsupported};

/// Keeps the search for the order of functional ranges short.
const MAX_RANGES: usize = 200;

pub(crate) enum Task {
    Single { model: String, simulation: String },
    Repeated(RepeatedTask),
}

pub(crate) struct RepeatedTask {
    pub iterations: usize,
    pub resets: bool,
    pub concatenates: bool,
    /// Each after those that it reads.
    pub ranges: Vec<(String, Range)>,
    pub changes: Vec<SetValue>,
    /// The id of each task in its turn, with the changes before it.
    pub subtasks: Vec<(String, Vec<SetValue>)>,
}

pub(crate) enum Range {
    Uniform { first: f64, last: f64, steps: usize, is_logarithmic: bool },
    Vector(Vec<f64>),
    Functional(Calculation),
}

pub(crate) struct SetValue {
    pub model: String,
    pub address: Address,
    pub calculation: Calculation,
}

pub(super) fn read(element: Element) -> Result<Task> {
    match element.name() {
        "task" => Ok(Task::Single {
            model: required(element, "modelReference")?,
            simulation: required(element, "simulationReference")?,
        }),
        "repeatedTask" => repeated(element).map(Task::Repeated),
        "parameterEstimationTask" => {
            Err(unsupported(element, "state the problem in PEtab for `kinetra fit`"))
        }
        _ => Err(unsupported(element, "use <task> or <repeatedTask>")),
    }
}

fn repeated(element: Element) -> Result<RepeatedTask> {
    let ranges = members(element, "listOfRanges").map(|it| Ok((required(it, "id")?, range(it)?)));
    let ranges = in_order_of_use(element, ranges.collect::<Result<_>>()?)?;
    let subtask = |it: Element| Ok((required(it, "task")?, changes(it)?));
    let subtasks: Vec<_> =
        ordered_members(element, "listOfSubTasks")?.into_iter().map(subtask).collect::<Result<_>>()?;
    if subtasks.is_empty() {
        return Err(fault(element, "<repeatedTask> has no <subTask>; add one"));
    }
    Ok(RepeatedTask {
        iterations: iterations(element, &ranges)?,
        resets: element.flag("resetModel", false)?,
        concatenates: element.flag("concatenate", false)?,
        ranges,
        changes: changes(element)?,
        subtasks,
    })
}

/// The length of the master range. A functional one has that of the shortest of the others.
fn iterations(element: Element, ranges: &[(String, Range)]) -> Result<usize> {
    let master = element.required("range")?;
    let Some((_, range)) = ranges.iter().find(|range| range.0 == master) else {
        return Err(fault(
            element,
            format!("there is no range `{master}` in this task; correct the reference"),
        ));
    };
    let lengths = || ranges.iter().filter_map(|(id, range)| Some((range.length()?, id)));
    let Some(count @ 1..) = range.length().or(lengths().min().map(|it| it.0)) else {
        return Err(fault(element, format!("the range `{master}` has no values; give it some")));
    };
    match lengths().find(|it| it.0 < count) {
        Some((length, id)) => Err(fault(
            element,
            format!("the range `{id}` has {length} values and `{master}` has {count}; lengthen it"),
        )),
        None => Ok(count),
    }
}

fn in_order_of_use(element: Element, mut rest: Vec<(String, Range)>) -> Result<Vec<(String, Range)>> {
    if rest.len() > MAX_RANGES && rest.iter().any(|it| it.1.length().is_none()) {
        return Err(fault(element, format!("the task has more than {MAX_RANGES} ranges; use fewer")));
    }
    let mut ordered = Vec::new();
    while let Some((first, _)) = rest.first() {
        let is_ready = |(_, range): &(String, Range)| match range {
            Range::Functional(calculation) => !rest.iter().any(|other| calculation.reads(&other.0)),
            _ => true,
        };
        let circle =
            || fault(element, format!("the range `{first}` depends on a circle of ranges; break it"));
        let next = rest.iter().position(is_ready).ok_or_else(circle)?;
        ordered.push(rest.remove(next));
    }
    Ok(ordered)
}

fn range(element: Element) -> Result<Range> {
    match element.name() {
        "uniformRange" => {
            let (first, last) = (finite(element, "start")?, finite(element, "end")?);
            let is_logarithmic = match text(element, "type").unwrap_or_default().to_lowercase().as_str() {
                "" | "linear" => false,
                "log" | "log10" | "logarithmic" if first > 0.0 && last > 0.0 => true,
                "log" | "log10" | "logarithmic" => {
                    return Err(fault(element, "a logarithmic range needs a start and an end above 0"));
                }
                other => {
                    return Err(fault(element, format!("type=\"{other}\" is unknown; write linear or log")));
                }
            };
            Ok(Range::Uniform { first, last, steps: steps(element)?, is_logarithmic })
        }
        "vectorRange" => {
            let value = |it: Element| {
                let written = it.node.text().unwrap_or_default().trim();
                written
                    .parse()
                    .map_err(|_| fault(it, format!("`{written}` is not a number; write one like 0.5")))
            };
            element.children().map(value).collect::<Result<_>>().map(Range::Vector)
        }
        "functionalRange" => Calculation::read(element).map(Range::Functional),
        _ => Err(unsupported(element, "list the values in a <vectorRange>")),
    }
}

fn changes(parent: Element) -> Result<Vec<SetValue>> {
    let change = |element: Element| {
        if element.name() != "setValue" {
            return Err(unsupported(element, "a task changes values with <setValue>"));
        }
        let (model, address) = (required(element, "modelReference")?, Address::read(element)?.0);
        let calculation = match element.attribute("range") {
            // Some tools leave out the math where it is just the range.
            Some(range) if element.child("math")?.is_none() => {
                let math = kinetra_sim::Ast::Symbol(range.to_owned());
                Calculation { variables: Vec::new(), parameters: Vec::new(), math }
            }
            _ => Calculation::read(element)?,
        };
        Ok(SetValue { model, address, calculation })
    };
    members(parent, "listOfChanges").map(change).collect()
}

impl Range {
    fn length(&self) -> Option<usize> {
        match self {
            Range::Uniform { steps, .. } => Some(steps.saturating_add(1)),
            Range::Vector(values) => Some(values.len()),
            Range::Functional(_) => None,
        }
    }

    /// The value in an iteration, or the calculation that gives it.
    pub fn value(&self, index: usize) -> std::result::Result<f64, &Calculation> {
        match *self {
            Range::Uniform { first, .. } if index == 0 => Ok(first),
            Range::Uniform { first, last, steps, is_logarithmic: true } if index < steps => {
                Ok(10f64.powf(grid_point(first.log10(), last.log10(), steps, index)))
            }
            Range::Uniform { first, last, steps, .. } => Ok(grid_point(first, last, steps, index)),
            Range::Vector(ref values) => Ok(values[index]),
            Range::Functional(ref calculation) => Err(calculation),
        }
    }
}
