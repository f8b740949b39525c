//! What is set, to what, and when.

use std::sync::Arc;

use kinetra_model::{Structure, Symbols, Target};
use rustc_hash::FxHashMap;

use super::clock::Clock;
use super::dosage::Dosage;
use super::formula::{Formula, VariableNamed};
use crate::definition::{Dose, Quantity, Simulation, Value};
use crate::dual::Dual;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::selection::{Selection, name_of, parse_settable};

/// A value in the unit of its target.
#[derive(Clone, Debug)]
pub(crate) enum Amount {
    Number(f64),
    /// The variable of a scan or a fit with this index.
    Variable(usize),
    Formula(Arc<Formula>),
}

impl Amount {
    pub fn of_formula(formula: Formula) -> Self {
        formula.as_variable().map_or_else(|| Amount::Formula(Arc::new(formula)), Amount::Variable)
    }

    /// What it reads of the run.
    pub fn selections(&self) -> &[Selection] {
        match self {
            Amount::Formula(formula) => &formula.inputs,
            Amount::Number(_) | Amount::Variable(_) => &[],
        }
    }

    /// The variables that it reads.
    pub fn variables(&self) -> Vec<usize> {
        match self {
            Amount::Number(_) => Vec::new(),
            Amount::Variable(index) => vec![*index],
            Amount::Formula(formula) => formula.variables(),
        }
    }

    pub fn evaluate(&self, engine: &mut impl Engine, variables: &[f64]) -> Dual {
        match self {
            Amount::Number(value) => Dual::from(*value),
            Amount::Variable(index) => {
                Dual { value: variables[*index], tangent: engine.variable_tangent(*index) }
            }
            Amount::Formula(formula) => formula.evaluate(engine, variables),
        }
    }
}

/// All that the changes and the doses do at one time.
#[derive(Clone, Debug, Default)]
pub(crate) struct Instant {
    pub time: f64,
    pub values: Vec<(Target, Amount)>,
    /// The index of the dosage of each dose that starts.
    pub doses: Vec<usize>,
    pub has_bolus: bool,
}

impl Instant {
    /// Whether a value may jump, so that it has a row before and a row after. An infusion makes none jump.
    pub fn is_jump(&self) -> bool {
        self.has_bolus || !self.values.is_empty() || self.doses.is_empty()
    }
}

fn in_unit_of(target: Target, quantity: &Quantity, symbols: &Symbols) -> Result<f64> {
    let refuse = |cause: String| {
        Error::definition(format!("`{}` cannot be set to {quantity}: {cause}", name_of(target, symbols)))
    };
    let value = match (&quantity.unit, quantity.unit.as_ref().and_then(|_| symbols.unit_of(target))) {
        (None, _) => quantity.value,
        (Some(from), Some(to)) => {
            from.convert(quantity.value, &to).map_err(|error| refuse(error.to_string()))?
        }
        (Some(_), None) => {
            return Err(refuse("the model declares no unit for it; give a bare number".to_owned()));
        }
    };
    if value.is_finite() { Ok(value) } else { Err(refuse("that is not a finite number".to_owned())) }
}

/// Resolves the values that are set before an initialization.
pub(crate) fn initial_values(
    structure: &Structure,
    changes: &[(String, Quantity)],
) -> Result<Vec<(Target, f64)>> {
    let symbols = &structure.symbols;
    let mut values = Vec::with_capacity(changes.len());
    for (name, quantity) in changes {
        let target = parse_settable(name, symbols)?;
        check_initial_form(structure, target)?;
        values.push((target, in_unit_of(target, quantity, symbols)?));
    }
    refuse_repeats(values.iter().map(|value| value.0), symbols)?;
    Ok(values)
}

pub(super) fn check_initial_form(structure: &Structure, target: Target) -> Result<()> {
    let symbols = &structure.symbols;
    if structure.initial.accepts(target, symbols) {
        return Ok(());
    }
    let [name, other] =
        [target.form, symbols[target.symbol].form].map(|form| name_of(Target { form, ..target }, symbols));
    Err(Error::definition(format!(
        "`{name}` cannot be set, since the initial size of its compartment depends on it; set `{other}`"
    )))
}

pub(super) fn refuse_repeats(
    targets: impl ExactSizeIterator<Item = Target>,
    symbols: &Symbols,
) -> Result<()> {
    if targets.len() < 2 {
        return Ok(());
    }
    let mut seen = FxHashMap::default();
    for target in targets {
        let Some(earlier) = seen.insert(target.symbol, target) else { continue };
        let (earlier, later) = (name_of(earlier, symbols), name_of(target, symbols));
        let how = if earlier == later { "twice".to_owned() } else { format!("together with `{earlier}`") };
        return Err(Error::definition(format!("`{later}` is set {how}; keep one of the two")));
    }
    Ok(())
}

/// The instants of a simulation, and the dosage of each of its doses.
pub(super) fn instants(
    model: &Model,
    clock: &Clock,
    simulation: &Simulation,
    variable: VariableNamed,
) -> Result<(Vec<Instant>, Vec<Dosage>)> {
    let (mut separate, mut dosages) = (Vec::new(), Vec::new());
    for (index, change) in simulation.changes.iter().enumerate() {
        let place = |error: Error| error.within(format_args!("changes[{index}]"));
        let values: Vec<_> = change
            .values
            .iter()
            .map(|(name, value)| resolve(model, name, value, variable))
            .collect::<Result<_>>()
            .map_err(place)?;
        for time in &change.times {
            let time =
                clock.convert(time).and_then(|time| clock.within_run(time, "the change")).map_err(place)?;
            separate.push(Instant { time, values: values.clone(), ..Instant::default() });
        }
    }
    for (index, dose) in simulation.doses.iter().enumerate() {
        let dosage = Dosage::new(dose, model, clock).map_err(|error| error.within(dose))?;
        let has_bolus = dosage.duration.is_none();
        for time in start_times(dose, &dosage, clock).map_err(|error| error.within(dose))? {
            separate.push(Instant { time, values: Vec::new(), doses: vec![index], has_bolus });
        }
        dosages.push(dosage);
    }
    let instants = merge(separate, clock);
    for instant in &instants {
        refuse_repeats(instant.values.iter().map(|value| value.0), model.symbols())
            .map_err(|error| error.within(format_args!("the changes at {}", clock.describe(instant.time))))?;
    }
    Ok((instants, dosages))
}

fn start_times(dose: &Dose, dosage: &Dosage, clock: &Clock) -> Result<Vec<f64>> {
    let (first, every) = (clock.convert(&dose.time)?, dosage.every.unwrap_or(0.0));
    (0..dose.count).map(|index| clock.within_run(first + index as f64 * every, "the dose")).collect()
}

fn resolve(model: &Model, name: &str, value: &Value, variable: VariableNamed) -> Result<(Target, Amount)> {
    let target = parse_settable(name, model.symbols())?;
    let amount = match value {
        Value::Quantity(quantity) => Amount::Number(in_unit_of(target, quantity, model.symbols())?),
        Value::Formula(text) => {
            let formula = Formula::parse(text, model, variable)
                .map_err(|error| error.within(format_args!("the formula for `{name}`")))?;
            Amount::of_formula(formula)
        }
    };
    Ok((target, amount))
}

/// Sorts by time, and joins the times that coincide.
fn merge(mut separate: Vec<Instant>, clock: &Clock) -> Vec<Instant> {
    separate.sort_by(|a, b| a.time.total_cmp(&b.time));
    let mut merged = Vec::with_capacity(separate.len());
    for mut instant in separate {
        let joined = instant_at(&mut merged, instant.time, clock);
        joined.values.append(&mut instant.values);
        joined.doses.append(&mut instant.doses);
        joined.has_bolus |= instant.has_bolus;
    }
    merged
}

/// Finds or inserts the instant at `time`. Times that differ by rounding alone, such as `0.3` and `0.1 + 0.2`,
/// are one. Those merely closer than the resolution are not, so the shortest infusion still delivers its dose.
pub(super) fn instant_at<'a>(instants: &'a mut Vec<Instant>, time: f64, clock: &Clock) -> &'a mut Instant {
    let rounding = 8.0 * f64::EPSILON * time.abs().max(-clock.start);
    let time =
        [clock.start, clock.end].into_iter().find(|end| (end - time).abs() <= rounding).unwrap_or(time);
    let index = instants.partition_point(|instant| instant.time < time - rounding);
    if instants.get(index).is_none_or(|instant| instant.time > time + rounding) {
        instants.insert(index, Instant { time, ..Instant::default() });
    }
    &mut instants[index]
}
