//! The x86-64 back end: one pass over the instructions that allocates registers and encodes.

mod assembler;
mod calls;
mod emit;
mod layout;
mod opcode;
mod registers;
#[cfg(test)]
mod tests;

use crate::Program;
use crate::lanes::widest_lanes;
use crate::native::Code;

/// A width, and the instruction set to compute it with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Target {
    /// 1, 4 or 8.
    pub(crate) width: usize,
    /// Brings 32 registers instead of 16, masks, and displacements that count in operands.
    pub(crate) avx512: bool,
}

impl Target {
    /// The best target of this width, if the processor has one.
    pub(crate) fn detect(width: usize) -> Option<Self> {
        Some(Self { width, avx512: widest_lanes() == 8 }).filter(|target| target.is_supported())
    }

    pub(crate) fn is_supported(self) -> bool {
        widest_lanes() >= if self.avx512 { 8 } else { 4 }
    }

    /// The size of a value.
    fn bytes(self) -> usize {
        self.width * size_of::<f64>()
    }
}

/// `None` if the program is too large for 32-bit displacements or the system refuses executable memory.
pub(crate) fn compile(program: &Program, target: Target) -> Option<Code> {
    Code::map(&emit::emit(program, target)?)
}
