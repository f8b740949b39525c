//! Carries a run by the chemical Langevin equation. Its steps end on the output times, since a value between two
//! steps would lack part of its variance.

mod approach;
mod code;
mod terms;

use kinetra_solve::Langevin;

pub(super) use code::NoiseCode;

use super::Carrier;
use super::network::Network;
use super::path::Path;
use crate::engine::{Engine, end_of_instant};
use crate::error::Result;
use crate::interrupt;
use crate::native::code::Code;
use crate::native::dynamics::{Dynamics, WithPast};
use crate::native::tuning::Tuning;
use crate::plan::Plan;
use approach::Approach;
use terms::{Propensities, Terms};

/// The longest step, as a share of the run, if the path between the output times matters.
const PATH_RESOLUTION: f64 = 1e-3;
/// The step, as a share of the run, below which a threshold is not approached more carefully.
const THRESHOLD_RESOLUTION: f64 = 1e-6;
/// Without output times, the rows after an instant are this share of the time since then apart, at least at first.
const ROW_SHARE: f64 = 0.1;
/// An overdraft below this share of the square root of the largest count is lost in the noise.
const NEGLIGIBLE_DEBT: f64 = 1e-2;
/// About the operations between two looks at the interrupt.
const WORK_PER_POLL: usize = 200_000;

pub(super) struct Diffusion<'p> {
    network: &'p Network,
    code: &'p Code,
    noise: &'p NoiseCode,
    integrator: Langevin,
    dynamics: Dynamics<f64>,
    propensities: Propensities<'p>,
    approach: Approach,
    /// The length of the run.
    span: f64,
    steps_per_poll: u64,
}

impl<'p> Diffusion<'p> {
    pub fn new(network: &'p Network, plan: &'p Plan, tuning: &Tuning) -> Self {
        let code = &*plan.model.compiled().code;
        let noise = network.noise.get_or_init(|| NoiseCode::new(network, code));
        let (stoichiometry, backend) = (noise.stoichiometry.clone(), tuning.backend);
        Self {
            network,
            code,
            noise,
            integrator: Langevin::new(&code.lu, stoichiometry, noise.is_linear, &tuning.controls, backend),
            dynamics: Dynamics::new(code, backend),
            propensities: Propensities::new(noise, backend),
            approach: Approach::default(),
            span: plan.clock.end - plan.clock.start,
            steps_per_poll: 1 + (WORK_PER_POLL / (100 + noise.channels.len() + code.lu.operations())) as u64,
        }
    }

    /// Starts a segment, and returns its longest step.
    fn load(&mut self, path: &mut Path, end: f64) -> Result<f64> {
        let run = &mut path.lane.run;
        let mut counts = run.states().iter().zip(&self.network.particles);
        if let Some(state) =
            counts.position(|(amount, per_unit)| per_unit.is_some_and(|it| amount * it <= -1.0))
        {
            let (name, amount) = (run.name_state(state), run.states()[state]);
            return Err(
                run.failure(format!("{name} has the negative amount {amount:.3e}; check what sets it"))
            );
        }
        self.dynamics.load(0, self.code, run);
        self.propensities.load(run);
        self.integrator.restart(run.time(), run.states(), end - run.time());
        let is_path_seen = self.noise.consumes_blindly
            || !self.network.watched.is_empty()
            || path.output.follows_jumps(&path.lane.executor);
        let resolution = if is_path_seen { PATH_RESOLUTION * self.span } else { f64::INFINITY };
        path.has_turned();
        self.approach.restart(path, resolution);
        Ok(resolution.min(path.tuning.controls.maximum_step))
    }

    fn unload(&self, path: &mut Path, time: f64) {
        let run = &mut path.lane.run;
        run.slots[run.layout.time] = time;
        run.slots[run.layout.states.clone()].copy_from_slice(self.integrator.state());
    }

    fn step(&mut self, path: &mut Path, stop: f64, longest: f64) -> Option<()> {
        let (drift, random) = (WithPast(&mut self.dynamics, None), &mut path.random);
        let near_threshold = self.approach.longest_step.max(THRESHOLD_RESOLUTION * self.span);
        let mut terms = Terms { drift, propensities: &mut self.propensities, random };
        self.integrator.step(&mut terms, stop, longest.min(near_threshold))
    }

    /// Ends a segment that began at `origin` with an error, unless a restart may help.
    #[cold]
    fn break_off(&mut self, path: &mut Path, [origin, now, end]: [f64; 3]) -> Result<()> {
        self.unload(path, now);
        if let Some((channel, propensity)) = self.propensities.negative {
            return Err(self.network.bad_propensity(channel, propensity, &path.lane.run));
        }
        path.lane.minimum_step = 0.0;
        path.lane.note_stop(true, origin)?;
        path.stop_at(now, end)
    }

    /// Warns if an amount is 0 in place of a negative one that matters.
    fn check_debts(&self, path: &mut Path, now: f64) {
        let counts = |amounts| {
            Iterator::zip(<[f64]>::iter(amounts), &self.network.particles)
                .map(|(amount, it)| amount * it.unwrap_or(0.0))
        };
        let negligible = counts(self.integrator.state()).fold(1.0, f64::max).sqrt() * NEGLIGIBLE_DEBT;
        let Some((state, debt)) = counts(self.integrator.debts()).enumerate().find(|it| it.1 > negligible)
        else {
            return;
        };
        let (name, time) = (path.lane.run.name_state(state), path.lane.plan.clock.describe(now));
        if let Some(counting) = &mut path.lane.run.counting {
            counting.warning.get_or_insert_with(|| {
                format!(
                    "reactions have taken {debt:.1e} particles more of {name} than there were by the time {time}, so \
                     totals are off by that; lower `maximum_time_step`, or use the method `ssa`"
                )
            });
        }
    }
}

impl Carrier for Diffusion<'_> {
    fn advance(&mut self, path: &mut Path, end: f64) -> Result<()> {
        let (origin, start, longest) = (path.lane.run.time(), path.lane.run.start, self.load(path, end)?);
        let (first_step, most_steps) = (path.lane.run.steps, path.tuning.maximum_steps.unwrap_or(u64::MAX));
        let (mut now, mut next_poll) = (origin, first_step + self.steps_per_poll);
        loop {
            let (states, mut row) = (self.integrator.state(), path.output.next_row(&path.lane.executor));
            let before = self.integrator.elapsed();
            if row < end && row - origin <= before {
                path.output.take_rows(row.next_up(), |state| states[state], &mut path.lane.executor)?;
                path.pace.at_row = path.lane.run.steps;
                self.check_debts(path, now);
                continue;
            }
            row = row.min(end);
            let (steps, since_row) = (path.lane.run.steps, path.lane.run.steps - path.pace.at_row);
            if steps >= next_poll || since_row >= most_steps {
                next_poll = steps + self.steps_per_poll;
                interrupt::check(path.interrupt)?;
                self.unload(path, now);
                path.lane.check_progress((steps - first_step) as f64, since_row as f64, most_steps as f64)?;
            }

            if self.step(path, row - origin, longest).is_none() || self.propensities.negative.is_some() {
                return self.break_off(path, [origin, now, end]);
            }
            path.lane.run.steps += 1;
            let (states, elapsed) = (self.integrator.state(), self.integrator.elapsed());
            now = if elapsed >= row - origin { row } else { (origin + elapsed).min(row) };
            let mut is_last = now == end && elapsed >= end - origin;
            if !self.network.watched.is_empty() {
                self.unload(path, now);
                is_last |= path.has_turned();
                self.approach.follow(path, &self.network.watched, elapsed - before);
            }
            if path.output.follows_jumps(&path.lane.executor) {
                let gap = (0.5 * PATH_RESOLUTION * self.span).min(ROW_SHARE * elapsed);
                let gap = if is_last { f64::INFINITY } else { gap };
                path.output.note_step(now, gap, |state| states[state], &mut path.lane.executor)?;
            }
            if is_last {
                now = if end_of_instant(now, start) >= end { end } else { now };
                self.unload(path, now);
                path.lane.stalls = 0;
                self.check_debts(path, now);
                path.output.take_rows(now, |state| states[state], &mut path.lane.executor)?;
                return path.stop_at(now, end);
            }
        }
    }
}
