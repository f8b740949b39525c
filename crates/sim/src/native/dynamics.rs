//! The rates and the Jacobian of the runs in the lanes.

use kinetra_kernel::{Backend, Kernel, Lanes};
use kinetra_solve::System;

use super::code::Code;
use super::run::Run;

/// Puts `values` into one lane of `vectors`.
pub(super) fn scatter<L: Lanes>(values: &[f64], lane: usize, vectors: &mut [L]) {
    for (vector, &value) in vectors.iter_mut().zip(values) {
        vector.set_lane(lane, value);
    }
}

/// The time and the lookups: the third input of the programs that run inside a step.
pub(super) struct Clock<L>(pub Vec<L>);

impl<L: Lanes> Clock<L> {
    pub fn new(code: &Code) -> Self {
        Self(vec![L::splat(0.0); 1 + code.layout.lookups.len()])
    }

    /// `past` is the run of a model with delays, which has the lanes to itself.
    #[inline(always)]
    pub fn set(&mut self, time: &L, states: &[L], past: &mut Option<&mut Run>) {
        self.0[0] = *time;
        if let Some(run) = past {
            self.look_back(states, run);
        }
    }

    #[inline(never)]
    fn look_back(&mut self, states: &[L], run: &mut Run) {
        let lookups = run.lookups_at(self.0[0].lane(0), states.iter().map(|state| state.lane(0)));
        scatter(lookups, 0, &mut self.0[1..]);
    }
}

pub(super) struct Dynamics<L: Lanes> {
    rates: Kernel<L>,
    jacobian: Kernel<L>,
    constants: Vec<L>,
    clock: Clock<L>,
}

impl<L: Lanes> Dynamics<L> {
    pub fn new(code: &Code, backend: Backend) -> Self {
        Self {
            rates: Kernel::new(&code.rates, backend),
            jacobian: Kernel::new(&code.jacobian, backend),
            constants: vec![L::splat(0.0); code.constants.output_len()],
            clock: Clock::new(code),
        }
    }

    /// Whether `run`, in the first lane, has other constants than those loaded.
    pub fn is_stale(&self, code: &Code, run: &mut Run) -> bool {
        let mut pairs = run.constants(&code.constants).iter().zip(&self.constants);
        pairs.any(|(now, loaded)| now.to_bits() != loaded.lane(0).to_bits())
    }

    /// Takes the constants and the lookups of `run`, whose variant is `code`.
    pub fn load(&mut self, lane: usize, code: &Code, run: &mut Run) {
        scatter(run.constants(&code.constants), lane, &mut self.constants);
        scatter(&run.slots[run.layout.lookups.clone()], lane, &mut self.clock.0[1..]);
    }
}

/// The dynamics together with the past that they read.
pub(super) struct WithPast<'a, 'p, L: Lanes>(pub &'a mut Dynamics<L>, pub Option<&'a mut Run<'p>>);

impl<L: Lanes> System<L> for WithPast<'_, '_, L> {
    fn rates(&mut self, time: &L, state: &[L], rates: &mut [L]) {
        let Self(dynamics, past) = self;
        dynamics.clock.set(time, state, past);
        dynamics.rates.run([&dynamics.constants, state, &dynamics.clock.0], rates);
    }

    fn constants(&self) -> &[L] {
        &self.0.constants
    }

    fn jacobian(&mut self, time: &L, state: &[L], entries: &mut [L]) {
        let Self(dynamics, past) = self;
        dynamics.clock.set(time, state, past);
        dynamics.jacobian.run([&dynamics.constants, state, &dynamics.clock.0], entries);
        // A rate such as `1 / (1 + (K / x)^n)` is fine at 0, where the formula of its slope is not.
        L::vectorize(
            #[inline(always)]
            || {
                for entry in entries {
                    *entry = L::select(entry.abs().lt(L::splat(f64::INFINITY)), *entry, L::splat(0.0));
                }
            },
        );
    }
}
