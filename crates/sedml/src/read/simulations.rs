//! Simulations and their algorithms.

use kinetra_sbml::xml::Element;
use kinetra_sim::Result;

use super::{fault, finite, kisao_number, members, steps, unsupported};
use crate::kisao::ANY_ALGORITHM;

pub(crate) struct SimulationDefinition {
    pub span: Span,
    /// Its number in KiSAO.
    pub algorithm: u32,
    /// Those of the whole file first.
    pub parameters: Vec<AlgorithmParameter>,
}

/// How far a run goes, and where it has rows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Span {
    Course {
        initial: f64,
        first: f64,
        last: f64,
        steps: usize,
    },
    /// One row, this much later than the model's clock.
    Step(f64),
    Steady,
}

#[derive(Clone)]
pub(crate) struct AlgorithmParameter {
    pub term: u32,
    pub value: String,
    pub is_shared: bool,
}

pub(super) fn read(element: Element, shared: &[AlgorithmParameter]) -> Result<SimulationDefinition> {
    let span = match element.name() {
        "uniformTimeCourse" => course(element)?,
        "oneStep" => match finite(element, "step")? {
            step @ 0.0.. => Span::Step(step),
            step => return Err(fault(element, format!("step=\"{step}\" must not be negative"))),
        },
        "steadyState" => Span::Steady,
        _ => return Err(unsupported(element, "use <uniformTimeCourse>, <oneStep> or <steadyState>")),
    };
    let mut simulation = SimulationDefinition { span, algorithm: ANY_ALGORITHM, parameters: shared.to_vec() };
    if let Some(algorithm) = element.child("algorithm")? {
        simulation.algorithm = term(algorithm)?;
        simulation.parameters.extend(parameters(algorithm)?);
    }
    Ok(simulation)
}

fn course(element: Element) -> Result<Span> {
    let initial = finite(element, "initialTime")?;
    let (first, last) = (finite(element, "outputStartTime")?, finite(element, "outputEndTime")?);
    if !(initial <= first && first <= last) {
        let order = "initialTime, outputStartTime and outputEndTime";
        return Err(fault(element, format!("{order} are {initial}, {first} and {last}; make them ascend")));
    }
    Ok(Span::Course { initial, first, last, steps: steps(element)? })
}

pub(super) fn parameters(parent: Element) -> Result<Vec<AlgorithmParameter>> {
    let is_shared = parent.name() == "sedML";
    let read = |it: Element| {
        let value = it.attribute("value").unwrap_or_default().to_owned();
        Ok(AlgorithmParameter { term: term(it)?, value, is_shared })
    };
    const NULL: Option<u32> = Some(629);
    let is_set = |it: &Element| it.attribute("value").is_some_and(|value| kisao_number(value) != NULL);
    members(parent, "listOfAlgorithmParameters").filter(is_set).map(read).collect()
}

fn term(element: Element) -> Result<u32> {
    let id = element.required("kisaoID")?;
    kisao_number(id)
        .ok_or_else(|| fault(element, format!("`{id}` is no KiSAO id; write one like KISAO:0000019")))
}

impl Span {
    pub fn rows(self) -> usize {
        if let Span::Course { steps, .. } = self { steps.saturating_add(1) } else { 1 }
    }
}

/// Point `index` of a stretch that is cut into equal `steps`. The last is exactly its end.
pub(crate) fn grid_point(first: f64, last: f64, steps: usize, index: usize) -> f64 {
    if index == steps { last } else { first + (last - first) * index as f64 / steps as f64 }
}
