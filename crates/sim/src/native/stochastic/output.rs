//! The rows and the observer of a run whose states move in jumps.
//!
//! Each function that takes `states` asks it for the value in the slot of a state.

use super::gauge::Gauge;
use crate::engine::Engine;
use crate::error::Result;
use crate::executor::Executor;
use crate::native::run::Run;
use crate::native::tuning::Tuning;
use crate::plan::Plan;

/// Without output times, the jumps are rows until they make this many rows or values.
const MAX_ROWS_OF_JUMPS: usize = 200_000;
const MAX_VALUES_OF_JUMPS: usize = 1 << 22;
/// That many are always allowed, and a column that reads the time gets as many between the jumps.
const LEAST_ROWS: usize = 1000;

pub(super) struct Output<'p> {
    plan: &'p Plan,
    recorded: Gauge,
    observed: Option<Gauge>,
    tolerance: f64,
    /// Up to when the observer has seen the run.
    shown: f64,
    /// The time of the last row that a step has made, or else of the last instant.
    last_step_row: f64,
    /// The rows after which the jumps give way to samples.
    most_rows: usize,
    /// When they did.
    thinned: Option<f64>,
    /// Without output times: into how many intervals the samples cut the run, or 0, and the number of the next.
    samples: (usize, usize),
}

impl<'p> Output<'p> {
    pub fn new(plan: &'p Plan, tuning: &Tuning) -> Self {
        Self {
            plan,
            recorded: Gauge::new(&plan.recording, plan, tuning.backend),
            observed: plan.observed.as_ref().map(|observed| Gauge::new(observed, plan, tuning.backend)),
            tolerance: tuning.controls.relative_tolerance.max(1e-13),
            shown: 0.0,
            last_step_row: 0.0,
            most_rows: (MAX_VALUES_OF_JUMPS / plan.columns().len().max(1))
                .clamp(LEAST_ROWS, MAX_ROWS_OF_JUMPS),
            thinned: None,
            samples: (0, 0),
        }
    }

    /// For a method under which the states that `drifts` marks change between jumps. It tells the observer itself.
    pub fn expect_drift(&mut self, drifts: &[bool]) {
        self.observed = None;
        if self.recorded.reads(drifts) {
            self.recorded.longest_stretch = (self.plan.clock.end - self.plan.clock.start) / LEAST_ROWS as f64;
        }
    }

    /// For another point.
    pub fn reset(&mut self) {
        self.thinned = None;
    }

    pub fn begin_segment(&mut self, run: &mut Run, executor: &Executor) {
        (self.shown, self.last_step_row) = (run.time(), run.time());
        self.recorded.load(run);
        self.observed.iter_mut().for_each(|gauge| gauge.load(run));
        if self.plan.schedule.is_none() {
            self.plan_samples(run.time(), executor);
        }
    }

    /// Whether the jumps are rows.
    #[inline]
    fn keeps_jumps(&self) -> bool {
        self.plan.schedule.is_none() && self.thinned.is_none()
    }

    pub fn is_thinned(&self) -> bool {
        self.thinned.is_some()
    }

    /// Whether it must be told of each jump.
    #[inline]
    pub fn follows_jumps(&self, executor: &Executor) -> bool {
        self.keeps_jumps() || (self.observed.is_some() && executor.observer.is_some())
    }

    /// The time of the next row that is not one of a jump.
    #[inline]
    pub fn next_row(&self, executor: &Executor) -> f64 {
        let (clock, (intervals, next)) = (&self.plan.clock, self.samples);
        match self.plan.schedule {
            Some(_) => executor.rows.next_time(),
            None if next < intervals => {
                clock.start + (clock.end - clock.start) * next as f64 / intervals as f64
            }
            None => f64::INFINITY,
        }
    }

    /// Takes the rows before `time`, up to which the states have held.
    #[inline]
    pub fn take_rows(
        &mut self,
        time: f64,
        states: impl Fn(usize) -> f64,
        executor: &mut Executor,
    ) -> Result<()> {
        self.recorded.set(states);
        loop {
            let due = self.next_row(executor);
            if due >= time {
                return Ok(());
            }
            let row = if self.plan.schedule.is_some() {
                executor.rows.take_next()
            } else {
                executor.rows.add(due)?
            };
            row.copy_from_slice(self.recorded.at(due));
            self.samples.1 += 1;
        }
    }

    /// The states have jumped to `states` at `time`.
    #[inline]
    pub fn note_jump(
        &mut self,
        time: f64,
        states: impl Fn(usize) -> f64,
        executor: &mut Executor,
    ) -> Result<()> {
        if let Some((gauge, observer)) = self.observed.as_mut().zip(executor.observer.as_deref_mut())
            && gauge.differs(&states)
        {
            gauge.show([std::mem::replace(&mut self.shown, time), time], self.tolerance, observer);
            gauge.set(&states);
        }
        if self.keeps_jumps() && self.recorded.differs(&states) {
            let rows = &mut executor.rows;
            rows.add(time)?.copy_from_slice(self.recorded.at(time));
            self.recorded.set(&states);
            let (after, count) = (self.recorded.at(time), rows.count());
            if rows.values.ends_with(after) {
                rows.truncate(count - 1);
            } else {
                rows.add(time)?.copy_from_slice(after);
            }
            if rows.count() >= self.most_rows {
                self.plan_samples(time, executor);
            }
        }
        Ok(())
    }

    /// The states have drifted to `states` by `time`. That is a row if the last one is at least `gap` earlier.
    pub fn note_step(
        &mut self,
        time: f64,
        gap: f64,
        states: impl Fn(usize) -> f64,
        executor: &mut Executor,
    ) -> Result<()> {
        if let Some((gauge, observer)) = self.observed.as_mut().zip(executor.observer.as_deref_mut()) {
            gauge.show_chord([std::mem::replace(&mut self.shown, time), time], &states, observer);
        }
        if self.keeps_jumps() && time - self.last_step_row >= gap && time < self.next_row(executor) {
            self.last_step_row = time;
            self.recorded.set(&states);
            executor.rows.add(time)?.copy_from_slice(self.recorded.at(time));
            if executor.rows.count() >= self.most_rows {
                self.plan_samples(time, executor);
            }
        }
        Ok(())
    }

    /// Ends a segment with the states that it was last told of. If a jump ends it, the executor adds the row
    /// after that.
    pub fn end_segment(&mut self, time: f64, has_jumped: bool, executor: &mut Executor) -> Result<()> {
        if let Some((gauge, observer)) = self.observed.as_mut().zip(executor.observer.as_deref_mut()) {
            gauge.show([self.shown, time], self.tolerance, observer);
        }
        if has_jumped && self.keeps_jumps() {
            executor.rows.add(time)?.copy_from_slice(self.recorded.at(time));
        }
        Ok(())
    }

    fn plan_samples(&mut self, now: f64, executor: &Executor) {
        if executor.rows.count() >= self.most_rows {
            self.thinned.get_or_insert(now);
        }
        let intervals = match self.thinned {
            Some(_) => self.most_rows,
            None if self.recorded.longest_stretch.is_finite() => LEAST_ROWS,
            None => 0,
        };
        let clock = &self.plan.clock;
        self.samples =
            (intervals, ((now - clock.start) / (clock.end - clock.start) * intervals as f64) as usize);
        while self.next_row(executor) <= now {
            self.samples.1 += 1;
        }
    }

    pub fn warning(&self) -> Option<String> {
        let (clock, rows) = (&self.plan.clock, self.most_rows);
        let (time, gap) =
            (clock.describe(self.thinned?), clock.describe((clock.end - clock.start) / rows as f64));
        Some(format!(
            "the jumps fill {rows} rows by the time {time}, so the later rows are samples, {gap} apart; \
             give `steps` or `times` to choose the rows"
        ))
    }
}
