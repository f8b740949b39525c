//! How an engine gets the points of a scan, and hands back their results.

use crate::error::Result;
use crate::observer::Observer;
use crate::time_course::TimeCourse;

/// The source of the points of one plan, and the sink of their results.
pub trait Points {
    /// Writes the variables of the next point. Returns its index, which keys its random numbers, and its
    /// observer, if any.
    fn next(&mut self, variables: &mut [f64]) -> Option<(usize, Option<Box<dyn Observer>>)>;
    /// Takes the outcome of a point. They finish in any order.
    fn finish(&mut self, index: usize, outcome: Result<TimeCourse>);
}

/// A single run, without an observer.
pub(crate) struct OnePoint<'a> {
    variables: &'a [f64],
    has_started: bool,
    outcome: Option<Result<TimeCourse>>,
}

impl Points for OnePoint<'_> {
    fn next(&mut self, variables: &mut [f64]) -> Option<(usize, Option<Box<dyn Observer>>)> {
        variables.fill(f64::NAN);
        variables.iter_mut().zip(self.variables).for_each(|(variable, &value)| *variable = value);
        (!std::mem::replace(&mut self.has_started, true)).then_some((0, None))
    }

    fn finish(&mut self, _: usize, outcome: Result<TimeCourse>) {
        self.outcome = Some(outcome);
    }
}

impl<'a> OnePoint<'a> {
    pub fn at(variables: &'a [f64]) -> Self {
        Self { variables, has_started: false, outcome: None }
    }

    pub fn into_outcome(self) -> Result<TimeCourse> {
        self.outcome.expect("an engine finishes every point")
    }
}
