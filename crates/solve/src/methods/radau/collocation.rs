//! The equations of one step: the slope of its polynomial equals the rates at eight nodes.
//!
//! The simplified Newton iteration takes them to the eigenvectors of the method, where they fall apart into
//! four complex systems (Hairer and Wanner, Solving Ordinary Differential Equations II, section IV.8).

use std::sync::Arc;

use kinetra_kernel::{Backend, Kernel, Lanes, Program, as_quads};

use super::octets::{Matrix, Modes, Octet, Stages, View, octet, sum, uniform};
use super::tableau::{EIGENVALUES, NODES, STAGES, TABLEAU};
use crate::lu::ComplexLu;
use crate::progress::Progress;

pub(super) const LAST: usize = STAGES - 1;

/// The step that is being tried.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub start_time: f64,
    pub size: f64,
    pub inverse: f64,
}

pub(super) struct Collocation<L: Lanes, const P: usize> {
    states: usize,
    /// The unknowns: the state at each node, less that at the start.
    pub increments: Stages<L, P>,
    /// Where the rates are evaluated next, and what they were last.
    pub arguments: Stages<L, P>,
    pub rates: Stages<L, P>,
    right_sides: Modes<L, P>,
    solutions: Modes<L, P>,
    pub lu: ComplexLu<L::Quad>,
    kernel: Kernel<L>,
    constants: Vec<L>,
    slopes: Matrix<L, P>,
    to_modes: Matrix<L, P>,
    from_modes: Matrix<L, P>,
    test_values: Matrix<L, P>,
    test_slopes: Matrix<L, P>,
    test_points: Octet<L, P>,
}

impl<L: Lanes, const P: usize> Collocation<L, P> {
    pub fn new(progress: &Progress<f64>, rates: &Arc<Program>, backend: Backend) -> Self {
        let (states, tableau) = (progress.size(), &*TABLEAU);
        Self {
            states,
            increments: Stages::zeros(states),
            arguments: Stages::zeros(states),
            rates: Stages::zeros(states),
            right_sides: Modes::zeros(states),
            solutions: Modes::zeros(states),
            lu: ComplexLu::new(&progress.lu.plan, backend),
            kernel: Kernel::new(rates, backend),
            constants: Vec::new(),
            slopes: Matrix::new(&tableau.slopes),
            to_modes: Matrix::new(&tableau.to_modes),
            from_modes: Matrix::new(&tableau.from_modes),
            test_values: Matrix::new(&tableau.test_values),
            test_slopes: Matrix::new(&tableau.test_slopes),
            test_points: octet(&tableau.test_points),
        }
    }

    #[inline(always)]
    pub fn set_constants(&mut self, constants: &[f64]) {
        self.constants.resize(constants.len(), L::splat(0.0));
        for (lanes, &constant) in self.constants.iter_mut().zip(constants) {
            *lanes = L::splat(constant);
        }
    }

    /// Says `false` if a pivot is tiny.
    #[inline(always)]
    pub fn factor(&mut self, step: Step) -> bool {
        self.lu.factor(&EIGENVALUES, step.inverse)
    }

    /// Starts from the solution of the linearized equations, given the rates at the start.
    #[inline(always)]
    pub fn start_linearly(&mut self, progress: &Progress<f64>, rates: &[f64]) {
        let (of_constant, mut right_sides) =
            (self.to_modes.times(|_| 1.0), self.right_sides.view(self.states));
        for (state, &rate) in rates[..self.states].iter().enumerate() {
            right_sides.set(state, of_constant * uniform(rate));
        }
        self.increments.vectors.fill(L::splat(0.0));
        self.solve();
        self.update(progress);
    }

    /// Starts from the last polynomial, between the fraction `from` of its step and `length` further.
    #[inline(always)]
    pub fn start_from_last(&mut self, progress: &Progress<f64>, from_end: bool, length: f64) {
        let count = self.states;
        let mut lagrange = lagrange_at(octet(&NODES).mul_add(L::splat(length), uniform(f64::from(from_end))));
        lagrange.0[LAST] = lagrange.0[LAST] - uniform(f64::from(from_end));
        let (mut increments, mut arguments) = (self.increments.view(count), self.arguments.view(count));
        for (state, &start) in progress.state[..count].iter().enumerate() {
            let increment = lagrange.of(&increments, state);
            increments.set(state, increment);
            arguments.set(state, increment + uniform(start));
        }
    }

    /// One iteration. Returns the squared norm of its correction.
    #[inline(always)]
    pub fn iterate(&mut self, progress: &Progress<f64>, step: Step) -> f64 {
        let (count, slopes, to_modes) = (self.states, self.slopes, self.to_modes);
        self.evaluate(step, octet(&NODES));
        // The residual comes before the change of basis, whose rounding would otherwise cost four digits.
        let (increments, mut rates) = (self.increments.view(count), self.rates.view(count));
        for state in 0..count {
            rates
                .set(state, slopes.of(&increments, state).mul_add(L::splat(-step.inverse), rates.get(state)));
        }
        let mut right_sides = self.right_sides.view(count);
        for state in 0..count {
            right_sides.set(state, to_modes.of(&rates, state));
        }
        self.solve();
        self.update(progress)
    }

    /// The squared norm of the error that the defect at the test points implies. It leaves the rates there.
    #[inline(always)]
    pub fn defect(&mut self, progress: &Progress<f64>, step: Step) -> f64 {
        let (count, values, slopes) = (self.states, self.test_values, self.test_slopes);
        let (increments, mut arguments) = (self.increments.view(count), self.arguments.view(count));
        let mut right_sides = self.right_sides.view(count);
        for (state, &start) in progress.state[..count].iter().enumerate() {
            let (value, slope) = (values.of(&increments, state), slopes.of(&increments, state));
            arguments.set(state, value + uniform(start));
            right_sides.set(state, slope);
        }
        self.evaluate(step, self.test_points);
        let (rates, mut right_sides) = (self.rates.view(count), self.right_sides.view(count));
        for state in 0..count {
            right_sides.set(state, right_sides.get(state).mul_add(L::splat(-step.inverse), rates.get(state)));
        }
        // Any of the four matrices turns a defect into an error, stiff or not. Each takes two test points.
        self.solve();
        let (errors, mut squares) = (self.solutions.view(count), uniform(0.0));
        for (state, &weight) in progress.weights[..count].iter().enumerate() {
            squares = add_squares(squares, errors.get(state), weight);
        }
        mean_square(progress, squares, &errors)
    }

    /// The rates at the arguments, which are at `fractions` of the step.
    #[inline(always)]
    fn evaluate(&mut self, step: Step, fractions: Octet<L, P>) {
        let times = fractions.mul_add(L::splat(step.size), uniform(step.start_time));
        for (part, time) in times.0.chunks(1).enumerate() {
            let first = part * self.states;
            let inputs = [&self.constants, &self.arguments.vectors[first..], time];
            self.kernel.run(inputs, &mut self.rates.vectors[first..]);
        }
    }

    #[inline(always)]
    fn solve(&mut self) {
        self.lu.solve(as_quads(&mut self.right_sides.vectors), as_quads(&mut self.solutions.vectors));
    }

    /// Adds the solutions to the increments, and returns the squared norm of that correction.
    #[inline(always)]
    fn update(&mut self, progress: &Progress<f64>) -> f64 {
        let (count, from_modes, mut squares) = (self.states, self.from_modes, uniform(0.0));
        let (solutions, mut corrections) = (self.solutions.view(count), self.rates.view(count));
        let (mut increments, mut arguments) = (self.increments.view(count), self.arguments.view(count));
        let (starts, weights) = (&progress.state[..count], &progress.weights[..count]);
        for state in 0..count {
            let correction = from_modes.of(&solutions, state);
            let increment = increments.get(state) + correction;
            corrections.set(state, correction);
            increments.set(state, increment);
            arguments.set(state, increment + uniform(starts[state]));
            squares = add_squares(squares, correction, weights[state]);
        }
        mean_square(progress, squares, &corrections)
    }
}

#[inline(always)]
fn add_squares<L: Lanes, const P: usize>(
    mut sums: Octet<L, P>,
    errors: Octet<L, P>,
    weight: f64,
) -> Octet<L, P> {
    for (sum, weighted) in sums.0.iter_mut().zip((errors * uniform(weight)).0) {
        *sum = weighted.mul_add(weighted, *sum);
    }
    sums
}

/// From the `squares` of the weighted `errors` of the states. Those of the derived sums are added.
#[inline(always)]
fn mean_square<L: Lanes, const P: usize, const ARE_MODES: bool>(
    progress: &Progress<f64>,
    mut squares: Octet<L, P>,
    errors: &View<L, P, ARE_MODES>,
) -> f64 {
    for (derived, &weight) in progress.controls.derived.iter().zip(&progress.derived_weights) {
        let mut error = uniform(0.0);
        for &(state, factor) in &derived.terms {
            error = errors.get(state).mul_add(L::splat(factor), error);
        }
        squares = add_squares(squares, error, weight);
    }
    sum(&squares) * (progress.inverse_size / STAGES as f64)
}

/// The matrix from the increments to the values of their polynomial at `points`.
#[inline(always)]
fn lagrange_at<L: Lanes, const P: usize>(points: Octet<L, P>) -> Matrix<L, P> {
    let (mut columns, mut before, mut after) = ([points; STAGES], points, uniform(1.0));
    for (column, node) in columns.iter_mut().zip(NODES) {
        *column = before;
        before = before * (points - uniform(node));
    }
    for node in (0..STAGES).rev() {
        columns[node] = columns[node] * after * uniform(TABLEAU.lagrange_scales[node]);
        after = after * (points - uniform(NODES[node]));
    }
    Matrix(columns)
}
