//! How the integrator is to work.

use std::fmt;
use std::str::FromStr;

use crate::definition::Quantity;
use crate::error::{Error, Result};
use crate::foreign::SharedOpener;
use crate::reduced::Reduced;
use crate::suggestion::nearest;
use crate::tolerances::AbsoluteTolerance;

/// The method of integration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Chooses from the model and the tolerance, never from timings.
    #[default]
    Auto,
    /// Variable-order backward differentiation. It suits every model.
    Bdf,
    /// A Rosenbrock method of order 5. It does not take delay equations.
    Rosenbrock,
    /// Radau IIA of order 15, for tight tolerances. It takes neither delay nor algebraic equations.
    Radau,
    /// Exact stochastic simulation, one firing of a reaction at a time.
    Ssa,
    /// The chemical Langevin equation, which approximates that where the particles are many.
    Langevin,
}

const METHODS: [(&str, Method); 6] = [
    ("auto", Method::Auto),
    ("bdf", Method::Bdf),
    ("rosenbrock", Method::Rosenbrock),
    ("radau", Method::Radau),
    ("ssa", Method::Ssa),
    ("langevin", Method::Langevin),
];

impl Method {
    /// Whether a run draws its course at random.
    pub fn is_stochastic(self) -> bool {
        matches!(self, Method::Ssa | Method::Langevin)
    }

    /// Its name in the literature, for reports.
    #[doc(hidden)]
    pub fn integrator(self) -> &'static str {
        match self {
            Method::Auto => "Radau IIA, Rodas5P or NDF",
            Method::Bdf => "NDF",
            Method::Rosenbrock => "Rodas5P",
            Method::Radau => "Radau IIA",
            Method::Ssa => "exact stochastic simulation",
            Method::Langevin => "chemical Langevin equation",
        }
    }

    /// Refuses a stochastic method for a `task` that has no meaning for a random course.
    #[doc(hidden)]
    pub fn require_deterministic(self, task: &str) -> Result<()> {
        let fault = || format!("{task} does not take the stochastic method `{self}`; use `auto`");
        if self.is_stochastic() { Err(Error::definition(fault())) } else { Ok(()) }
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        METHODS.iter().find(|method| method.0 == name).map(|method| method.1).ok_or_else(|| {
            let names = METHODS.map(|method| method.0);
            Error::definition(format!(
                "unknown method `{name}`, use one of {}{}",
                names.join(", "),
                nearest(name, names)
            ))
        })
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(METHODS.iter().find(|method| method.1 == *self).map_or("", |method| method.0))
    }
}

/// The settings of a run. Start from [`Settings::default`] and assign to the fields. Times are in the model's unit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The method of integration.
    pub method: Method,
    /// Decides the course of a stochastic run, and the order of simultaneous events of equal priority.
    pub seed: u64,
    /// The error that a step may make, relative to each state; `1e-10` by default.
    pub relative_tolerance: f64,
    /// The error that a step may make in a state near 0.
    pub absolute_tolerance: AbsoluteTolerance,
    /// The first step at the start and after each jump, in place of an estimate.
    pub initial_time_step: Option<f64>,
    /// A run that needs a shorter step fails.
    pub minimum_time_step: Option<f64>,
    /// No step is longer.
    pub maximum_time_step: Option<f64>,
    /// A run fails that needs more steps from one output time or jump to the next.
    pub maximum_num_steps: Option<u64>,
    /// The highest order of [`Method::Bdf`], from 1 to 5. Below 5, [`Method::Auto`] chooses that method.
    pub maximum_bdf_order: usize,
    /// When to integrate the reduced model in place of the full one.
    pub reduced: Reduced,
    /// Whether to run machine code where the processor allows it. The interpreter gives the same bits.
    pub compiled: bool,
    /// Another simulator in place of the native engine. It takes the settings that it has a use for.
    #[doc(hidden)]
    pub engine: Option<SharedOpener>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            seed: 0,
            relative_tolerance: 1e-10,
            absolute_tolerance: AbsoluteTolerance::default(),
            initial_time_step: None,
            minimum_time_step: None,
            maximum_time_step: None,
            maximum_num_steps: None,
            maximum_bdf_order: 5,
            reduced: Reduced::Never,
            compiled: true,
            engine: None,
        }
    }
}

/// Below this, rounding alone fails the error test.
const LEAST_RELATIVE_TOLERANCE: f64 = 1e-15;

impl Settings {
    /// Checks that each setting is in its range.
    pub fn validate(&self) -> Result<()> {
        let refuse = |name: &str, value: f64, range: &str| {
            Err(Error::definition(format!(
                "the setting `{name}` is {}; it must be {range}",
                Quantity::from(value)
            )))
        };
        if !(LEAST_RELATIVE_TOLERANCE..1.0).contains(&self.relative_tolerance) {
            return refuse("relative_tolerance", self.relative_tolerance, "at least 1e-15 and below 1");
        }
        let steps = [
            ("initial_time_step", self.initial_time_step),
            ("minimum_time_step", self.minimum_time_step),
            ("maximum_time_step", self.maximum_time_step),
            ("maximum_num_steps", self.maximum_num_steps.map(|count| count as f64)),
        ];
        for (name, value) in steps {
            if let Some(value) = value.filter(|&value| value <= 0.0 || value.is_nan()) {
                return refuse(name, value, "positive, or left unset");
            }
        }
        if let Some((least, _)) =
            self.minimum_time_step.zip(self.maximum_time_step).filter(|(least, most)| least > most)
        {
            return refuse("minimum_time_step", least, "at most `maximum_time_step`");
        }
        if !(1..=5).contains(&self.maximum_bdf_order) {
            return refuse("maximum_bdf_order", self.maximum_bdf_order as f64, "from 1 to 5");
        }
        self.reduced.validate()?;
        self.absolute_tolerance.validate()
    }
}
