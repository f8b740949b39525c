//! Carries runs from one stop to the next, one in each lane.

mod rows;
mod sensitivities;

use std::sync::Arc;

use kinetra_kernel::{Lanes, Mask};
use kinetra_solve::{Method, Polynomial, Statistics, Stepper};

use super::batch::Lane;
use super::code::Code;
use super::dynamics::{Dynamics, WithPast};
use super::observation::Observation;
use super::pieces::Span;
use super::readout::Readouts;
use super::run::Run;
use super::sampler::Sampler;
use super::tuning::Tuning;
use super::watch::Watch;
use crate::engine::{Engine, end_of_instant};
use crate::error::Result;
use crate::plan::Plan;

/// The steps after which a lane is checked for progress.
pub(super) const STEPS_PER_CHECK: f64 = 1e5;
/// About the operations between two looks at the interrupt.
pub(super) const WORK_PER_POLL: usize = 200_000;

/// The lanes whose bits are set.
#[inline(always)]
pub(super) fn each(mut lanes: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

/// Why a lane has stopped.
#[derive(Clone, Copy, PartialEq)]
enum Stop {
    /// At this fraction of the last step, which is 1 at the end of the segment.
    At(f64),
    Stalled,
    /// For a look at how it is getting on.
    Check,
}

/// The stretch that a lane is to cover.
#[derive(Clone, Copy)]
struct Segment {
    end: f64,
    stop: Stop,
}

pub(super) struct Integrator<L: Lanes> {
    pub code: Arc<Code>,
    stepper: Stepper<L>,
    dynamics: Dynamics<L>,
    watch: Option<Watch<L>>,
    output: Sampler<L>,
    observation: Option<Observation<L>>,
    /// All states, and room for their polynomials.
    states: Vec<usize>,
    polynomials: Vec<Polynomial<L>>,
    segments: Vec<Segment>,
    /// Sets of lanes: those with a run, those yet to restart, those that keep their steps, and those with an observer.
    pub busy: u32,
    fresh: u32,
    tracing: u32,
    observed: u32,
    /// The end of the segment, in elapsed time.
    limit: L,
    /// The next output time.
    next_row: L,
    /// The steps in this segment, and their count at the next check and at the last output time.
    steps: L,
    next_check: L,
    steps_at_row: L,
    maximum_steps: f64,
    steps_per_poll: usize,
}

/// The run of a model with delays.
#[inline(always)]
pub(super) fn past<'a, 'p>(lanes: &'a mut [Lane<'p>]) -> Option<&'a mut Run<'p>> {
    lanes.first_mut().map(|lane| &mut lane.run).filter(|run| run.history.is_some())
}

impl Integrator<f64> {
    /// An integrator for one run at a time.
    pub fn single(code: &Arc<Code>, plan: &Plan, tuning: &Tuning) -> Self {
        Self::with_stepper(code, plan, tuning, tuning.single_stepper(code))
    }
}

impl<L: Lanes> Integrator<L> {
    /// An integrator for one variant of the equations, which records the columns of `plan`.
    pub fn new(code: &Arc<Code>, plan: &Plan, tuning: &Tuning, method: Method) -> Self {
        let stepper = Stepper::new(method, &code.lu, tuning.controls_for(code), tuning.backend);
        Self::with_stepper(code, plan, tuning, stepper)
    }

    fn with_stepper(code: &Arc<Code>, plan: &Plan, tuning: &Tuning, stepper: Stepper<L>) -> Self {
        let (zero, size) = (L::splat(0.0), code.layout.states.len());
        let sampler =
            |recording| Sampler::new(Readouts::of(recording, &plan.model, code), code, tuning.backend);
        let observation =
            |observed| Observation::new(sampler(observed), plan, tuning.controls.relative_tolerance);
        Self {
            code: code.clone(),
            stepper,
            dynamics: Dynamics::new(code, tuning.backend),
            watch: Watch::new(code, tuning.backend),
            output: sampler(&plan.recording),
            observation: plan.observed.as_deref().map(observation),
            states: (0..size).collect(),
            polynomials: Vec::new(),
            segments: vec![Segment { end: 0.0, stop: Stop::Check }; L::WIDTH],
            busy: 0,
            fresh: 0,
            tracing: 0,
            observed: 0,
            limit: L::splat(1.0),
            next_row: zero,
            steps: zero,
            next_check: zero,
            steps_at_row: zero,
            maximum_steps: tuning.maximum_steps.map_or(f64::INFINITY, |steps| steps as f64),
            steps_per_poll: 1 + WORK_PER_POLL / (100 + code.rates.len() + code.lu.operations()),
        }
    }

    pub fn statistics(&self) -> Statistics {
        self.stepper.statistics()
    }

    /// Puts a run into the lane `index`, to be taken to `end`.
    pub fn load(&mut self, index: usize, lane: &mut Lane, end: f64) {
        let (start, run) = (lane.run.time(), &mut lane.run);
        self.stepper.load(index, start, run.states());
        if let Some(sensitivities) = self.stepper.sensitivities() {
            run.load_sensitivities(sensitivities);
        }
        self.dynamics.load(index, &self.code, run);
        self.watch.iter_mut().for_each(|watch| watch.load(index, run));
        self.output.load(index, run);
        let is_recording = lane.executor.is_recording();
        self.next_row
            .set_lane(index, if is_recording { lane.executor.rows.next_time() } else { f64::INFINITY });
        self.tracing &= !(1 << index);
        if let Some(trace) = lane.trace.as_mut().filter(|_| is_recording) {
            trace.begin(run, lane.executor.rows.count());
            self.tracing |= 1 << index;
        }
        self.observed &= !(1 << index);
        if let Some(observation) =
            self.observation.as_mut().filter(|_| is_recording && lane.executor.observer.is_some())
        {
            observation.load(index, run);
            self.observed |= 1 << index;
        }
        self.segments[index].end = end;
        self.limit.set_lane(index, end - start);
        self.steps.set_lane(index, 0.0);
        self.steps_at_row.set_lane(index, 0.0);
        self.next_check.set_lane(index, STEPS_PER_CHECK.min(self.maximum_steps));
        self.busy |= 1 << index;
        self.fresh |= 1 << index;
    }

    /// Steps until lanes stop, which are returned, or until it is time to look at the interrupt.
    pub fn advance(&mut self, lanes: &mut [Lane]) -> u32 {
        L::vectorize(
            #[inline(always)]
            || {
                if self.fresh != 0 {
                    let fresh = L::Mask::from_bits(std::mem::take(&mut self.fresh));
                    self.stepper.restart(&mut WithPast(&mut self.dynamics, past(lanes)), fresh, &self.limit);
                }
                for _ in 0..self.steps_per_poll {
                    let stopped = self.step(lanes);
                    if stopped != 0 {
                        return stopped;
                    }
                }
                0
            },
        )
    }

    #[inline(always)]
    fn span(&self) -> Span<L> {
        let (&start, &size) = self.stepper.last_step();
        Span { origin: *self.stepper.origin(), start, size }
    }

    #[inline(always)]
    fn step(&mut self, lanes: &mut [Lane]) -> u32 {
        let busy = L::Mask::from_bits(self.busy);
        let stepped = self.stepper.step(&mut WithPast(&mut self.dynamics, past(lanes)), busy, &self.limit);
        let (span, mut reached) = (self.span(), *self.stepper.elapsed());
        self.steps = L::select(stepped, self.steps + L::splat(1.0), self.steps);

        let mut stopped = 0;
        if stepped.any() {
            if let Some(run) = past(lanes) {
                self.extend_history(&span, run);
            }
            let suspects = match &mut self.watch {
                Some(watch) => watch.suspects(&self.stepper, &span, stepped, &mut past(lanes)).bits(),
                None => 0,
            };
            if suspects != 0 {
                stopped = self.find_roots(suspects, &span, &mut reached, lanes);
            }
            self.record(stepped, &span, reached, lanes);
            let observed = stepped.bits() & self.observed;
            if let Some(observation) = self.observation.as_mut().filter(|_| observed != 0) {
                observation.observe(&self.stepper, &span, reached, observed, lanes);
            }
        }
        let arrived = (stepped & self.stepper.elapsed().ge(self.limit)).bits();
        let (stalled, is_due) = (self.stepper.stalled().bits(), self.steps.ge(self.next_check).bits());
        let others = (arrived | stalled | is_due) & self.busy & !stopped;
        for lane in each(others) {
            let is_in = |lanes: u32| lanes >> lane & 1 == 1;
            self.segments[lane].stop = if is_in(arrived) {
                Stop::At(1.0)
            } else if is_in(stalled) {
                Stop::Stalled
            } else {
                Stop::Check
            };
        }
        stopped | others
    }

    #[inline(never)]
    fn extend_history(&mut self, span: &Span<L>, run: &mut Run) {
        let Some(history) = &mut run.history else { return };
        self.polynomials.resize(history.components.len(), Polynomial::constant(L::splat(0.0)));
        self.stepper.interpolate(&history.components, &mut self.polynomials);
        history.push(span.lane(0), self.polynomials.iter().map(|polynomial| polynomial.lane(0)));
    }

    /// Returns the `suspects` that have a root, and takes `reached` back to it.
    #[inline(never)]
    fn find_roots(&mut self, suspects: u32, span: &Span<L>, reached: &mut L, lanes: &mut [Lane]) -> u32 {
        let mut found = 0;
        for lane in each(suspects) {
            if let Some(fraction) =
                self.watch.as_mut().and_then(|watch| watch.first_exit(lane, span, &mut past(lanes)))
            {
                let Span { start, size, .. } = span.lane(lane);
                reached.set_lane(lane, (start + fraction * size).min(reached.lane(lane)));
                self.segments[lane].stop = Stop::At(fraction);
                found |= 1 << lane;
            }
        }
        found
    }

    fn interpolate_states(&mut self) {
        self.polynomials.resize(self.states.len(), Polynomial::constant(L::splat(0.0)));
        self.stepper.interpolate(&self.states, &mut self.polynomials);
    }

    /// Hands the state of a lane that has stopped back to its run. Says `false` if the lane goes on instead.
    pub fn unload(&mut self, index: usize, lane: &mut Lane) -> Result<bool> {
        let (Segment { end, stop }, span) = (self.segments[index], self.span());
        let (steps, since_row) =
            (self.steps.lane(index), self.steps.lane(index) - self.steps_at_row.lane(index));
        let (origin, elapsed) = (span.origin.lane(index), self.stepper.elapsed().lane(index));
        let crossings = match (stop, &mut self.watch) {
            (Stop::At(fraction), Some(watch)) => {
                watch.crossings(index, &span, fraction, &mut past(std::slice::from_mut(lane)))
            }
            _ => Vec::new(),
        };
        let run = &mut lane.run;
        let time = match stop {
            Stop::At(fraction) if fraction < 1.0 => self.interpolate_into(index, fraction, run),
            _ => {
                let slots = run.slots[run.layout.states.clone()].iter_mut();
                slots.zip(self.stepper.state()).for_each(|(slot, state)| *slot = state.lane(index));
                if elapsed >= self.limit.lane(index) { end } else { origin + elapsed }
            }
        };
        run.slots[run.layout.time] = if end_of_instant(time, run.start) >= end { end } else { time };

        self.busy &= !(1 << index);
        if stop == Stop::Check {
            lane.check_progress(steps, since_row, self.maximum_steps)?;
            self.next_check.set_lane(index, steps + STEPS_PER_CHECK.min(self.maximum_steps - since_row));
            self.busy |= 1 << index;
            return Ok(false);
        }
        run.steps += steps as u64;
        run.end_segment();
        run.confirm_modes()?;
        self.unload_sensitivities(stop, run);
        self.watch.iter().for_each(|watch| watch.report(index, &crossings, run));
        lane.note_stop(stop == Stop::Stalled, origin).map(|()| true)
    }

    /// Puts the states at a fraction of the last step into `run`, and returns the time.
    fn interpolate_into(&mut self, index: usize, fraction: f64, run: &mut Run) -> f64 {
        self.interpolate_states();
        let (slots, span) = (&mut run.slots[run.layout.states.clone()], self.span().lane(index));
        f64::vectorize(
            #[inline(always)]
            || {
                for (slot, polynomial) in slots.iter_mut().zip(&self.polynomials) {
                    *slot = polynomial.lane(index).at(fraction);
                }
                span.time_at(fraction)
            },
        )
    }
}
