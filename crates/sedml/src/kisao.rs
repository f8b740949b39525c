//! From the algorithms and parameters of KiSAO to methods and settings.

use kinetra_sim::{AbsoluteTolerance, EntityKind, Error, Method, Model, Result, Settings};

use crate::Options;
use crate::models::spell;
use crate::read::simulations::{AlgorithmParameter, SimulationDefinition, Span};

/// The terms that a method is, and those that it stands in for. 0 is any algorithm, and 694 any for ODEs.
const ALGORITHMS: [(Method, &[u32], &[u32]); 5] = [
    (
        Method::Bdf,
        &[288],
        // The families of CVODE, LSODE and IDA.
        &[
            19, 20, 433, 496, 535, 536, 71, 88, 89, 90, 91, 93, 94, 232, 233, 234, 560, 283, 355, 356, 432,
            544, 617,
        ],
    ),
    (Method::Rosenbrock, &[33], &[668]),
    (
        Method::Auto,
        &[0, 694, 699, 630],
        &[
            // Euler, Runge-Kutta, extrapolation and Adams methods.
            30, 31, 261, 32, 64, 86, 87, 276, 290, 296, 297, 299, 301, 302, 303, 304, 305, 318, 321, 367, 377,
            378, 379, 380, 381, 382, 383, 384, 434, 435, 436, 537, 587, 607, 609, 612, 664, 672, 279, 280,
            281, 289, 364, 365, // Root finders.
            282, 407, 408, 409, 410, 411, 412, 413, 568, 569, 631, 632,
        ],
    ),
    (
        Method::Ssa,
        &[29, 241],
        &[
            // Other exact methods.
            15, 27, 38, 51, 319, 329, 331, 333, 335, 586, 606, 610,
            // Leaping, slow-scale and hybrid methods, which approximate those.
            39, 40, 45, 46, 48, 74, 81, 82, 84, 330, 351, 524, 575, 621, 28, 323, 324, 231, 468, 561, 562,
            563, 598, 599, 600,
        ],
    ),
    (Method::Langevin, &[697], &[286, 287, 564, 566]),
];

/// The terms that files use most, for messages.
const NAMES: [(u32, &str); 17] = [
    (19, "CVODE"),
    (27, "next reaction method"),
    (29, "Gillespie's direct method"),
    (30, "forward Euler"),
    (32, "Runge-Kutta of order 4"),
    (39, "tau-leaping"),
    (86, "Fehlberg"),
    (87, "Dormand-Prince"),
    (88, "LSODA"),
    (89, "LSODAR"),
    (219, "maximum Adams order"),
    (282, "KINSOL"),
    (437, "flux balance analysis"),
    (483, "step size"),
    (496, "CVODES"),
    (560, "LSODA/LSODAR"),
    (569, "NLEQ2"),
];

const SEED: u32 = 488;
/// Smaller initial values stand for 0.
const LEAST_SCALE: f64 = 1e-30;

/// The names of the settings that a parameter stands for.
const PARAMETERS: [(u32, &str); 9] = [
    (209, "relative_tolerance"),
    (211, "absolute_tolerance"),
    (216, "reduced"),
    (220, "maximum_bdf_order"),
    (415, "maximum_num_steps"),
    (467, "maximum_time_step"),
    (485, "minimum_time_step"),
    (SEED, "seed"),
    (559, "initial_time_step"),
];

/// How a simulation runs.
pub(crate) struct Choice {
    pub settings: Settings,
    /// What differs from the file.
    pub substitutions: Vec<String>,
    /// Whether the run is random and has the seed of the options.
    pub takes_seed: bool,
}

fn describe(term: u32) -> String {
    let name = NAMES.iter().find(|name| name.0 == term);
    format!("KISAO:{term:07}{}", name.map_or(String::new(), |name| format!(" ({})", name.1)))
}

/// Whether the file asks for a random course.
pub(crate) fn is_stochastic(simulation: &SimulationDefinition) -> bool {
    family_of(simulation.algorithm).is_some_and(|family| family.0.is_stochastic())
}

fn family_of(term: u32) -> Option<&'static (Method, &'static [u32], &'static [u32])> {
    ALGORITHMS.iter().find(|(_, same, alike)| same.contains(&term) || alike.contains(&term))
}

/// The largest initial value of a species, as math reads it.
fn scale_of(model: &Model) -> f64 {
    let species = model.entities().into_iter().filter(|it| it.kind == EntityKind::Species);
    let values = species.filter_map(|it| model.loaded_value(&spell(&it.id, it.is_concentration)).ok());
    values.map(f64::abs).fold(0.0, f64::max)
}

/// `task` is the position of the task, which keeps apart the random numbers of tasks that share a seed.
pub(crate) fn choose(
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
        match PARAMETERS.iter().find(|known| known.0 == *term) {
            None => choice.substitutions.push(format!("{stated} has no counterpart, and is ignored")),
            Some((_, name)) if options.is_fixed(name) => {
                choice.substitutions.push(format!("{stated} gives way to the `{name}` that was given"));
            }
            Some((_, name)) => {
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
    choice.takes_seed &= choice.settings.method.is_stochastic();
    Ok(choice)
}

impl Choice {
    fn set_method(&mut self, simulation: &SimulationDefinition, model: &Model) -> Result<()> {
        let (term, settings) = (simulation.algorithm, &mut self.settings);
        let known = family_of(term);
        settings.method = match known.map(|known| known.0) {
            _ if settings.method != Method::Auto => settings.method,
            Some(Method::Rosenbrock) if model.has_delays() => Method::Bdf,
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
        let is_same = known.is_some_and(|known| known.1.contains(&term) && (known.0 == method || term == 0));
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
