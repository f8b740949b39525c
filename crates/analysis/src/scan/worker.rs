//! What one thread does in a run: it feeds points to the engine and enters their outcomes.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use kinetra_sim::{Error, ErrorKind, Interrupt, Observer, Points, Result, Settings, TimeCourse};

use super::case::Case;
use super::execution::OnError;
use super::queue::Queue;
use super::streams::Streams;
use super::table::{Draft, LooseRun};
use super::warnings::Warnings;

/// What the threads of a run share.
pub(super) struct Run<'r> {
    pub cases: &'r [Case],
    pub streams: Option<Streams>,
    pub settings: &'r Settings,
    pub on_error: OnError,
    pub first_point: usize,
    pub queue: Queue,
    pub draft: Draft,
    /// How many points are finished.
    pub finished: AtomicUsize,
    /// No point from here on is begun. All before it are, so the lowest failure is always found.
    pub horizon: AtomicUsize,
    /// What ends the whole run.
    pub abort: OnceLock<Error>,
}

/// What a thread has gathered beside the numbers in the draft.
#[derive(Default)]
pub(super) struct Harvest {
    pub loose: Vec<LooseRun>,
    pub failures: Vec<(usize, Error)>,
    pub warnings: Warnings,
}

impl Harvest {
    pub fn absorb(&mut self, other: Harvest) {
        self.loose.extend(other.loose);
        self.failures.extend(other.failures);
        self.warnings.absorb(other.warnings);
    }
}

impl Run<'_> {
    /// Runs points until none is left or `stop` says so.
    pub fn work(&self, stop: &dyn Interrupt) -> Harvest {
        let mut harvest = Harvest::default();
        for index in self.queue.cases() {
            let case = &self.cases[index];
            let mut feed =
                Feed { run: self, index, case, stop, share: 0..0, finished: 0, harvest: &mut harvest };
            let outcome = case.plan.run_points(self.settings, stop, &mut feed);
            self.finished.fetch_add(feed.finished, Relaxed);
            if let Err(error) = outcome {
                self.abort.get_or_init(|| error);
            }
            if self.abort.get().is_some() {
                break;
            }
        }
        harvest
    }
}

/// The points of one case, for one thread.
struct Feed<'f> {
    run: &'f Run<'f>,
    index: usize,
    case: &'f Case,
    stop: &'f dyn Interrupt,
    /// The ordinals that this thread has taken and not begun.
    share: Range<usize>,
    /// Not yet added to the run's count.
    finished: usize,
    harvest: &'f mut Harvest,
}

impl Points for Feed<'_> {
    fn next(&mut self, variables: &mut [f64]) -> Option<(usize, Option<Box<dyn Observer>>)> {
        if self.share.is_empty() {
            self.run.finished.fetch_add(std::mem::take(&mut self.finished), Relaxed);
            if self.stop.requested() {
                return None;
            }
            self.share = self.run.queue.take(self.index);
        }
        let point = self.case.point(self.share.next()?);
        if point >= self.run.horizon.load(Relaxed) {
            return None;
        }
        for (variable, input) in variables.iter_mut().zip(&self.case.inputs) {
            *variable = input.at(point);
        }
        let key = self.run.streams.map_or(point, |streams| streams.key_of(point));
        Some((key, self.case.observables.observer()))
    }

    fn finish(&mut self, key: usize, outcome: Result<TimeCourse>) {
        let point = self.run.streams.map_or(key, |streams| streams.point_of(key));
        let outputs = match outcome.and_then(|course| self.case.outputs(course)) {
            Ok(mut outputs) => {
                self.harvest.warnings.add(point, std::mem::take(&mut outputs.warnings));
                Some(outputs)
            }
            // Ctrl-C may arrive inside a custom observable.
            Err(error) if error.kind() == ErrorKind::Interrupted => {
                self.run.abort.get_or_init(|| error);
                None
            }
            Err(error) => {
                if self.run.on_error == OnError::Raise {
                    self.run.horizon.fetch_min(point, Relaxed);
                }
                self.harvest.failures.push((point, error));
                None
            }
        };
        if let Err(error) =
            self.run.draft.enter(point - self.run.first_point, outputs, &mut self.harvest.loose)
        {
            self.run.abort.get_or_init(|| error);
        }
        self.finished += 1;
    }
}
