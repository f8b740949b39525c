//! A SED-ML file as it was written. A fault stays with the element that has it, so that the others still run.

pub(crate) mod calculation;
pub(crate) mod models;
pub(crate) mod outputs;
pub(crate) mod simulations;
pub(crate) mod styles;
pub(crate) mod tasks;

use kinetra_sbml::xml::{Element, File, Source};
use kinetra_sim::{Error, Result, nearest};
use rustc_hash::FxHashMap;

use calculation::Calculation;

pub(crate) struct Document {
    pub version: usize,
    pub models: Items<models::ModelDefinition>,
    pub simulations: Items<simulations::SimulationDefinition>,
    pub tasks: Items<tasks::Task>,
    pub generators: Items<Generator>,
    pub outputs: Items<outputs::Output>,
    pub styles: Items<styles::StyleDefinition>,
}

pub(crate) struct Generator {
    pub name: String,
    pub calculation: Calculation,
}

/// The elements of one list, by id and in their order.
pub(crate) struct Items<T> {
    kind: &'static str,
    items: Vec<(String, Result<T>)>,
    positions: FxHashMap<String, usize>,
}

impl Document {
    pub fn read(source: &Source) -> Result<Self> {
        if !source.text.contains("sedML") {
            let remedy = match source.text.contains("<sbml") {
                true => "run a model with `kinetra simulate`",
                false => "check that it is the right file",
            };
            return Err(source
                .error(format!("this is neither SED-ML nor a COMBINE archive; {remedy}"))
                .into());
        }
        let file = File::parse_any(source, "sedML")?;
        let root = file.root();
        if root.name() != "sedML" {
            return Err(fault(
                root,
                format!("the root is <{}>, not <sedML>; name a SED-ML file", root.name()),
            ));
        }
        if let Some(level) = root.attribute("level").filter(|&level| level != "1") {
            return Err(fault(root, format!("SED-ML Level {level} is not supported; export Level 1")));
        }
        let shared = simulations::parameters(root)?;
        Ok(Self {
            version: count(root, "version")?.unwrap_or(1),
            models: Items::read(root, "listOfModels", "model", models::read)?,
            simulations: Items::read(root, "listOfSimulations", "simulation", |it| {
                simulations::read(it, &shared)
            })?,
            tasks: Items::read(root, "listOfTasks", "task", tasks::read)?,
            generators: Items::read(root, "listOfDataGenerators", "data generator", |element| {
                let variables = members(element, "listOfVariables").collect::<Vec<_>>();
                let named = match variables[..] {
                    [variable]
                        if element.attribute("name").is_none() && variable.attribute("name").is_some() =>
                    {
                        variable
                    }
                    _ => element,
                };
                Ok(Generator { name: name_or_id(named), calculation: Calculation::read(element)? })
            })?,
            outputs: Items::read(root, "listOfOutputs", "output", outputs::read)?,
            styles: Items::read(root, "listOfStyles", "style", styles::read)?,
        })
    }
}

impl<T> Items<T> {
    fn read(
        root: Element,
        list: &str,
        kind: &'static str,
        read: impl Fn(Element) -> Result<T>,
    ) -> Result<Self> {
        let mut all = Self { kind, items: Vec::new(), positions: FxHashMap::default() };
        for element in members(root, list) {
            let id = element.required("id")?;
            let position = *all.positions.entry(id.to_owned()).or_insert(all.items.len());
            match all.items.get_mut(position) {
                Some(first) => {
                    first.1 = Err(fault(element, format!("a second {kind} has the id `{id}`; rename it")))
                }
                None => all.items.push((id.to_owned(), read(element))),
            }
        }
        Ok(all)
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.positions.get(id).copied()
    }

    pub fn get(&self, id: &str) -> Result<&T> {
        let Some(position) = self.position(id) else {
            let hint = nearest(id, self.items.iter().map(|item| item.0.as_str()));
            let remedy = if hint.is_empty() { "; correct the reference" } else { &hint };
            return Err(Error::definition(format!("there is no {} `{id}`{remedy}", self.kind)));
        };
        self.items[position].1.as_ref().map_err(Error::clone)
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.items.iter().map(|item| item.0.as_str())
    }
}

/// The elements in the child `list`.
fn members<'a>(parent: Element<'a>, list: &str) -> impl Iterator<Item = Element<'a>> {
    parent.children().filter(move |child| child.name() == list).flat_map(Element::children)
}

/// The same, by their attribute `order`. Those without one come last.
fn ordered_members<'a>(parent: Element<'a>, list: &str) -> Result<Vec<Element<'a>>> {
    let keyed = members(parent, list).map(|it| Ok((it.number("order")?.unwrap_or(f64::INFINITY), it)));
    let mut keyed = keyed.collect::<Result<Vec<_>>>()?;
    keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(keyed.into_iter().map(|entry| entry.1).collect())
}

fn fault(element: Element, message: impl Into<String>) -> Error {
    element.error(message).into()
}

fn unsupported(element: Element, remedy: &str) -> Error {
    fault(element, format!("<{}> is not supported; {remedy}", element.name()))
}

fn text(element: Element, name: &str) -> Option<String> {
    element.attribute(name).map(str::to_owned)
}

fn required(element: Element, name: &str) -> Result<String> {
    Ok(element.required(name)?.to_owned())
}

fn name_or_id(element: Element) -> String {
    text(element, "name").or_else(|| text(element, "id")).unwrap_or_default()
}

fn finite(element: Element, name: &str) -> Result<f64> {
    let written = element.required(name)?;
    let number = element.number(name)?.filter(|number| number.is_finite());
    number.ok_or_else(|| fault(element, format!("{name}=\"{written}\" must be a finite number")))
}

fn count(element: Element, name: &str) -> Result<Option<usize>> {
    match element.number(name)? {
        Some(number) if number < 0.0 || number.fract() != 0.0 => {
            Err(fault(element, format!("{name}=\"{number}\" must be a whole number, 0 or more")))
        }
        number => Ok(number.map(|number| number as usize)),
    }
}

/// Before Version 4 the number of steps was called that of the points.
fn steps(element: Element) -> Result<usize> {
    let steps = count(element, "numberOfSteps")?.or(count(element, "numberOfPoints")?);
    steps.ok_or_else(|| {
        fault(element, format!("<{}> lacks the attribute `numberOfSteps`; add it", element.name()))
    })
}

/// The number in a KiSAO id, however it is spelt.
fn kisao_number(id: &str) -> Option<u32> {
    let id = id.to_ascii_uppercase();
    id.rsplit_once("KISAO")?.1.strip_prefix([':', '_'])?.parse().ok()
}
