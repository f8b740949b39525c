//! Exact runs in which something changes between two firings: the time in a law, a rate rule, a growing compartment.
//!
//! The *hazard*, the integral of the total propensity since the last firing, is one more state. The next firing
//! comes where it reaches an exponential random number, and is picked by the propensities there. Waiting has no
//! memory, so each segment may draw anew.

mod code;
mod hazard;
mod wait;

use kinetra_kernel::Mask;
use kinetra_solve::{Controls, Method, Polynomial, Stepper};
use rand::RngExt;

pub(super) use code::HybridCode;

use super::Carrier;
use super::network::Network;
use super::path::Path;
use crate::engine::{Engine, end_of_instant};
use crate::error::{Error, Result};
use crate::native::observation::Observation;
use crate::native::pieces::Span;
use crate::native::readout::Readouts;
use crate::native::run::Run;
use crate::native::sampler::Sampler;
use crate::native::tuning::Tuning;
use crate::native::watch::Watch;
use crate::plan::Plan;
use hazard::Hazard;

/// About how many firings without integration cost as much as one with it.
const COST_OF_FIRING: u64 = 50;

/// Why the integration has stopped.
#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Firing,
    /// At this fraction of the last step a switch has a root, or the segment its end.
    At(f64),
    Stalled,
}

pub(super) struct Hybrid<'p> {
    network: &'p Network,
    code: &'p HybridCode,
    /// Of the Rosenbrock method, which keeps no past and so goes on after a firing with the step that it had.
    stepper: Stepper<f64>,
    hazard: Hazard<'p>,
    watch: Option<Watch<f64>>,
    observation: Option<Observation<f64>>,
    /// The states that drift and then the hazard, with their course over the last step.
    components: Vec<usize>,
    polynomials: Vec<Polynomial<f64>>,
    /// Scratch for the stepper's vector.
    state: Vec<f64>,
    jumps: Vec<f64>,
    /// By channel, where its jumps begin.
    first_jumps: Vec<usize>,
    /// The steps of this segment that ended in no firing, and their count at the last output time.
    steps: f64,
    steps_at_row: f64,
    /// The operations since the last look at the interrupt.
    work: usize,
}

impl<'p> Hybrid<'p> {
    pub fn new(network: &'p Network, plan: &Plan, tuning: &Tuning) -> Result<Self> {
        let code = network.hybrid.get_or_init(|| HybridCode::new(network, &plan.model));
        let (code, plain) = (code.as_ref().map_err(Error::clone)?, &plan.model.compiled().code);
        let mut controls = Controls { is_autonomous: code.is_autonomous, ..tuning.controls.clone() };
        let (tolerance, states) = (controls.relative_tolerance, code.drifts.len());
        // A threshold is about 1, and the error test takes the mean over all states.
        controls.absolute_tolerances.push(tolerance / (1.0 + states as f64).sqrt());
        let observation = |observed| {
            let sampler = Sampler::new(Readouts::of(observed, &plan.model, plain), plain, tuning.backend);
            Observation::new(sampler, plan, tolerance)
        };
        let components: Vec<usize> =
            (0..states).filter(|&state| code.drifts[state]).chain([states]).collect();
        let first_jumps =
            network.channels.iter().scan(0, |next, it| Some(std::mem::replace(next, *next + it.jumps.len())));
        Ok(Self {
            network,
            code,
            stepper: Stepper::new(Method::Rosenbrock, &code.lu, controls, tuning.backend),
            hazard: Hazard::new(code, tuning.backend),
            watch: code.watch.as_ref().map(|watch| Watch::with_code(watch, plain, tuning.backend)),
            observation: plan.observed.as_deref().map(observation),
            polynomials: vec![Polynomial::constant(0.0); components.len()],
            components,
            state: vec![0.0; states + 1],
            jumps: Vec::new(),
            first_jumps: first_jumps.collect(),
            steps: 0.0,
            steps_at_row: 0.0,
            work: 0,
        })
    }

    /// Begins a wait from the slots of `run`.
    fn load(&mut self, run: &mut Run) -> Result<()> {
        self.state[..self.code.drifts.len()].copy_from_slice(run.states());
        self.stepper.load(0, run.time(), &self.state);
        self.watch.iter_mut().for_each(|watch| watch.load(0, run));
        self.hazard.update(run, self.network)
    }

    fn span(&self) -> Span {
        let (&start, &size) = self.stepper.last_step();
        Span { origin: *self.stepper.origin(), start, size }
    }

    /// Fires a channel in the slots, and says whether that has turned a switch.
    fn fire(&mut self, path: &mut Path) -> Result<bool> {
        let Some(channel) = self.hazard.pick(path.random.random()) else { return Ok(false) };
        let now = path.lane.run.time();
        if path.lane.run.steps >= path.pace.next_check {
            let (busiest, propensity) = self.hazard.busiest();
            path.check_pace(now, |run| {
                (self.network.label(busiest, &run.compiled.structure.symbols), propensity)
            })?;
        }
        let (run, executor) = (&mut path.lane.run, &mut path.lane.executor);
        if self.code.has_varying_jumps {
            self.network.whole_jumps(run, &mut self.jumps)?;
        }
        path.output.take_rows(now, |state| run.states()[state], executor)?;
        run.confirm_modes()?;
        let jumps = self.network.channels[channel].jumps.iter().zip(&self.jumps[self.first_jumps[channel]..]);
        for (&(state, _), jump) in jumps {
            let per_unit = self.network.particles[state].unwrap_or(1.0);
            let count = (run.states()[state] * per_unit).round() + jump;
            run.check_count(state, count)?;
            run.slots[run.layout.states.start + state] = count / per_unit;
        }
        run.steps += 1;
        if run.relatch() {
            return Ok(true);
        }
        path.output.note_jump(now, |state| run.states()[state], executor).map(|()| false)
    }

    /// Ends a segment in which no firing has turned a switch.
    fn finish(&mut self, stop: Stop, end: f64, path: &mut Path) -> Result<()> {
        let (span, run) = (self.span(), &mut path.lane.run);
        if end_of_instant(run.time(), run.start) >= end {
            run.slots[run.layout.time] = end;
        }
        run.confirm_modes()?;
        if let (Stop::At(fraction), Some(watch)) = (stop, &mut self.watch) {
            let crossings = watch.crossings(0, &span, fraction, &mut None);
            watch.report(0, &crossings, run);
        }
        path.lane.note_stop(stop == Stop::Stalled, span.origin)?;
        path.hand_back(false, end)
    }
}

impl Carrier for Hybrid<'_> {
    fn prepare(&self, path: &mut Path) {
        path.output.expect_drift(&self.code.drifts);
        path.cost_of_firing = COST_OF_FIRING;
    }

    fn advance(&mut self, path: &mut Path, end: f64) -> Result<()> {
        let run = &mut path.lane.run;
        if !self.code.has_varying_jumps {
            self.network.whole_jumps(run, &mut self.jumps)?;
        }
        self.hazard.load(run);
        self.observation.iter_mut().for_each(|observation| observation.load(0, run));
        (self.steps, self.steps_at_row) = (0.0, 0.0);
        self.load(run)?;
        self.stepper.restart(&mut self.hazard, Mask::splat(true), &(end - run.time()));
        loop {
            let stop = self.wait(path, end)?;
            if stop == Stop::Firing && self.fire(path)? {
                return path.hand_back(true, end);
            } else if stop != Stop::Firing || path.lane.run.time() >= end {
                return self.finish(stop, end, path);
            }
            self.load(&mut path.lane.run)?;
        }
    }
}
