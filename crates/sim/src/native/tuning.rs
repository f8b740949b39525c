//! The settings of a run as they apply to one model.

use std::sync::Arc;

use kinetra_kernel::Backend;
use kinetra_solve::{Controls, Method};

use super::code::Code;
use super::derivatives::Directions;
use super::reduced_code::ReducedCode;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::reduced::Reduced;
use crate::settings::{self, Settings};

/// A Rosenbrock method takes a Jacobian and factors it at every step. Where that costs more than this many
/// evaluations of the rates with their solves, the BDF's reuse of one wins.
const DEAREST_ROSENBROCK_FACTORIZATION: usize = 4;

pub(super) struct Tuning {
    pub method: Method,
    pub backend: Backend,
    pub controls: Controls,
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
        let controls = Controls {
            relative_tolerance: settings.relative_tolerance,
            absolute_tolerances: model.state_tolerances(&settings.absolute_tolerance)?,
            initial_step: settings.initial_time_step,
            minimum_step: settings.minimum_time_step.unwrap_or(0.0),
            maximum_step: settings.maximum_time_step.unwrap_or(f64::INFINITY),
            maximum_order: settings.maximum_bdf_order,
            landing_on_zero: model.compiled().in_denominators.clone(),
            derived: Vec::new(),
            is_autonomous: code.is_autonomous,
        };
        let backend = if settings.compiled { Backend::Compiled } else { Backend::Tape };
        let method = choose_method(code, settings)?;
        // Firings keep every total as it is, so a stochastic run has nothing to reduce.
        let is_full = settings.reduced.windows().is_empty() || settings.method.is_stochastic();
        let reduced = if is_full { None } else { model.reduced_code()? };
        let reduced = reduced.map(|code| (code, settings.reduced.clone()));
        Ok(Self {
            method,
            backend,
            controls,
            seed: settings.seed,
            maximum_steps: settings.maximum_num_steps,
            reduced,
            directions: None,
        })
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

fn choose_method(code: &Code, settings: &Settings) -> Result<Method> {
    // The Jacobian lacks the delayed terms, which only a Newton iteration forgives.
    let has_delays = !code.equations.lookups.is_empty();
    let has_algebraic_states = code.lu.pattern().differential < code.lu.pattern().size;
    match settings.method {
        settings::Method::Bdf => Ok(Method::Bdf),
        settings::Method::Rosenbrock if has_delays => Err(Error::definition(
            "the method `rosenbrock` does not take a model with `delay`; use `auto` or `bdf`",
        )),
        settings::Method::Rosenbrock => Ok(Method::Rosenbrock),
        // A stochastic run integrates what is not random, such as the way to a steady state.
        settings::Method::Auto | settings::Method::Ssa | settings::Method::Langevin => {
            let asks_for_bdf = settings.maximum_bdf_order != Settings::default().maximum_bdf_order;
            let stage = code.rates.len() + code.lu.solve_operations();
            let is_dear =
                code.jacobian.len() + code.lu.operations() > DEAREST_ROSENBROCK_FACTORIZATION * stage;
            Ok(if has_delays || has_algebraic_states || asks_for_bdf || is_dear {
                Method::Bdf
            } else {
                Method::Rosenbrock
            })
        }
    }
}
