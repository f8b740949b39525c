//! Carries what an observer has seen to the end of the run, as the list of numbers that it may return.

use kinetra_sim::{Administration, Quintic};

use super::{Curve, Piece};

/// The first number of each entry. The time follows.
const INSTANT: f64 = 0.0;
const PIECE: f64 = 1.0;
const SET: f64 = 2.0;
const ADDED: f64 = 3.0;

#[derive(Clone, Default)]
pub struct Log(pub Vec<f64>);

impl Log {
    pub fn instant(&mut self, time: f64, values: impl Iterator<Item = f64>) {
        self.0.extend([INSTANT, time].into_iter().chain(values));
    }

    pub fn piece(&mut self, from: f64, to: f64, polynomials: impl Iterator<Item = Quintic<f64>>) {
        self.0.extend([PIECE, from, to]);
        polynomials.for_each(|polynomial| self.0.extend(polynomial.0));
    }

    pub fn dose(&mut self, time: f64, target: usize, what: Administration) {
        self.0.extend(match what {
            Administration::Set { before, after } => [SET, time, target as f64, before, after],
            Administration::Added { amount, duration } => [ADDED, time, target as f64, amount, duration],
        });
    }
}

#[derive(Default)]
pub struct Solution {
    pub curves: Vec<Curve>,
    /// The times at which something may jump, in ascending order.
    pub stops: Vec<f64>,
    /// The time and the target of each.
    pub doses: Vec<(f64, usize, Administration)>,
}

impl Solution {
    /// Reads a log of `count` formulas.
    pub fn new(mut log: &[f64], count: usize) -> Self {
        let curves = vec![Curve { pieces: Vec::new(), last: f64::NAN }; count];
        let mut solution = Self { curves, ..Self::default() };
        while let &[kind, time, ref rest @ ..] = log {
            let length = match kind {
                INSTANT => {
                    solution.stops.push(time);
                    solution.curves.iter_mut().zip(rest).for_each(|(curve, &value)| curve.last = value);
                    count
                }
                PIECE => {
                    for (curve, &coefficients) in solution.curves.iter_mut().zip(rest[1..].as_chunks().0) {
                        curve.pieces.push(Piece { from: time, to: rest[0], coefficients });
                    }
                    1 + 6 * count
                }
                _ => {
                    let what = match kind {
                        SET => Administration::Set { before: rest[1], after: rest[2] },
                        _ => Administration::Added { amount: rest[1], duration: rest[2] },
                    };
                    solution.doses.push((time, rest[0] as usize, what));
                    3
                }
            };
            log = &rest[length..];
        }
        solution
    }
}
