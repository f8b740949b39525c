//! The checks of a simulation that need no model.

use super::checks::{require, require_distinct, require_time, validate_preinit_changes};
use super::{Dose, MAX_DOSES, Output, Presimulation, Quantity, Simulation};
use crate::{Error, Result};

/// Times that differ by less than this share of a run's extent are the same time.
const RELATIVE_TIME_RESOLUTION: f64 = 1e-9;

impl Simulation {
    /// Checks all that can be checked without a model.
    pub fn validate(&self) -> Result<()> {
        self.validate_span()?;
        validate_preinit_changes(&self.preinit_changes)?;
        for change in &self.changes {
            change.validate()?;
            change.times.iter().try_for_each(|time| self.require_in_run("the change at", time))?;
        }
        self.validate_doses()?;
        if let Some(presimulation) = &self.presimulation {
            match presimulation {
                Presimulation::SteadyState(steady_state) => steady_state.validate()?,
                Presimulation::PeriodicSteadyState(steady_state) => steady_state.validate()?,
            }
            let both = self.preinit_changes.iter().chain(presimulation.preinit_changes());
            require_distinct(both, "by the preinit_changes of the simulation and of its steady state")?;
        }
        self.validate_output()
    }

    fn validate_span(&self) -> Result<()> {
        if let Some(unit) = &self.time_unit {
            require(unit.is_time(), || {
                format!("the time_unit `{unit}` is not a unit of time; use one such as s, min, hr or day")
            })?;
        }
        require_time("the start", &self.start)?;
        require_time("the end", &self.end)?;
        require_time("the time_shift", &self.time_shift)?;
        match self.on_one_scale([&self.start, &self.end]) {
            Some([start, end]) if end <= start => Err(Error::definition(format!(
                "the end, {}, must be after the start, {}",
                self.with_unit(&self.end),
                self.with_unit(&self.start)
            ))),
            _ => Ok(()),
        }
    }

    fn validate_doses(&self) -> Result<()> {
        for dose in &self.doses {
            dose.validate()?;
            self.require_in_run("the dose at", &dose.time).map_err(|error| error.within(dose))?;
            if let Some(last) = self.last_start(dose) {
                let role = format!("dose number {} at", dose.count);
                self.require_in_run(&role, &last).map_err(|error| error.within(dose))?;
            }
        }
        let count: usize = self.doses.iter().map(|dose| dose.count).sum();
        require(count <= MAX_DOSES, || format!("{count} doses exceed the limit of {MAX_DOSES} in one run"))
    }

    /// `None` for a single dose, and if it takes the time unit of the model.
    fn last_start(&self, dose: &Dose) -> Option<Quantity> {
        let every = dose.every.as_ref().filter(|_| dose.count > 1)?;
        let [first, step] = self.on_one_scale([&dose.time, every])?;
        Some(Quantity::new(every.value * (first / step + (dose.count - 1) as f64), every.unit.clone()))
    }

    fn validate_output(&self) -> Result<()> {
        match &self.output {
            Output::IntegratorSteps => Ok(()),
            Output::Intervals(count) => require(*count >= 1, || "steps must be at least 1".into()),
            Output::Times(times) => {
                require(!times.is_empty(), || {
                    "the list of output times is empty; leave it out for the steps of the integrator".into()
                })?;
                times.iter().try_for_each(|time| {
                    require_time("an output time", time)?;
                    self.require_in_run("the output time", time)
                })
            }
        }
    }

    fn require_in_run(&self, role: &str, time: &Quantity) -> Result<()> {
        let Some([start, end, value]) = self.on_one_scale([&self.start, &self.end, time]) else {
            return Ok(());
        };
        let resolution = RELATIVE_TIME_RESOLUTION * start.abs().max(end.abs()).max(end - start);
        require((start - resolution..=end + resolution).contains(&value), || {
            let [start, end, time] = [&self.start, &self.end, time].map(|time| self.with_unit(time));
            format!(
                "{role} {time} is outside the simulation, which runs from {start} to {end}; \
                 move it, or move the start or the end"
            )
        })
    }

    fn with_unit(&self, time: &Quantity) -> Quantity {
        Quantity::new(time.value, time.unit.as_ref().or(self.time_unit.as_ref()).cloned())
    }

    /// The times in a common unit; `None` if that takes the time unit of the model.
    fn on_one_scale<const N: usize>(&self, times: [&Quantity; N]) -> Option<[f64; N]> {
        let seconds = times.map(|time| match time.unit.as_ref().or(self.time_unit.as_ref()) {
            Some(unit) => Some(time.value * unit.factor()),
            None => (time.value == 0.0).then_some(0.0),
        });
        if seconds.iter().all(Option::is_some) {
            Some(seconds.map(Option::unwrap_or_default))
        } else {
            times.iter().all(|time| time.unit.is_none()).then(|| times.map(|time| time.value))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Change, SteadyState, Value};

    fn q(text: &str) -> Quantity {
        text.parse().unwrap()
    }

    fn hours(end: f64) -> Simulation {
        Simulation::new(end).with_time_unit("hr".parse().unwrap())
    }

    #[track_caller]
    fn refused(simulation: Simulation, expected: &str) {
        let message = simulation.validate().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }

    #[test]
    fn times_are_compared_across_units() {
        refused(hours(1.0).with_start(q("60 min")), "must be after the start, 60 min");
        refused(Simulation::new(q("-1 hr")), "must be after the start, 0");
        refused(hours(24.0).with_change(Change::at(q("2 day"))), "the change at 2 day is outside");
        refused(Simulation::new(10.0).with_times([-1.0]), "the output time -1 is outside");
        assert_eq!(hours(24.0).with_change(Change::at(q("1 day"))).validate(), Ok(()));
        assert_eq!(hours(0.3).with_times([0.1 + 0.2]).validate(), Ok(()));
    }

    #[test]
    fn times_that_need_the_unit_of_the_model_are_left_to_the_plan() {
        assert_eq!(Simulation::new(q("1 hr")).with_start(30.0).validate(), Ok(()));
        assert_eq!(Simulation::new(1.0).with_times([q("90 s")]).validate(), Ok(()));
    }

    #[test]
    fn times_are_finite_and_have_a_unit_of_time() {
        refused(Simulation::new(f64::INFINITY), "the end is inf");
        refused(Simulation::new(q("24 mg")), "not a time");
        refused(Simulation::new(1.0).with_time_unit("m".parse().unwrap()), "not a unit of time");
        refused(hours(1.0).with_change(Change::at(f64::NAN)), "the time of a change is NaN");
    }

    #[test]
    fn values_are_finite() {
        refused(hours(1.0).with_preinit_change("BW", f64::NAN), "the value of `BW` is NaN");
        refused(hours(1.0).with_change(Change::at(0.0).set("k", f64::NAN)), "the value of `k` is NaN");
    }

    #[test]
    fn formulas_are_parsed() {
        let with = |text| hours(1.0).with_change(Change::at(0.0).set("k", Value::formula(text)));
        assert_eq!(with("2 * [S] + time").validate(), Ok(()));
        refused(with("2 * (k"), "the formula for `k`");
        refused(with(""), "the formula for `k`");
    }

    #[test]
    fn a_target_is_set_once() {
        refused(hours(1.0).with_preinit_change("k", 1.0).with_preinit_change("k", 2.0), "`k` is set twice");
        let both = Change::at(0.0).set("[S]", 1.0).set("S", 1.0);
        refused(hours(1.0).with_change(both), "both `S` and `[S]`");
        let steady = SteadyState { preinit_changes: vec![("k".into(), q("1"))], ..Default::default() };
        refused(hours(1.0).with_preinit_change("k", 2.0).with_presimulation(steady), "of its steady state");
    }

    #[test]
    fn the_output_has_a_row() {
        refused(hours(1.0).with_steps(0), "at least 1");
        refused(hours(1.0).with_times(Vec::<f64>::new()), "is empty");
    }

    #[test]
    fn a_steady_state_can_be_reached() {
        let with = |absolute_tolerance, relative_tolerance, max_time: f64| {
            let (preinit_changes, max_time) = (Vec::new(), max_time.into());
            hours(1.0).with_presimulation(SteadyState {
                preinit_changes,
                absolute_tolerance,
                relative_tolerance,
                max_time,
            })
        };
        refused(with(-1.0, 1e-6, 1.0), "absolute_tolerance of the steady state is -1");
        refused(with(0.0, 0.0, 1.0), "both tolerances");
        refused(with(1e-8, 0.0, 0.0), "give a positive time");
    }
}
