//! Fits a polynomial to samples at Chebyshev points, and tests it at one more.

use kinetra_kernel::Lanes;
use kinetra_solve::{Polynomial, Quintic};

/// `(1 - cos(k π / 5)) / 2`
pub(crate) const NODES: [f64; 6] =
    [0.0, 0.09549150281252627, 0.3454915028125263, 0.6545084971874737, 0.9045084971874737, 1.0];
pub(crate) const TEST_POINT: f64 = 0.47;

/// The polynomial with the values `terms` at the nodes, and how far it is from `tested` at the test point.
///
/// These are Newton's divided differences, multiplied out.
#[inline(always)]
pub(crate) fn fit<L: Lanes>(mut terms: [L; 6], tested: L) -> (Quintic<L>, L) {
    for order in 1..NODES.len() {
        for node in (order..NODES.len()).rev() {
            terms[node] =
                (terms[node] - terms[node - 1]) * L::splat(1.0 / (NODES[node] - NODES[node - order]));
        }
    }
    for node in (1..NODES.len() - 1).rev() {
        for power in node..NODES.len() - 1 {
            terms[power] = terms[power + 1].mul_add(L::splat(-NODES[node]), terms[power]);
        }
    }
    let polynomial = Polynomial(terms);
    let error = (polynomial.at(L::splat(TEST_POINT)) - tested).abs();
    (polynomial, error)
}
