//! The settings of a run as they apply to one model.

use std::sync::Arc;

use kinetra_kernel::Backend;
use kinetra_solve::{Controls, Method, Stepper};

use super::code::Code;
use super::derivatives::Directions;
use super::reduced_code::ReducedCode;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::reduced::Reduced;
use crate::settings::{self, Settings};

/// The one-step methods take a Jacobian and factor it at every step. Where that costs more than this many
/// evaluations of the rates with their solves, the BDF's reuse of one wins.
const DEAREST_FACTORIZATION: usize = 4;
/// Above it, the Rosenbrock method is faster in the lanes of a scan. A single run takes the same, for the same bits.
const LOOSEST_RADAU_TOLERANCE: f64 = 2e-6;

/// What fills the lanes.
#[derive(Clone, Copy)]
pub(super) enum Filling {
    /// The points of a scan, with this method.
    Points(Method),
    /// The stages of the Radau method.
    Stages,
}

pub(super) struct Tuning {
    pub filling: Filling,
    pub backend: Backend,
    pub controls: Controls,
    /// Whether an absolute tolerance is above the default, which says that small values do not matter.
    pub is_loosened: bool,
    pub seed: u64,
    pub maximum_steps: Option<u64>,
    /// The reduced model and when to integrate it, if it is ever wanted and differs from the full one.
    pub reduced: Option<(Arc<ReducedCode>, Reduced)>,
    /// Set if the runs are differentiated.
    pub directions: Option<Directions>,
}

impl Tuning {
    pub fn new(model: &Model, settings: &Settings) -> Result<Self> {
        settings.validate()?;
        let code = &model.compiled().code;
        let (starts, is_loosened) = (model.starts(), settings.absolute_tolerance.is_loosened());
        let limit = |symbol| {
            if is_loosened { f64::INFINITY } else { starts.limit(symbol, settings.relative_tolerance) }
        };
        let controls = Controls {
            relative_tolerance: settings.relative_tolerance,
            absolute_tolerances: model.state_tolerances(&settings.absolute_tolerance, limit)?,
            initial_step: settings.initial_time_step,
            minimum_step: settings.minimum_time_step.unwrap_or(0.0),
            maximum_step: settings.maximum_time_step.unwrap_or(f64::INFINITY),
            maximum_order: settings.maximum_bdf_order,
            landing_on_zero: model.compiled().in_denominators.clone(),
            regrowing: model.compiled().regrowing.clone(),
            derived: Vec::new(),
            is_autonomous: code.is_autonomous,
        };
        let backend = if settings.compiled { Backend::Compiled } else { Backend::Tape };
        let filling = choose_method(code, settings)?;
        // Firings keep every total as it is, so a stochastic run has nothing to reduce.
        let is_full = settings.reduced.windows().is_empty() || settings.method.is_stochastic();
        let reduced = if is_full { None } else { model.reduced_code()? };
        let reduced = reduced.map(|code| (code, settings.reduced.clone()));
        Ok(Self {
            filling,
            backend,
            controls,
            is_loosened,
            seed: settings.seed,
            maximum_steps: settings.maximum_num_steps,
            reduced,
            directions: None,
        })
    }

    /// The equations that runs spend most of their time in.
    pub fn main_code<'a>(&'a self, model: &'a Model) -> &'a Arc<Code> {
        match &self.reduced {
            Some((reduced, Reduced::Always)) => &reduced.code,
            _ => &model.compiled().code,
        }
    }

    /// A stepper for one run in one variant of the equations.
    pub fn single_stepper(&self, code: &Code) -> Stepper<f64> {
        let (controls, backend) = (self.controls_for(code), self.backend);
        match self.filling {
            Filling::Points(method) => Stepper::new(method, &code.lu, controls, backend),
            Filling::Stages if code.lu.suits_radau() => {
                Stepper::radau(&code.lu, controls, backend, &code.rates)
            }
            // A variant may be more densely coupled than the model.
            Filling::Stages => Stepper::new(Method::Bdf, &code.lu, controls, backend),
        }
    }

    /// The controls for one variant of the equations.
    pub fn controls_for(&self, code: &Code) -> Controls {
        let controls = match &self.reduced {
            Some((reduced, _)) if code.is_reduced() => reduced.controls(&self.controls),
            _ => self.controls.clone(),
        };
        Controls { is_autonomous: code.is_autonomous, ..controls }
    }
}

fn choose_method(code: &Code, settings: &Settings) -> Result<Filling> {
    // The Jacobian lacks the delayed terms, which only a Newton iteration forgives.
    let has_delays = !code.equations.lookups.is_empty();
    let has_algebraic_states = code.lu.pattern().differential < code.lu.pattern().size;
    match settings.method {
        settings::Method::Bdf => Ok(Filling::Points(Method::Bdf)),
        settings::Method::Rosenbrock if has_delays => Err(Error::definition(
            "the method `rosenbrock` does not take a model with `delay`; use `auto` or `bdf`",
        )),
        settings::Method::Rosenbrock => Ok(Filling::Points(Method::Rosenbrock)),
        settings::Method::Radau if has_delays || !code.lu.suits_radau() => {
            let feature = match (has_delays, has_algebraic_states) {
                (true, _) => "`delay`",
                (_, true) => "algebraic rules or fast reactions",
                _ => "so many coupled states",
            };
            Err(Error::definition(format!(
                "the method `radau` does not take a model with {feature}; use `auto` or `bdf`"
            )))
        }
        settings::Method::Radau => Ok(Filling::Stages),
        // A stochastic run integrates what is not random, such as the way to a steady state.
        settings::Method::Auto | settings::Method::Ssa | settings::Method::Langevin => {
            let asks_for_bdf = settings.maximum_bdf_order != Settings::default().maximum_bdf_order;
            let stage = code.rates.len() + code.lu.solve_operations();
            let is_dear = code.jacobian.len() + code.lu.operations() > DEAREST_FACTORIZATION * stage;
            Ok(if has_delays || has_algebraic_states || asks_for_bdf || is_dear {
                Filling::Points(Method::Bdf)
            } else if settings.relative_tolerance > LOOSEST_RADAU_TOLERANCE {
                Filling::Points(Method::Rosenbrock)
            } else if code.lu.suits_radau() {
                Filling::Stages
            } else {
                Filling::Points(Method::Bdf)
            })
        }
    }
}
