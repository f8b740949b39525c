//! The factorization and the solve of one structure as straight-line programs.

use kinetra_kernel::{Binary, Builder, Program, Value};

use super::Pattern;
use super::field::{Field, Real};
use super::rows::Structure;

/// Reads the real Jacobian and the shift; writes the factors and then the real sum of the inverse pivots.
pub(super) fn factor<F: Field>(pattern: &Pattern, structure: &Structure) -> Program {
    let mut builder = Builder::default();
    let code = &mut builder;
    let (shift, zero) = (F::load(code, 1, 0), F::real(code.constant(0.0)));
    let mut factors = vec![zero; structure.entry_count()];
    let mut work: Vec<Option<F>> = vec![None; pattern.size];
    let (mut differential_inverses, mut algebraic_inverses) = (Vec::new(), Vec::new());
    for row in &structure.rows {
        for &(column, entry) in &row.given {
            work[column] = Some(F::real(code.load(0, entry)));
        }
        for entry in row.lower.clone() {
            let (pivot, value) =
                (structure.pivot_row(entry), work[structure.column(entry)].take().unwrap_or(zero));
            factors[entry] = value.mul_add(code, factors[pivot.lower.end], None);
            factors[entry].store(code, entry);
            for upper in pivot.upper.clone() {
                let sum = &mut work[structure.column(upper)];
                *sum = Some(value.mul_add(code, factors[upper], *sum));
            }
        }
        let is_differential = row.index < pattern.differential;
        let own_shift = if is_differential { shift } else { zero };
        let inverse = own_shift.minus(code, work[row.index].take().unwrap_or(zero)).inverse(code);
        factors[row.lower.end] = inverse;
        inverse.store(code, row.lower.end);
        for entry in row.upper.clone() {
            factors[entry] =
                work[structure.column(entry)].take().unwrap_or(zero).mul_add(code, inverse, None);
            factors[entry].store(code, entry);
        }
        if is_differential {
            differential_inverses.push(inverse);
        } else {
            let given: Vec<Real> = row.given.iter().map(|&(_, entry)| Real::load(code, 0, entry)).collect();
            let row_size = F::real(sum_of_magnitudes(code, &given));
            algebraic_inverses.push(inverse.mul_add(code, row_size, None));
        }
    }
    let differential = Real(sum_of_magnitudes(code, &differential_inverses));
    let (algebraic, scale) =
        (Real(sum_of_magnitudes(code, &algebraic_inverses)), Real(shift.magnitude(code)));
    differential.mul_add(code, scale, Some(algebraic)).store(code, F::PARTS * structure.entry_count());
    builder.finish()
}

/// Reads the factors and the right side; writes the solution.
pub(super) fn solve<F: Field>(structure: &Structure) -> Program {
    let mut builder = Builder::default();
    let code = &mut builder;
    let mut solution = vec![F::real(code.constant(0.0)); structure.rows.len()];
    let accumulate = |code: &mut Builder, solution: &[F], sum, entry| {
        F::load(code, 0, entry).mul_add(code, solution[structure.column(entry)], Some(sum))
    };
    for row in &structure.rows {
        let given = F::load(code, 1, row.index);
        solution[row.index] =
            row.lower.clone().fold(given, |sum, entry| accumulate(code, &solution, sum, entry));
    }
    for row in structure.rows.iter().rev() {
        let inverse = F::load(code, 0, row.lower.end);
        let scaled = solution[row.index].mul_add(code, inverse, None);
        // The unknown that is found last comes last in the sum.
        let entries = row.upper.clone().rev();
        solution[row.index] = entries.fold(scaled, |sum, entry| accumulate(code, &solution, sum, entry));
        solution[row.index].store(code, row.index);
    }
    builder.finish()
}

/// Pairwise, so that the additions overlap.
fn sum_of_magnitudes<F: Field>(code: &mut Builder, values: &[F]) -> Value {
    match values {
        [] => code.constant(0.0),
        &[value] => value.magnitude(code),
        _ => {
            let (front, back) = values.split_at(values.len() / 2);
            let (front, back) = (sum_of_magnitudes(code, front), sum_of_magnitudes(code, back));
            code.binary(Binary::Add, front, back)
        }
    }
}
