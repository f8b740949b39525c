//! What a back end has to implement.

use crate::math::Function;

/// A number in the program that one [`Builder`](crate::Builder) is building.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub(super) u32);

impl Value {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Where a value comes from. Only computed values have an instruction; the others are in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    Computed,
    /// An index into the program's constants.
    Constant(u32),
    Input {
        buffer: u8,
        index: u32,
    },
    /// A call leaves it in this slot, which is not written again.
    Slot(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Instruction {
    /// The operands past the operation's arity mean nothing.
    Compute {
        result: Value,
        operation: Operation,
        operands: [Value; 4],
    },
    Store {
        index: u32,
        value: Value,
    },
    Argument {
        slot: u32,
        value: Value,
    },
    /// [`Function::apply`] on the slots `start..end`.
    Call {
        function: Function,
        start: u32,
        end: u32,
    },
}

impl Instruction {
    pub(crate) fn operands(&self) -> &[Value] {
        match self {
            Self::Compute { operation, operands, .. } => &operands[..operation.arity()],
            Self::Store { value, .. } | Self::Argument { value, .. } => std::slice::from_ref(value),
            Self::Call { .. } => &[],
        }
    }
}

/// An operation on the operands `a, b, c, d`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operation {
    Sqrt,
    Floor,
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
    AndBits,
    XorBits,
    /// `a * b + c`, rounded once like the next two.
    MulAdd,
    /// `a * b - c`
    MulSub,
    /// `c - a * b`
    NegMulAdd,
    /// `c` if the comparison of `a` with `b` holds, otherwise `d`.
    Select(Comparison),
}

impl Operation {
    pub(crate) fn arity(self) -> usize {
        match self {
            Self::Sqrt | Self::Floor => 1,
            Self::Add | Self::Sub | Self::Mul | Self::Div | Self::Min | Self::Max => 2,
            Self::AndBits | Self::XorBits => 2,
            Self::MulAdd | Self::MulSub | Self::NegMulAdd => 3,
            Self::Select(_) => 4,
        }
    }
}

/// Only `Ne` holds for NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Comparison {
    Lt,
    Le,
    Eq,
    Ne,
}
