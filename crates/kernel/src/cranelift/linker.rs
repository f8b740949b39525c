//! Compiles functions with the signature of an [`Entry`](crate::native::Entry), and joins them into one image.

use cranelift_codegen::Context;
use cranelift_codegen::FinalizedRelocTarget;
use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    self, AbiParam, ExtFuncData, ExternalName, InstBuilder, Signature, UserExternalName,
};
use cranelift_codegen::isa::{CallConv, TargetIsa};

use crate::native::Image;
use crate::program::INPUTS;

/// The inputs, the output and the scratch memory.
const BUFFERS: usize = INPUTS + 2;

/// A function under construction.
pub(super) struct Body<'f> {
    pub(super) cursor: FuncCursor<'f>,
    pub(super) buffers: [ir::Value; BUFFERS],
    convention_of_c: CallConv,
}

impl Body<'_> {
    /// Calls a function of C that takes pointers and sizes, and returns nothing.
    pub(super) fn call_c(&mut self, address: ir::Value, arguments: &[ir::Value]) {
        let signature = self.cursor.func.import_signature(signature(self.convention_of_c, arguments.len()));
        self.cursor.ins().call_indirect(signature, address, arguments);
    }

    /// Passes the buffers to the functions at these positions of the image, one after the other.
    fn call_each(&mut self, positions: &[usize]) {
        let function = &mut *self.cursor.func;
        let signature = function.signature.clone();
        let signature = function.import_signature(signature);
        let name = ExternalName::user(function.declare_imported_user_function(UserExternalName::new(0, 0)));
        let image =
            function.import_function(ExtFuncData { name, signature, colocated: false, patchable: false });
        let start = self.cursor.ins().func_addr(I64, image);
        for &position in positions {
            let offset = self.cursor.ins().iconst(I64, position as i64);
            let address = self.cursor.ins().iadd(start, offset);
            self.cursor.ins().call_indirect(signature, address, &self.buffers);
        }
    }
}

pub(super) struct Linker<'i> {
    isa: &'i dyn TargetIsa,
    context: Context,
    image: Image,
}

impl<'i> Linker<'i> {
    pub(super) fn new(isa: &'i dyn TargetIsa) -> Self {
        Self { isa, context: Context::new(), image: Image::default() }
    }

    /// Compiles the function that `write` fills, and returns its position.
    pub(super) fn add(&mut self, write: impl FnOnce(Body<'_>)) -> Option<usize> {
        let convention_of_c = self.isa.default_call_conv();
        let convention = if cfg!(target_arch = "x86_64") { CallConv::SystemV } else { convention_of_c };
        self.context.clear();
        let function = &mut self.context.func;
        function.signature = signature(convention, BUFFERS);
        let block = function.dfg.make_block();
        function.layout.append_block(block);
        let buffers = std::array::from_fn(|_| function.dfg.append_block_param(block, I64));
        write(Body { cursor: FuncCursor::new(function).at_bottom(block), buffers, convention_of_c });
        FuncCursor::new(function).at_bottom(block).ins().return_(&[]);

        let compiled = self.context.compile(self.isa, &mut ControlPlane::default()).ok()?;
        let alignment = compiled.buffer.alignment.max(self.isa.function_alignment().preferred);
        let position = self.image.bytes.len().next_multiple_of(alignment as usize);
        self.image.bytes.resize(position, 0);
        self.image.bytes.extend_from_slice(compiled.code_buffer());
        for relocation in compiled.buffer.relocs() {
            // Any other name is a library's function, which stands in for an instruction that the processor lacks.
            let is_image =
                matches!(relocation.target, FinalizedRelocTarget::ExternalName(ExternalName::User(_)));
            if !is_image || relocation.kind != Reloc::Abs8 || relocation.addend != 0 {
                return None;
            }
            self.image.own_addresses.push(position + relocation.offset as usize);
        }
        Some(position)
    }

    /// The image whose entry runs the functions at these positions in order.
    pub(super) fn finish(mut self, pieces: &[usize], scratch_len: usize) -> Option<Image> {
        let entry = match *pieces {
            [only] => only,
            _ => self.add(|mut body| body.call_each(pieces))?,
        };
        Some(Image { entry, scratch_len, ..self.image })
    }
}

/// Every processor that Cranelift supports has pointers of 64 bits.
fn signature(convention: CallConv, arguments: usize) -> Signature {
    Signature { params: vec![AbiParam::new(I64); arguments], ..Signature::new(convention) }
}
