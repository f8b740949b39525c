//! What the operations mean, and what the optimizer may do.

use std::sync::Arc;

use super::random::edges;
use super::{Case, run_everywhere, same};
use crate::program::Instruction;
use crate::{Backend, Binary, Builder, Kernel, Unary};

fn case(first_input: &[f64]) -> Case {
    [first_input.to_vec(), Vec::new(), Vec::new()]
}

#[test]
fn operations_follow_their_definitions() {
    type Definition = fn(f64, f64) -> f64;
    let unary: [(Unary, Definition); 4] = [
        (Unary::Neg, |a, _| -a),
        (Unary::Abs, |a, _| a.abs()),
        (Unary::Sqrt, |a, _| a.sqrt()),
        (Unary::Floor, |a, _| a.floor()),
    ];
    let binary: [(Binary, Definition); 11] = [
        (Binary::Add, |a, b| a + b),
        (Binary::Sub, |a, b| a - b),
        (Binary::Mul, |a, b| a * b),
        (Binary::Div, |a, b| a / b),
        (Binary::Min, |a, b| if a < b { a } else { b }),
        (Binary::Max, |a, b| if a > b { a } else { b }),
        (Binary::Lt, |a, b| (a < b).into()),
        (Binary::Le, |a, b| (a <= b).into()),
        (Binary::Eq, |a, b| (a == b).into()),
        (Binary::Ne, |a, b| (a != b).into()),
        (Binary::LibraryPow, libm::pow),
    ];
    let mut builder = Builder::default();
    let (a, b) = (builder.load(0, 0), builder.load(0, 1));
    let mut definitions = Vec::new();
    definitions.extend(unary.map(|(operation, definition)| (builder.unary(operation, a), definition)));
    definitions.extend(binary.map(|(operation, definition)| (builder.binary(operation, a, b), definition)));
    for (index, &(value, _)) in definitions.iter().enumerate() {
        builder.store(2 * index, value);
        let selected = builder.select(value, a, b);
        builder.store(2 * index + 1, selected);
    }

    let cases: Vec<_> =
        edges().into_iter().flat_map(|a| edges().into_iter().map(move |b| case(&[a, b]))).collect();
    for (output, case) in run_everywhere(builder.finish(), &cases).iter().zip(&cases) {
        let (a, b) = (case[0][0], case[0][1]);
        for (index, (_, definition)) in definitions.iter().enumerate() {
            let expected = definition(a, b);
            assert!(same(output[2 * index], expected), "operation {index} on {a:e}, {b:e}");
            assert!(
                same(output[2 * index + 1], if expected != 0.0 { a } else { b }),
                "{index} on {a:e}, {b:e}"
            );
        }
    }
}

#[test]
fn only_a_product_with_one_use_is_fused() {
    let x = 0.1f64;
    let error = x.mul_add(x, -(x * x));
    assert_ne!(error, 0.0);

    let mut builder = Builder::default();
    let [factor, square, minus_square] = [0, 1, 2].map(|index| builder.load(0, index));
    let [first, second, third, shared] = [(); 4].map(|()| builder.binary(Binary::Mul, factor, factor));
    let _dead_use = builder.binary(Binary::Div, first, factor);
    let sums = [
        (Binary::Sub, first, square),
        (Binary::Sub, square, second),
        (Binary::Add, minus_square, third),
        (Binary::Sub, shared, square),
        (Binary::Sub, square, shared),
    ];
    for (index, (operation, a, b)) in sums.into_iter().enumerate() {
        let sum = builder.binary(operation, a, b);
        builder.store(index, sum);
    }
    assert_eq!(
        run_everywhere(builder.finish(), &[case(&[x, x * x, -x * x])]),
        [[error, -error, error, 0.0, 0.0]]
    );
}

#[test]
fn independent_calls_are_batched() {
    let mut builder = Builder::default();
    for index in 0..5 {
        let (x, n) = (builder.load(0, index), builder.constant(2.0));
        let square = builder.binary(Binary::Pow, x, n);
        let sum = builder.binary(Binary::Add, square, x);
        let outer = builder.binary(Binary::Pow, sum, n);
        builder.store(index, outer);
    }
    let program = builder.finish();
    assert_eq!(program.instructions.iter().filter(|i| matches!(i, Instruction::Call { .. })).count(), 2);
    assert_eq!(
        run_everywhere(program, &[case(&[1.0, 2.0, 3.0, 4.0, 5.0])]),
        [[4.0, 36.0, 144.0, 400.0, 900.0]]
    );
}

#[test]
fn dead_code_needs_no_input_and_gaps_in_the_output_stay() {
    let mut builder = Builder::default();
    let unused = builder.load(1, 100);
    builder.unary(Unary::Exp, unused);
    let seven = builder.constant(7.0);
    builder.store(1, seven);
    let program = Arc::new(builder.finish());
    assert_eq!((program.len(), program.output_len()), (1, 2));
    for backend in [Backend::Compiled, Backend::Tape] {
        let mut output = [1.0, 2.0, 3.0];
        Kernel::new(&program, backend).run([&[]; 3], &mut output);
        assert_eq!(output, [1.0, 7.0, 3.0]);
    }
}

#[test]
fn an_empty_program_runs() {
    let program = Builder::default().finish();
    assert!(program.is_empty());
    assert_eq!(run_everywhere(program, &[case(&[])]), [[0.0; 0]]);
}

#[test]
fn each_short_buffer_is_refused() {
    let mut builder = Builder::default();
    for input in 0..3 {
        let value = builder.load(input, 2);
        builder.store(input, value);
    }
    let program = Arc::new(builder.finish());
    for short in 0..4 {
        let [a, b, c, mut output] = [0, 1, 2, 3].map(|buffer| vec![0.0; if buffer == short { 2 } else { 3 }]);
        let run = || Kernel::new(&program, Backend::Compiled).run([&a, &b, &c], &mut output);
        let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).unwrap_err();
        assert!(panic.downcast_ref::<String>().unwrap().contains("too short"));
    }
}

#[test]
#[should_panic(expected = "output 3 is stored twice")]
fn a_second_store_is_refused() {
    let mut builder = Builder::default();
    let one = builder.constant(1.0);
    builder.store(3, one);
    builder.store(3, one);
}

#[test]
fn a_kernel_keeps_its_code_on_another_thread() {
    let mut builder = Builder::default();
    let x = builder.load(2, 0);
    let root = builder.unary(Unary::Sqrt, x);
    builder.store(0, root);
    let mut kernel = Kernel::new(&Arc::new(builder.finish()), Backend::Compiled);
    let mut output = [0.0];
    std::thread::scope(|scope| {
        scope.spawn(|| kernel.run([&[], &[], &[9.0]], &mut output));
    });
    assert_eq!(output, [3.0]);
}
