//! The native engine: the model's own equations as machine code, integrated in SIMD lanes.
//!
//! A [`Run`](run::Run) is the scalar state of one simulation, which the executor works on at an instant.
//! Between two instants an [`Integrator`](integrator::Integrator) carries it in a lane, and a
//! [`Batch`](batch::Batch) keeps the lanes filled.

mod batch;
mod code;
mod consistency;
mod derivatives;
mod diagnosis;
mod dynamics;
mod entanglement;
mod evaluator;
mod expressions;
mod fluctuations;
mod held_totals;
mod history;
mod integrator;
mod jump;
mod linearization;
mod lower;
mod modes;
mod newton;
mod observation;
mod pieces;
mod readout;
mod reduced_code;
mod relaxation;
mod resolution;
mod run;
mod sampler;
mod schedule;
mod stochastic;
mod thresholds;
mod trace;
mod tuning;
mod variants;
mod watch;

use kinetra_kernel::{Backend, LaneTask, Lanes, with_lanes};
use kinetra_model::Target;
use kinetra_solve::Method;

pub(crate) use code::Compiled;
pub(crate) use derivatives::{Partials, run_differentiated};
pub use lower::compile_formulas;
pub(crate) use readout::Readouts;
pub(crate) use reduced_code::ReducedCode;

use crate::engine::Engine;
use crate::error::Result;
use crate::interrupt::Interrupt;
use crate::plan::Plan;
use crate::points::{OnePoint, Points};
use crate::settings::Settings;
use crate::time_course::TimeCourse;
use batch::Batch;
use integrator::Integrator;
use tuning::{Filling, Tuning};

pub(crate) fn run_once(
    plan: &Plan,
    settings: &Settings,
    interrupt: &dyn Interrupt,
    mut point: OnePoint,
) -> Result<TimeCourse> {
    if settings.method.is_stochastic() {
        stochastic::run_points(plan, settings, interrupt, &mut point)?;
        return point.into_outcome();
    }
    let tuning = Tuning::new(&plan.model, settings)?;
    single_batch(plan, &tuning, interrupt).run_alone(point)
}

fn single_batch<'p>(plan: &'p Plan, tuning: &'p Tuning, interrupt: &'p dyn Interrupt) -> Batch<'p, f64> {
    Batch::new(plan, tuning, interrupt, Integrator::single(tuning.main_code(&plan.model), plan, tuning))
}

struct ManyPoints<'a>(&'a Plan, &'a Tuning, Method, &'a dyn Interrupt, &'a mut dyn Points);

impl LaneTask for ManyPoints<'_> {
    type Output = Result<()>;

    fn run<L: Lanes>(self) -> Result<()> {
        let Self(plan, tuning, method, interrupt, points) = self;
        let integrator = Integrator::<L>::new(tuning.main_code(&plan.model), plan, tuning, method);
        Batch::new(plan, tuning, interrupt, integrator).run(points)
    }
}

pub(crate) fn run_points(
    plan: &Plan,
    settings: &Settings,
    interrupt: &dyn Interrupt,
    points: &mut dyn Points,
) -> Result<()> {
    if settings.method.is_stochastic() {
        return stochastic::run_points(plan, settings, interrupt, points);
    }
    let tuning = Tuning::new(&plan.model, settings)?;
    match tuning.filling {
        // With delays each run has its own past, and looking it up is scalar work.
        Filling::Points(method) if !plan.model.has_delays() => {
            with_lanes(usize::MAX, ManyPoints(plan, &tuning, method, interrupt, points))
        }
        _ => single_batch(plan, &tuning, interrupt).run(points),
    }
}

/// The slots of a run at its start. Algebraic states that have no solution keep their guesses, since a
/// simulation may yet set values for which they have one.
pub(crate) fn initial_slots(compiled: &Compiled, time: f64, overrides: &[(Target, f64)]) -> Vec<f64> {
    let tolerances = vec![1e-30; compiled.structure.layout.states.len()];
    let mut run = run::Run::new(compiled, None, Backend::Tape, &tolerances, 1e-10);
    let overrides: Vec<_> = overrides.iter().map(|&(target, value)| (target, value.into())).collect();
    let _ = run.initialize(time, &overrides);
    run.slots
}
