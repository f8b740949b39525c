//! Evaluates a readout anywhere in the last step, in all lanes at once.

use std::sync::Arc;

use kinetra_kernel::{Backend, Kernel, Lanes};
use kinetra_solve::{Polynomial, Stepper};

use super::code::Code;
use super::dynamics::{Clock, scatter};
use super::pieces::Span;
use super::readout::Readout;
use super::run::Run;
use crate::executor::Rows;

const ROWS_AT_ONCE: usize = 4;

pub(super) struct Sampler<L: Lanes> {
    pub readout: Arc<Readout>,
    kernel: Kernel<L>,
    pub constants: Vec<L>,
    /// Of the components of the readout.
    pub polynomials: Vec<Polynomial<L>>,
    pub components: Vec<L>,
    /// The components at each of a few rows.
    rows: Vec<L>,
    clock: Clock<L>,
    pub outputs: Vec<L>,
}

impl<L: Lanes> Sampler<L> {
    pub fn new(readout: Arc<Readout>, code: &Code, backend: Backend) -> Self {
        let zero = L::splat(0.0);
        Self {
            kernel: Kernel::new(&readout.program, backend),
            constants: vec![zero; readout.constants.output_len()],
            polynomials: vec![Polynomial::constant(zero); readout.components.len()],
            components: vec![zero; readout.components.len()],
            rows: vec![zero; ROWS_AT_ONCE * readout.components.len()],
            clock: Clock::new(code),
            outputs: vec![zero; readout.program.output_len()],
            readout,
        }
    }

    pub fn load(&mut self, lane: usize, run: &mut Run) {
        scatter(run.constants(&self.readout.constants), lane, &mut self.constants);
    }

    /// Takes the dense output of the step that `stepper` has just made.
    #[inline(always)]
    pub fn interpolate(&mut self, stepper: &Stepper<L>) {
        stepper.interpolate(&self.readout.components, &mut self.polynomials);
    }

    /// Fills the outputs for a fraction of the step, which is at `time`.
    #[inline(always)]
    pub fn sample_at(&mut self, fraction: L, time: L, past: &mut Option<&mut Run>) {
        for (component, polynomial) in self.components.iter_mut().zip(&self.polynomials) {
            *component = polynomial.at(fraction);
        }
        self.clock.set(&time, &self.components, past);
        self.kernel.run([&self.constants, &self.components, &self.clock.0], &mut self.outputs);
    }

    /// Takes rows of the step before the elapsed time `reached`, a few at once, so that their latencies overlap.
    /// It is for a run that has the lanes to itself and no past, and may leave the last rows.
    #[inline(always)]
    pub fn take_rows(&mut self, span: Span, reached: f64, rows: &mut Rows) {
        let (count, elapsed) = (self.polynomials.len(), |time: f64| time - span.origin);
        while let Some(group) = rows.ahead().first_chunk::<ROWS_AT_ONCE>()
            && elapsed(group[ROWS_AT_ONCE - 1].time) < reached
        {
            let fractions =
                group.each_ref().map(|row| L::splat((elapsed(row.time) - span.start) / span.size));
            for (component, polynomial) in self.polynomials.iter().enumerate() {
                for (row, value) in polynomial.at_each(fractions).into_iter().enumerate() {
                    self.rows[row * count + component] = value;
                }
            }
            for (index, row) in group.iter().enumerate() {
                let inputs = [&self.constants, &self.rows[index * count..], &[L::splat(row.time)]];
                self.kernel.run(inputs, &mut self.outputs);
                self.gather(0, rows.take_next());
            }
        }
    }

    /// Writes the outputs of one lane for a fraction of the step.
    pub fn sample_lane(
        &mut self,
        lane: usize,
        span: &Span<L>,
        fraction: f64,
        past: &mut Option<&mut Run>,
        outputs: &mut [f64],
    ) {
        L::vectorize(
            #[inline(always)]
            || self.sample_at(L::splat(fraction), span.time_at(L::splat(fraction)), past),
        );
        self.gather(lane, outputs);
    }

    /// How far the outputs of one lane move when the states are disturbed by a share of their absolute
    /// tolerance and a share of their value. An output that is the small difference of large terms is
    /// nothing but that.
    pub fn noise(
        &mut self,
        lane: usize,
        span: &Span<L>,
        fraction: f64,
        [absolute, relative]: [f64; 2],
        run: &mut Run,
    ) -> Vec<f64> {
        let (tolerances, original) = (run.absolute_tolerances, self.polynomials.clone());
        let mut past = Some(run).filter(|run| run.history.is_some());
        let [mut exact, mut disturbed, mut noise] = std::array::from_fn(|_| vec![0.0; self.outputs.len()]);
        self.sample_lane(lane, span, fraction, &mut past, &mut exact);
        for pattern in 1..=2 {
            for (index, (polynomial, &state)) in
                self.polynomials.iter_mut().zip(&self.readout.components).enumerate()
            {
                let value = polynomial.0[0].lane(lane);
                let size = absolute * tolerances[state] + relative * value.abs();
                polynomial.0[0].set_lane(lane, value + size * (1.0 + (index * pattern) as f64).sin());
            }
            self.sample_lane(lane, span, fraction, &mut past, &mut disturbed);
            noise
                .iter_mut()
                .zip(&exact)
                .zip(&disturbed)
                .for_each(|((noise, a), b)| *noise = f64::max(*noise, (a - b).abs()));
            self.polynomials.copy_from_slice(&original);
        }
        noise
    }

    #[inline(always)]
    pub fn gather(&self, lane: usize, outputs: &mut [f64]) {
        for (value, output) in outputs.iter_mut().zip(&self.outputs) {
            *value = output.lane(lane);
        }
    }
}
