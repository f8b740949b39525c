//! The output of a step: the scheduled rows in it, or its polynomials for the trace.

use kinetra_kernel::{Lanes, Mask};

use super::{Integrator, each, past};
use crate::native::batch::Lane;
use crate::native::pieces::Span;

impl<L: Lanes> Integrator<L> {
    /// Adds the output of the `stepped` lanes before the elapsed time `reached`.
    #[inline(always)]
    pub(super) fn record(&mut self, stepped: L::Mask, span: &Span<L>, reached: L, lanes: &mut [Lane]) {
        let (mut due, tracing) =
            (stepped & (self.next_row - span.origin).lt(reached), stepped.bits() & self.tracing);
        if !due.any() && tracing == 0 {
            return;
        }
        self.output.interpolate(&self.stepper);
        for index in each(tracing) {
            let polynomials = self.output.polynomials.iter().map(|polynomial| polynomial.lane(index));
            if let Some(trace) = &mut lanes[index].trace {
                trace.push(span.lane(index), reached.lane(index), polynomials);
            }
        }
        self.steps_at_row = L::select(due, self.steps, self.steps_at_row);
        if let [Lane { executor, run, .. }] = lanes
            && L::WIDTH == 1
            && run.history.is_none()
            && run.tangents.is_none()
            && due.any()
        {
            self.output.take_rows(span.lane(0), reached.lane(0), &mut executor.rows);
            self.next_row = L::splat(executor.rows.next_time());
            due = (self.next_row - span.origin).lt(reached);
        }
        while due.any() {
            let fraction = (self.next_row - span.origin - span.start) / span.size;
            self.output.sample_at(fraction, self.next_row, &mut past(lanes));
            for index in each(due.bits()) {
                let Lane { executor, run, .. } = &mut lanes[index];
                let rows = &mut executor.rows;
                let row = rows.take_next();
                self.output.gather(index, row);
                if L::WIDTH == 1 && run.tangents.is_some() {
                    self.differentiate_row(fraction.lane(0), run, row);
                }
                // A blend, since a vector cannot be loaded quickly after a store to one of its lanes.
                self.next_row =
                    L::select(L::Mask::from_bits(1 << index), L::splat(rows.next_time()), self.next_row);
            }
            due &= (self.next_row - span.origin).lt(reached);
        }
    }
}
