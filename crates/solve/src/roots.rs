//! Finds the first point of a step at which one of several functions leaves its range.
//!
//! The signs at the ends of a step say nothing of a function that leaves and returns. So the search walks
//! from left to right over stretches on which interval bounds show that nothing leaves, and splits the
//! others.

/// The closed range in which a function must stay. NaN counts as inside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// The least value inside.
    pub lower: f64,
    /// The greatest value inside.
    pub upper: f64,
}

impl Cell {
    /// Contains every value.
    pub const EVERYTHING: Self = Self { lower: f64::NEG_INFINITY, upper: f64::INFINITY };
    /// Contains NaN alone.
    pub const NOTHING: Self = Self { lower: f64::INFINITY, upper: f64::NEG_INFINITY };

    /// Whether `value` is outside.
    pub fn excludes(self, value: f64) -> bool {
        value < self.lower || value > self.upper
    }

    /// The distance from `value` to the nearer end.
    fn margin(self, value: f64) -> f64 {
        (value - self.lower).min(self.upper - value)
    }
}

/// Functions of the fraction of a step.
pub trait RootFunctions {
    /// Writes their values.
    fn values(&mut self, fraction: f64, values: &mut [f64]);
    /// Writes ranges that contain all their values between two fractions.
    fn bounds(&mut self, from: f64, to: f64, bounds: &mut [Cell]);
}

/// Bounds overestimate where terms cancel, as in `x - y` with `x` close to `y`. After this many splits in one
/// step, a stretch also passes if samples show each function to be nearly straight on it.
const SPLITS_BY_BOUNDS: usize = 200;
/// An irrational split, which no periodic function stays in step with.
const SPLIT: f64 = std::f64::consts::SQRT_2 - 1.0;

/// The buffers of a search.
#[derive(Default)]
pub struct RootSearch {
    left: Vec<f64>,
    inner: Vec<f64>,
    right: Vec<f64>,
    bounds: Vec<Cell>,
    ends: Vec<f64>,
}

impl RootSearch {
    /// The least fraction at which a function is outside its cell, to a few units in the last place of
    /// `offset + fraction`.
    pub fn first_exit(
        &mut self,
        functions: &mut dyn RootFunctions,
        cells: &[Cell],
        offset: f64,
    ) -> Option<f64> {
        [&mut self.left, &mut self.inner, &mut self.right]
            .into_iter()
            .for_each(|values| values.resize(cells.len(), 0.0));
        self.bounds.resize(cells.len(), Cell::EVERYTHING);
        self.ends.clear();
        self.ends.push(1.0);
        let (mut from, mut exit, mut splits) = (0.0, None, 0);
        while let Some(&to) = self.ends.last() {
            functions.values(to, &mut self.right);
            if any_outside(cells, &self.right) && to > from {
                let (inside, outside) = self.bracket(functions, cells, [from, to], offset);
                exit = Some(outside);
                self.ends.clear();
                self.ends.push(inside);
                continue;
            }
            let split = from + SPLIT * (to - from);
            if to - from <= resolution(offset, to)
                || self.is_bounded(functions, cells, from, to)
                || (splits > SPLITS_BY_BOUNDS && self.is_straight(functions, cells, from, split))
            {
                from = to;
                self.ends.pop();
            } else {
                splits += 1;
                self.ends.push(split);
            }
        }
        exit
    }

    fn is_bounded(&mut self, functions: &mut dyn RootFunctions, cells: &[Cell], from: f64, to: f64) -> bool {
        functions.bounds(from, to, &mut self.bounds);
        cells
            .iter()
            .zip(&self.bounds)
            .all(|(cell, bounds)| !cell.excludes(bounds.lower) && !cell.excludes(bounds.upper))
    }

    fn is_straight(
        &mut self,
        functions: &mut dyn RootFunctions,
        cells: &[Cell],
        from: f64,
        split: f64,
    ) -> bool {
        functions.values(from, &mut self.left);
        functions.values(split, &mut self.inner);
        let is_bent = |(index, cell): (usize, &Cell)| {
            let (left, inner, right) = (self.left[index], self.inner[index], self.right[index]);
            let bend = (inner - left - SPLIT * (right - left)).abs();
            cell.excludes(inner) || bend > 0.25 * cell.margin(left).max(cell.margin(right))
        };
        !cells.iter().enumerate().any(is_bent)
    }

    /// Narrows a stretch that ends outside, with the values there in `right`, by the Illinois method.
    fn bracket(
        &mut self,
        functions: &mut dyn RootFunctions,
        cells: &[Cell],
        stretch: [f64; 2],
        offset: f64,
    ) -> (f64, f64) {
        let [mut inside, mut outside] = stretch;
        functions.values(inside, &mut self.left);
        let (mut left_weight, mut was_outside) = (1.0, None);
        for iteration in 0.. {
            let (width, least) = (outside - inside, 0.5 * resolution(offset, inside));
            if width <= 2.0 * least {
                break;
            }
            // Every fourth trial halves, which bounds the work on a function that secants fail on.
            let share = if iteration % 4 == 3 { 0.5 } else { self.earliest_secant(cells, left_weight) };
            let trial = inside + (share * width).max(least).min(width - least);
            let trial = if inside < trial && trial < outside { trial } else { inside + 0.5 * width };
            functions.values(trial, &mut self.inner);
            let is_outside = any_outside(cells, &self.inner);
            left_weight = match was_outside.replace(is_outside) {
                Some(true) if is_outside => 0.5 * left_weight,
                Some(false) if !is_outside => 2.0 * left_weight,
                _ => 1.0,
            };
            let (end, values) =
                if is_outside { (&mut outside, &mut self.right) } else { (&mut inside, &mut self.left) };
            *end = trial;
            std::mem::swap(values, &mut self.inner);
        }
        (inside, outside)
    }

    fn earliest_secant(&self, cells: &[Cell], left_weight: f64) -> f64 {
        let share = |((cell, &left), &right): ((&Cell, &f64), &f64)| {
            let end = if right > cell.upper { cell.upper } else { cell.lower };
            let (before, beyond) = (left_weight * (end - left), right - end);
            cell.excludes(right).then_some(before / (before + beyond))
        };
        cells.iter().zip(&self.left).zip(&self.right).filter_map(share).fold(1.0, f64::min)
    }
}

fn any_outside(cells: &[Cell], values: &[f64]) -> bool {
    cells.iter().zip(values).any(|(cell, &value)| cell.excludes(value))
}

fn resolution(offset: f64, fraction: f64) -> f64 {
    2.0 * f64::EPSILON * (offset + fraction + f64::EPSILON)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Polynomial, Quintic};

    /// The difference of two polynomials, each bounded on its own.
    struct Difference {
        terms: [Quintic<f64>; 2],
        evaluations: usize,
    }

    impl RootFunctions for Difference {
        fn values(&mut self, fraction: f64, values: &mut [f64]) {
            self.evaluations += 1;
            values[0] = self.terms[0].at(fraction) - self.terms[1].at(fraction);
        }

        fn bounds(&mut self, from: f64, to: f64, bounds: &mut [Cell]) {
            let [a, b] = self.terms.map(|term| term.bounds(from, to));
            bounds[0] = Cell { lower: a.0 - b.1, upper: a.1 - b.0 };
        }
    }

    fn first_positive(a: [f64; 6], b: [f64; 6]) -> (Option<f64>, usize) {
        let mut functions = Difference { terms: [Polynomial(a), Polynomial(b)], evaluations: 0 };
        let exit =
            RootSearch::default().first_exit(&mut functions, &[Cell { upper: 0.0, ..Cell::EVERYTHING }], 0.0);
        (exit, functions.evaluations)
    }

    #[test]
    fn a_simple_root_takes_few_evaluations() {
        let (exit, evaluations) = first_positive([-0.5, 1.0, 0.25, 0.0, 0.0, 0.0], [0.0; 6]);
        assert!((exit.unwrap() - (6f64.sqrt() - 2.0)).abs() < 1e-15);
        assert!(evaluations <= 16, "{evaluations}");
    }

    #[test]
    fn a_grazing_peak_is_found_and_a_near_miss_is_not() {
        let peak = |height: f64| first_positive([height - 0.09, 0.6, -1.0, 0.0, 0.0, 0.0], [0.0; 6]).0;
        assert!((peak(1e-12).unwrap() - (0.3 - 1e-6)).abs() < 1e-10);
        assert_eq!(peak(-1e-12), None);
    }

    #[test]
    fn the_first_of_three_roots_is_found() {
        // (x - 0.1) (x - 0.2) (x - 0.9)
        let (exit, _) = first_positive([-0.018, 0.29, -1.2, 1.0, 0.0, 0.0], [0.0; 6]);
        assert!((exit.unwrap() - 0.1).abs() < 1e-14);
    }

    #[test]
    fn equal_terms_end_the_search() {
        let term = [1.0, 2.0, -3.0, 0.0, 1.0, 0.0];
        let (exit, evaluations) = first_positive(term, term);
        assert_eq!(exit, None);
        assert!(evaluations < 4 * SPLITS_BY_BOUNDS, "{evaluations}");
    }
}
