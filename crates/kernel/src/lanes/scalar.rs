//! One lane: `f64` itself, the definition that the wide types follow.

use super::sealed::Bits;
use super::{Lanes, Mask};

impl Lanes for f64 {
    const WIDTH: usize = 1;
    type Mask = bool;
    type Quad = Self;

    #[inline(always)]
    fn splat(x: f64) -> Self {
        x
    }

    #[inline(always)]
    fn from_fn(mut f: impl FnMut(usize) -> f64) -> Self {
        f(0)
    }

    #[inline(always)]
    fn lane(&self, i: usize) -> f64 {
        std::slice::from_ref(self)[i]
    }

    #[inline(always)]
    fn set_lane(&mut self, i: usize, x: f64) {
        std::slice::from_mut(self)[i] = x;
    }

    #[inline(always)]
    fn mul_add(self, b: Self, c: Self) -> Self {
        f64::mul_add(self, b, c)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        f64::abs(self)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f64::sqrt(self)
    }

    #[inline(always)]
    fn floor(self) -> Self {
        f64::floor(self)
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        if self < other { self } else { other }
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        if self > other { self } else { other }
    }

    #[inline(always)]
    fn lt(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn le(self, other: Self) -> bool {
        self <= other
    }

    #[inline(always)]
    fn eq(self, other: Self) -> bool {
        self == other
    }

    #[inline(always)]
    fn select(mask: bool, if_true: Self, if_false: Self) -> Self {
        if mask { if_true } else { if_false }
    }

    #[inline(always)]
    fn vectorize<R>(f: impl FnOnce() -> R) -> R {
        #[inline(never)]
        fn with_baseline<R>(f: impl FnOnce() -> R) -> R {
            f()
        }

        // Without the FMA instructions, `mul_add` is a library call.
        #[cfg(target_arch = "x86_64")]
        if super::widest_lanes() >= super::avx2::Avx2::WIDTH {
            return super::avx2::Avx2::vectorize(f);
        }
        with_baseline(f)
    }
}

impl Bits for f64 {
    #[inline(always)]
    fn and_bits(self, other: Self) -> Self {
        f64::from_bits(self.to_bits() & other.to_bits())
    }

    #[inline(always)]
    fn xor_bits(self, other: Self) -> Self {
        f64::from_bits(self.to_bits() ^ other.to_bits())
    }

    #[inline(always)]
    fn add_bits(self, other: Self) -> Self {
        f64::from_bits(self.to_bits().wrapping_add(other.to_bits()))
    }

    #[inline(always)]
    fn shift_left_52(self) -> Self {
        f64::from_bits(self.to_bits() << 52)
    }

    #[inline(always)]
    fn shift_right_52(self) -> Self {
        f64::from_bits(self.to_bits() >> 52)
    }

    #[inline(always)]
    fn select_by_bit(self, bit: u32, if_set: Self, if_clear: Self) -> Self {
        if self.to_bits() >> bit & 1 != 0 { if_set } else { if_clear }
    }
}

impl Mask for bool {
    #[inline(always)]
    fn bits(self) -> u32 {
        self.into()
    }

    #[inline(always)]
    fn from_bits(bits: u32) -> Self {
        bits & 1 != 0
    }
}
