//! Reads and writes selections.

use kinetra_model::{Form, Kind, Symbols, Target};

use super::{Reading, Selection};
use crate::error::{Error, Result};
use crate::layout::ValueType;
use crate::model::Model;
use crate::suggestion::nearest;

/// How many names an error lists if none is near.
const MOST_LISTED: usize = 5;

/// Whether `name(...)` is a selection, and no function of a formula.
pub fn is_selection_function(name: &str) -> bool {
    functions().any(|function| function == name)
}

fn functions() -> impl Iterator<Item = &'static str> {
    ["initial", "value"].into_iter().chain(ValueType::ALL.into_iter().filter_map(ValueType::function))
}

/// The function and the argument of `function(argument)`.
pub(super) fn call(text: &str) -> Option<(&str, &str)> {
    let (function, argument) = text.trim().strip_suffix(')')?.split_once('(')?;
    Some((function.trim(), argument.trim()))
}

impl Selection {
    pub fn parse(text: &str, model: &Model) -> Result<Self> {
        match call(text) {
            Some(("initial", inner)) => Reading::parse(inner, model).map(Selection::Initial),
            _ => Reading::parse(text.trim(), model).map(Selection::from),
        }
    }

    /// The text that [`parse`](Self::parse) reads as this selection.
    pub fn text(self, model: &Model) -> String {
        let (reading, subject) = (self.reading(), self.reading().subject(model));
        let transient = match reading.value_type(model).function() {
            Some(function) => format!("{function}({subject})"),
            None => subject,
        };
        if self.is_initial() { format!("initial({transient})") } else { transient }
    }
}

impl Reading {
    fn parse(text: &str, model: &Model) -> Result<Self> {
        let symbols = model.symbols();
        match call(text) {
            None if text == "time" => Ok(Self::Time),
            None | Some(("value", _)) => parse_target(text, symbols).map(Self::Value),
            Some(("rateOf", "time")) => Ok(Self::RateOfTime),
            Some(("rateOf", inner)) if call(inner).is_some_and(|(function, _)| function != "value") => {
                Err(Error::definition(format!(
                    "`{text}` is no selection: `rateOf` takes an id or `[S]`; an initial rate is `initial(rateOf(x))`"
                )))
            }
            Some(("rateOf", inner)) => parse_target(inner, symbols).map(Self::Rate),
            Some(("initial", _)) => {
                Err(Error::definition(format!("`{text}` is an initial value already; write `initial` once")))
            }
            Some((function, name)) => Self::find(function, name, model),
        }
    }

    fn find(function: &str, name: &str, model: &Model) -> Result<Self> {
        let remedy =
            |hint: String| if hint.is_empty() { "; see `kinetra info --layout`".to_owned() } else { hint };
        let Some(value_type) = ValueType::ALL.into_iter().find(|it| it.function() == Some(function)) else {
            let hint = remedy(nearest(function, functions()));
            return Err(Error::definition(format!("no selection has the function `{function}`{hint}")));
        };
        let readings = value_type.readings(model);
        let names = || readings.iter().map(|reading| reading.subject(model));
        if let Some(position) = names().position(|other| other == name) {
            return Ok(readings[position]);
        }
        let hint = match nearest(name, names()) {
            _ if readings.is_empty() => format!(", nor any other {value_type}"),
            hint if hint.is_empty() && readings.len() <= MOST_LISTED => {
                format!("; `{function}` takes `{}`", names().collect::<Vec<_>>().join("`, `"))
            }
            hint => remedy(hint),
        };
        Err(Error::definition(format!("the model has no `{function}({name})`{hint}")))
    }

    /// What it is of, as the argument of its function.
    pub fn subject(self, model: &Model) -> String {
        let (symbols, equations) = (model.symbols(), model.equations());
        match self {
            Self::Time | Self::RateOfTime => "time".to_owned(),
            Self::Value(target) | Self::Rate(target) | Self::Noise(target) => name_of(target, symbols),
            Self::ParticleFlux(symbol) | Self::ParticleNoise(symbol) | Self::TransitionTime(symbol) => {
                symbols[symbol].id.clone()
            }
            Self::Propensity { reaction, is_backward } => {
                format!("{}{}", symbols[reaction].id, if is_backward { ".backward" } else { "" })
            }
            Self::TotalMass(moiety) | Self::DependentMass(moiety) => {
                symbols[model.conservation().dependents[moiety].symbol].id.clone()
            }
            Self::EventTrigger(event) | Self::EventDelay(event) | Self::EventPriority(event) => {
                equations.events[event].name.clone()
            }
            Self::EventAssignment(event, index) => {
                let event = &equations.events[event];
                format!("{}.{}", event.name, symbols[event.assignments[index].0.symbol].id)
            }
            Self::EventRoot(event, index) | Self::EventRootState(event, index) => {
                format!("{}.root{}", equations.events[event].name, index + 1)
            }
            Self::Discontinuity(excerpt) | Self::DelayValue(excerpt) | Self::DelayLag(excerpt) => {
                equations.excerpts[excerpt].name.clone()
            }
        }
    }
}

fn enclosed<'a>(text: &'a str, opening: &str, closing: &str) -> Option<&'a str> {
    Some(text.strip_prefix(opening)?.strip_suffix(closing)?.trim())
}

pub(super) fn parse_target(text: &str, symbols: &Symbols) -> Result<Target> {
    let (id, form) = match enclosed(text, "[", "]") {
        Some(id) => (id, Form::Concentration),
        None => (enclosed(text, "value(", ")").unwrap_or(text), Form::Extensive),
    };
    let Some(symbol) = symbols.find(id) else {
        let candidates = symbols.iter().filter(|it| form == Form::Extensive || it.kind == Kind::Species);
        let spell = |id: &str| if form == Form::Concentration { format!("[{id}]") } else { id.to_owned() };
        let hint = nearest(&spell(id), candidates.map(|symbol| spell(&symbol.id)));
        let remedy = if hint.is_empty() { "; `kinetra info` lists its ids" } else { &hint };
        return Err(Error::definition(format!("the model has no `{id}`{remedy}")));
    };
    if form == Form::Concentration && symbols[symbol].kind != Kind::Species {
        return Err(Error::definition(format!(
            "`{text}` is a concentration, but `{id}` is not a species; write `{id}`"
        )));
    }
    Ok(Target { symbol, form })
}

/// The name that selects `target`.
pub(crate) fn name_of(target: Target, symbols: &Symbols) -> String {
    match (symbols[target.symbol].id.as_str(), target.form) {
        (id, Form::Concentration) => format!("[{id}]"),
        ("time", Form::Extensive) => "value(time)".to_owned(),
        (id, Form::Extensive) => id.to_owned(),
    }
}
