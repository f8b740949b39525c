//! Math with its variables and parameters, and what a variable means in a model.

use kinetra_sbml::xml::{Element, read_math};
use kinetra_sim::{Ast, Result};

use super::{fault, kisao_number, members, required, text};
use crate::statistic::Statistic;

pub(crate) struct Calculation {
    pub variables: Vec<Variable>,
    pub parameters: Vec<(String, f64)>,
    pub math: Ast,
}

pub(crate) struct Variable {
    pub id: String,
    pub address: Address,
    pub task: Option<String>,
    pub model: Option<String>,
    pub statistic: Option<Statistic>,
    /// The tasks over which the statistic is taken; all of them if there are none.
    pub applied: Vec<String>,
}

/// A value of a model.
#[derive(Clone, Default)]
pub(crate) struct Address {
    /// An XPath, or `#` and the id of a range. The time has none.
    pub target: Option<String>,
    /// `None` for what the id means in the model's math.
    pub measure: Option<Measure>,
    pub is_rate: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Measure {
    Amount,
    Concentration,
    Particles,
}

const TIME: u32 = 832;
const RATE_OF_CHANGE: u32 = 834;

/// The KiSAO number of a symbol or a term, also of the URNs that came before those.
fn term_number(term: &str) -> Option<u32> {
    match term.strip_prefix("urn:sedml:symbol:") {
        Some("time") => Some(TIME),
        Some("amount") => Some(836),
        Some("particleNumber") => Some(837),
        Some("concentration") => Some(838),
        _ => kisao_number(term),
    }
}

impl Address {
    /// Tools disagree on which attribute holds a term, so any may.
    pub fn read(element: Element) -> Result<(Self, Option<Statistic>)> {
        let mut address = Self { target: text(element, "target"), ..Self::default() };
        let (mut statistic, mut is_time) = (None, false);
        for term in ["symbol", "term", "dimensionTerm"].into_iter().filter_map(|name| element.attribute(name))
        {
            let number = term_number(term);
            address.is_rate |= matches!(number, Some(652..=655 | RATE_OF_CHANGE));
            match number {
                Some(TIME) => is_time = true,
                Some(836 | 654) => address.measure = Some(Measure::Amount),
                Some(837 | 653) => address.measure = Some(Measure::Particles),
                Some(838 | 652) => address.measure = Some(Measure::Concentration),
                // A flux is the value of a reaction.
                Some(639 | 655 | RATE_OF_CHANGE) => {}
                _ => {
                    let remedy = "use the time, an amount, a concentration, a rate or a statistic";
                    let unknown = || fault(element, format!("the term `{term}` is not supported; {remedy}"));
                    statistic = Some(number.and_then(Statistic::of_kisao).ok_or_else(unknown)?);
                }
            }
        }
        let second = element.attribute("symbol2").map(term_number);
        if element.attribute("target2").is_some() || second.is_some_and(|it| it != Some(TIME)) {
            return Err(fault(element, "only derivatives by the time are supported; use `symbol2` for it"));
        }
        if is_time {
            address.target = None;
        } else if address.target.is_none() {
            return Err(fault(element, format!("<{}> names nothing; give it a target", element.name())));
        }
        Ok((address, statistic))
    }

    /// The id in a target such as `#dose`.
    pub fn fragment(&self) -> Option<&str> {
        self.target.as_ref()?.strip_prefix('#')
    }
}

impl Calculation {
    pub fn read(element: Element) -> Result<Self> {
        let parameter = |it: Element| {
            it.required("value")?;
            Ok((required(it, "id")?, it.number("value")?.unwrap_or(f64::NAN)))
        };
        let missing = || fault(element, format!("<{}> has no <math>; add it", element.name()));
        Ok(Self {
            variables: members(element, "listOfVariables").map(variable).collect::<Result<_>>()?,
            parameters: members(element, "listOfParameters").map(parameter).collect::<Result<_>>()?,
            math: read_math(element)?.ok_or_else(missing)?.ast,
        })
    }

    /// Whether it reads the range `id`, by that name or through a variable.
    pub fn reads(&self, id: &str) -> bool {
        fn names(math: &Ast, id: &str) -> bool {
            match math {
                Ast::Symbol(symbol) => symbol == id,
                Ast::Apply(_, operands) | Ast::Call(_, operands) => operands.iter().any(|it| names(it, id)),
                _ => false,
            }
        }
        self.variables.iter().any(|it| it.address.fragment() == Some(id)) || names(&self.math, id)
    }
}

fn variable(element: Element) -> Result<Variable> {
    let (address, statistic) = Address::read(element)?;
    let applied = members(element, "listOfAppliedDimensions").map(|it| required(it, "target"));
    Ok(Variable {
        id: required(element, "id")?,
        address,
        task: text(element, "taskReference"),
        model: text(element, "modelReference"),
        statistic,
        applied: applied.collect::<Result<_>>()?,
    })
}
