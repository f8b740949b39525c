//! The sparse LU factorization of `W = shift M - J`.
//!
//! The pivots are the diagonal, in an order chosen once. With a large shift `W` is diagonally dominant,
//! and in reaction networks it stays close to that. Each factorization checks its pivots, and a lane
//! with a tiny one gets a dense factorization with pivoting.

mod complex;
mod dense;
mod field;
mod ordering;
mod programs;
mod rows;

use std::sync::{Arc, OnceLock};

use kinetra_kernel::{Backend, Kernel, Lanes, Mask, Program};

pub(crate) use complex::ComplexLu;
pub use dense::DenseLu;
use field::{Complex, Real};
use rows::Structure;

/// Up to this many operations a factorization or a solve is straight-line code.
const LARGEST_PROGRAM: usize = 60_000;
/// The sum over the pivots of their scale divided by their size, beyond which one counts as tiny.
const LARGEST_INVERSE_PIVOTS: f64 = 1e8;
/// Beyond this size a tiny pivot rejects the step instead, and the shorter step has a larger shift.
const LARGEST_DENSE: usize = 1000;

/// Where a square matrix has entries.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// The number of rows.
    pub size: usize,
    /// How many rows, at the front, are differential equations.
    pub differential: usize,
    /// The row and the column of each entry, in the order in which a Jacobian lists them.
    pub entries: Vec<(usize, usize)>,
}

/// All that a factorization needs to know of a pattern. Made once for a model.
#[derive(Debug)]
pub struct LuPlan {
    pattern: Pattern,
    structure: Structure,
    operations: usize,
    factor: Option<Arc<Program>>,
    solve: Option<Arc<Program>>,
    /// The same two for a complex shift, once they were needed.
    complex: OnceLock<[Arc<Program>; 2]>,
}

impl LuPlan {
    /// The most entries that the factors may have.
    pub const MAX_ENTRIES: usize = 20_000_000;

    /// Orders the pivots and finds the fill. `None` if the factors would have too many entries.
    pub fn new(pattern: Pattern) -> Option<Self> {
        Self::with_limit(pattern, LARGEST_PROGRAM)
    }

    fn with_limit(pattern: Pattern, largest_program: usize) -> Option<Self> {
        let structure = Structure::new(&pattern, ordering::markowitz(&pattern, Self::MAX_ENTRIES)?);
        let operations = structure.operations();
        let factor = (operations <= largest_program).then(|| programs::factor::<Real>(&pattern, &structure));
        let solve = (structure.entry_count() <= largest_program).then(|| programs::solve::<Real>(&structure));
        Some(Self {
            pattern,
            structure,
            operations,
            factor: factor.map(Arc::new),
            solve: solve.map(Arc::new),
            complex: OnceLock::new(),
        })
    }

    /// The pattern that it was made for.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// Whether the Radau method takes it: all equations are differential, and the factorization is a program.
    pub fn suits_radau(&self) -> bool {
        self.pattern.differential == self.pattern.size && self.factor.is_some()
    }

    fn complex_programs(&self) -> &[Arc<Program>; 2] {
        let Self { pattern, structure, .. } = self;
        self.complex.get_or_init(|| {
            [programs::factor::<Complex>(pattern, structure), programs::solve::<Complex>(structure)]
                .map(Arc::new)
        })
    }

    /// The arithmetic operations of a factorization.
    pub fn operations(&self) -> usize {
        self.operations
    }

    /// The arithmetic operations of a solve.
    pub fn solve_operations(&self) -> usize {
        self.structure.entry_count()
    }
}

/// The factors of one matrix in each lane.
pub(crate) struct Lu<L: Lanes> {
    pub plan: Arc<LuPlan>,
    /// The entries of the structure, and last the sum of the inverse pivots.
    factors: Vec<L>,
    factor: Option<Kernel<L>>,
    solve: Option<Kernel<L>>,
    workspace: Vec<L>,
    pivoted: Vec<(usize, DenseLu)>,
}

impl<L: Lanes> Lu<L> {
    pub fn new(plan: &Arc<LuPlan>, backend: Backend) -> Self {
        Self {
            factor: plan.factor.as_ref().map(|program| Kernel::new(program, backend)),
            workspace: vec![L::splat(0.0); if plan.factor.is_some() { 0 } else { plan.pattern.size }],
            ..Self::for_copies(plan, backend)
        }
    }

    /// One that only solves, with factors that it is given.
    pub fn for_copies(plan: &Arc<LuPlan>, backend: Backend) -> Self {
        Self {
            plan: plan.clone(),
            factors: vec![L::splat(0.0); plan.structure.entry_count() + 1],
            factor: None,
            solve: plan.solve.as_ref().map(|program| Kernel::new(program, backend)),
            workspace: Vec::new(),
            pivoted: Vec::new(),
        }
    }

    /// Puts the factors of `single` into every lane.
    #[inline(always)]
    pub fn copy(&mut self, single: &Lu<f64>) {
        for (lanes, &factor) in self.factors.iter_mut().zip(&single.factors) {
            *lanes = L::splat(factor);
        }
        self.pivoted.clear();
        if let Some((_, factors)) = single.pivoted.first() {
            self.pivoted.extend((0..L::WIDTH).map(|lane| (lane, factors.clone())));
        }
    }

    /// Factors all lanes, and returns those of `lanes` that can be solved with.
    #[inline(always)]
    pub fn factor(&mut self, jacobian: &[L], shift: L, lanes: L::Mask) -> L::Mask {
        let plan = &*self.plan;
        match &mut self.factor {
            Some(kernel) => kernel.run([jacobian, &[shift], &[]], &mut self.factors),
            None => L::vectorize(
                #[inline(always)]
                || {
                    plan.structure.factor(
                        &plan.pattern,
                        jacobian,
                        shift,
                        &mut self.factors,
                        &mut self.workspace,
                    )
                },
            ),
        }
        self.pivoted.clear();
        let is_sound = self.factors[self.factors.len() - 1].lt(L::splat(LARGEST_INVERSE_PIVOTS));
        if !(lanes & !is_sound).any() {
            return lanes;
        }
        (lanes & is_sound)
            | L::Mask::from_bits(self.factor_with_pivoting(jacobian, &shift, (lanes & !is_sound).bits()))
    }

    #[cold]
    fn factor_with_pivoting(&mut self, jacobian: &[L], shift: &L, lanes: u32) -> u32 {
        let Pattern { size, differential, ref entries } = self.plan.pattern;
        for lane in (0..L::WIDTH).filter(|lane| lanes >> lane & 1 == 1 && size <= LARGEST_DENSE) {
            let diagonal = (0..differential).map(|row| (row, row, shift.lane(lane)));
            let negated =
                entries.iter().zip(jacobian).map(|(&(row, column), value)| (row, column, -value.lane(lane)));
            self.pivoted.extend(DenseLu::new(size, diagonal.chain(negated)).map(|factors| (lane, factors)));
        }
        self.pivoted.iter().map(|(lane, _)| 1 << lane).sum()
    }

    /// Solves `W solution = right_side`.
    #[inline(always)]
    pub fn solve(&mut self, right_side: &[L], solution: &mut [L]) {
        match &mut self.solve {
            Some(kernel) => kernel.run([&self.factors, right_side, &[]], solution),
            None => L::vectorize(
                #[inline(always)]
                || self.plan.structure.solve(&self.factors, right_side, solution),
            ),
        }
        if !self.pivoted.is_empty() {
            self.solve_with_pivoting(right_side, solution);
        }
    }

    #[cold]
    fn solve_with_pivoting(&self, right_side: &[L], solution: &mut [L]) {
        for &(lane, ref factors) in &self.pivoted {
            let column: Vec<f64> =
                right_side[..self.plan.pattern.size].iter().map(|value| value.lane(lane)).collect();
            for (entry, value) in solution.iter_mut().zip(factors.solve(&column)) {
                entry.set_lane(lane, value);
            }
        }
    }
}

#[cfg(test)]
mod tests;
