//! Eight lanes with AVX-512 (F, DQ and VL).
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::ops::{Neg, Not};

use super::operators::{intrinsic_methods, intrinsic_operators, lane_access};
use super::sealed::Bits;
use super::{Lanes, Mask};

/// To be used only if [`widest_lanes`](super::widest_lanes) is 8.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub(crate) struct Avx512(__m512d);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512Mask(__mmask8);

intrinsic_operators! { Avx512:
    Add::add, AddAssign::add_assign = _mm512_add_pd;
    Sub::sub, SubAssign::sub_assign = _mm512_sub_pd;
    Mul::mul, MulAssign::mul_assign = _mm512_mul_pd;
    Div::div = _mm512_div_pd;
}

impl Neg for Avx512 {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.xor_bits(Self::splat(-0.0))
    }
}

impl Lanes for Avx512 {
    const WIDTH: usize = 8;
    type Mask = Avx512Mask;
    type Quad = super::Avx2;

    lane_access!();

    intrinsic_methods! {
        fn splat(x: f64) -> Self { Self(_mm512_set1_pd(x)) }
        fn mul_add(self, b: Self, c: Self) -> Self { Self(_mm512_fmadd_pd(self.0, b.0, c.0)) }
        fn sqrt(self) -> Self { Self(_mm512_sqrt_pd(self.0)) }
        fn floor(self) -> Self { Self(_mm512_roundscale_pd::<_MM_FROUND_FLOOR>(self.0)) }
        fn min(self, other: Self) -> Self { Self(_mm512_min_pd(self.0, other.0)) }
        fn max(self, other: Self) -> Self { Self(_mm512_max_pd(self.0, other.0)) }
        fn lt(self, other: Self) -> Avx512Mask { Avx512Mask(_mm512_cmp_pd_mask::<_CMP_LT_OQ>(self.0, other.0)) }
        fn le(self, other: Self) -> Avx512Mask { Avx512Mask(_mm512_cmp_pd_mask::<_CMP_LE_OQ>(self.0, other.0)) }
        fn eq(self, other: Self) -> Avx512Mask { Avx512Mask(_mm512_cmp_pd_mask::<_CMP_EQ_OQ>(self.0, other.0)) }
        fn select(mask: Avx512Mask, if_true: Self, if_false: Self) -> Self {
            Self(_mm512_mask_blend_pd(mask.0, if_false.0, if_true.0))
        }
    }

    #[inline(always)]
    fn vectorize<R>(f: impl FnOnce() -> R) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx512f,avx512dq,avx512vl")]
        fn with_avx512<R>(f: impl FnOnce() -> R) -> R {
            f()
        }

        // SAFETY: this type is used only once `widest_lanes` has found these features.
        unsafe { with_avx512(f) }
    }
}

impl Avx512 {
    intrinsic_methods! {
        fn integers(self) -> __m512i { _mm512_castpd_si512(self.0) }
        fn from_integers(integers: __m512i) -> Self { Self(_mm512_castsi512_pd(integers)) }
    }
}

impl Bits for Avx512 {
    intrinsic_methods! {
        fn and_bits(self, other: Self) -> Self { Self(_mm512_and_pd(self.0, other.0)) }
        fn xor_bits(self, other: Self) -> Self { Self(_mm512_xor_pd(self.0, other.0)) }
        fn add_bits(self, other: Self) -> Self {
            Self::from_integers(_mm512_add_epi64(self.integers(), other.integers()))
        }
        fn shift_left_52(self) -> Self { Self::from_integers(_mm512_slli_epi64::<52>(self.integers())) }
        fn shift_right_52(self) -> Self { Self::from_integers(_mm512_srli_epi64::<52>(self.integers())) }
        fn select_by_bit(self, bit: u32, if_set: Self, if_clear: Self) -> Self {
            let set = _mm512_test_epi64_mask(self.integers(), _mm512_set1_epi64(1 << bit));
            Self(_mm512_mask_blend_pd(set, if_clear.0, if_set.0))
        }
    }
}

intrinsic_operators! { Avx512Mask:
    BitAnd::bitand, BitAndAssign::bitand_assign = _kand_mask8;
    BitOr::bitor, BitOrAssign::bitor_assign = _kor_mask8;
}

impl Not for Avx512Mask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl Mask for Avx512Mask {
    #[inline(always)]
    fn bits(self) -> u32 {
        self.0.into()
    }

    #[inline(always)]
    fn from_bits(bits: u32) -> Self {
        Self(bits as u8)
    }
}
