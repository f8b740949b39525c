//! Two vectors as one, which interleaves their instructions.
//!
//! A long dependency chain fills the processor's scheduler before the next one is in sight. Two chains that
//! alternate take little longer than one.

use std::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, Div, Mul, MulAssign, Neg, Not, Sub, SubAssign,
};

use super::sealed::Bits;
use super::{Lanes, Mask};

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Pair<L>(pub(crate) L, pub(crate) L);

#[derive(Clone, Copy, Debug)]
pub(crate) struct PairMask<L: Lanes>(L::Mask, L::Mask);

/// Defines methods that call the method of the same name on each half.
macro_rules! on_halves {
    ($result:ident: $($name:ident($($argument:ident),*)),*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: Self),*) -> $result<L> {
            $result(self.0.$name($($argument.0),*), self.1.$name($($argument.1),*))
        }
    )*};
}

macro_rules! operators {
    ($type:ident: $($trait:ident::$name:ident($($argument:ident)?) $(, $assign_trait:ident::$assign:ident)?;)*) => {$(
        impl<L: Lanes> $trait for $type<L> {
            type Output = Self;
            on_halves!($type: $name($($argument)?));
        }
        $(impl<L: Lanes> $assign_trait for $type<L> {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                *self = self.$name(other);
            }
        })?
    )*};
}

operators! { Pair:
    Add::add(other), AddAssign::add_assign;
    Sub::sub(other), SubAssign::sub_assign;
    Mul::mul(other), MulAssign::mul_assign;
    Div::div(other);
    Neg::neg();
}

operators! { PairMask:
    BitAnd::bitand(other), BitAndAssign::bitand_assign;
    BitOr::bitor(other), BitOrAssign::bitor_assign;
    Not::not();
}

impl<L: Lanes> Lanes for Pair<L> {
    const WIDTH: usize = 2 * L::WIDTH;
    type Mask = PairMask<L>;
    type Quad = L::Quad;

    on_halves!(Pair: mul_add(b, c), sqrt(), floor(), min(other), max(other));
    on_halves!(PairMask: lt(other), le(other), eq(other));

    #[inline(always)]
    fn splat(x: f64) -> Self {
        Self(L::splat(x), L::splat(x))
    }

    fn from_fn(mut f: impl FnMut(usize) -> f64) -> Self {
        Self(L::from_fn(&mut f), L::from_fn(|i| f(L::WIDTH + i)))
    }

    fn lane(&self, i: usize) -> f64 {
        [&self.0, &self.1][i / L::WIDTH].lane(i % L::WIDTH)
    }

    fn set_lane(&mut self, i: usize, x: f64) {
        [&mut self.0, &mut self.1][i / L::WIDTH].set_lane(i % L::WIDTH, x);
    }

    #[inline(always)]
    fn select(mask: Self::Mask, if_true: Self, if_false: Self) -> Self {
        Self(L::select(mask.0, if_true.0, if_false.0), L::select(mask.1, if_true.1, if_false.1))
    }

    fn vectorize<R>(f: impl FnOnce() -> R) -> R {
        L::vectorize(f)
    }
}

impl<L: Lanes> Bits for Pair<L> {
    on_halves!(Pair: and_bits(other), xor_bits(other), add_bits(other), shift_left_52(), shift_right_52());

    #[inline(always)]
    fn select_by_bit(self, bit: u32, if_set: Self, if_clear: Self) -> Self {
        Self(self.0.select_by_bit(bit, if_set.0, if_clear.0), self.1.select_by_bit(bit, if_set.1, if_clear.1))
    }
}

impl<L: Lanes> Mask for PairMask<L> {
    fn bits(self) -> u32 {
        self.0.bits() | self.1.bits() << L::WIDTH
    }

    fn from_bits(bits: u32) -> Self {
        Self(Mask::from_bits(bits), Mask::from_bits(bits >> L::WIDTH))
    }

    #[inline(always)]
    fn any(self) -> bool {
        (self.0 | self.1).any()
    }
}
