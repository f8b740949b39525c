//! Keeps the lanes of an integrator filled with runs.

use std::sync::Arc;

use kinetra_kernel::Lanes;
use kinetra_solve::Statistics;

use super::derivatives::Tangents;
use super::held_totals::HeldTotals;
use super::integrator::{Integrator, each};
use super::resolution::Resolution;
use super::run::Run;
use super::trace::Trace;
use super::tuning::Tuning;
use super::variants::Variants;
use crate::engine::Engine;
use crate::error::{ErrorKind, Result};
use crate::executor::Executor;
use crate::interrupt::{self, Interrupt};
use crate::plan::Plan;
use crate::points::{OnePoint, Points};
use crate::time_course::TimeCourse;

/// Nothing can happen in less time than this, and the inverse of such a step may overflow.
pub(super) const SHORTEST_SEGMENT: f64 = 1e-100;

/// A point in progress.
pub(super) struct Lane<'p> {
    index: usize,
    pub plan: &'p Plan,
    pub executor: Executor<'p>,
    pub run: Run<'p>,
    /// The steps, if they are the output.
    pub trace: Option<Trace>,
    /// Segments in a row that ended because no step could be taken.
    pub stalls: usize,
    /// The count of steps and the time at the last check of progress.
    pub last_check: (f64, f64),
    /// Such checks in a row at which it was crawling.
    pub crawls: usize,
    pub minimum_step: f64,
    /// Unless the tolerances were loosened.
    resolution: Option<Resolution>,
}

impl<'p> Lane<'p> {
    pub fn new(plan: &'p Plan, tuning: &'p Tuning, index: usize, executor: Executor<'p>) -> Self {
        let (compiled, controls) = (plan.model.compiled(), &tuning.controls);
        let mut run = Run::new(
            compiled,
            Some(plan),
            tuning.backend,
            &controls.absolute_tolerances,
            controls.relative_tolerance,
        );
        run.held = tuning.reduced.as_ref().map(|(code, when)| HeldTotals::new(code, when.windows()));
        run.tangents = tuning.directions.as_ref().map(Tangents::new);
        let (trace, minimum_step) =
            (plan.schedule.is_none().then(Trace::default), tuning.controls.minimum_step);
        let resolution = (!tuning.is_loosened).then(Resolution::default);
        Self {
            index,
            plan,
            executor,
            run,
            trace,
            stalls: 0,
            last_check: (0.0, 0.0),
            crawls: 0,
            minimum_step,
            resolution,
        }
    }

    /// Takes on another point. The run keeps its kernels and buffers, and is initialized anew.
    pub fn reuse(&mut self, index: usize, executor: Executor<'p>) {
        (self.index, self.executor, self.stalls) = (index, executor, 0);
        self.trace = self.plan.schedule.is_none().then(Trace::default);
        self.resolution = self.resolution.map(|_| Resolution::default());
    }

    /// Lets the executor do what is due, and returns the end of the next segment, if there is one.
    pub fn next_segment(&mut self) -> Result<Option<f64>> {
        let Some(until) = self.executor.resume(&mut self.run)? else {
            return self.run.check_tangents().map(|()| None);
        };
        let (now, run) = (self.run.time(), &mut self.run);
        run.leave_instant()?;
        run.widen_slacks();
        if let Some(resolution) = &mut self.resolution {
            resolution.note(run.states(), run.absolute_tolerances);
        }
        run.resume_history();
        (self.last_check, self.crawls) = ((0.0, now), 0);
        let until = if self.executor.is_recording() { run.next_switch_of_model(until) } else { until };
        Ok(Some(run.next_stop(until)))
    }

    /// Covers a segment that is too short for anything to happen.
    pub fn skip_to(&mut self, end: f64) -> Result<()> {
        self.run.slots[self.run.layout.time] = end;
        self.run.confirm_modes()
    }

    pub fn result(&mut self, interrupt: &dyn Interrupt) -> Result<TimeCourse> {
        let unresolved =
            self.resolution.and_then(|it| it.warning(self.run.states(), self.run.absolute_tolerances));
        let (plan, rows) = (self.plan, &mut self.executor.rows);
        let (time, values) = match self.trace.take() {
            Some(trace) => trace.into_rows(plan, rows, &mut self.run, interrupt)?,
            None => rows.take_table(),
        };
        let mut course = self.executor.conclude(time, values);
        course.warnings.extend(self.run.warn_of_full_model().into_iter().chain(unresolved));
        Ok(course)
    }
}

pub(super) struct Batch<'p, L: Lanes> {
    plan: &'p Plan,
    tuning: &'p Tuning,
    interrupt: &'p dyn Interrupt,
    lanes: Vec<Lane<'p>>,
    integrator: Integrator<L>,
    /// A run leaves its lane for the segments in which it has other equations, as when it slides.
    variants: Variants,
}

impl Batch<'_, f64> {
    pub fn run_alone(mut self, mut point: OnePoint) -> Result<TimeCourse> {
        self.run(&mut point)?;
        Ok(TimeCourse { statistics: self.statistics(), ..point.into_outcome()? })
    }
}

impl<'p, L: Lanes> Batch<'p, L> {
    pub fn new(
        plan: &'p Plan,
        tuning: &'p Tuning,
        interrupt: &'p dyn Interrupt,
        integrator: Integrator<L>,
    ) -> Self {
        Self { plan, tuning, interrupt, lanes: Vec::new(), integrator, variants: Variants::default() }
    }

    fn statistics(&self) -> Statistics {
        self.integrator.statistics() + self.variants.statistics()
    }

    /// Runs all `points`. Only an interrupt ends it early.
    pub fn run(&mut self, points: &mut dyn Points) -> Result<()> {
        for index in 0..L::WIDTH {
            self.refill(index, points)?;
            if self.integrator.busy >> index & 1 == 0 {
                break;
            }
        }
        while self.integrator.busy != 0 {
            for index in each(self.integrator.advance(&mut self.lanes)) {
                let outcome = match self.integrator.unload(index, &mut self.lanes[index]) {
                    Ok(true) => self.resume(index),
                    Ok(false) => continue,
                    Err(error) => Err(self.lanes[index].executor.in_phase(error)),
                };
                if self.conclude(index, outcome, points)? {
                    self.refill(index, points)?;
                }
            }
            interrupt::check(self.interrupt)?;
        }
        Ok(())
    }

    /// Starts points in the lane `index` until one needs the integrator.
    fn refill(&mut self, index: usize, points: &mut dyn Points) -> Result<()> {
        loop {
            let mut variables = vec![0.0; self.plan.variables];
            let Some((point, observer)) = points.next(&mut variables) else { break };
            let (rules, key) = (self.plan.model.rules(), [self.tuning.seed, point as u64]);
            let mut executor = Executor::new(self.plan, rules, variables, observer, key);
            if let Some(directions) = &self.tuning.directions {
                executor.rows.differentiate(directions.count());
            }
            match self.lanes.get_mut(index) {
                Some(lane) => lane.reuse(point, executor),
                None => self.lanes.push(Lane::new(self.plan, self.tuning, point, executor)),
            }
            let outcome = self.resume(index);
            if !self.conclude(index, outcome, points)? {
                break;
            }
            interrupt::check(self.interrupt)?;
        }
        Ok(())
    }

    /// Says whether the lane is free.
    fn conclude(
        &mut self,
        index: usize,
        outcome: Result<Option<TimeCourse>>,
        points: &mut dyn Points,
    ) -> Result<bool> {
        match outcome.transpose() {
            Some(Err(error)) if error.kind() == ErrorKind::Interrupted => return Err(error),
            Some(result) => points.finish(self.lanes[index].index, result),
            None => return Ok(false),
        }
        Ok(true)
    }

    /// Takes the point in a lane to its next segment in the integrator, or to its result.
    fn resume(&mut self, index: usize) -> Result<Option<TimeCourse>> {
        while let Some(end) = self.lanes[index].next_segment()? {
            let run = &mut self.lanes[index].run;
            if end - run.time() < SHORTEST_SEGMENT {
                self.lanes[index].skip_to(end)?;
                continue;
            }
            run.begin_segment();
            if Arc::ptr_eq(&run.code, &self.integrator.code) {
                self.integrator.load(index, &mut self.lanes[index], end);
                return Ok(None);
            }
            self.variants.advance(&mut self.lanes[index], end, self.tuning, self.interrupt)?;
        }
        self.lanes[index].result(self.interrupt).map(Some)
    }
}
