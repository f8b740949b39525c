//! The integration from one firing to the next.

use std::slice;

use kinetra_kernel::Mask;
use rand::RngExt;
use rand_distr::Exp1;

use super::hazard::fraction_at;
use super::{Hybrid, Stop};
use crate::error::Result;
use crate::interrupt;
use crate::native::integrator::{STEPS_PER_CHECK, WORK_PER_POLL};
use crate::native::run::Run;
use crate::native::stochastic::path::Path;

/// A step aims at no more hazard than this past the threshold, since what follows a firing is thrown away.
const SPARE_HAZARD: f64 = 3.0;

impl Hybrid<'_> {
    /// Puts `time` into the slots, and the states that drift at a `fraction` of the last step.
    fn store(&self, time: f64, fraction: f64, run: &mut Run) {
        run.slots[run.layout.time] = time;
        let states = run.slots[run.layout.states.clone()].as_mut();
        for (&state, polynomial) in self.components.iter().zip(&self.polynomials).rev().skip(1) {
            states[state] =
                if fraction == 1.0 { self.stepper.state()[state] } else { polynomial.at(fraction) };
        }
    }

    /// Integrates until the next firing, or until the segment is over. It leaves that moment in the slots.
    pub(super) fn wait(&mut self, path: &mut Path, end: f64) -> Result<Stop> {
        let (threshold, left) = (path.random.sample::<f64, _>(Exp1), end - self.stepper.origin());
        loop {
            self.work += 100 + self.code.rates.len() + self.code.lu.operations();
            if self.work >= WORK_PER_POLL {
                self.work = 0;
                interrupt::check(path.interrupt)?;
            }
            if self.stepper.stalled().any() {
                return Ok(Stop::Stalled);
            }
            let missing = threshold - self.stepper.state()[self.code.drifts.len()];
            let aim = self.stepper.elapsed() + (missing + SPARE_HAZARD) / self.hazard.total.abs();
            let limit = aim.max(self.stepper.elapsed().next_up()).min(left);
            if !self.stepper.step(&mut self.hazard, Mask::splat(true), &limit).any() {
                continue;
            }
            let stop = self.first_stop(threshold, left);
            let fraction = stop.map_or(1.0, |stop| stop.1);
            self.check_rise(fraction, &mut path.lane.run)?;
            self.cover(fraction, end, path)?;
            self.hazard.update(&mut path.lane.run, self.network)?;
            if let Some((stop, _)) = stop {
                return Ok(stop);
            }
            self.steps += 1.0;
            let (since_row, most) = (self.steps - self.steps_at_row, path.tuning.maximum_steps);
            let most = most.map_or(f64::INFINITY, |most| most as f64);
            if since_row >= most || self.steps % STEPS_PER_CHECK == 0.0 {
                path.lane.check_progress(self.steps, since_row, most)?;
            }
        }
    }

    /// What ends the wait in the last step, if anything does, and at which fraction of it.
    fn first_stop(&mut self, threshold: f64, left: f64) -> Option<(Stop, f64)> {
        self.stepper.interpolate(&self.components, &mut self.polynomials);
        let (span, hazard) = (self.span(), self.polynomials.last()?);
        let firing = (hazard.at(1.0) >= threshold).then(|| fraction_at(hazard, threshold));
        let root = self.watch.as_mut().and_then(|watch| {
            let is_suspect = watch.suspects(&self.stepper, &span, Mask::splat(true), &mut None).any();
            is_suspect.then(|| watch.first_exit(0, &span, &mut None))?
        });
        match (firing, root.or((*self.stepper.elapsed() >= left).then_some(1.0))) {
            (Some(firing), other) if other.is_none_or(|other| firing < other) => Some((Stop::Firing, firing)),
            (_, other) => other.map(|fraction| (Stop::At(fraction), fraction)),
        }
    }

    /// Looks at the propensities wherever the hazard falls before a `fraction` of the last step. A step over a
    /// polynomial has no error, and so may span a whole stretch of negative values.
    fn check_rise(&mut self, fraction: f64, run: &mut Run) -> Result<()> {
        const SAMPLES: u8 = 8;
        let hazard = self.polynomials[self.components.len() - 1];
        for place in (1..SAMPLES).map(|sample| fraction * f64::from(sample) / f64::from(SAMPLES)) {
            if hazard.slope_at(place) < 0.0 {
                self.store(self.span().time_at(place), place, run);
                self.hazard.update(run, self.network)?;
            }
        }
        Ok(())
    }

    /// Takes the rows, the observer and the slots to a `fraction` of the last step.
    fn cover(&mut self, fraction: f64, end: f64, path: &mut Path) -> Result<()> {
        let (span, lane) = (self.span(), &mut path.lane);
        let reached =
            if fraction == 1.0 { *self.stepper.elapsed() } else { span.start + fraction * span.size };
        let time = if reached >= end - span.origin { end } else { (span.origin + reached).min(end) };
        while let Some(due) = Some(path.output.next_row(&lane.executor)).filter(|&due| due < time) {
            self.store(due, span.fraction_at(due), &mut lane.run);
            path.output.take_rows(due.next_up(), |state| lane.run.states()[state], &mut lane.executor)?;
            (path.pace.at_row, self.steps_at_row) = (lane.run.steps, self.steps);
        }
        if let Some(observation) = self.observation.as_mut().filter(|_| lane.executor.observer.is_some()) {
            observation.observe(&self.stepper, &span, reached, 1, slice::from_mut(lane));
        }
        self.store(time, fraction, &mut lane.run);
        Ok(())
    }
}
