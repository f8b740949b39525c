//! Running the points of a scan on threads.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use kinetra_sim::{Error, ErrorKind, Interrupt, Result, Settings};

use super::plan::ScanPlan;
use super::queue::Queue;
use super::table::{Draft, ScanTable};
use super::worker::{Harvest, Run};
use crate::threads::{LEAST_POINTS_PER_THREAD, Pacer, cores, work_together};

/// What a failed point does to its scan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnError {
    /// The scan fails with the error of its lowest failing point.
    #[default]
    Raise,
    /// The point is NaN, and is listed in [`ScanTable::failures`].
    Flag,
}

/// How a scan is run. None of this changes a number of the result.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Execution<'a> {
    /// The most threads, the calling one included; by default one for each core.
    pub threads: Option<NonZeroUsize>,
    /// What a failed point does.
    pub on_error: OnError,
    /// Told on the calling thread, about ten times a second, how many points are finished.
    pub progress: Option<&'a (dyn Fn(usize) + Sync)>,
}

impl ScanPlan {
    /// Runs all points. `interrupt` is asked on the calling thread alone, and stops all threads.
    pub fn run(
        &self,
        settings: &Settings,
        execution: &Execution,
        interrupt: &dyn Interrupt,
    ) -> Result<ScanTable> {
        self.run_part(0..self.size(), settings, execution, interrupt)
    }

    /// Refuses what the engine of `settings` cannot do of any point, without running one.
    #[doc(hidden)]
    pub fn check_engine(&self, settings: &Settings) -> Result<()> {
        self.cases.iter().try_for_each(|case| case.plan.check_engine(settings))
    }

    /// Runs some points. Each has the bits that it has in any other part.
    pub fn run_part(
        &self,
        points: Range<usize>,
        settings: &Settings,
        execution: &Execution,
        interrupt: &dyn Interrupt,
    ) -> Result<ScanTable> {
        if points.start > points.end || points.end > self.size() {
            return Err(Error::definition(format!("{points:?} is no part of the points 0..{}", self.size())));
        }
        settings.validate()?;
        let threads =
            match points.len().div_ceil(LEAST_POINTS_PER_THREAD).max(self.cases.len().min(points.len())) {
                0 | 1 => 1,
                useful => execution.threads.or_else(cores).map_or(1, NonZeroUsize::get).min(useful),
            };
        let run = Run {
            cases: &self.cases,
            streams: self.streams(),
            settings,
            on_error: execution.on_error,
            first_point: points.start,
            queue: Queue::new(&self.cases, &points, threads),
            draft: Draft::new(self, points.len())?,
            finished: 0.into(),
            horizon: usize::MAX.into(),
            abort: OnceLock::new(),
        };
        let supervisor = Supervisor { run: &run, execution, interrupt, pacer: Pacer::default() };
        let is_aborted = || run.abort.get().is_some();
        let mut harvests =
            work_together(threads - 1, &supervisor, &is_aborted, |interrupt| run.work(interrupt))?;
        let mut harvest = harvests.swap_remove(0);
        harvests.into_iter().for_each(|other| harvest.absorb(other));
        let Harvest { loose, mut failures, warnings } = harvest;
        if let Some(error) = run.abort.into_inner() {
            return Err(error);
        }

        failures.sort_by_key(|failure| failure.0);
        if !self.dimensions.is_empty() {
            let shown = if execution.on_error == OnError::Raise { 1 } else { failures.len() };
            for (point, error) in failures.iter_mut().take(shown) {
                let message = format!("the point {} failed: {error}", self.describe(*point));
                *error = Error::new(ErrorKind::Integration, message);
            }
        }
        if execution.on_error == OnError::Raise && !failures.is_empty() {
            return Err(failures.swap_remove(0).1);
        }
        Ok(run.draft.finish(loose, failures, warnings.into_sorted()))
    }
}

/// The calling thread's second job. It alone may call back: Python handles signals on no other.
struct Supervisor<'s> {
    run: &'s Run<'s>,
    execution: &'s Execution<'s>,
    interrupt: &'s dyn Interrupt,
    pacer: Pacer,
}

impl Interrupt for Supervisor<'_> {
    fn requested(&self) -> bool {
        if let Some(progress) = self.execution.progress {
            self.pacer.when_due(|| progress(self.run.finished.load(Relaxed)));
        }
        if self.interrupt.requested() {
            self.run.abort.get_or_init(|| Error::new(ErrorKind::Interrupted, "the scan was interrupted"));
        }
        self.run.abort.get().is_some()
    }
}
