//! Optimization from many starts.

mod crew;
mod descent;
mod global;
mod landscape;
mod lookback;
mod options;
mod secants;
mod space;
mod start;
mod step;
mod surface;
#[cfg(test)]
mod tests;

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use kinetra_sim::{Error, Interrupt, Result};

use crate::result::{Ending, EngineInfo, FitResult, StartStatus};
use crate::{Loss, Objective};
use space::estimated_parameters;
use start::Starter;

pub(crate) use crew::Crew;
pub(crate) use descent::Descent;
pub(crate) use landscape::{Landscape, Refusal, Vector};
pub use options::{Optimization, Optimizer, Progress, Search};
pub(crate) use space::Space;
pub(crate) use surface::Surface;

/// More could not be kept in memory, let alone be run.
const MOST_STARTS: usize = 10_000_000;

/// Minimizes the cost from many starts.
///
/// `interrupt` is asked on the calling thread alone. It and the time limit give a result, not an error: see
/// [`FitResult::ending`]. A start depends neither on the threads nor on the other starts.
pub fn optimize(
    objective: &Objective,
    optimization: &Optimization,
    interrupt: &dyn Interrupt,
) -> Result<FitResult> {
    let began = Instant::now();
    let Optimization { search, resume, .. } = optimization;
    let space = Space::of(objective)?;
    let given: Vec<_> =
        search.initial.iter().map(|values| space.checked_point(objective, values)).collect::<Result<_>>()?;
    let mut indices = chosen_starts(optimization)?;
    let mut result = empty_result(objective, optimization);
    let total = indices.len();
    if let Some(earlier) = resume {
        earlier.check_same_optimization(&result)?;
        indices.retain(|&index| !earlier.has_finished(index));
    }

    let best_cost = Mutex::new(resume.and_then(FitResult::best).map_or(f64::NAN, |best| best.cost));
    let best_cost = || best_cost.lock().unwrap_or_else(PoisonError::into_inner);
    let report = |finished: usize| {
        let best_cost = Some(*best_cost()).filter(|cost| cost.is_finite());
        let progress = Progress { finished: total - indices.len() + finished, total, best_cost };
        optimization.progress.inspect(|tell| tell(progress));
    };
    let is_late = || optimization.time_limit.is_some_and(|limit| began.elapsed() >= limit);
    let should_stop = || interrupt.requested() || is_late();
    let crew = Crew::new(objective, optimization.threads, &should_stop, &report);
    let starter = Starter { objective, space: &space, search, given: &given };
    result.starts = crew.run(indices.len(), |job, interrupt| {
        let start = starter.run(indices[job], interrupt);
        if start.status == StartStatus::Unfinished {
            // Another engine meets Ctrl-C on its own.
            crew.stop();
        }
        let mut best = best_cost();
        *best = best.min(start.cost);
        start
    })?;

    if !indices.iter().all(|&index| result.has_finished(index)) {
        result.ending = if is_late() { Ending::TimeLimit } else { Ending::Interrupted };
    }
    result.seconds = began.elapsed().as_secs_f64();
    result.gradient_note = objective.gradient_note().map(str::to_owned);
    let Some(earlier) = resume else { return Ok(result) };
    let mut whole = FitResult { ending: Ending::Finished, ..FitResult::clone(earlier) };
    whole.merge(result)?;
    Ok(whole)
}

/// Their indices, in order.
fn chosen_starts(optimization: &Optimization) -> Result<Vec<usize>> {
    let &Optimization { size, only, ref search, .. } = optimization;
    if !(1..=MOST_STARTS).contains(&size) {
        return Err(Error::definition(format!("`size` is {size}; ask for 1 to {MOST_STARTS} starts")));
    }
    if search.initial.len() > size {
        let given = search.initial.len();
        return Err(Error::definition(format!("{given} first points are given, but `size` is only {size}")));
    }
    let mut indices = only.map_or_else(|| (0..size).collect(), <[usize]>::to_vec);
    indices.sort_unstable();
    indices.dedup();
    match indices.last() {
        Some(last) if *last >= size => {
            Err(Error::definition(format!("there is no start {last} among {size}")))
        }
        _ => Ok(indices),
    }
}

fn empty_result(objective: &Objective, optimization: &Optimization) -> FitResult {
    let (problem, settings) = (objective.problem(), objective.settings());
    FitResult {
        problem: problem.id.clone(),
        fingerprint: problem.fingerprint(),
        parameters: estimated_parameters(objective).map(|parameter| parameter.id.clone()).collect(),
        is_likelihood: problem.loss == Loss::Likelihood,
        engine: optimization.engine.clone().unwrap_or_else(|| EngineInfo::native(objective)),
        kinetra_version: env!("CARGO_PKG_VERSION").to_owned(),
        settings: problem.settings.clone(),
        maximum_time_step: settings.maximum_time_step.filter(|step| step.is_finite()),
        gradient_note: objective.gradient_note().map(str::to_owned),
        search: optimization.search.clone(),
        size: optimization.size,
        ending: Ending::Finished,
        seconds: 0.0,
        starts: Vec::new(),
        uncertainty: None,
        profiles: Vec::new(),
        bands: None,
    }
}
