//! Work on several threads, which the calling one supervises.

use std::num::NonZeroUsize;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use kinetra_sim::{Error, Interrupt, Result};

/// A thread that cannot fill the narrowest lanes adds nothing.
pub const LEAST_POINTS_PER_THREAD: usize = 4;
const BETWEEN_REPORTS: Duration = Duration::from_millis(100);

/// How many threads can run at once.
pub fn cores() -> Option<NonZeroUsize> {
    std::thread::available_parallelism().ok()
}

/// Limits reports of progress to about ten a second.
pub struct Pacer {
    started: Instant,
    /// How many intervals between reports had passed at the last one.
    reports: AtomicU64,
}

impl Default for Pacer {
    fn default() -> Self {
        Self { started: Instant::now(), reports: 0.into() }
    }
}

impl Pacer {
    /// Calls `report` if it is time for one.
    pub fn when_due(&self, report: impl FnOnce()) {
        let intervals = || self.started.elapsed().div_duration_f64(BETWEEN_REPORTS) as u64;
        if intervals() > self.reports.load(Relaxed) {
            report();
            // From now, so that a slow report does not make the next one due.
            self.reports.store(intervals(), Relaxed);
        }
    }
}

/// Runs `work` on the calling thread and on each of the `helpers`, and returns what they return.
///
/// The calling thread asks `supervisor`, also while it waits for the others. Those ask `is_stopped`.
/// The pool ends with the work: a process that forks takes no threads along, and would wait for them forever.
pub fn work_together<T: Send>(
    helpers: usize,
    supervisor: &dyn Interrupt,
    is_stopped: &dyn Interrupt,
    work: impl Fn(&dyn Interrupt) -> T + Sync,
) -> Result<Vec<T>> {
    if helpers == 0 {
        return Ok(vec![work(supervisor)]);
    }
    let work = &work;
    let supervise = |pool: &rayon_core::ThreadPool| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            for sender in vec![sender; helpers] {
                scope.spawn(move |_| drop(sender.send(work(is_stopped))));
            }
            let mut results = vec![work(supervisor)];
            loop {
                match receiver.recv_timeout(BETWEEN_REPORTS / 2) {
                    Ok(result) => results.push(result),
                    Err(mpsc::RecvTimeoutError::Timeout) => _ = supervisor.requested(),
                    Err(mpsc::RecvTimeoutError::Disconnected) => return results,
                }
            }
        })
    };
    let builder = rayon_core::ThreadPoolBuilder::new().num_threads(helpers);
    builder.build_scoped(rayon_core::ThreadBuilder::run, supervise).map_err(|cause| {
        Error::definition(format!("cannot start {helpers} more threads ({cause}); ask for fewer workers"))
    })
}
