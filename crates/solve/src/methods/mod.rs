//! The methods, one to a file.

mod bdf;
mod corrector;
mod nordsieck;
mod radau;
mod rodas;
mod rodas_tableau;

use kinetra_kernel::Lanes;

pub(crate) use bdf::{Bdf, HARMONIC, MAX_ORDER};
pub(crate) use radau::radau;
pub(crate) use rodas::Rodas;

use crate::polynomial::Polynomial;
use crate::problem::System;
use crate::progress::Progress;
use crate::sensitivities::Sensitivities;

/// What sets one method apart. Masks cross as bits and lanes by reference, since only the inside of each
/// function is compiled for the lanes' instruction set.
pub(crate) trait Scheme<L: Lanes> {
    fn restart(&mut self, progress: &mut Progress<L>, system: &mut dyn System<L>, lanes: u32, limit: &L);
    fn step(&mut self, progress: &mut Progress<L>, system: &mut dyn System<L>, lanes: u32, limit: &L) -> u32;
    fn interpolate(&self, components: &[usize], polynomials: &mut [Polynomial<L>]);

    fn degree(&self) -> usize {
        MAX_ORDER
    }

    fn sensitivities(&mut self) -> Option<&mut dyn Sensitivities> {
        None
    }
}

/// The factor on the step that would bring an error of the given order from its squared norm to 1.
#[inline(always)]
fn ideal_ratio<L: Lanes>(squared_error: L, order: L) -> L {
    // A NaN counts as a huge error.
    squared_error.min(L::splat(f64::MAX)).rough_powf(L::splat(-0.5) / order)
}

#[inline(always)]
fn clamp<L: Lanes>(value: L, lowest: f64, highest: L) -> L {
    value.max(L::splat(lowest)).min(highest)
}
