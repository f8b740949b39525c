//! Runs programs at an instant, and compiles each when it is first needed.

use std::sync::Arc;

use kinetra_kernel::{Backend, Kernel, Program};
use rustc_hash::FxHashMap;

/// The kernels of the programs that a run has used, and the outputs of the last.
pub(super) struct Evaluator {
    pub backend: Backend,
    kernels: FxHashMap<usize, Kernel<f64>>,
    outputs: Vec<f64>,
}

impl Evaluator {
    pub fn new(backend: Backend) -> Self {
        Self { backend, kernels: FxHashMap::default(), outputs: Vec::new() }
    }

    /// The first outputs of the last program.
    pub fn last_outputs(&self, count: usize) -> &[f64] {
        &self.outputs[..count]
    }

    pub fn run(&mut self, program: &Arc<Program>, inputs: [&[f64]; 3]) -> &[f64] {
        /// A shorter program is not worth a page of machine code.
        const SHORTEST_COMPILED: usize = 24;
        let backend = if program.len() + program.output_len() < SHORTEST_COMPILED {
            Backend::Tape
        } else {
            self.backend
        };
        // The kernel keeps the program alive, and so its address unique.
        let kernel =
            self.kernels.entry(Arc::as_ptr(program).addr()).or_insert_with(|| Kernel::new(program, backend));
        if self.outputs.len() < program.output_len() {
            self.outputs.resize(program.output_len(), 0.0);
        }
        kernel.run(inputs, &mut self.outputs);
        &self.outputs[..program.output_len()]
    }
}
