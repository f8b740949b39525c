//! A program made ready to run at one width.

use std::sync::Arc;

use crate::native::Entry;
use crate::program::INPUTS;
use crate::{Lanes, Program};

/// How a program is run. The results are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Backend {
    /// As machine code, or on the tape where there is no back end for the processor. Where compiling is slow, a
    /// program stays on the tape until it has run often.
    #[default]
    Compiled,
    /// By the interpreter.
    Tape,
}

/// A [`Program`] with the scratch memory to run it on lanes of type `L`.
#[derive(Clone, Debug)]
pub struct Kernel<L: Lanes> {
    /// Owns the code.
    program: Arc<Program>,
    /// `None` for the tape.
    entry: Option<Entry>,
    scratch: Vec<L>,
    /// Whether it leaves the tape once the program is worth compiling.
    awaits_code: bool,
}

impl<L: Lanes> Kernel<L> {
    /// The first kernel of a back end and width translates the program; later ones only allocate.
    pub fn new(program: &Arc<Program>, backend: Backend) -> Self {
        if backend == Backend::Compiled && !program.code.is_due(L::WIDTH) {
            return Self { awaits_code: true, ..Self::at_once(program, Backend::Tape) };
        }
        Self::at_once(program, backend)
    }

    pub(crate) fn at_once(program: &Arc<Program>, backend: Backend) -> Self {
        let code = match backend {
            Backend::Compiled => program.code.get(program, L::WIDTH),
            Backend::Tape => None,
        };
        let scratch = match code {
            Some(code) => vec![L::splat(0.0); code.scratch_len],
            None => program.tape().registers(program),
        };
        Self { program: Arc::clone(program), entry: code.map(|code| code.entry), scratch, awaits_code: false }
    }

    /// The back end in use, which is the tape where the program has not been compiled.
    #[cfg(test)]
    pub(crate) fn backend(&self) -> Backend {
        if self.entry.is_some() { Backend::Compiled } else { Backend::Tape }
    }

    /// Runs the program.
    ///
    /// # Panics
    /// If a buffer is too short for the loads or stores.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn run(&mut self, inputs: [&[L]; 3], output: &mut [L]) {
        let [a, b, c] = inputs;
        let needed = self.program.input_lens;
        if a.len() < needed[0]
            || b.len() < needed[1]
            || c.len() < needed[2]
            || output.len() < self.program.output_len()
        {
            too_short(&self.program, a.len(), b.len(), c.len(), output.len());
        }
        let Some(entry) = self.entry else { return self.interpret([a, b, c], output) };
        // SAFETY: the program keeps the code alive, which was made for this processor and the width of `L`.
        // It stays within the lengths that were just checked and the scratch memory that it asked for.
        unsafe {
            entry(
                a.as_ptr().cast(),
                b.as_ptr().cast(),
                c.as_ptr().cast(),
                output.as_mut_ptr().cast(),
                self.scratch.as_mut_ptr().cast(),
            );
        }
    }

    #[inline(never)]
    fn interpret(&mut self, inputs: [&[L]; INPUTS], output: &mut [L]) {
        let (tape, registers) = (self.program.tape(), self.scratch.as_mut_slice());
        L::vectorize(
            #[inline(always)]
            move || tape.run(inputs, output, registers),
        );
        if self.awaits_code {
            self.program.code.count_early_run();
            if self.program.code.is_due(L::WIDTH) {
                *self = Self::at_once(&self.program, Backend::Compiled);
            }
        }
    }
}

#[cold]
fn too_short(program: &Program, a: usize, b: usize, c: usize, output: usize) -> ! {
    panic!("inputs of lengths {:?} and an output of length {output} are too short for {program:?}", [a, b, c])
}
