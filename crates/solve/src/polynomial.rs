//! Dense output: the course of one state over one step.

use kinetra_kernel::Lanes;

/// One more than the highest degree that any method uses.
pub(crate) const MOST_TERMS: usize = 9;

/// A polynomial in the fraction of a step, by ascending power. At 0 it is exactly the state that the
/// step began with.
#[derive(Clone, Copy, Debug)]
pub struct Polynomial<L, const TERMS: usize = MOST_TERMS>(pub [L; TERMS]);

/// A polynomial of degree 5.
pub type Quintic<L> = Polynomial<L, 6>;

impl<L: Lanes, const TERMS: usize> Polynomial<L, TERMS> {
    /// The polynomial whose first coefficients are `lowest`.
    #[inline(always)]
    pub fn starting_with<const COUNT: usize>(lowest: [L; COUNT]) -> Self {
        let mut coefficients = [L::splat(0.0); TERMS];
        coefficients[..COUNT].copy_from_slice(&lowest);
        Self(coefficients)
    }

    /// The polynomial that is `value` throughout.
    #[inline(always)]
    pub fn constant(value: L) -> Self {
        Self::starting_with([value])
    }

    /// The polynomial in one lane.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Polynomial<f64, TERMS> {
        Polynomial(std::array::from_fn(|power| self.0[power].lane(lane)))
    }

    /// The value at `fraction`.
    #[inline(always)]
    pub fn at(&self, fraction: L) -> L {
        let mut value = self.0[TERMS - 1];
        for power in (0..TERMS - 1).rev() {
            value = value.mul_add(fraction, self.0[power]);
        }
        value
    }

    /// The values at several fractions.
    #[inline(always)]
    pub fn at_each<const COUNT: usize>(&self, fractions: [L; COUNT]) -> [L; COUNT] {
        let mut values = [self.0[TERMS - 1]; COUNT];
        for power in (0..TERMS - 1).rev() {
            for (value, fraction) in values.iter_mut().zip(fractions) {
                *value = value.mul_add(fraction, self.0[power]);
            }
        }
        values
    }

    /// The derivative by the fraction at `fraction`.
    pub fn slope_at(&self, fraction: L) -> L {
        let term = |slope: L, power: usize| slope * fraction + self.0[power] * L::splat(power as f64);
        (1..TERMS).rev().fold(L::splat(0.0), term)
    }

    /// A lower and an upper bound on the values between two fractions in `[0, 1]`. They are exact where
    /// the polynomial is plainly monotone, and else tighten with the square of the width.
    #[inline(always)]
    pub fn bounds(&self, from: L, to: L) -> (L, L) {
        let mut curvature = L::splat(0.0);
        for power in (2..TERMS).rev() {
            let term = self.0[power].abs() * L::splat((power * (power - 1)) as f64);
            curvature = curvature.mul_add(to, term);
        }
        let (first, last) = (self.at(from), self.at(to));
        let bend = curvature * (to - from) * (to - from);
        let is_monotone = (last - first).abs().ge(bend * L::splat(0.5));
        let bulge = L::select(is_monotone, L::splat(0.0), bend * L::splat(0.125));
        (first.min(last) - bulge, first.max(last) + bulge)
    }
}
