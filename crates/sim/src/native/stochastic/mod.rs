//! Stochastic runs. They have the executor and the [`Run`](super::run::Run) of any other; only what carries
//! them from one instant to the next differs.

mod counting;
mod exact;
mod gauge;
mod hybrid;
mod langevin;
mod network;
mod output;
mod pace;
mod path;
mod snapping;

pub(super) use counting::Counting;
pub(super) use network::{Network, Networks};

use super::batch::SHORTEST_SEGMENT;
use super::tuning::Tuning;
use super::variants::Variants;
use crate::engine::Engine;
use crate::error::{ErrorKind, Result};
use crate::executor::Executor;
use crate::interrupt::{self, Interrupt};
use crate::plan::Plan;
use crate::points::Points;
use crate::settings::{Method, Settings};
use crate::time_course::TimeCourse;
use path::Path;

/// A stochastic method.
trait Carrier {
    /// Fits a new `path` to this method.
    fn prepare(&self, _path: &mut Path) {}

    /// Carries `path` toward `end`, and stops early where a switch turns. It leaves the states in the slots of the
    /// run, and ends with [`Path::stop_at`] or [`Path::hand_back`].
    fn advance(&mut self, path: &mut Path, end: f64) -> Result<()>;
}

fn carrier<'p>(
    method: Method,
    network: &'p Network,
    plan: &'p Plan,
    tuning: &'p Tuning,
) -> Result<Box<dyn Carrier + 'p>> {
    Ok(match method {
        Method::Langevin => Box::new(langevin::Diffusion::new(network, plan, tuning)),
        _ if network.is_hybrid => Box::new(hybrid::Hybrid::new(network, plan, tuning)?),
        _ => exact::carrier(network, plan, tuning),
    })
}

/// Runs all `points`, one after the other.
pub(super) fn run_points(
    plan: &Plan,
    settings: &Settings,
    interrupt: &dyn Interrupt,
    points: &mut dyn Points,
) -> Result<()> {
    let (tuning, network) = (Tuning::new(&plan.model, settings)?, Networks::of(plan)?);
    let mut carrier = carrier(settings.method, &network, plan, &tuning)?;
    let (mut last, mut integrators) = (None::<Path>, Variants::default());
    loop {
        let mut variables = vec![0.0; plan.variables];
        let Some((point, observer)) = points.next(&mut variables) else { return Ok(()) };
        let executor =
            Executor::new(plan, plan.model.rules(), variables, observer, [tuning.seed, point as u64]);
        let path = match &mut last {
            Some(path) => path.reuse(point, executor),
            None => {
                let counting = Counting::new(&network, settings.method == Method::Ssa);
                let path = last.insert(Path::new(plan, &tuning, interrupt, counting, point, executor));
                carrier.prepare(path);
                path
            }
        };
        match run_point(path, &mut *carrier, &mut integrators) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
            outcome => points.finish(point, outcome),
        }
    }
}

fn run_point(path: &mut Path, carrier: &mut dyn Carrier, integrators: &mut Variants) -> Result<TimeCourse> {
    while let Some(end) = path.next_segment()? {
        interrupt::check(path.interrupt)?;
        let lane = &mut path.lane;
        if end - lane.run.time() < SHORTEST_SEGMENT {
            lane.skip_to(end)?;
        } else if lane.executor.is_recording() {
            path.begin_segment();
            carrier.advance(path, end)?;
        } else {
            // A steady state is that of the deterministic model.
            integrators.advance(lane, end, path.tuning, path.interrupt)?;
        }
    }
    path.result()
}
