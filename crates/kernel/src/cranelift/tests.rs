//! What is particular to this back end. The tests of the crate compare its operations with the tape's.

use std::sync::Arc;

use super::{RUNS_BEFORE_COMPILING, compile, emit};
use crate::native::Code;
use crate::tests::random::Random;
use crate::tests::{assert_same, has_back_end, run, run_code};
use crate::{Backend, Binary, Builder, Kernel, Program};

/// Squares its input `times` times.
fn squaring(times: usize) -> Program {
    let mut builder = Builder::default();
    let x = builder.load(0, 0);
    let power = (0..times).fold(x, |x, _| builder.binary(Binary::Mul, x, x));
    builder.store(0, power);
    builder.finish()
}

#[test]
fn a_program_may_be_cut_anywhere() {
    if !has_back_end() {
        return;
    }
    let mut most_spills = 0;
    for seed in 2000..2060 {
        let mut random = Random::new(seed);
        let mut shape = random.shape();
        shape.operations = shape.operations.min(300);
        let (program, cases) = (Arc::new(random.program(shape)), random.cases(shape));
        let piece_len = [1, 2, 3, 7, 50][random.below(5)];
        let code = Code::map(&emit(&program, piece_len).unwrap()).unwrap();
        most_spills = most_spills.max(code.scratch_len - program.call_slots);
        assert_same(
            &run_code(&code, 1, &cases, program.output_len()),
            &run(&program, Backend::Tape, 1, &cases),
            &format!("seed {seed}, pieces of {piece_len}"),
        );
    }
    assert!(most_spills > 20, "only {most_spills} values were ever spilled at once");
}

#[test]
fn scratch_memory_is_used_again() {
    if has_back_end() {
        assert_eq!(emit(&squaring(100), 1).unwrap().scratch_len, 2);
    }
}

#[test]
fn a_buffer_beyond_the_offsets_is_declined() {
    let reading = |index| {
        let mut builder = Builder::default();
        let value = builder.load(0, index);
        builder.store(0, value);
        builder.finish()
    };
    assert_eq!(compile(&reading(1 << 27)).is_some(), has_back_end());
    assert!(compile(&reading(1 << 28)).is_none());
}

#[test]
fn a_program_is_compiled_once_its_kernels_have_run_it_often() {
    let program = Arc::new(squaring(2));
    let compiled = if has_back_end() { Backend::Compiled } else { Backend::Tape };
    let repeat = |kernel: &mut Kernel<f64>, runs: u32| {
        for x in (0..runs).map(f64::from) {
            let mut output = [f64::NAN];
            kernel.run([&[x], &[], &[]], &mut output);
            assert_eq!(output, [x * x * x * x]);
        }
        kernel.backend()
    };
    let [mut first, mut second] = [(); 2].map(|()| Kernel::new(&program, Backend::Compiled));
    let mut on_tape = Kernel::new(&program, Backend::Tape);

    assert_eq!(repeat(&mut on_tape, RUNS_BEFORE_COMPILING), Backend::Tape);
    assert_eq!(repeat(&mut first, RUNS_BEFORE_COMPILING - 1), Backend::Tape);
    assert_eq!(repeat(&mut second, 3), compiled);
    assert_eq!(repeat(&mut first, 3), compiled);
    assert_eq!(repeat(&mut on_tape, 3), Backend::Tape);
    assert_eq!(Kernel::<f64>::new(&program, Backend::Compiled).backend(), compiled);
}
