//! What a run needs, beside the values of the model, to go on where another has ended.

use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::time_course::TimeCourse;

/// The events of a run at its end. Numbers are kept as bits, so that equal ones can share a plan.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Handover {
    /// The last value of each trigger, and then whether each constraint has held.
    pub(crate) conditions: Vec<bool>,
    pub(crate) waiting: Vec<Waiting>,
    /// Whether the run has ended in a steady state, so that its past is like its present.
    pub(crate) is_steady: bool,
}

/// An event that has triggered and not yet executed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Waiting {
    pub event: usize,
    pub remaining_delay: u64,
    pub values: Option<Vec<u64>>,
}

#[doc(hidden)]
impl TimeCourse {
    pub fn handover(&self) -> &Handover {
        &self.handover
    }
}

#[doc(hidden)]
impl Plan {
    /// Starts with the events as a run of the same model and engine has left them.
    pub fn take_over(&mut self, handover: Handover) -> Result<()> {
        if self.model.has_delays() && !handover.is_steady {
            return Err(Error::definition(
                "a model with delays cannot go on from another run, whose past is gone; make the two one run",
            ));
        }
        self.handover = Some(handover);
        Ok(())
    }
}
