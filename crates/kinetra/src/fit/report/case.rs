//! All that the sections of a report draw on.

use super::Subject;
use crate::fit::{
    EndKind, EngineInfo, Evaluation, FitObservable, FitParameter, FitResult, Loss, Measurement, Objective,
    Order, Problem, Profile, Uncertainty,
};
use crate::text::rounded;
use crate::{Error, Interrupt, Result, Unit};

/// A value is at a bound within this share of its range, on its scale.
const AT_BOUND: f64 = 1e-6;

pub(crate) struct Case<'a> {
    pub objective: &'a Objective,
    pub problem: &'a Problem,
    pub result: Option<&'a FitResult>,
    pub engine: EngineInfo,
    pub values: &'a [f64],
    pub estimates: Vec<Estimate<'a>>,
    pub evaluation: Evaluation,
}

/// What is known of one estimated parameter.
pub(crate) struct Estimate<'a> {
    pub parameter: &'a FitParameter,
    pub value: f64,
    /// Infinite if the data do not determine the parameter.
    pub standard_error: Option<f64>,
    pub profile: Option<&'a Profile>,
    is_held_at_bound: bool,
}

impl<'a> Case<'a> {
    pub fn new(objective: &'a Objective, subject: Subject<'a>, interrupt: &dyn Interrupt) -> Result<Self> {
        let problem = objective.problem();
        let (result, values, engine) = match subject {
            Subject::Fit(result) => (Some(result), &result.require_best()?.values[..], result.engine.clone()),
            Subject::Evaluation(values) => (None, values, EngineInfo::native(objective)),
        };
        if let Some(result) = result.filter(|result| result.fingerprint != problem.fingerprint()) {
            return Err(Error::definition(format!(
                "the result is of the problem `{}` as it was when it was fitted, and this problem differs; \
                 report an evaluation of its best values instead",
                result.problem
            )));
        }
        let evaluation = objective.evaluate(values, Order::Value, interrupt)?;
        let uncertainty = result.and_then(|result| result.uncertainty.as_ref());
        let estimate = |(index, (&parameter, &value)): (usize, (&usize, &f64))| Estimate {
            parameter: &problem.parameters[parameter],
            value,
            standard_error: uncertainty
                .and_then(|it| it.standard_errors.get(index).copied())
                .filter(|error| !error.is_nan()),
            profile: result.and_then(|it| it.profiles.iter().find(|profile| profile.parameter == index)),
            is_held_at_bound: uncertainty.is_some_and(|it| it.at_bound.contains(&index)),
        };
        let estimates = objective.estimated().iter().zip(values).enumerate().map(estimate).collect();
        Ok(Self { objective, problem, result, engine, values, estimates, evaluation })
    }

    pub fn uncertainty(&self) -> Option<&'a Uncertainty> {
        self.result?.uncertainty.as_ref()
    }

    pub fn is_likelihood(&self) -> bool {
        self.problem.loss == Loss::Likelihood
    }

    pub fn has_priors(&self) -> bool {
        self.is_likelihood() && self.evaluation.log_prior != 0.0
    }

    /// What the cost is.
    pub fn cost_name(&self) -> &'static str {
        match (self.is_likelihood(), self.has_priors()) {
            (true, true) => "negative log-posterior",
            (true, false) => "negative log-likelihood",
            (false, _) => "loss",
        }
    }

    /// How many measurements have a weight, and so a part in the fit.
    pub fn counted_measurements(&self) -> usize {
        self.problem.measurements.iter().filter(|measurement| measurement.weight > 0.0).count()
    }

    pub fn measurement(&self, index: usize) -> &'a Measurement {
        &self.problem.measurements[index]
    }

    pub fn observable(&self, measurement: usize) -> &'a FitObservable {
        &self.problem.observables[self.measurement(measurement).observable]
    }

    pub fn experiment_id(&self, measurement: usize) -> &'a str {
        &self.problem.experiments[self.measurement(measurement).experiment].id
    }

    pub fn time_unit(&self, measurement: usize) -> Option<&'a Unit> {
        let experiment = &self.problem.experiments[self.measurement(measurement).experiment];
        self.problem.models[experiment.model].model.time_unit()
    }

    /// The time of a measurement, with its unit.
    pub fn time_text(&self, measurement: usize) -> String {
        match (self.measurement(measurement).time, self.time_unit(measurement)) {
            (f64::INFINITY, _) => "steady state".to_owned(),
            (time, None) => format!("t = {}", rounded(time, 4)),
            (time, Some(unit)) => format!("t = {} {unit}", rounded(time, 4)),
        }
    }
}

impl Estimate<'_> {
    /// Where `value` lies on the scale of the parameter, from 0 at its lower bound to 1 at its upper one.
    pub fn share(&self, value: f64) -> Option<f64> {
        let FitParameter { lower, upper, scale, .. } = *self.parameter;
        let [lower, upper, value] = [lower, upper, value].map(|value| scale.apply(value));
        Some((value - lower) / (upper - lower)).filter(|share| !share.is_nan() && (upper - lower).is_finite())
    }

    pub fn is_out_of_bounds(&self) -> bool {
        self.value < self.parameter.lower || self.value > self.parameter.upper
    }

    /// `lower` or `upper`, if the value is at that bound.
    pub fn bound(&self) -> Option<&'static str> {
        let FitParameter { lower, upper, .. } = *self.parameter;
        let unbounded = if self.value - lower < upper - self.value { 0.0 } else { 1.0 };
        let share = self.share(self.value);
        let is_near = share.is_some_and(|share| share.min(1.0 - share).abs() <= AT_BOUND);
        let is_at = self.is_held_at_bound || is_near || [lower, upper].contains(&self.value);
        is_at.then(|| if share.unwrap_or(unbounded) < 0.5 { "lower" } else { "upper" })
    }

    pub fn is_undetermined(&self) -> bool {
        self.standard_error.is_some_and(f64::is_infinite)
    }

    /// The ends of the profile interval; an open one is infinite.
    pub fn interval(&self) -> Option<[f64; 2]> {
        let profile = self.profile?;
        let ends = [(profile.lower, f64::NEG_INFINITY), (profile.upper, f64::INFINITY)];
        Some(ends.map(|(end, open)| if end.kind == EndKind::Threshold { end.value } else { open }))
    }

    pub fn interval_text(&self) -> String {
        match self.interval().map(|ends| ends.map(|end| end.is_finite().then(|| rounded(end, 4)))) {
            None => String::new(),
            Some([Some(lower), Some(upper)]) => format!("{lower} to {upper}"),
            Some([Some(lower), None]) => format!("above {lower}"),
            Some([None, Some(upper)]) => format!("below {upper}"),
            Some([None, None]) => "no limit found".to_owned(),
        }
    }

    pub fn error_text(&self) -> String {
        self.standard_error
            .filter(|error| error.is_finite())
            .map(|error| rounded(error, 2))
            .unwrap_or_default()
    }

    /// What a reader of the value has to know, in a few words.
    pub fn remark(&self) -> String {
        match self.bound() {
            Some(bound) => format!("at the {bound} bound"),
            None if self.is_out_of_bounds() => "out of bounds".to_owned(),
            None if self.is_undetermined() => "not identifiable".to_owned(),
            None => String::new(),
        }
    }
}
