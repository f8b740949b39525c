//! The vector instructions in use, by the fields of their VEX and EVEX encodings.

use crate::program::Comparison;

#[derive(Clone, Copy, Debug)]
pub(super) enum Map {
    X0F = 1,
    X0F38 = 2,
    X0F3A = 3,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Prefix {
    X66 = 1,
    XF2 = 3,
}

/// How the instruction for one double (`sd`) differs from the packed one (`pd`).
#[derive(Clone, Copy, Debug)]
pub(super) enum Scalar {
    PrefixF2,
    Offset(u8),
    /// There is none. The packed one serves, but would read 16 bytes from memory.
    Packed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Encoding {
    /// VEX with W0, or EVEX. Under EVEX, all instructions on doubles have W1.
    Either,
    /// VEX with W1, or EVEX.
    EitherW1,
    Evex,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Opcode {
    pub(super) map: Map,
    byte: u8,
    scalar: Scalar,
    pub(super) encoding: Encoding,
    pub(super) immediate: Option<u8>,
    /// The mask register; 0 for none.
    pub(super) mask: u8,
}

/// Which operand of a fused multiply-add is the addend. The other two are multiplied.
#[derive(Clone, Copy, Debug)]
pub(super) enum Addend {
    /// The form 132.
    Second = 0x00,
    /// The form 213.
    Third = 0x10,
    /// The form 231.
    Destination = 0x20,
}

/// The mask register that carries a comparison to its blend.
pub(super) const CONDITION_MASK: u8 = 1;

impl Opcode {
    pub(super) const LOAD: Self = Self::arithmetic(0x10);
    pub(super) const STORE: Self = Self::arithmetic(0x11);
    pub(super) const SQRT: Self = Self::arithmetic(0x51);
    pub(super) const ADD: Self = Self::arithmetic(0x58);
    pub(super) const MUL: Self = Self::arithmetic(0x59);
    pub(super) const SUB: Self = Self::arithmetic(0x5C);
    pub(super) const MIN: Self = Self::arithmetic(0x5D);
    pub(super) const DIV: Self = Self::arithmetic(0x5E);
    pub(super) const MAX: Self = Self::arithmetic(0x5F);
    pub(super) const MOVE: Self = Self::new(Map::X0F, 0x28, Scalar::Packed);
    pub(super) const AND: Self = Self::new(Map::X0F, 0x54, Scalar::Packed);
    pub(super) const XOR: Self = Self::new(Map::X0F, 0x57, Scalar::Packed);
    /// The immediate rounds down, and suppresses the exception for an inexact result.
    pub(super) const FLOOR: Self =
        Self { immediate: Some(0b1001), ..Self::new(Map::X0F3A, 0x09, Scalar::Offset(2)) };
    pub(super) const MUL_ADD: Self = Self::fused(0x98);
    pub(super) const MUL_SUB: Self = Self::fused(0x9A);
    pub(super) const NEG_MUL_ADD: Self = Self::fused(0x9C);
    pub(super) const BROADCAST: Self = Self::new(Map::X0F38, 0x19, Scalar::Packed).evex();
    /// The third operand where [`CONDITION_MASK`] is set, else the second.
    pub(super) const BLEND_BY_MASK: Self =
        Self { mask: CONDITION_MASK, ..Self::new(Map::X0F38, 0x65, Scalar::Packed).evex() };

    const fn new(map: Map, byte: u8, scalar: Scalar) -> Self {
        Self { map, byte, scalar, encoding: Encoding::Either, immediate: None, mask: 0 }
    }

    const fn arithmetic(byte: u8) -> Self {
        Self::new(Map::X0F, byte, Scalar::PrefixF2)
    }

    const fn fused(byte: u8) -> Self {
        Self { encoding: Encoding::EitherW1, ..Self::new(Map::X0F38, byte, Scalar::Offset(1)) }
    }

    /// Writes a vector register, or a mask register if made [`evex`](Self::evex).
    pub(super) fn compare(comparison: Comparison) -> Self {
        let predicate = match comparison {
            Comparison::Eq => 0x00,
            Comparison::Ne => 0x04,
            Comparison::Lt => 0x11,
            Comparison::Le => 0x12,
        };
        Self { immediate: Some(predicate), ..Self::arithmetic(0xC2) }
    }

    /// The third operand where the register `condition` is negative, else the second. Not for EVEX.
    pub(super) fn blend_by_sign(condition: u8) -> Self {
        Self { immediate: Some(condition << 4), ..Self::new(Map::X0F3A, 0x4B, Scalar::Packed) }
    }

    pub(super) const fn evex(self) -> Self {
        Self { encoding: Encoding::Evex, ..self }
    }

    /// A form of a fused multiply-add.
    pub(super) fn with_addend(self, addend: Addend) -> Self {
        Self { byte: self.byte + addend as u8, ..self }
    }

    pub(super) fn prefix_and_byte(self, width: usize) -> (Prefix, u8) {
        match (width, self.scalar) {
            (1, Scalar::PrefixF2) => (Prefix::XF2, self.byte),
            (1, Scalar::Offset(offset)) => (Prefix::X66, self.byte + offset),
            _ => (Prefix::X66, self.byte),
        }
    }
}
