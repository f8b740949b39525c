//! Programs in static single assignment form, from their construction to their final order.

mod builder;
mod fuse;
mod instruction;
mod schedule;

use std::fmt;
use std::sync::OnceLock;

pub use builder::{Binary, Builder, Unary};
pub use instruction::Value;
pub(crate) use instruction::{Comparison, Instruction, Operation, Origin};

use crate::native::CodeCache;
use crate::tape::Tape;

/// The number of input buffers.
pub(crate) const INPUTS: usize = 3;

/// Straight-line code from three input buffers to one output buffer, made by a [`Builder`] and run by a
/// [`Kernel`](crate::Kernel). It keeps the code of each back end and width from its first use on.
#[derive(Default)]
pub struct Program {
    pub(crate) instructions: Vec<Instruction>,
    /// By value.
    pub(crate) origins: Vec<Origin>,
    pub(crate) constants: Vec<f64>,
    /// How many slots, from the start of the scratch memory, hold the arguments and results of calls.
    pub(crate) call_slots: usize,
    pub(crate) input_lens: [usize; INPUTS],
    output_len: usize,
    tape: OnceLock<Tape>,
    pub(crate) code: CodeCache,
}

impl Program {
    /// The number of operations after optimization, stores included.
    pub fn len(&self) -> usize {
        self.instructions.len()
    }

    /// Whether the program stores nothing.
    pub fn is_empty(&self) -> bool {
        self.instructions.is_empty()
    }

    /// One more than the largest index that is stored to.
    #[inline]
    pub fn output_len(&self) -> usize {
        self.output_len
    }

    /// A bound on the scratch memory of any back end.
    #[cfg(any(cranelift, target_arch = "x86_64"))]
    pub(crate) fn most_scratch(&self) -> usize {
        self.call_slots + self.origins.len()
    }

    /// A bound on the lengths of the inputs, the output and the scratch memory.
    #[cfg(any(cranelift, target_arch = "x86_64"))]
    pub(crate) fn longest_buffer(&self) -> usize {
        self.input_lens.into_iter().fold(self.most_scratch().max(self.output_len), usize::max)
    }

    pub(crate) fn tape(&self) -> &Tape {
        self.tape.get_or_init(|| Tape::new(self))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("len", &self.len())
            .field("input_lens", &self.input_lens)
            .field("output_len", &self.output_len)
            .finish_non_exhaustive()
    }
}
