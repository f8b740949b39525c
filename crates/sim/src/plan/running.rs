//! Hands a plan to the engine that the settings name.

use super::Plan;
use crate::error::Result;
use crate::interrupt::Interrupt;
use crate::points::{OnePoint, Points};
use crate::settings::Settings;
use crate::time_course::TimeCourse;
use crate::{foreign, native};

impl Plan {
    /// Runs the plan. The result depends on nothing but the plan and the settings.
    pub fn run(&self, settings: &Settings, interrupt: &dyn Interrupt) -> Result<TimeCourse> {
        self.run_at(settings, interrupt, &[])
    }
}

/// For scans and fits.
#[doc(hidden)]
impl Plan {
    /// Runs the plan with these values of its variables.
    pub fn run_at(
        &self,
        settings: &Settings,
        interrupt: &dyn Interrupt,
        variables: &[f64],
    ) -> Result<TimeCourse> {
        let mut point = OnePoint::at(variables);
        match settings.engine {
            None => return native::run_once(self, settings, interrupt, point),
            Some(_) => self.run_points(settings, interrupt, &mut point)?,
        }
        point.into_outcome()
    }

    /// Runs `points` on this thread, in SIMD lanes. Each has the bits that it would have alone. Only an
    /// interrupt, a bad setting or a refusal is an error here; a point that fails is finished with its own.
    pub fn run_points(
        &self,
        settings: &Settings,
        interrupt: &dyn Interrupt,
        points: &mut dyn Points,
    ) -> Result<()> {
        match &settings.engine {
            Some(opener) => foreign::run_points(&**opener, self, settings, interrupt, points),
            None => native::run_points(self, settings, interrupt, points),
        }
    }

    /// Refuses what the engine of `settings` cannot do of this plan, without running it.
    pub fn check_engine(&self, settings: &Settings) -> Result<()> {
        settings.engine.as_ref().map_or(Ok(()), |opener| foreign::check(&**opener, self, settings))
    }
}
