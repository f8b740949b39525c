//! The coefficients of Radau IIA with eight stages, derived from its nodes and eigenvalues.
//!
//! A step is a polynomial of degree 8, known by its *increments*: its values at the nodes, less that at 0. Each
//! matrix takes the increments to something else.

use std::array::from_fn;
use std::sync::LazyLock;

use crate::lu::DenseLu;

pub(super) const STAGES: usize = 8;
pub(super) type Rows = [[f64; STAGES]; STAGES];

/// The roots of `P₈(2x - 1) - P₇(2x - 1)`, with Legendre's polynomials.
pub(super) const NODES: [f64; STAGES] = [
    0.022479386438712497,
    0.11467905316090424,
    0.26578982278458946,
    0.45284637366944464,
    0.6473752828868303,
    0.8197593082631076,
    0.9437374394630779,
    1.0,
];

/// The real and the imaginary parts of the eigenvalues of [`Tableau::slopes`], without their conjugates. They
/// are the poles of the (7, 8) Padé approximant of the exponential.
pub(super) const EIGENVALUES: [[f64; 4]; 2] = [
    [10.169446006657514, 9.40637121369074, 7.738688146830548, 4.685494632821197],
    [1.6492017968222277, 4.969217287623294, 8.370879306237983, 12.01057859981379],
];

pub(super) struct Tableau {
    /// To the slopes at the nodes. It is the inverse of Butcher's matrix.
    pub slopes: Rows,
    /// To the real and then the imaginary parts of the coordinates in the eigenvectors of `slopes`, and back.
    pub to_modes: Rows,
    pub from_modes: Rows,
    /// Where the defect is tested: before each node, since that is where it peaks. The last is the end instead.
    pub test_points: [f64; STAGES],
    /// To the increments and the slopes at the test points.
    pub test_values: Rows,
    pub test_slopes: Rows,
    /// To the Legendre series of the polynomial divided by its argument, and from there to powers. One matrix
    /// for both would lose five digits.
    pub to_legendre: Rows,
    pub to_powers: Rows,
    /// The factor of each Lagrange polynomial.
    pub lagrange_scales: [f64; STAGES],
}

pub(super) static TABLEAU: LazyLock<Tableau> = LazyLock::new(|| {
    let test_points = from_fn(|point| match point {
        0 => 0.5 * NODES[0],
        7 => 1.0,
        _ => 0.5 * (NODES[point - 1] + NODES[point]),
    });
    let slopes = NODES.map(|x| from_fn(|node| lagrange(node, x)[1]));
    let eigenvectors: [_; 4] =
        from_fn(|mode| eigenvector(&slopes, [EIGENVALUES[0][mode], EIGENVALUES[1][mode]]));
    // The real part of `vector * coordinate`.
    let from_modes = from_fn(|node| {
        from_fn(
            |part| if part < 4 { eigenvectors[part][node] } else { -eigenvectors[part - 4][STAGES + node] },
        )
    });
    Tableau {
        slopes,
        to_modes: inverse(&from_modes),
        from_modes,
        test_points,
        test_values: test_points.map(|x| from_fn(|node| lagrange(node, x)[0])),
        test_slopes: test_points.map(|x| from_fn(|node| lagrange(node, x)[1])),
        to_legendre: inverse(&NODES.map(|x| legendre(x).map(|value| x * value))),
        to_powers: from_fn(|power| from_fn(|degree| legendre_coefficient(degree, power))),
        lagrange_scales: from_fn(|node| 1.0 / roots(node).map(|root| NODES[node] - root).product::<f64>()),
    }
});

/// Of the Lagrange polynomial of `node`.
fn roots(node: usize) -> impl Iterator<Item = f64> {
    (0..STAGES).map(move |other| if other == node { 0.0 } else { NODES[other] })
}

/// The value and the slope at `x` of the polynomial that is 1 at `node`, and 0 at the others and at 0.
fn lagrange(node: usize, x: f64) -> [f64; 2] {
    roots(node).fold([1.0, 0.0], |[value, slope], root| {
        let distance = NODES[node] - root;
        [value * ((x - root) / distance), (slope * (x - root) + value) / distance]
    })
}

/// Legendre's polynomials on `[0, 1]`, by Bonnet's recursion.
fn legendre(x: f64) -> [f64; STAGES] {
    let mut values = [1.0; STAGES];
    for degree in 1..STAGES {
        let (n, before) = (degree as f64, values[degree.saturating_sub(2)]);
        values[degree] = ((2.0 * n - 1.0) * (2.0 * x - 1.0) * values[degree - 1] - (n - 1.0) * before) / n;
    }
    values
}

fn legendre_coefficient(degree: usize, power: usize) -> f64 {
    let (n, at_zero) = (degree as f64, if degree.is_multiple_of(2) { 1.0 } else { -1.0 });
    (1..=power).map(|k| k as f64).fold(at_zero, |lower, k| lower * (k - 1.0 - n) * (n + k) / (k * k))
}

fn entries(matrix: &Rows) -> impl Iterator<Item = (usize, usize, f64)> {
    (0..STAGES).flat_map(move |row| (0..STAGES).map(move |column| (row, column, matrix[row][column])))
}

fn inverse(matrix: &Rows) -> Rows {
    let factors = DenseLu::new(STAGES, entries(matrix)).expect("a basis is regular");
    let columns: [_; STAGES] =
        from_fn(|column| factors.solve(&from_fn::<_, STAGES, _>(|row| f64::from(row == column))));
    from_fn(|row| from_fn(|column| columns[column][row]))
}

/// Its real and then its imaginary parts, by inverse iteration with a shift just beside the eigenvalue.
fn eigenvector(matrix: &Rows, [real, imaginary]: [f64; 2]) -> Vec<f64> {
    let shift = real + 1e-7;
    let twice = entries(matrix)
        .flat_map(|(row, column, value)| [(row, column, value), (STAGES + row, STAGES + column, value)]);
    let shifted = (0..STAGES).zip(STAGES..).flat_map(|(top, bottom)| {
        [(top, top, -shift), (bottom, bottom, -shift), (top, bottom, imaginary), (bottom, top, -imaginary)]
    });
    let factors = DenseLu::new(2 * STAGES, twice.chain(shifted)).expect("the shift is no eigenvalue");
    (0..3).fold(vec![1.0; 2 * STAGES], |vector, _| {
        let solution = factors.solve(&vector);
        let largest = solution.iter().fold(0.0, |largest, value| value.abs().max(largest));
        solution.iter().map(|value| value / largest).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn times(matrix: &Rows, vector: [f64; STAGES]) -> [f64; STAGES] {
        matrix.map(|row| row.iter().zip(vector).map(|(a, b)| a * b).sum())
    }

    #[test]
    fn the_nodes_integrate_to_degree_fourteen() {
        let weights = inverse(&TABLEAU.slopes)[STAGES - 1];
        for power in 0..=14 {
            let integral: f64 = weights.iter().zip(NODES).map(|(weight, x)| weight * x.powi(power)).sum();
            assert!((integral - 1.0 / f64::from(power + 1)).abs() < 2e-15, "{power}: {integral}");
        }
    }

    #[test]
    fn in_the_modes_the_slope_is_a_product_with_the_eigenvalue() {
        let modes = [0.3, -1.0, 0.7, 0.2, 0.5, 0.9, -0.4, 0.1];
        let slope = times(&TABLEAU.to_modes, times(&TABLEAU.slopes, times(&TABLEAU.from_modes, modes)));
        for mode in 0..4 {
            let ([a, b], [x, y]) = (EIGENVALUES.map(|part| part[mode]), [modes[mode], modes[4 + mode]]);
            assert!(
                (slope[mode] - (a * x - b * y)).hypot(slope[4 + mode] - (a * y + b * x)) < 1e-10,
                "{slope:?}"
            );
        }
    }

    #[test]
    fn the_increments_of_a_power_give_that_power() {
        for power in 1..=STAGES {
            let series = times(&TABLEAU.to_legendre, NODES.map(|x| x.powi(power as i32)));
            for (index, coefficient) in times(&TABLEAU.to_powers, series).into_iter().enumerate() {
                assert!((coefficient - f64::from(index + 1 == power)).abs() < 1e-10);
            }
        }
    }
}
