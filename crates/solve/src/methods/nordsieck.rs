//! The past of a multistep method, as one polynomial for each state.
//!
//! At order `k` the polynomial passes through the last `k + 1` states, equally spaced, and its higher
//! coefficients are 0. So lanes of different orders share every loop, a new step size is a scaling of the
//! coefficients, and dense output is free.

use kinetra_kernel::Lanes;

use super::MAX_ORDER;
use crate::block::{Block, blocks, blocks_mut};
use crate::polynomial::Polynomial;

/// Row `k` holds the coefficients of `x (x + 1) ... (x + k - 1) / k!`, which the `k`-th backward difference
/// multiplies in Newton's form of the polynomial.
const NEWTON_BASIS: [[f64; MAX_ORDER + 1]; MAX_ORDER + 1] = {
    let mut basis = [[0.0; MAX_ORDER + 1]; MAX_ORDER + 1];
    basis[0][0] = 1.0;
    let mut k = 1;
    while k <= MAX_ORDER {
        let mut power = 1;
        while power <= k {
            basis[k][power] = (basis[k - 1][power - 1] + (k - 1) as f64 * basis[k - 1][power]) / k as f64;
            power += 1;
        }
        k += 1;
    }
    basis
};

const FACTORIALS: [f64; MAX_ORDER + 1] = [1.0, 1.0, 2.0, 6.0, 24.0, 120.0];

/// The entry of `table` for the order of each lane.
#[inline(always)]
pub(super) fn by_order<L: Lanes>(order: L, table: &[f64; MAX_ORDER + 1]) -> L {
    let mut value = L::splat(table[0]);
    for (k, &entry) in table.iter().enumerate().skip(1) {
        value = L::select(order.eq(L::splat(k as f64)), L::splat(entry), value);
    }
    value
}

#[inline(always)]
pub(super) fn newton_basis<L: Lanes>(order: L) -> [L; MAX_ORDER + 1] {
    let mut basis = [L::splat(0.0); MAX_ORDER + 1];
    for (k, row) in NEWTON_BASIS.iter().enumerate().skip(1) {
        for power in 1..MAX_ORDER + 1 {
            basis[power] = L::select(order.eq(L::splat(k as f64)), L::splat(row[power]), basis[power]);
        }
    }
    basis
}

/// The coefficients of one block of states, by ascending power.
type Coefficients<L, const B: usize> = [Block<L, B>; MAX_ORDER + 1];

pub(super) struct Nordsieck<L, const B: usize>(Vec<Coefficients<L, B>>);

impl<L: Lanes, const B: usize> Nordsieck<L, B> {
    pub fn new(states: usize) -> Self {
        Self(vec![[Block::splat(L::splat(0.0)); MAX_ORDER + 1]; states / B])
    }

    pub fn polynomial(&self, state: usize) -> Polynomial<L> {
        Polynomial::starting_with(self.0[state / B].map(|block| block.0[state % B]))
    }

    /// Starts `lanes` on the line with `slopes` per unit of `step`.
    #[inline(always)]
    pub fn restart(&mut self, lanes: L::Mask, slopes: &[L], step: L) {
        for (z, &slope) in self.0.iter_mut().zip(slopes.as_chunks().0) {
            z[1] = (Block(slope) * Block::splat(step)).in_lanes(lanes, z[1]);
            for coefficient in &mut z[2..] {
                *coefficient = Block::splat(L::splat(0.0)).in_lanes(lanes, *coefficient);
            }
        }
    }

    /// Moves the origin of `lanes` to the end of their step. The constant terms are left to `predict`.
    #[inline(always)]
    pub fn advance(&mut self, lanes: L::Mask) {
        for z in &mut self.0 {
            *z = advanced(*z, lanes);
        }
    }

    /// Moves the origin of the `stepped` lanes on, scales the time by `ratio`, and writes the value and the
    /// slope per step that the polynomials have one step ahead.
    #[inline(always)]
    pub fn predict(&mut self, stepped: L::Mask, ratio: L, state: &[L], values: &mut [L], slopes: &mut [L]) {
        let mut scales = [Block::splat(ratio); MAX_ORDER + 1];
        for power in 2..MAX_ORDER + 1 {
            scales[power] = scales[power / 2] * scales[power - power / 2];
        }
        let count = self.0.len();
        let (state, values, slopes) =
            (blocks(state, count), blocks_mut(values, count), blocks_mut(slopes, count));
        for (index, coefficients) in self.0.iter_mut().enumerate() {
            let mut z = advanced(*coefficients, stepped);
            (z[0], z[MAX_ORDER]) = (Block::load(state, index), z[MAX_ORDER] * scales[MAX_ORDER]);
            let (mut change, mut derivative) = (z[MAX_ORDER], z[MAX_ORDER]);
            for power in (1..MAX_ORDER).rev() {
                z[power] = z[power] * scales[power];
                change += z[power];
                derivative += change;
            }
            (*coefficients, values[index], slopes[index]) = (z, (z[0] + change).0, derivative.0);
        }
    }

    /// Adds `amounts` times `basis` in `lanes`.
    #[inline(always)]
    pub fn add(&mut self, lanes: L::Mask, amounts: &[L], basis: [L; MAX_ORDER + 1]) {
        for (z, &amount) in self.0.iter_mut().zip(amounts.as_chunks().0) {
            for power in 1..MAX_ORDER + 1 {
                z[power] = Block(amount).mul_add(basis[power], z[power]).in_lanes(lanes, z[power]);
            }
        }
    }

    /// Writes the backward differences of the given order, which is that of the polynomials.
    #[inline(always)]
    pub fn highest_differences(&self, order: L, differences: &mut [L]) {
        let factorial = Block::splat(by_order(order, &FACTORIALS));
        for (z, difference) in self.0.iter().zip(differences.as_chunks_mut().0) {
            let mut leading = z[1];
            for (power, coefficient) in (2..).zip(&z[2..]) {
                leading = coefficient.in_lanes(order.eq(L::splat(f64::from(power))), leading);
            }
            *difference = (leading * factorial).0;
        }
    }

    /// Clears what rounding left above `order`.
    #[inline(always)]
    pub fn truncate(&mut self, order: L) {
        for z in &mut self.0 {
            for (power, coefficient) in (2..).zip(&mut z[2..]) {
                *coefficient =
                    Block::splat(L::splat(0.0)).in_lanes(order.lt(L::splat(f64::from(power))), *coefficient);
            }
        }
    }
}

/// A Taylor shift by 1 in `lanes`, but for the constant term.
#[inline(always)]
fn advanced<L: Lanes, const B: usize>(z: Coefficients<L, B>, lanes: L::Mask) -> Coefficients<L, B> {
    let mut shifted = z;
    for pass in 0..MAX_ORDER {
        for power in (1..MAX_ORDER).rev() {
            if power >= pass {
                shifted[power] += shifted[power + 1];
            }
        }
    }
    for power in 1..MAX_ORDER {
        shifted[power] = shifted[power].in_lanes(lanes, z[power]);
    }
    shifted
}
