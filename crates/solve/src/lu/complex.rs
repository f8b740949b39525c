//! The factors of `shift - J` for one real Jacobian and four complex shifts, one in each lane.

use kinetra_kernel::{Backend, Kernel, Lanes, Mask};

use super::{LARGEST_INVERSE_PIVOTS, LuPlan};

const SHIFTS: usize = 4;

/// A vector holds the real and then the imaginary part of each entry. With fewer lanes than shifts, the
/// vectors of the shifts follow one another.
pub(crate) struct ComplexLu<L: Lanes> {
    jacobian: Vec<L>,
    /// For each group of shifts: the entries of the structure, and last the sum of the inverse pivots.
    factors: Vec<L>,
    factor: Kernel<L>,
    solve: Kernel<L>,
}

impl<L: Lanes> ComplexLu<L> {
    const GROUPS: usize = SHIFTS / L::WIDTH;

    pub fn new(plan: &LuPlan, backend: Backend) -> Self {
        let [factor, solve] = plan.complex_programs();
        Self {
            jacobian: vec![L::splat(0.0); plan.pattern.entries.len()],
            factors: vec![L::splat(0.0); Self::GROUPS * factor.output_len()],
            factor: Kernel::new(factor, backend),
            solve: Kernel::new(solve, backend),
        }
    }

    #[inline(always)]
    pub fn set_jacobian(&mut self, entries: &[f64]) {
        for (lanes, &entry) in self.jacobian.iter_mut().zip(entries) {
            *lanes = L::splat(entry);
        }
    }

    /// Takes the real and the imaginary parts of the shifts times `scale`. Says `false` if a pivot is tiny.
    #[inline(always)]
    pub fn factor(&mut self, shifts: &[[f64; SHIFTS]; 2], scale: f64) -> bool {
        let (length, mut is_sound) = (self.factors.len() / Self::GROUPS, true);
        for group in 0..Self::GROUPS {
            let (factors, first) = (&mut self.factors[group * length..][..length], group * L::WIDTH);
            let real = L::from_fn(|lane| shifts[0][first + lane]) * L::splat(scale);
            let imaginary = L::from_fn(|lane| shifts[1][first + lane]) * L::splat(scale);
            self.factor.run([&self.jacobian, &[real, imaginary], &[]], factors);
            is_sound &= !(!factors[length - 1].lt(L::splat(LARGEST_INVERSE_PIVOTS))).any();
        }
        is_sound
    }

    #[inline(always)]
    pub fn solve(&mut self, right_sides: &[L], solutions: &mut [L]) {
        let (entries, unknowns) = (self.factors.len() / Self::GROUPS, solutions.len() / Self::GROUPS);
        for group in 0..Self::GROUPS {
            let (factors, right_side) = (&self.factors[group * entries..], &right_sides[group * unknowns..]);
            self.solve.run([factors, right_side, &[]], &mut solutions[group * unknowns..]);
        }
    }
}
