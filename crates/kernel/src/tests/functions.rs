//! The accuracy of the functions. The reference is `libm`, which itself errs by less than 1 ulp.

use std::f64::consts::PI;

use super::random::{Random, edges};
use super::{Case, run_everywhere, same};
use crate::{Binary, Builder, Lanes, LibraryFunction};

const SAMPLES: usize = 50_000;

/// Whether at most `ulps` steps lead from one to the other. Zeros, infinities and NaN must match.
fn close(actual: f64, expected: f64, ulps: f64) -> bool {
    let ordinary = |x: f64| x.is_finite() && x != 0.0;
    let steps = actual.to_bits().abs_diff(expected.to_bits());
    same(actual, expected) || (ordinary(actual) && ordinary(expected) && steps as f64 <= ulps)
}

#[test]
fn exp_is_within_one_ulp() {
    let mut random = Random::new(0);
    let mut arguments = edges();
    arguments.extend([
        709.782_712_893_384,
        709.782_712_893_384_1,
        -745.133_219_101_941_1,
        -745.133_219_101_941_2,
    ]);
    for limit in [1e-8, 1.0, 30.0, 750.0] {
        arguments.extend((0..SAMPLES).map(|_| random.between(-limit, limit)));
    }
    for x in arguments {
        assert!(close(Lanes::exp(x), libm::exp(x), 1.0), "exp({x:e})");
    }
    assert_eq!(Lanes::exp(0.0), 1.0);
}

#[test]
fn ln_is_within_one_ulp() {
    let mut random = Random::new(0);
    let mut arguments = edges();
    arguments.extend((0..SAMPLES).map(|_| random.positive()));
    for (low, high) in [(0.0, 1e-308), (0.3, 3.0), (0.999, 1.001)] {
        arguments.extend((0..SAMPLES).map(|_| random.between(low, high)));
    }
    for x in arguments {
        assert!(close(Lanes::ln(x), libm::log(x), 1.0), "ln({x:e})");
    }
}

/// Three to a program, so that they share a call as a pair and a single one.
fn powers(arguments: &[(f64, f64)]) -> Vec<f64> {
    let mut builder = Builder::default();
    for index in 0..3 {
        let (x, y) = (builder.load(0, index), builder.load(1, index));
        let power = builder.binary(Binary::Pow, x, y);
        builder.store(index, power);
    }
    let case = |group: &[(f64, f64)]| {
        let (x, y) = group.iter().copied().cycle().take(3).unzip();
        [x, y, Vec::new()]
    };
    let cases: Vec<Case> = arguments.chunks(3).map(case).collect();
    run_everywhere(builder.finish(), &cases).concat()[..arguments.len()].to_vec()
}

#[test]
fn pow_is_within_its_bound() {
    let mut random = Random::new(0);
    let mut arguments: Vec<_> =
        edges().into_iter().flat_map(|x| edges().into_iter().map(move |y| (x, y))).collect();
    for _ in 0..SAMPLES / 2 {
        let (any, near_one) = (random.positive(), random.between(0.5, 2.0));
        arguments.extend([
            (random.between(0.0, 100.0), random.between(-8.0, 8.0)),
            (random.between(-10.0, 10.0), random.between(-40.0, 40.0).round()),
            (any, random.between(-3.0, 3.0).round()),
            (any, random.between(-750.0, 750.0) / any.ln()),
            (near_one, random.between(-750.0, 750.0) / near_one.ln()),
        ]);
    }
    for (power, &(x, y)) in powers(&arguments).into_iter().zip(&arguments) {
        let bound =
            if y.fract() == 0.0 && y.abs() <= 16.0 { y.abs() } else { 1.0 + y.abs().min(4096.0) / 64.0 };
        assert!(close(power, libm::pow(x, y), bound), "pow({x:e}, {y:e}) = {power:e}");
    }
}

#[test]
fn familiar_powers_are_exact() {
    let arguments = [
        (0.1, 1.0),
        (10.0, 2.0),
        (10.0, -2.0),
        (10.0, 16.0),
        (10.0, 22.0),
        (-2.0, 3.0),
        (-2.0, 33.0),
        (100.0, 0.5),
        (2.0, -1074.0),
    ];
    assert_eq!(powers(&arguments), [0.1, 100.0, 0.01, 1e16, 1e22, -8.0, -8_589_934_592.0, 10.0, 5e-324]);
}

#[test]
fn rough_powers_have_three_digits_and_are_finite() {
    let mut random = Random::new(0);
    for _ in 0..SAMPLES {
        let (x, y) = (random.between(-700.0, 700.0).exp(), random.between(-1.0, 1.0));
        assert!((x.rough_powf(y) / x.powf(y) - 1.0).abs() < 1e-3, "{x:e}^{y}");
    }
    for y in [0.05, 0.5, 1.0, 3.0] {
        for (x, sign) in [(0.0, -1.0), (-0.0, -1.0), (f64::INFINITY, 1.0), (f64::NAN, 1.0), (-f64::NAN, 1.0)]
        {
            assert!((1e15..f64::MAX).contains(&x.rough_powf(sign * y)), "{x}^{y}");
            assert!((f64::MIN_POSITIVE..1e-15).contains(&x.rough_powf(-sign * y)), "{x}^{y}");
        }
    }
}

#[test]
fn gamma_gives_the_factorials() {
    let mut factorial = 1u128;
    for n in 1..=34u8 {
        factorial *= u128::from(n);
        assert_eq!(LibraryFunction::Gamma.evaluate(f64::from(n) + 1.0), factorial as f64, "{n}!");
    }
    assert_eq!(LibraryFunction::Gamma.evaluate(171.0), 7.257_415_615_307_999e306);
    assert_eq!(LibraryFunction::Gamma.evaluate(172.0), f64::INFINITY);
    assert!(close(LibraryFunction::Gamma.evaluate(0.5), PI.sqrt(), 2.0));
}
