//! Four lanes with AVX2 and FMA.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::ops::{Neg, Not};

use super::operators::{intrinsic_methods, intrinsic_operators, lane_access};
use super::sealed::Bits;
use super::{Lanes, Mask};

/// To be used only if [`widest_lanes`](super::widest_lanes) is at least 4.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub(crate) struct Avx2(__m256d);

/// Each lane is all ones or all zeros.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2Mask(__m256d);

intrinsic_operators! { Avx2:
    Add::add, AddAssign::add_assign = _mm256_add_pd;
    Sub::sub, SubAssign::sub_assign = _mm256_sub_pd;
    Mul::mul, MulAssign::mul_assign = _mm256_mul_pd;
    Div::div = _mm256_div_pd;
}

impl Neg for Avx2 {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.xor_bits(Self::splat(-0.0))
    }
}

impl Lanes for Avx2 {
    const WIDTH: usize = 4;
    type Mask = Avx2Mask;
    type Quad = Self;

    lane_access!();

    intrinsic_methods! {
        fn splat(x: f64) -> Self { Self(_mm256_set1_pd(x)) }
        fn mul_add(self, b: Self, c: Self) -> Self { Self(_mm256_fmadd_pd(self.0, b.0, c.0)) }
        fn sqrt(self) -> Self { Self(_mm256_sqrt_pd(self.0)) }
        fn floor(self) -> Self { Self(_mm256_floor_pd(self.0)) }
        fn min(self, other: Self) -> Self { Self(_mm256_min_pd(self.0, other.0)) }
        fn max(self, other: Self) -> Self { Self(_mm256_max_pd(self.0, other.0)) }
        fn lt(self, other: Self) -> Avx2Mask { Avx2Mask(_mm256_cmp_pd::<_CMP_LT_OQ>(self.0, other.0)) }
        fn le(self, other: Self) -> Avx2Mask { Avx2Mask(_mm256_cmp_pd::<_CMP_LE_OQ>(self.0, other.0)) }
        fn eq(self, other: Self) -> Avx2Mask { Avx2Mask(_mm256_cmp_pd::<_CMP_EQ_OQ>(self.0, other.0)) }
        fn select(mask: Avx2Mask, if_true: Self, if_false: Self) -> Self {
            Self(_mm256_blendv_pd(if_false.0, if_true.0, mask.0))
        }
    }

    #[inline(always)]
    fn vectorize<R>(f: impl FnOnce() -> R) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2<R>(f: impl FnOnce() -> R) -> R {
            f()
        }

        // SAFETY: this type is used only once `widest_lanes` has found these features.
        unsafe { with_avx2(f) }
    }
}

impl Avx2 {
    intrinsic_methods! {
        fn integers(self) -> __m256i { _mm256_castpd_si256(self.0) }
        fn from_integers(integers: __m256i) -> Self { Self(_mm256_castsi256_pd(integers)) }
    }
}

impl Bits for Avx2 {
    intrinsic_methods! {
        fn and_bits(self, other: Self) -> Self { Self(_mm256_and_pd(self.0, other.0)) }
        fn xor_bits(self, other: Self) -> Self { Self(_mm256_xor_pd(self.0, other.0)) }
        fn add_bits(self, other: Self) -> Self {
            Self::from_integers(_mm256_add_epi64(self.integers(), other.integers()))
        }
        fn shift_left_52(self) -> Self { Self::from_integers(_mm256_slli_epi64::<52>(self.integers())) }
        fn shift_right_52(self) -> Self { Self::from_integers(_mm256_srli_epi64::<52>(self.integers())) }
        fn select_by_bit(self, bit: u32, if_set: Self, if_clear: Self) -> Self {
            let in_sign = _mm256_sllv_epi64(self.integers(), _mm256_set1_epi64x((63 - bit).into()));
            Self(_mm256_blendv_pd(if_clear.0, if_set.0, _mm256_castsi256_pd(in_sign)))
        }
    }
}

intrinsic_operators! { Avx2Mask:
    BitAnd::bitand, BitAndAssign::bitand_assign = _mm256_and_pd;
    BitOr::bitor, BitOrAssign::bitor_assign = _mm256_or_pd;
}

impl Not for Avx2Mask {
    type Output = Self;

    intrinsic_methods! {
        fn not(self) -> Self { Self(_mm256_xor_pd(self.0, _mm256_castsi256_pd(_mm256_set1_epi64x(-1)))) }
    }
}

impl Mask for Avx2Mask {
    intrinsic_methods! {
        fn bits(self) -> u32 { _mm256_movemask_pd(self.0) as u32 }
        fn from_bits(bits: u32) -> Self {
            let lane_bits = _mm256_setr_epi64x(1, 2, 4, 8);
            let set = _mm256_and_si256(_mm256_set1_epi64x(bits.into()), lane_bits);
            Self(_mm256_castsi256_pd(_mm256_cmpeq_epi64(set, lane_bits)))
        }
    }
}
