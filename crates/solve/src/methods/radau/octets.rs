//! Eight numbers for each state, in as many vectors as that takes: the stages of a step, or its modes.

use kinetra_kernel::Lanes;

use super::tableau::{Rows, STAGES};
use crate::block::Block;

/// Eight numbers in `P` vectors.
pub(super) type Octet<L, const P: usize> = Block<L, P>;

#[inline(always)]
pub(super) fn octet<L: Lanes, const P: usize>(numbers: &[f64; STAGES]) -> Octet<L, P> {
    let mut octet = Block::splat(L::splat(0.0));
    for (index, &number) in numbers.iter().enumerate() {
        octet.0[index / L::WIDTH].set_lane(index % L::WIDTH, number);
    }
    octet
}

#[inline(always)]
pub(super) fn number<L: Lanes, const P: usize>(octet: &Octet<L, P>, index: usize) -> f64 {
    octet.0[index / L::WIDTH].lane(index % L::WIDTH)
}

#[inline(always)]
pub(super) fn uniform<L: Lanes, const P: usize>(number: f64) -> Octet<L, P> {
    Block::splat(L::splat(number))
}

/// In the same order at every width.
#[inline(always)]
pub(super) fn sum<L: Lanes, const P: usize>(octet: &Octet<L, P>) -> f64 {
    let pair = |index| number(octet, index) + number(octet, index + 4);
    (pair(0) + pair(2)) + (pair(1) + pair(3))
}

/// An octet for each state. Stages lie so that a program of the rates reads them, and modes so that the
/// complex solve does.
pub(super) struct Octets<L, const P: usize, const ARE_MODES: bool> {
    pub vectors: Vec<L>,
}

pub(super) type Stages<L, const P: usize> = Octets<L, P, false>;
pub(super) type Modes<L, const P: usize> = Octets<L, P, true>;

impl<L: Lanes, const P: usize, const ARE_MODES: bool> Octets<L, P, ARE_MODES> {
    pub fn zeros(states: usize) -> Self {
        Self { vectors: vec![L::splat(0.0); P * states] }
    }

    /// The first `states`, which are all. One count for all arrays spares a loop its checks of bounds.
    #[inline(always)]
    pub fn view(&mut self, states: usize) -> View<'_, L, P, ARE_MODES> {
        View { vectors: &mut self.vectors[..P * states] }
    }
}

pub(super) struct View<'a, L, const P: usize, const ARE_MODES: bool> {
    vectors: &'a mut [L],
}

#[inline(always)]
fn position<L: Lanes, const P: usize>(are_modes: bool, length: usize, state: usize, part: usize) -> usize {
    match are_modes {
        false => part * (length / P) + state,
        true if L::WIDTH == 1 => part % 4 * (length / 4) + 2 * state + part / 4,
        true => P * state + part,
    }
}

impl<L: Lanes, const P: usize> Stages<L, P> {
    #[inline(always)]
    pub fn number(&self, state: usize, stage: usize) -> f64 {
        self.vectors[position::<L, P>(false, self.vectors.len(), state, stage / L::WIDTH)]
            .lane(stage % L::WIDTH)
    }
}

impl<L: Lanes, const P: usize, const ARE_MODES: bool> View<'_, L, P, ARE_MODES> {
    #[inline(always)]
    pub fn number(&self, state: usize, index: usize) -> f64 {
        let position = position::<L, P>(ARE_MODES, self.vectors.len(), state, index / L::WIDTH);
        self.vectors[position].lane(index % L::WIDTH)
    }

    #[inline(always)]
    pub fn get(&self, state: usize) -> Octet<L, P> {
        let mut octet = uniform(0.0);
        for part in 0..P {
            octet.0[part] = self.vectors[position::<L, P>(ARE_MODES, self.vectors.len(), state, part)];
        }
        octet
    }

    #[inline(always)]
    pub fn set(&mut self, state: usize, octet: Octet<L, P>) {
        for part in 0..P {
            self.vectors[position::<L, P>(ARE_MODES, self.vectors.len(), state, part)] = octet.0[part];
        }
    }
}

/// A matrix that acts on octets, by columns.
#[derive(Clone, Copy)]
pub(super) struct Matrix<L, const P: usize>(pub [Octet<L, P>; STAGES]);

impl<L: Lanes, const P: usize> Matrix<L, P> {
    pub fn new(rows: &Rows) -> Self {
        Self(std::array::from_fn(|column| octet(&rows.map(|row| row[column]))))
    }

    /// The product with the octet whose numbers `entry` gives.
    #[inline(always)]
    pub fn times(&self, entry: impl Fn(usize) -> f64) -> Octet<L, P> {
        // Two sums overlap their latencies.
        let (mut even, mut odd) = (self.0[0] * uniform(entry(0)), self.0[1] * uniform(entry(1)));
        for pair in 1..STAGES / 2 {
            even = self.0[2 * pair].mul_add(L::splat(entry(2 * pair)), even);
            odd = self.0[2 * pair + 1].mul_add(L::splat(entry(2 * pair + 1)), odd);
        }
        even + odd
    }

    /// The product with the octet of `state`.
    #[inline(always)]
    pub fn of<const ARE_MODES: bool>(&self, octets: &View<L, P, ARE_MODES>, state: usize) -> Octet<L, P> {
        self.times(
            #[inline(always)]
            |index| octets.number(state, index),
        )
    }
}
