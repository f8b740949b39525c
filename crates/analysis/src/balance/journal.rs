//! What one run shows of one balance, while the solution goes by.

use kinetra_sim::Quintic;

use super::columns::Columns;
use super::report::Jump;
use super::residual::{Account, Entry};
use crate::observables::solution::Piece;

/// Up to this many samples, each stretch between two stops gives one of its pieces 1, 2, 4, 8 and so on.
const DENSE_SAMPLES: usize = 128;
/// Then up to this many it gives its first.
const MAX_SAMPLES: usize = 1024;

#[derive(Default)]
pub struct Journal {
    pub account: Account,
    /// The latest state, with the flows and the jumps so far.
    sums: Entry,
    /// By strand, the integral of its rate.
    pub leaked: Vec<Option<f64>>,
    /// The inputs of the strands along the trajectory.
    samples: Vec<Vec<f64>>,
    /// The largest sum of the strands, and the inputs there.
    worst: Option<(f64, Vec<f64>)>,
    /// The first time at which the total or a flow was no finite number, and which.
    pub fault: Option<(f64, &'static str)>,
}

/// One piece of the solution, as all balances see it.
pub struct Step<'a> {
    pub from: f64,
    pub to: f64,
    pub polynomials: &'a [Quintic<f64>],
    /// Its number since the last stop, from 1.
    pub count: usize,
    /// The rate into each symbol.
    pub infusions: &'a [f64],
    /// The reported time and the fraction of each row in it.
    pub rows: &'a [(f64, f64)],
}

impl Step<'_> {
    /// The sum of columns, each with a factor.
    fn sum(&self, columns: impl IntoIterator<Item = (usize, f64)>) -> Piece {
        let mut coefficients = [0.0; 6];
        for (column, factor) in columns {
            coefficients.iter_mut().zip(self.polynomials[column].0).for_each(|(sum, it)| *sum += factor * it);
        }
        Piece { from: self.from, to: self.to, coefficients }
    }
}

fn integral_to(piece: &Piece, fraction: f64) -> f64 {
    let terms = piece.coefficients.iter().enumerate().rev();
    piece.length() * terms.fold(0.0, |sum, (power, term)| (sum + term / (power + 1) as f64) * fraction)
}

impl Journal {
    pub fn new(columns: &Columns) -> Self {
        Self { leaked: columns.strands.iter().map(|column| column.map(|_| 0.0)).collect(), ..Self::default() }
    }

    pub fn samples(&self) -> impl Iterator<Item = &Vec<f64>> {
        self.samples.iter().chain(self.worst.iter().map(|worst| &worst.1))
    }

    pub fn last_residual(&self) -> f64 {
        self.account.residual(self.sums)
    }

    pub fn book(&mut self, jumps: Vec<Jump>) {
        self.sums.jumped += jumps.iter().map(|jump| jump.added).sum::<f64>();
        self.account.jumps.extend(jumps);
    }

    /// The `values` of the columns at a stop, which are a row for each of the reported times `rows`.
    pub fn instant(&mut self, columns: &Columns, time: f64, values: &[f64], rows: &[f64]) {
        let terms = || columns.terms.iter().map(|term| values[term.value]);
        let entry = Entry { total: terms().sum(), gross: terms().map(f64::abs).sum(), ..self.sums };
        self.sums = entry;
        self.check(time, entry);
        self.account.note(entry);
        rows.iter().for_each(|&time| self.account.add_row(time, entry));
        if self.samples.is_empty() {
            self.samples.push(columns.inputs.iter().map(|it| it.map_or(0.0, |it| values[it])).collect());
        }
    }

    pub fn step(&mut self, columns: &Columns, step: &Step) {
        let infused = columns.uptakes.iter().map(|&(symbol, column)| (column, step.infusions[symbol]));
        let inflow = step.sum(infused.filter(|it| it.1 != 0.0).chain(columns.inflow.map(|it| (it, 1.0))));
        let outflow = step.sum(columns.outflow.map(|column| (column, 1.0)));
        let total = step.sum(columns.terms.iter().map(|term| (term.value, 1.0)));
        let gross = columns.terms.iter().map(|term| step.polynomials[term.value].0[0].abs()).sum();
        let sums = self.sums;
        let at = |fraction| Entry {
            total: total.at(fraction),
            gross,
            inflow: sums.inflow + integral_to(&inflow, fraction),
            outflow: sums.outflow + integral_to(&outflow, fraction),
            jumped: sums.jumped,
        };
        step.rows.iter().for_each(|&(time, fraction)| self.account.add_row(time, at(fraction)));

        let slope_of_residual = std::array::from_fn(|power| {
            let of_total = total.coefficients.get(power + 1).map_or(0.0, |it| it * (power + 1) as f64);
            of_total - total.length() * (inflow.coefficients[power] - outflow.coefficients[power])
        });
        let extremes =
            [Piece { coefficients: slope_of_residual, ..total }.crossings(0.0), total.turning_points()];
        extremes.iter().flat_map(|roots| roots.iter()).for_each(|fraction| self.account.note(at(fraction)));
        self.sums = at(1.0);
        self.account.note(self.sums);
        self.check(step.from, self.sums);
        if !columns.strands.is_empty() {
            self.follow_strands(columns, step);
        }
    }

    fn follow_strands(&mut self, columns: &Columns, step: &Step) {
        for (leaked, column) in self.leaked.iter_mut().zip(&columns.strands) {
            *leaked = leaked.zip(*column).map(|(sum, column)| sum + step.sum([(column, 1.0)]).integral());
        }
        let sample =
            || columns.inputs.iter().map(|it| it.map_or(0.0, |it| step.polynomials[it].at(0.5))).collect();
        let limit = if step.count == 1 { MAX_SAMPLES } else { DENSE_SAMPLES };
        if step.count.is_power_of_two() && self.samples.len() < limit {
            self.samples.push(sample());
        }
        let net = step.sum(columns.strands.iter().flatten().map(|&column| (column, 1.0))).at(0.5).abs();
        if net > self.worst.as_ref().map_or(0.0, |worst| worst.0) {
            self.worst = Some((net, sample()));
        }
    }

    fn check(&mut self, time: f64, entry: Entry) {
        let named =
            [("total", entry.total + entry.jumped), ("inflow", entry.inflow), ("outflow", entry.outflow)];
        self.fault = self.fault.or_else(|| named.iter().find(|it| !it.1.is_finite()).map(|it| (time, it.0)));
    }
}
