//! Where the generated code finds its buffers.

use super::Target;
use super::assembler::{Address, Assembler, General};
use crate::Program;
use crate::program::{INPUTS, Origin};

/// A buffer and the register that points into it.
#[derive(Clone, Copy)]
pub(super) struct Buffer {
    base: General,
    /// How far into the buffer the register points, to put negative short displacements to use.
    bias: i32,
    stride: i32,
    broadcast: bool,
}

impl Buffer {
    fn new(base: General, len: usize, stride: usize, target: Target) -> Self {
        const SHORT_REACH: usize = 128;
        let reach = if target.avx512 { SHORT_REACH } else { SHORT_REACH / stride };
        let bias = if len * stride <= SHORT_REACH { 0 } else { (len / 2).min(reach) * stride };
        Self { base, bias: bias as i32, stride: stride as i32, broadcast: stride < target.bytes() }
    }

    pub(super) fn at(self, index: u32) -> Address {
        Address { base: self.base, offset: index as i32 * self.stride - self.bias, broadcast: self.broadcast }
    }
}

pub(super) struct Layout {
    inputs: [Buffer; INPUTS],
    pub(super) output: Buffer,
    /// The slots of the calls, then the spilled values.
    pub(super) scratch: Buffer,
    constants: Buffer,
}

impl Layout {
    /// `None` if a buffer is too long for a displacement.
    pub(super) fn new(program: &Program, target: Target) -> Option<Self> {
        i32::try_from(program.longest_buffer() * target.bytes()).ok()?;

        let buffer = |base, len| Buffer::new(base, len, target.bytes(), target);
        let [first, second, third] = program.input_lens;
        // Only EVEX can broadcast an operand, so at width 4 the constants are stored four times.
        let constant_stride = if target.width == 8 { size_of::<f64>() } else { target.bytes() };
        Some(Self {
            inputs: [buffer(General::Rdi, first), buffer(General::Rsi, second), buffer(General::Rdx, third)],
            output: buffer(General::Rcx, program.output_len()),
            scratch: buffer(General::Rax, program.most_scratch()),
            constants: Buffer::new(General::R9, program.constants.len(), constant_stride, target),
        })
    }

    /// What precedes the code: the constants, padded to whole cache lines.
    pub(super) fn constant_pool(&self, program: &Program) -> Vec<u8> {
        let copies = self.constants.stride as usize / size_of::<f64>();
        let doubles = program.constants.iter().flat_map(|&x| std::iter::repeat_n(x, copies));
        let mut pool: Vec<u8> = doubles.flat_map(f64::to_le_bytes).collect();
        pool.resize(pool.len().next_multiple_of(64), 0);
        pool
    }

    /// Turns the arguments of [`Entry`](crate::native::Entry) into the base registers.
    pub(super) fn set_bases(&self, assembler: &mut Assembler) {
        let biased = |base, buffer: &Buffer| Address { base, offset: buffer.bias, broadcast: false };
        for buffer in self.inputs.iter().chain([&self.output]).filter(|buffer| buffer.bias != 0) {
            assembler.lea(buffer.base, biased(buffer.base, buffer));
        }
        assembler.lea(self.scratch.base, biased(General::R8, &self.scratch));
        assembler.lea_relative(self.constants.base, self.constants.bias);
    }

    pub(super) fn address(&self, origin: Origin) -> Option<Address> {
        match origin {
            Origin::Computed => None,
            Origin::Constant(index) => Some(self.constants.at(index)),
            Origin::Input { buffer, index } => Some(self.inputs[usize::from(buffer)].at(index)),
            Origin::Slot(slot) => Some(self.scratch.at(slot)),
        }
    }
}
