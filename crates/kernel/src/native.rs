//! Machine code in executable memory: what every back end delivers.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use memmap2::{Mmap, MmapMut};

use crate::Program;

/// Takes the three inputs, the output and the scratch memory. System V on Windows too, so that there is one
/// convention to emit.
#[cfg(target_arch = "x86_64")]
pub(crate) type Entry = unsafe extern "sysv64" fn(*const f64, *const f64, *const f64, *mut f64, *mut f64);

/// Takes the three inputs, the output and the scratch memory.
#[cfg(not(target_arch = "x86_64"))]
pub(crate) type Entry = unsafe extern "C" fn(*const f64, *const f64, *const f64, *mut f64, *mut f64);

/// A program's code by width.
#[derive(Default)]
pub(crate) struct CodeCache {
    by_width: [OnceLock<Option<Code>>; 4],
    early_runs: AtomicU32,
}

impl CodeCache {
    /// Compiles the program at the first call for a width. `None` if no back end takes it.
    pub(crate) fn get(&self, program: &Program, width: usize) -> Option<&Code> {
        self.by_width[width.ilog2() as usize].get_or_init(|| compile(program, width)).as_ref()
    }

    /// Whether the program has run often enough on the tape to be worth compiling.
    pub(crate) fn is_due(&self, width: usize) -> bool {
        let runs = match width {
            #[cfg(cranelift)]
            1 => crate::cranelift::RUNS_BEFORE_COMPILING,
            _ => 0,
        };
        self.early_runs.load(Ordering::Relaxed) >= runs
    }

    pub(crate) fn count_early_run(&self) {
        self.early_runs.fetch_add(1, Ordering::Relaxed);
    }
}

#[cfg_attr(not(any(cranelift, target_arch = "x86_64")), expect(unused_variables))]
fn compile(program: &Program, width: usize) -> Option<Code> {
    match width {
        #[cfg(cranelift)]
        1 => crate::cranelift::compile(program),
        #[cfg(target_arch = "x86_64")]
        _ => crate::x86::compile(program, crate::x86::Target::detect(width)?),
        #[cfg(not(target_arch = "x86_64"))]
        _ => None,
    }
}

/// Code that can be put at any address, and its data.
#[derive(Default)]
pub(crate) struct Image {
    pub(crate) bytes: Vec<u8>,
    /// The position of an [`Entry`] in `bytes`.
    pub(crate) entry: usize,
    pub(crate) scratch_len: usize,
    /// The positions in `bytes` that are to hold the address of the first byte.
    pub(crate) own_addresses: Vec<usize>,
}

/// An [`Image`] in memory that is executable and no longer writable.
pub(crate) struct Code {
    /// Valid until the code is dropped.
    pub(crate) entry: Entry,
    pub(crate) scratch_len: usize,
    _memory: Mmap,
}

impl Code {
    /// `None` if the system refuses.
    #[allow(unsafe_code)]
    #[cfg_attr(not(any(cranelift, target_arch = "x86_64")), expect(dead_code))]
    pub(crate) fn map(image: &Image) -> Option<Self> {
        let mut memory = MmapMut::map_anon(image.bytes.len()).ok()?;
        memory.copy_from_slice(&image.bytes);
        let address = memory.as_ptr().expose_provenance().to_ne_bytes();
        for &position in &image.own_addresses {
            memory[position..][..address.len()].copy_from_slice(&address);
        }
        // Beyond x86-64, the instruction cache and the pipelines of other cores may hold what was here before.
        #[cfg(cranelift)]
        // SAFETY: the range is the mapping.
        unsafe { icache_coherence::clear_cache(memory.as_ptr().cast(), memory.len()) }.ok()?;
        let memory = memory.make_exec().ok()?;
        #[cfg(cranelift)]
        icache_coherence::pipeline_flush_mt().ok()?;
        // SAFETY: the back end put a function of this signature there.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(memory[image.entry..].as_ptr()) };
        Some(Self { entry, scratch_len: image.scratch_len, _memory: memory })
    }
}
