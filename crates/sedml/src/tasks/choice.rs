//! From the algorithm of a simulation and its parameters to a method and settings.

use kinetra_sim::{
    AbsoluteTolerance, EntityKind, Error, ErrorKind, Method, Model, Plan, Result, Settings, Simulation,
};

use crate::Options;
use crate::kisao::{ANY_ALGORITHM, Family, SEED, describe, setting_of};
use crate::models::spell;
use crate::read::simulations::{AlgorithmParameter, SimulationDefinition, Span};

/// Smaller initial values stand for 0.
const LEAST_SCALE: f64 = 1e-30;

/// How a simulation runs.
pub(super) struct Choice {
    pub settings: Settings,
    /// What differs from the file.
    pub substitutions: Vec<String>,
    /// Whether the run is random and has the seed of the options.
    pub takes_seed: bool,
}

/// Whether the file asks for a random course.
pub(super) fn is_stochastic(simulation: &SimulationDefinition) -> bool {
    Family::of_term(simulation.algorithm).is_some_and(|family| family.method.is_stochastic())
}

/// The engine refuses a method before it integrates, so a run that is stopped at once tells.
fn takes(model: &Model, method: Method) -> bool {
    let mut settings = Settings::default();
    settings.method = method;
    let outcome = Plan::new(model, &Simulation::new(1.0)).and_then(|plan| plan.run(&settings, &|| true));
    !outcome.is_err_and(|error| error.kind() == ErrorKind::Definition)
}

/// The largest initial value of a species, as math reads it.
fn scale_of(model: &Model) -> f64 {
    let species = model.entities().into_iter().filter(|it| it.kind == EntityKind::Species);
    let values = species.filter_map(|it| model.loaded_value(&spell(&it.id, it.is_concentration)).ok());
    values.map(f64::abs).fold(0.0, f64::max)
}

/// `task` is the position of the task, which keeps apart the random numbers of tasks that share a seed.
pub(super) fn choose(
    simulation: &SimulationDefinition,
    model: &Model,
    task: usize,
    options: &Options,
) -> Result<Choice> {
    let mut choice =
        Choice { settings: options.settings.clone(), substitutions: Vec::new(), takes_seed: true };
    choice.set_method(simulation, model)?;
    let (tolerance, scale) = (&mut choice.settings.absolute_tolerance, scale_of(model));
    let is_open = *tolerance == AbsoluteTolerance::default() && !options.is_fixed("absolute_tolerance");
    // Nobody is there to notice that a model in moles is as small as the usual tolerance.
    if is_open && (LEAST_SCALE..1.0).contains(&scale) {
        tolerance.amount *= scale;
        tolerance.concentration *= scale;
    }
    let mut has_own_seed = false;
    for parameter @ AlgorithmParameter { term, value, is_shared } in &simulation.parameters {
        let stated = format!("{} = {value:.40}", describe(*term));
        match setting_of(*term) {
            None => choice.substitutions.push(format!("{stated} has no counterpart, and is ignored")),
            Some(name) if options.is_fixed(name) => {
                choice.substitutions.push(format!("{stated} gives way to the `{name}` that was given"));
            }
            Some(name) => {
                set(&mut choice.settings, name, parameter).map_err(|error| error.within(stated))?;
                choice.takes_seed &= *term != SEED;
                has_own_seed |= *term == SEED && !is_shared;
            }
        }
    }
    if !has_own_seed {
        choice.settings.seed = choice.settings.seed.wrapping_add(task as u64);
    }
    if choice.settings.method.is_stochastic() {
        choice.settings.reduced = false.into();
    }
    choice.takes_seed &= choice.settings.method.is_stochastic() || model.may_order_events_at_random();
    Ok(choice)
}

impl Choice {
    fn set_method(&mut self, simulation: &SimulationDefinition, model: &Model) -> Result<()> {
        let (term, settings) = (simulation.algorithm, &mut self.settings);
        let known = Family::of_term(term);
        settings.method = match known.map(|known| known.method) {
            _ if settings.method != Method::Auto => settings.method,
            Some(method @ (Method::Rosenbrock | Method::Radau)) if !takes(model, method) => Method::Bdf,
            Some(method) if method.is_stochastic() && simulation.span == Span::Steady => Method::Auto,
            Some(method) => method,
            None => {
                let remedy =
                    "name one for ODEs or stochastic simulation, or give a method to run in its place";
                return Err(Error::definition(format!(
                    "the algorithm {} is not supported; {remedy}",
                    describe(term)
                )));
            }
        };
        let method = settings.method;
        let is_same = known.is_some_and(|known| {
            known.same.contains(&term) && (known.method == method || term == ANY_ALGORITHM)
        });
        let stand_in = match &settings.engine {
            Some(_) if method.is_stochastic() => {
                settings.engine = None;
                format!("`{method}` of the native engine")
            }
            Some(engine) => format!("the integrator of {}", engine.name()),
            None if is_same => return Ok(()),
            None => format!("`{method}`"),
        };
        let goal = if simulation.span == Span::Steady { ", integrated to the steady state" } else { "" };
        self.substitutions.push(format!("{} runs as {stand_in}{goal}", describe(term)));
        Ok(())
    }
}

fn set(settings: &mut Settings, name: &str, parameter: &AlgorithmParameter) -> Result<()> {
    let number = match parameter.value.to_lowercase().as_str() {
        "true" => 1.0,
        "false" => 0.0,
        text => text.parse::<f64>().map_err(|_| Error::definition("the value is not a number; write one"))?,
    };
    // Simulators write 0 for a limit that they leave open.
    let limit = (number != 0.0).then_some(number);
    match name {
        "relative_tolerance" => {
            settings.relative_tolerance = if number > 0.0 { number.max(1e-15) } else { number }
        }
        "absolute_tolerance" => settings.absolute_tolerance = AbsoluteTolerance::from(number),
        "reduced" => settings.reduced = (number != 0.0).into(),
        "maximum_bdf_order" => settings.maximum_bdf_order = number as usize,
        "maximum_num_steps" => settings.maximum_num_steps = (number >= 1.0).then_some(number as u64),
        "maximum_time_step" => settings.maximum_time_step = limit,
        "minimum_time_step" => settings.minimum_time_step = limit,
        "initial_time_step" => settings.initial_time_step = limit,
        _ => settings.seed = parameter.value.parse().unwrap_or(number as i64 as u64),
    }
    settings.validate()
}
