//! The back end for processors other than x86-64: Cranelift, at width 1.
//!
//! Its optimizer is off. The program has been optimized, and nothing may change a rounding.

mod calls;
mod homes;
mod linker;
mod piece;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable, Flags};

use crate::Program;
use crate::lanes::is_simd_off;
use crate::native::{Code, Image};
use homes::Homes;
use linker::Linker;

/// Compiling a program takes about as long as this many runs on the tape. So a program gets those first, and
/// never costs much more than twice what the better choice would have.
pub(crate) const RUNS_BEFORE_COMPILING: u32 = 700;

/// The instructions in one function. The time to allocate registers grows faster than a function's length.
const PIECE_LEN: usize = 256;

/// `None` if Cranelift declines, a buffer is too long for 32-bit offsets or the system refuses executable memory.
pub(crate) fn compile(program: &Program) -> Option<Code> {
    Code::map(&emit(program, PIECE_LEN)?)
}

fn emit(program: &Program, piece_len: usize) -> Option<Image> {
    static HOST: LazyLock<Option<OwnedTargetIsa>> = LazyLock::new(host);
    let mut linker = Linker::new(HOST.as_deref()?);
    let mut homes = Homes::new(program)?;
    let mut pieces = Vec::new();
    for start in (0..program.len()).step_by(piece_len) {
        let range = start..program.len().min(start + piece_len);
        pieces.push(linker.add(|body| piece::translate(program, range, &mut homes, body))?);
    }
    linker.finish(&pieces, homes.scratch_len())
}

fn host() -> Option<OwnedTargetIsa> {
    if is_simd_off() {
        return None;
    }
    let mut flags = settings::builder();
    flags.set("opt_level", "none").ok()?;
    flags.set("enable_verifier", if cfg!(test) { "true" } else { "false" }).ok()?;
    // Windows grows a stack one page at a time.
    flags.set("enable_probestack", "true").ok()?;
    flags.set("probestack_strategy", "inline").ok()?;
    cranelift_native::builder().ok()?.finish(Flags::new(flags)).ok()
}
