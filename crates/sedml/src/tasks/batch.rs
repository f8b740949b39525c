//! Runs that differ only in numbers, and so share a plan, SIMD lanes and threads.

use std::num::NonZeroUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use kinetra_analysis::threads::{LEAST_POINTS_PER_THREAD, cores, work_together};
use kinetra_sim::{
    Change, Handover, Interrupt, NamedVariables, Observer, Plan, Points, Result, Sample, Simulation,
    TimeCourse, Value,
};

use super::stage::Stage;
use crate::context::Context;
use crate::read::simulations::{Span, grid_point};

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Batch {
    /// The bits of the time.
    pub start: u64,
    /// What is set before the initialization.
    pub initial: Vec<String>,
    /// What is set at the start, in view of the events.
    pub changed: Vec<String>,
    pub handover: Option<Handover>,
    pub keeps_state: bool,
}

pub(super) struct Point {
    /// Keys its random numbers. The points of a batch ascend in it.
    pub stream: usize,
    /// Of what is initial, then of what is changed.
    pub values: Vec<f64>,
}

/// What is kept of a run.
pub(super) struct Finished {
    /// By output time, then column of the stage.
    pub rows: Vec<f64>,
    /// The state and the events at its end.
    pub end: (Vec<f64>, Handover),
    pub warnings: Vec<String>,
}

impl Batch {
    /// Also returns the row of each output time.
    fn plan(&self, stage: &Stage) -> Result<(Plan, Vec<usize>)> {
        let start = f64::from_bits(self.start);
        let times: Vec<f64> = match stage.span {
            Span::Course { first, last, steps, .. } => {
                (0..=steps).map(|it| grid_point(first, last, steps, it)).collect()
            }
            Span::Step(step) => vec![start + step],
            Span::Steady => vec![f64::INFINITY],
        };
        let samples: Vec<Sample> = times.into_iter().map(|time| Sample { time, is_before: false }).collect();
        let variables: Vec<String> =
            (0..self.changed.len()).map(|index| format!("sedml.value_{index}")).collect();
        let mut simulation = Simulation::new(start).with_start(start);
        if !variables.is_empty() {
            let values = self.changed.iter().cloned().zip(variables.iter().map(Value::formula));
            simulation = simulation.with_change(Change::new(vec![start.into()], values.collect()));
        }
        let model = if self.keeps_state { stage.with_state()? } else { &stage.plain };
        let names: Vec<&str> = self.initial.iter().chain(&variables).map(String::as_str).collect();
        let (mut plan, rows) = NamedVariables::new(model, &names)?.plan(&simulation, &[], &samples)?;
        if let Some(handover) = &self.handover {
            plan.take_over(handover.clone())?;
        }
        Ok((plan, rows))
    }

    /// The outcomes are in the order of `points`, and may end with the first failure.
    pub fn run(&self, stage: &Stage, points: &[Point], context: &Context) -> Result<Vec<Result<Finished>>> {
        context.stop_if_requested()?;
        let (plan, rows) = self.plan(stage)?;
        let (settings, width) = (&stage.settings, stage.width());
        // The sessions of other engines hold Python's lock.
        let most = if settings.engine.is_some() { None } else { context.options.threads.or_else(cores) };
        let threads = most.map_or(1, NonZeroUsize::get).min(points.len().div_ceil(LEAST_POINTS_PER_THREAD));
        let (next, is_stopped) = (AtomicUsize::new(0), AtomicBool::new(false));
        let interrupt = context.interrupt;
        let supervisor = || {
            let is_requested = interrupt.requested();
            is_stopped.fetch_or(is_requested, Relaxed) || is_requested
        };
        let work = |interrupt: &dyn Interrupt| {
            let mut feed = Feed { points, next: &next, rows: &rows, width, finished: Vec::new() };
            match points {
                // A single run has a path of its own, which sets up no lanes.
                [only] if only.stream == 0 => feed.finish(0, plan.run_at(settings, interrupt, &only.values)),
                _ => plan.run_points(settings, interrupt, &mut feed)?,
            }
            Ok(feed.finished)
        };
        let harvests: Result<Vec<_>> =
            work_together(threads - 1, &supervisor, &is_stopped, work)?.into_iter().collect();
        context.stop_if_requested()?;
        let mut finished: Vec<_> = harvests?.into_iter().flatten().collect();
        finished.sort_by_key(|it| it.0);
        Ok(finished.into_iter().map(|it| it.1).collect())
    }
}

/// What one thread takes of the points.
struct Feed<'a> {
    points: &'a [Point],
    next: &'a AtomicUsize,
    /// The row of each output time.
    rows: &'a [usize],
    /// How many columns come before the state.
    width: usize,
    finished: Vec<(usize, Result<Finished>)>,
}

impl Points for Feed<'_> {
    fn next(&mut self, variables: &mut [f64]) -> Option<(usize, Option<Box<dyn Observer>>)> {
        let point = self.points.get(self.next.fetch_add(1, Relaxed))?;
        variables.copy_from_slice(&point.values);
        Some((point.stream, None))
    }

    fn finish(&mut self, stream: usize, outcome: Result<TimeCourse>) {
        if outcome.is_err() {
            self.next.store(self.points.len(), Relaxed);
        }
        let condense = |course: TimeCourse| {
            let row = |row: usize| {
                course.values()[row * course.columns().len()..][..course.columns().len()].split_at(self.width)
            };
            Finished {
                rows: self.rows.iter().flat_map(|&index| row(index).0).copied().collect(),
                end: (row(course.time().len() - 1).1.to_vec(), course.handover().clone()),
                warnings: course.warnings().to_vec(),
            }
        };
        self.finished.push((stream, outcome.map(condense)));
    }
}
