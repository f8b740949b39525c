//! Tests through the public interface, at every width that the processor has.

mod backends;
mod functions;
mod lanes;
mod programs;
pub(crate) mod random;

use std::sync::Arc;

use crate::lanes::widest_lanes;
use crate::{Backend, Kernel, LaneTask, Lanes, Program, with_lanes};

/// The three inputs of one lane.
pub(crate) type Case = [Vec<f64>; 3];

fn widths() -> impl Iterator<Item = usize> {
    [1, 4, 8].into_iter().filter(|&width| width <= widest_lanes())
}

/// Whether programs are expected to become machine code here.
pub(crate) fn has_back_end() -> bool {
    let is_off = std::env::var("KINETRA_SIMD").as_deref() == Ok("none");
    if cfg!(target_arch = "x86_64") { widest_lanes() > 1 } else { cfg!(cranelift) && !is_off }
}

/// Equal bits, or both NaN.
pub(crate) fn same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

/// Runs `run` on the cases, as many at a time as there are lanes, and returns the output of each.
pub(crate) fn in_lanes<L: Lanes>(
    cases: &[Case],
    output_len: usize,
    mut run: impl FnMut([&[L]; 3], &mut [L]),
) -> Vec<Vec<f64>> {
    let mut outputs = Vec::new();
    for group in cases.chunks(L::WIDTH) {
        let inputs: [Vec<L>; 3] = std::array::from_fn(|input| {
            let element = |index: usize| L::from_fn(|lane| group[lane % group.len()][input][index]);
            (0..group[0][input].len()).map(element).collect()
        });
        let mut output = vec![L::splat(0.0); output_len];
        run(inputs.each_ref().map(Vec::as_slice), &mut output);
        outputs.extend((0..group.len()).map(|lane| output.iter().map(|x| x.lane(lane)).collect()));
    }
    outputs
}

pub(crate) fn run(program: &Arc<Program>, backend: Backend, width: usize, cases: &[Case]) -> Vec<Vec<f64>> {
    struct Run<'a>(&'a Arc<Program>, Backend, &'a [Case]);

    impl LaneTask for Run<'_> {
        type Output = Vec<Vec<f64>>;

        fn run<L: Lanes>(self) -> Self::Output {
            let Self(program, backend, cases) = self;
            let mut kernel = Kernel::<L>::at_once(program, backend);
            assert_eq!(kernel.backend(), if has_back_end() { backend } else { Backend::Tape });
            in_lanes(cases, program.output_len(), |inputs, output| kernel.run(inputs, output))
        }
    }

    with_lanes(width, Run(program, backend, cases))
}

/// Runs code of a supported width, and checks that it stays within its scratch memory.
#[cfg(any(cranelift, target_arch = "x86_64"))]
#[allow(unsafe_code)]
pub(crate) fn run_code(
    code: &crate::native::Code,
    width: usize,
    cases: &[Case],
    output_len: usize,
) -> Vec<Vec<f64>> {
    struct RunCode<'a> {
        code: &'a crate::native::Code,
        cases: &'a [Case],
        output_len: usize,
    }

    impl LaneTask for RunCode<'_> {
        type Output = Vec<Vec<f64>>;

        fn run<L: Lanes>(self) -> Self::Output {
            const GUARD: f64 = 123.0;
            let mut scratch = vec![L::splat(GUARD); self.code.scratch_len + 1];
            let outputs = in_lanes::<L>(self.cases, self.output_len, |inputs, output| {
                let [a, b, c] = inputs.map(|input| input.as_ptr().cast());
                // SAFETY: the code is for this processor and width, and the buffers were made for the program.
                unsafe {
                    (self.code.entry)(a, b, c, output.as_mut_ptr().cast(), scratch.as_mut_ptr().cast())
                };
            });
            assert_eq!(scratch[self.code.scratch_len].lane(0), GUARD);
            outputs
        }
    }

    with_lanes(width, RunCode { code, cases, output_len })
}

#[track_caller]
pub(crate) fn assert_same(actual: &[Vec<f64>], expected: &[Vec<f64>], context: &str) {
    assert_eq!(actual.len(), expected.len());
    for (case, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        for (index, (&a, &e)) in actual.iter().zip(expected).enumerate() {
            assert!(same(a, e), "{context}: output {index} of case {case} is {a:e}, not {e:e}");
        }
    }
}

/// The outputs of each case, on which all back ends and widths must agree.
#[track_caller]
fn run_everywhere(program: Program, cases: &[Case]) -> Vec<Vec<f64>> {
    let program = Arc::new(program);
    let expected = run(&program, Backend::Tape, 1, cases);
    for width in widths() {
        for backend in [Backend::Tape, Backend::Compiled] {
            assert_same(
                &run(&program, backend, width, cases),
                &expected,
                &format!("{backend:?} at width {width}"),
            );
        }
    }
    expected
}
