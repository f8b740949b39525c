//! Vectors of `f64` whose operations round alike at every width.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod dispatch;
#[cfg(target_arch = "x86_64")]
mod operators;
mod pair;
mod scalar;

use std::fmt::Debug;
use std::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, Div, Mul, MulAssign, Neg, Not, Sub, SubAssign,
};

#[cfg(cranelift)]
pub(crate) use dispatch::is_simd_off;
#[cfg(any(test, target_arch = "x86_64"))]
pub(crate) use dispatch::widest_lanes;
pub use dispatch::{LaneTask, with_lanes};
pub(crate) use pair::Pair;
#[cfg(target_arch = "x86_64")]
pub(crate) use {avx2::Avx2, avx512::Avx512};

use crate::math;

/// [`WIDTH`](Self::WIDTH) numbers that are computed on together. Every operation gives each lane the bits
/// that `f64` would give it.
///
/// The wide types are reached through [`with_lanes`]. They are fast only in code that is inlined into
/// [`vectorize`](Self::vectorize).
pub trait Lanes:
    sealed::Bits
    + Copy
    + Send
    + Sync
    + Debug
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
{
    /// The number of lanes.
    const WIDTH: usize;
    /// The result of a comparison.
    type Mask: Mask;
    /// These lanes if they are at most four, and else four of them.
    type Quad: Lanes;

    /// `x` in every lane.
    fn splat(x: f64) -> Self;
    /// `f(i)` in lane `i`.
    fn from_fn(f: impl FnMut(usize) -> f64) -> Self;
    /// The number in lane `i`.
    fn lane(&self, i: usize) -> f64;
    /// Replaces the number in lane `i`.
    fn set_lane(&mut self, i: usize, x: f64);

    /// `self * b + c`, rounded once.
    fn mul_add(self, b: Self, c: Self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// The largest whole number that is not above `self`.
    fn floor(self) -> Self;
    /// `if self < other { self } else { other }`, so `other` if either is NaN, unlike [`f64::min`].
    fn min(self, other: Self) -> Self;
    /// `if self > other { self } else { other }`, so `other` if either is NaN, unlike [`f64::max`].
    fn max(self, other: Self) -> Self;

    /// `self < other`; false on NaN.
    fn lt(self, other: Self) -> Self::Mask;
    /// `self <= other`; false on NaN.
    fn le(self, other: Self) -> Self::Mask;
    /// `self == other`; false on NaN.
    fn eq(self, other: Self) -> Self::Mask;
    /// `if_true` in the lanes where `mask` is set, `if_false` in the others.
    fn select(mask: Self::Mask, if_true: Self, if_false: Self) -> Self;

    /// Runs `f` in a function of its own that may use this type's instructions. Mark the closure, and
    /// what it calls, `#[inline(always)]`.
    fn vectorize<R>(f: impl FnOnce() -> R) -> R;

    /// `self > other`; false on NaN.
    #[inline(always)]
    fn gt(self, other: Self) -> Self::Mask {
        other.lt(self)
    }

    /// `self >= other`; false on NaN.
    #[inline(always)]
    fn ge(self, other: Self) -> Self::Mask {
        other.le(self)
    }

    /// The absolute value.
    #[inline(always)]
    fn abs(self) -> Self {
        self.and_bits(Self::splat(MAGNITUDE_BITS))
    }

    /// The exponential, within 1 ulp.
    #[inline(always)]
    fn exp(self) -> Self {
        math::exp(self)
    }

    /// The natural logarithm, within 1 ulp.
    #[inline(always)]
    fn ln(self) -> Self {
        math::ln(self)
    }

    /// A quick power of `self >= 0` for step-size control, within 0.1 % for `|exponent| <= 1`.
    ///
    /// The result is always finite and positive: 0 counts as 2^-1023, infinity and NaN as about 2^1024.
    #[inline(always)]
    fn rough_powf(self, exponent: Self) -> Self {
        math::rough_pow(self, exponent)
    }
}

/// The numbers of `vectors`, in the same order, as narrower vectors.
#[inline(always)]
#[allow(unsafe_code)]
pub fn as_quads<L: Lanes>(vectors: &mut [L]) -> &mut [L::Quad] {
    const { assert!(align_of::<L::Quad>() <= align_of::<L>() && L::WIDTH.is_multiple_of(L::Quad::WIDTH)) };
    let len = vectors.len() * (L::WIDTH / L::Quad::WIDTH);
    // SAFETY: both types are laid out as arrays of `f64`, and the alignment and the size were just checked.
    unsafe { std::slice::from_raw_parts_mut(vectors.as_mut_ptr().cast(), len) }
}

/// One truth value per lane.
pub trait Mask:
    Copy
    + Send
    + Sync
    + Debug
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Not<Output = Self>
    + BitAndAssign
    + BitOrAssign
{
    /// Lane `i` in bit `i`; the bits beyond the width are 0.
    fn bits(self) -> u32;
    /// The inverse of [`bits`](Self::bits); the bits beyond the width are ignored.
    fn from_bits(bits: u32) -> Self;

    /// `value` in every lane.
    #[inline(always)]
    fn splat(value: bool) -> Self {
        Self::from_bits(if value { u32::MAX } else { 0 })
    }

    /// Whether some lane is set.
    #[inline(always)]
    fn any(self) -> bool {
        self.bits() != 0
    }

    /// Whether lane `i` is set.
    #[inline(always)]
    fn lane(self, i: usize) -> bool {
        self.bits() >> i & 1 != 0
    }
}

/// Every bit but the sign.
pub(crate) const MAGNITUDE_BITS: f64 = f64::from_bits(u64::MAX >> 1);

mod sealed {
    /// Integer operations on the bits of each lane. An implementor is laid out as `[f64; WIDTH]`.
    pub trait Bits {
        fn and_bits(self, other: Self) -> Self;
        fn xor_bits(self, other: Self) -> Self;
        /// Wraps around.
        fn add_bits(self, other: Self) -> Self;
        /// Moves the lowest 12 bits to the sign and exponent.
        fn shift_left_52(self) -> Self;
        /// Moves the sign and exponent to the lowest 12 bits.
        fn shift_right_52(self) -> Self;
        /// `if_set` in the lanes where bit number `bit` of `self` is set, `if_clear` in the others.
        fn select_by_bit(self, bit: u32, if_set: Self, if_clear: Self) -> Self;
    }
}
