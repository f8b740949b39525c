//! Turns the observed formulas into polynomials, from samples within the steps of a segment.
//!
//! Each sampling integrates the segment again. So all pieces are sampled at once, and so are the parts of all
//! those that fail their test.

use kinetra_solve::Quintic;

use super::adapter::{Adapter, Group};
use crate::chebyshev::{self, NODES, TEST_POINT};
use crate::error::Result;
use crate::interrupt::{self, Interrupt};
use crate::observer::Observer;
use crate::plan::Plan;
use crate::recording::{Column, LEAST_TIMED_STRETCHES};
use crate::selection::Selection;

/// How many parts a piece is split into.
const PARTS: usize = 8;
/// This many splits place a jump of a formula to 1e-10 of a step.
const MAX_SPLITS: usize = 11;
/// The error that a fit may have, in relative tolerances of the peak. Samples carry the integration error.
const ALLOWANCE: f64 = 10.0;

struct Piece {
    from: f64,
    to: f64,
    /// By formula: the fit, and its error at the test point.
    fits: Vec<Quintic<f64>>,
    errors: Vec<f64>,
}

pub(super) struct Observation {
    /// By formula, the largest value so far.
    peaks: Vec<f64>,
    tolerance: f64,
    longest_piece: f64,
}

impl Observation {
    pub fn new(plan: &Plan, relative_tolerance: f64) -> Self {
        let columns = plan.observed.as_ref().map_or(&[][..], |observed| &observed.columns);
        // A rule can hide the time in any value, and states that rest take long steps.
        let is_timed = |column: &Column| {
            column.selections().iter().any(|&selection| match selection {
                Selection::Value(target) => !plan.model.symbols()[target.symbol].role.is_settable(),
                _ => !selection.is_initial(),
            })
        };
        let stretches = if columns.iter().any(is_timed) { LEAST_TIMED_STRETCHES } else { 1.0 };
        Self {
            peaks: vec![0.0; columns.len()],
            tolerance: ALLOWANCE * relative_tolerance.max(1e-13),
            longest_piece: (plan.clock.end - plan.clock.start) / stretches,
        }
    }

    /// Shows the observer the last segment, whose steps end at `steps`, from its start on.
    pub fn show(
        &mut self,
        steps: &[f64],
        adapter: &mut Adapter,
        observer: &mut dyn Observer,
        interrupt: &dyn Interrupt,
    ) -> Result<()> {
        let parts = |step: &[f64]| ((step[1] - step[0]) / self.longest_piece).ceil() as usize;
        let spans: Vec<_> = steps.windows(2).flat_map(|step| divide(step[0], step[1], parts(step))).collect();
        let (mut open, mut done) = (self.fit(&spans, adapter)?, Vec::new());
        for _ in 0..MAX_SPLITS {
            interrupt::check(interrupt)?;
            done.extend(open.extract_if(.., |piece| !self.needs_split(piece)));
            let spans: Vec<_> = open.iter().flat_map(|piece| divide(piece.from, piece.to, PARTS)).collect();
            let mut parts = self.fit(&spans, adapter)?;
            parts.chunks_mut(PARTS).zip(&open).for_each(|(parts, whole)| accept_noise(parts, whole));
            open = parts;
        }
        done.append(&mut open);
        done.sort_by(|a, b| a.from.total_cmp(&b.from));
        for piece in done.iter().filter(|piece| piece.from < piece.to) {
            observer.piece(piece.from, piece.to, &piece.fits);
        }
        Ok(())
    }

    fn needs_split(&self, piece: &Piece) -> bool {
        let is_divisible = piece.to - piece.from > 1e-12 * piece.from.abs().max(piece.to.abs());
        is_divisible
            && piece.errors.iter().zip(&self.peaks).any(|(&error, peak)| error > self.tolerance * peak)
    }

    fn fit(&mut self, spans: &[[f64; 2]], adapter: &mut Adapter) -> Result<Vec<Piece>> {
        let shares = || NODES.into_iter().chain([TEST_POINT]);
        let mut times: Vec<f64> =
            spans.iter().flat_map(|&span| shares().map(move |share| time_in(span, share))).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        let values = adapter.replay(&times, Group::Observed)?;

        let count = self.peaks.len();
        let mut samples = vec![vec![0.0; count]; NODES.len() + 1];
        let fit_span = |&span: &[f64; 2]| {
            for (share, row) in shares().zip(&mut samples) {
                let time = time_in(span, share);
                adapter.write_row(
                    Group::Observed,
                    time,
                    &values,
                    times.partition_point(|&it| it < time),
                    row,
                );
                for (peak, value) in self.peaks.iter_mut().zip(row).filter(|it| it.1.is_finite()) {
                    *peak = peak.max(value.abs());
                }
            }
            let fit_formula = |formula: usize| {
                let at_nodes = std::array::from_fn(|node| samples[node][formula]);
                chebyshev::fit(at_nodes, samples[NODES.len()][formula])
            };
            let (fits, errors) = (0..count).map(fit_formula).unzip();
            Piece { from: span[0], to: span[1], fits, errors }
        };
        Ok(spans.iter().map(fit_span).collect())
    }
}

/// A split cuts the error of a smooth formula in all parts, and that of one with a jump in all but one.
/// Where it does neither, the error is noise, and further splits would be in vain.
fn accept_noise(parts: &mut [Piece], whole: &Piece) {
    for (formula, error) in whole.errors.iter().enumerate() {
        let unimproved = parts.iter().filter(|part| part.errors[formula] > error / (PARTS * PARTS) as f64);
        if unimproved.count() >= PARTS / 2 {
            parts.iter_mut().for_each(|part| part.errors[formula] = 0.0);
        }
    }
}

fn time_in([from, to]: [f64; 2], share: f64) -> f64 {
    if share == 1.0 { to } else { (from + (to - from) * share).min(to) }
}

fn divide(from: f64, to: f64, parts: usize) -> impl Iterator<Item = [f64; 2]> {
    (0..parts).map(move |part| [part, part + 1].map(|end| time_in([from, to], end as f64 / parts as f64)))
}
