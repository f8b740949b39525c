//! An optimization gives the same starts however it is split up.

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use kinetra_fit::{Ending, FitResult, Optimization, Optimizer, Progress, StartStatus, optimize};

use super::{decay, fit, try_fit};
use crate::objective::objective;

fn timeless(mut result: FitResult) -> FitResult {
    result.seconds = 0.0;
    result.starts.iter_mut().for_each(|start| start.seconds = 0.0);
    result
}

#[test]
fn threads_change_nothing_and_the_seed_changes_every_start() {
    let on = |threads| timeless(fit(&decay(), 7, |it| it.threads = NonZeroUsize::new(threads)));
    let alone = on(1);
    assert_eq!(alone, on(3));
    let other = fit(&decay(), 7, |it| it.search.seed = 1);
    assert!(alone.starts.iter().all(|ours| other.starts.iter().all(|theirs| ours.initial != theirs.initial)));
}

#[test]
fn parts_merge_into_the_whole() {
    let part = |only: &[usize]| fit(&decay(), 5, |it| it.only = Some(only));
    let mut merged = part(&[4, 1]);
    assert_eq!(merged.missing(5), [0, 2, 3]);
    merged.merge(part(&[0, 1, 2, 3])).unwrap();
    assert_eq!(timeless(merged), timeless(fit(&decay(), 5, |_| ())));
}

#[test]
fn an_interrupt_keeps_the_finished_starts_and_resuming_adds_the_rest() {
    let mut optimization = Optimization::default();
    (optimization.size, optimization.threads) = (8, NonZeroUsize::new(1));
    let run_until = |last: usize| {
        let asked = AtomicUsize::new(0);
        let interrupt = || asked.fetch_add(1, Ordering::Relaxed) == last;
        (optimize(&objective(&decay()), &optimization, &interrupt).unwrap(), asked.into_inner())
    };
    let (whole, polls) = run_until(usize::MAX);
    let (part, _) = run_until(polls / 2);
    let (last, finished) = part.starts.split_last().unwrap();
    assert_eq!((part.ending, last.status), (Ending::Interrupted, StartStatus::Unfinished));
    assert!((1..7).contains(&finished.len()));

    let resumed = fit(&decay(), 8, |it| it.resume = Some(&part));
    // Equal times show that they did not run again.
    assert_eq!(&resumed.starts[..finished.len()], finished);
    assert_eq!(timeless(resumed), timeless(whole));
}

#[test]
fn the_time_limit_ends_with_a_result() {
    let result = fit(&decay(), 1_000_000, |it| it.time_limit = Some(Duration::from_millis(30)));
    assert!(result.ending == Ending::TimeLimit && result.starts.len() < 1_000_000);
}

#[test]
fn only_the_calling_thread_is_told_of_progress() {
    let (earlier, caller) = (fit(&decay(), 2, |_| ()), std::thread::current().id());
    let told = Mutex::new(Vec::new());
    let tell = |progress: Progress| told.lock().unwrap().push((std::thread::current().id(), progress));
    let result = fit(&decay(), 6, |it| {
        (it.resume, it.threads) = (Some(&earlier), NonZeroUsize::new(3));
        it.progress = Some(&tell);
    });
    let told = told.into_inner().unwrap();
    assert!(told.iter().all(|report| report.0 == caller));
    let last = told.last().unwrap().1;
    assert_eq!((last.finished, last.total, last.best_cost), (6, 6, result.best().map(|best| best.cost)));
}

#[test]
fn refuses_to_resume_another_optimization() {
    let earlier = fit(&decay(), 1, |_| ());
    let mut changed = decay();
    changed.measurements[0].value += 1.0;
    let (mut loose, mut unlimited) = (decay(), decay());
    (loose.settings.absolute_tolerance.other, unlimited.settings.maximum_num_steps) = (1e-6, None);
    let resume = |problem, seed, method| {
        try_fit(problem, 2, |it| {
            (it.resume, it.search.seed, it.search.method) = (Some(&earlier), seed, method)
        })
    };
    for (outcome, expected) in [
        (resume(&changed, 0, Optimizer::TrustRegion), "another problem"),
        (resume(&loose, 0, Optimizer::TrustRegion), "another `absolute_tolerance`"),
        (resume(&unlimited, 0, Optimizer::TrustRegion), "another `maximum_num_steps`"),
        (resume(&decay(), 5, Optimizer::TrustRegion), "the seed 0, not 5"),
        (resume(&decay(), 0, Optimizer::CmaEs), "the method `trust-region`, not `cma-es`"),
    ] {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
