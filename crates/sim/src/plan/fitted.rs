//! The plan of an experiment: its parameters are variables, and its rows are at the times of its data.

use kinetra_model::Target;
use rustc_hash::FxHashMap;

use super::changes::{Amount, check_initial_form, refuse_repeats};
use super::clock::Clock;
use super::formula::Formula;
use super::{Plan, Schedule, SteadyTest};
use crate::definition::{Output, Quantity, Simulation, SteadyState};
use crate::error::{Error, Result};
use crate::model::Model;
use crate::selection::parse_settable;
use crate::suggestion::nearest;

/// The variables of the plans of one model. One that names a settable selection is its initial value.
#[derive(Clone, Debug)]
pub struct NamedVariables {
    model: Model,
    indices: FxHashMap<String, usize>,
    /// By variable.
    targets: Vec<Option<Target>>,
}

/// When a row is wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// In the model's unit and with the shift; infinite for the steady state that follows the last change.
    pub time: f64,
    /// Whether it sees the state before a jump at that time.
    pub is_before: bool,
}

impl NamedVariables {
    /// Looks up `names`, in whose order a run is given its variables.
    pub fn new(model: &Model, names: &[&str]) -> Result<Self> {
        let targets: Vec<_> = names.iter().map(|name| parse_settable(name, model.symbols()).ok()).collect();
        let set: Vec<Target> = targets.iter().flatten().copied().collect();
        set.iter().try_for_each(|&target| check_initial_form(model.structure(), target))?;
        refuse_repeats(set.into_iter(), model.symbols())?;
        let indices = names.iter().map(|&name| name.to_owned()).zip(0..).collect();
        Ok(Self { model: model.clone(), indices, targets })
    }

    /// The variable of this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }

    /// Whether `variable` is something of the model.
    pub fn is_settable(&self, variable: usize) -> bool {
        self.targets[variable].is_some()
    }

    /// Plans `simulation` with a row for each of `samples`, in place of its own output and end. Also returns the
    /// row of each sample.
    ///
    /// `initial_values` are targets with formulas over the variables. In the formula of a change, the name of a
    /// settable selection is its value in the run, as in any simulation.
    pub fn plan(
        &self,
        simulation: &Simulation,
        initial_values: &[(String, String)],
        samples: &[Sample],
    ) -> Result<(Plan, Vec<usize>)> {
        let free = |name: &str| self.find(name).filter(|&variable| !self.is_settable(variable));
        let (spanning, last) = spanning(&self.model, simulation, samples)?;
        let mut plan = Plan::reading(&self.model, &spanning, &free)?;
        plan.clock.end = last;
        plan.variables = self.targets.len();
        for (name, formula) in initial_values {
            let value = self.initial_value(name, formula);
            plan.overrides.push(value.map_err(|error| error.within(format_args!("the initial `{name}`")))?);
        }
        refuse_repeats(plan.overrides.iter().map(|entry| entry.0), self.model.symbols())?;
        let own: Vec<usize> = plan.overrides.iter().map(|entry| entry.0.symbol).collect();
        for (variable, target) in self.targets.iter().enumerate() {
            let target = target.filter(|target| !own.contains(&target.symbol));
            plan.overrides.extend(target.map(|target| (target, Amount::Variable(variable))));
        }
        let rows = plan.sample_at(samples)?;
        Ok((plan, rows))
    }

    fn initial_value(&self, name: &str, text: &str) -> Result<(Target, Amount)> {
        let target = parse_settable(name, self.model.symbols())?;
        check_initial_form(self.model.structure(), target)?;
        let formula = Formula::parse(text, &self.model, &|name| self.find(name))?;
        if let Some(read) = formula.inputs.first().map(|input| input.text(&self.model)) {
            return Err(Error::definition(format!(
                "`{read}` has no value before the initialization; use numbers and the parameters of the problem{}",
                nearest(&read, self.indices.keys().map(String::as_str))
            )));
        }
        Ok((target, Amount::of_formula(formula)))
    }

    /// Whether the selection that `variable` names has its value all through each run of `plan`.
    pub fn is_constant_in(&self, variable: usize, plan: &Plan) -> bool {
        let Some(target) = self.targets[variable] else { return false };
        let sets_it = |entry: &(Target, Amount)| entry.0.symbol == target.symbol;
        let is_own = |entry: &(Target, Amount)| matches!(entry.1, Amount::Variable(it) if it == variable);
        plan.is_fixed_parameter(target)
            && plan.overrides.iter().any(|entry| sets_it(entry) && is_own(entry))
            && !plan.instants.iter().flat_map(|instant| &instant.values).any(sets_it)
            && plan.dosages.iter().all(|dosage| dosage.target.symbol != target.symbol)
    }
}

/// `simulation` with an end that covers all that happens, and the time at which the last thing does.
fn spanning(model: &Model, simulation: &Simulation, samples: &[Sample]) -> Result<(Simulation, f64)> {
    let clock = Clock::of_start(model, simulation)?;
    let finite = samples.iter().map(|sample| sample.time - clock.shift).filter(|time| time.is_finite());
    let mut last = finite.fold(clock.start, f64::max);
    for time in simulation.changes.iter().flat_map(|change| &change.times) {
        last = last.max(clock.convert(time)?);
    }
    for dose in &simulation.doses {
        let every = dose.every.as_ref().map_or(Ok(0.0), |every| clock.convert(every))?;
        last = last.max(clock.convert(&dose.time)? + dose.count.saturating_sub(1) as f64 * every);
    }
    // A simulation must have a length, which a plan need not.
    let end = if last > clock.start { last } else { last + last.abs().max(1.0) };
    let unit = simulation.time_unit.as_ref().and(model.time_unit()).cloned();
    let (end, output) = (Quantity::new(end, unit), Output::IntegratorSteps);
    Ok((Simulation { end, output, ..simulation.clone() }, last))
}

/// For fits.
#[doc(hidden)]
impl Plan {
    /// Makes the output one row for each distinct sample, and returns the row of each. Unless one is at an
    /// infinite time, the run ends at the last.
    pub fn sample_at(&mut self, samples: &[Sample]) -> Result<Vec<usize>> {
        self.final_steady_state = None;
        if samples.iter().any(|sample| sample.time == f64::INFINITY) {
            let SteadyState { absolute_tolerance, relative_tolerance, max_time, .. } = SteadyState::default();
            let usual = SteadyTest { absolute_tolerance, relative_tolerance, max_time: max_time.value };
            self.final_steady_state = Some(self.steady_state.unwrap_or(usual));
        }
        let (schedule, rows) = Schedule::of_samples(samples, &self.clock, &self.instants)?;
        if self.final_steady_state.is_none() {
            self.clock.end = schedule.rows.last().map_or(self.clock.start, |row| row.time);
            self.instants.retain(|instant| instant.time <= self.clock.end);
        }
        self.schedule = Some(schedule);
        Ok(rows)
    }
}
