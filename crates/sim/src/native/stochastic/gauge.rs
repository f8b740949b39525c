//! The columns of a recording while the states hold still.

use std::sync::Arc;

use kinetra_kernel::{Backend, Kernel};
use kinetra_solve::Quintic;

use crate::chebyshev::{self, NODES, TEST_POINT};
use crate::native::readout::{Readout, Readouts};
use crate::native::run::Run;
use crate::observer::Observer;
use crate::plan::Plan;
use crate::recording::Recording;

/// How often a stretch is halved for a formula of the time. That places a jump, and bounds the work on noise.
const MAX_HALVINGS: usize = 40;
const MAX_PIECES: usize = 1 << 12;

pub(super) struct Gauge {
    readout: Arc<Readout>,
    kernel: Kernel<f64>,
    constants: Vec<f64>,
    /// The states that it reads, as it last saw them.
    components: Vec<f64>,
    outputs: Vec<f64>,
    fits: Vec<Quintic<f64>>,
    /// Finite if a column reads the time.
    pub longest_stretch: f64,
}

impl Gauge {
    pub fn new(recording: &Recording, plan: &Plan, backend: Backend) -> Self {
        let readout = Readouts::of(recording, &plan.model, &plan.model.compiled().code);
        Self {
            kernel: Kernel::new(&readout.program, backend),
            constants: vec![0.0; readout.constants.output_len()],
            components: vec![0.0; readout.components.len()],
            outputs: vec![0.0; readout.program.output_len()],
            fits: vec![Quintic::constant(0.0); readout.program.output_len()],
            longest_stretch: readout.longest_stretch(plan),
            readout,
        }
    }

    pub fn load(&mut self, run: &mut Run) {
        self.constants.copy_from_slice(run.constants(&self.readout.constants));
        self.set(|state| run.states()[state]);
    }

    /// Whether it reads one of the `marked` states.
    pub fn reads(&self, marked: &[bool]) -> bool {
        self.readout.components.iter().any(|&state| marked[state])
    }

    /// Whether a state that it reads has moved.
    #[inline]
    pub fn differs(&self, states: impl Fn(usize) -> f64) -> bool {
        self.components.iter().zip(&self.readout.components).any(|(&held, &state)| held != states(state))
    }

    #[inline]
    pub fn set(&mut self, states: impl Fn(usize) -> f64) {
        self.components
            .iter_mut()
            .zip(&self.readout.components)
            .for_each(|(held, &state)| *held = states(state));
    }

    #[inline]
    pub fn at(&mut self, time: f64) -> &[f64] {
        self.kernel.run([&self.constants, &self.components, &[time]], &mut self.outputs);
        &self.outputs
    }

    /// Shows `observer` a stretch in which the states hold still. The fits are good to the share `tolerance`.
    pub fn show(&mut self, [from, to]: [f64; 2], tolerance: f64, observer: &mut dyn Observer) {
        if from >= to {
            return;
        }
        self.at(from);
        if self.longest_stretch.is_infinite() && !self.readout.has_time {
            self.fits.iter_mut().zip(&self.outputs).for_each(|(fit, &value)| fit.0[0] = value);
            return observer.piece(from, to, &self.fits);
        }
        let (mut from, mut ends, mut pieces) = (from, vec![to], 0);
        while let Some(&to) = ends.last() {
            let (middle, is_long) = (0.5 * (from + to), to - from > self.longest_stretch);
            let may_halve = ends.len() < MAX_HALVINGS && pieces < MAX_PIECES && from < middle && middle < to;
            if (!self.fit(from, to, tolerance) || is_long) && may_halve {
                ends.push(middle);
            } else {
                observer.piece(from, to, &self.fits);
                (from, pieces) = (to, if to - from >= 0.25 * self.longest_stretch { 0 } else { pieces + 1 });
                ends.pop();
            }
        }
    }

    /// Shows `observer` a straight line from the values that it holds to those of `states`, and holds those.
    pub fn show_chord(
        &mut self,
        [from, to]: [f64; 2],
        states: impl Fn(usize) -> f64,
        observer: &mut dyn Observer,
    ) {
        self.at(from);
        self.fits.iter_mut().zip(&self.outputs).for_each(|(fit, &value)| *fit = Quintic::constant(value));
        self.set(states);
        self.at(to);
        self.fits.iter_mut().zip(&self.outputs).for_each(|(fit, &value)| fit.0[1] = value - fit.0[0]);
        if from < to {
            observer.piece(from, to, &self.fits);
        }
    }

    /// Says whether the fits are good.
    fn fit(&mut self, from: f64, to: f64, tolerance: f64) -> bool {
        for (node, share) in NODES.into_iter().enumerate() {
            self.at(from + share * (to - from));
            self.fits.iter_mut().zip(&self.outputs).for_each(|(fit, &value)| fit.0[node] = value);
        }
        self.at(from + TEST_POINT * (to - from));
        let mut is_poor = false;
        for (fit, &tested) in self.fits.iter_mut().zip(&self.outputs) {
            let size = fit.0.iter().fold(0.0, |size, value| value.abs().max(size));
            let (polynomial, error) = chebyshev::fit(fit.0, tested);
            (*fit, is_poor) = (polynomial, is_poor || error > tolerance * size);
        }
        !is_poor
    }
}
