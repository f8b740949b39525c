//! How a problem is evaluated.

use kinetra_sim::{AbsoluteTolerance, Settings};

/// The state that a measurement at the time of a change sees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AtChange {
    /// That before the change, as a trough sample does.
    #[default]
    Before,
    /// That after it, which is PEtab's rule.
    After,
}

/// What is minimized. A robust loss is a square up to about its number of standard deviations.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Loss {
    /// The negative logarithm of the likelihood times the priors.
    #[default]
    Likelihood,
    /// Half the weighted sum of the squared residuals.
    LeastSquares,
    /// A hyperbola.
    SoftL1(f64),
    /// A parabola that continues as a line.
    Huber(f64),
    /// The logarithm of one plus the square.
    Cauchy(f64),
}

/// The accuracy of the simulations of a fit, on every engine.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FitSettings {
    /// The error that a step may make, relative to each state.
    pub relative_tolerance: f64,
    /// The error that a step may make in a state near 0.
    pub absolute_tolerance: AbsoluteTolerance,
    /// A simulation fails that needs more steps from one measurement or change to the next.
    pub maximum_num_steps: Option<u64>,
}

impl Default for FitSettings {
    fn default() -> Self {
        Self { relative_tolerance: 1e-8, absolute_tolerance: 1e-12.into(), maximum_num_steps: Some(100_000) }
    }
}

impl FitSettings {
    /// Those that `settings` have.
    #[doc(hidden)]
    pub fn of(settings: &Settings) -> Self {
        Self {
            relative_tolerance: settings.relative_tolerance,
            absolute_tolerance: settings.absolute_tolerance.clone(),
            maximum_num_steps: settings.maximum_num_steps,
        }
    }

    /// The name of the first setting that `other` has differently.
    pub(crate) fn difference_from(&self, other: &Self) -> Option<&'static str> {
        let absolute = |settings: &Self| {
            let mut tolerance = settings.absolute_tolerance.clone();
            tolerance.ids.sort_by(|a, b| a.0.cmp(&b.0));
            tolerance
        };
        let differences = [
            ("relative_tolerance", self.relative_tolerance != other.relative_tolerance),
            ("absolute_tolerance", absolute(self) != absolute(other)),
            ("maximum_num_steps", self.maximum_num_steps != other.maximum_num_steps),
        ];
        differences.into_iter().find(|it| it.1).map(|it| it.0)
    }

    /// `settings` with these in place of its own.
    #[doc(hidden)]
    pub fn applied_to(&self, mut settings: Settings) -> Settings {
        settings.relative_tolerance = self.relative_tolerance;
        settings.absolute_tolerance = self.absolute_tolerance.clone();
        settings.maximum_num_steps = self.maximum_num_steps;
        settings
    }
}
