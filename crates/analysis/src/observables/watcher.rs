//! The observer of one run.

use std::ops::Range;
use std::sync::Arc;

use kinetra_sim::{Administration, Observer, Quintic};

use super::pk::{Analysis, Profile};
use super::reduction::Reducer;
use super::solution::{Log, Piece};

/// What is computed while the solution goes by, and what is kept of it.
#[derive(Default)]
pub struct Watchlist {
    /// The number of all slots.
    pub slots: usize,
    pub reductions: Vec<Watched<Reducer>>,
    pub analyses: Vec<Watched<(Analysis, Option<usize>)>>,
    /// Whether anything needs the solution afterwards.
    pub is_logging: bool,
    /// The formulas that it needs.
    pub logged: Vec<usize>,
}

impl Watchlist {
    pub fn is_needed(&self) -> bool {
        self.is_logging || !self.reductions.is_empty() || !self.analyses.is_empty()
    }
}

pub struct Watched<T> {
    /// The index among the observed formulas.
    pub formula: usize,
    pub slots: Range<usize>,
    /// For an analysis, with the index of its dosed target.
    pub task: T,
}

/// Its findings are the slots, and then the log.
pub struct Watcher {
    list: Arc<Watchlist>,
    reducers: Vec<Reducer>,
    profiles: Vec<Profile>,
    log: Log,
}

impl Watcher {
    pub fn new(list: Arc<Watchlist>) -> Self {
        Self {
            reducers: list.reductions.iter().map(|watched| watched.task.clone()).collect(),
            profiles: list.analyses.iter().map(|watched| watched.task.0.profile.clone()).collect(),
            log: Log(vec![f64::NAN; list.slots]),
            list,
        }
    }
}

impl Observer for Watcher {
    fn instant(&mut self, time: f64, values: &[f64]) {
        for (reducer, watched) in self.reducers.iter_mut().zip(&self.list.reductions) {
            reducer.instant(time, values[watched.formula]);
        }
        if self.list.is_logging {
            self.log.instant(time, self.list.logged.iter().map(|&formula| values[formula]));
        }
    }

    fn piece(&mut self, from: f64, to: f64, polynomials: &[Quintic<f64>]) {
        let piece = |formula: usize| Piece { from, to, coefficients: polynomials[formula].0 };
        for (reducer, watched) in self.reducers.iter_mut().zip(&self.list.reductions) {
            reducer.piece(&piece(watched.formula));
        }
        for (profile, watched) in self.profiles.iter_mut().zip(&self.list.analyses) {
            profile.piece(&piece(watched.formula));
        }
        if self.list.is_logging {
            self.log.piece(from, to, self.list.logged.iter().map(|&formula| polynomials[formula]));
        }
    }

    fn dose(&mut self, time: f64, target: usize, what: Administration) {
        for (profile, watched) in self.profiles.iter_mut().zip(&self.list.analyses) {
            if watched.task.1 == Some(target) {
                profile.dose(time, what);
            }
        }
        if self.list.is_logging {
            self.log.dose(time, target, what);
        }
    }

    fn finish(&mut self) -> Vec<f64> {
        let mut findings = std::mem::take(&mut self.log.0);
        for (reducer, watched) in self.reducers.iter().zip(&self.list.reductions) {
            findings[watched.slots.start] = reducer.result();
        }
        for (profile, watched) in self.profiles.iter_mut().zip(&self.list.analyses) {
            watched.task.0.finish(profile, &mut findings[watched.slots.clone()]);
        }
        findings
    }
}
