//! The arithmetic of real and of complex numbers, as code.

use kinetra_kernel::{Binary, Builder, Unary, Value};

/// A number in a program. In a buffer its parts are neighbours.
pub(super) trait Field: Copy {
    const PARTS: usize;

    fn real(value: Value) -> Self;
    fn load(code: &mut Builder, buffer: usize, index: usize) -> Self;
    fn store(self, code: &mut Builder, index: usize);
    fn minus(self, code: &mut Builder, other: Self) -> Self;
    /// `self * other + sum`
    fn mul_add(self, code: &mut Builder, other: Self, sum: Option<Self>) -> Self;
    fn inverse(self, code: &mut Builder) -> Self;
    /// The absolute value, within a factor of √2.
    fn magnitude(self, code: &mut Builder) -> Value;
}

#[derive(Clone, Copy)]
pub(super) struct Real(pub Value);

impl Field for Real {
    const PARTS: usize = 1;

    fn real(value: Value) -> Self {
        Self(value)
    }

    fn load(code: &mut Builder, buffer: usize, index: usize) -> Self {
        Self(code.load(buffer, index))
    }

    fn store(self, code: &mut Builder, index: usize) {
        code.store(index, self.0);
    }

    fn minus(self, code: &mut Builder, other: Self) -> Self {
        Self(code.binary(Binary::Sub, self.0, other.0))
    }

    fn mul_add(self, code: &mut Builder, other: Self, sum: Option<Self>) -> Self {
        Self(add_product(code, [self.0, other.0], sum.map(|sum| sum.0)))
    }

    fn inverse(self, code: &mut Builder) -> Self {
        let one = code.constant(1.0);
        Self(code.binary(Binary::Div, one, self.0))
    }

    fn magnitude(self, code: &mut Builder) -> Value {
        code.unary(Unary::Abs, self.0)
    }
}

/// The entries of a Jacobian are real, and half of the work on them is spared.
#[derive(Clone, Copy)]
pub(super) struct Complex {
    real: Value,
    imaginary: Option<Value>,
}

impl Complex {
    fn parts(self, code: &mut Builder) -> [Value; 2] {
        [self.real, self.imaginary.unwrap_or_else(|| code.constant(0.0))]
    }
}

impl Field for Complex {
    const PARTS: usize = 2;

    fn real(real: Value) -> Self {
        Self { real, imaginary: None }
    }

    fn load(code: &mut Builder, buffer: usize, index: usize) -> Self {
        Self { real: code.load(buffer, 2 * index), imaginary: Some(code.load(buffer, 2 * index + 1)) }
    }

    fn store(self, code: &mut Builder, index: usize) {
        let [real, imaginary] = self.parts(code);
        code.store(2 * index, real);
        code.store(2 * index + 1, imaginary);
    }

    fn minus(self, code: &mut Builder, other: Self) -> Self {
        let [real, imaginary] = self.parts(code);
        Self {
            real: code.binary(Binary::Sub, real, other.real),
            imaginary: other.imaginary.map(|it| code.binary(Binary::Sub, imaginary, it)).or(self.imaginary),
        }
    }

    fn mul_add(self, code: &mut Builder, other: Self, sum: Option<Self>) -> Self {
        let mut real = add_product(code, [self.real, other.real], sum.map(|sum| sum.real));
        let mut imaginary = sum.and_then(|sum| sum.imaginary);
        for (a, b) in [(self.imaginary, other.real), (other.imaginary, self.real)] {
            imaginary = a.map(|a| add_product(code, [a, b], imaginary)).or(imaginary);
        }
        if let Some((a, b)) = self.imaginary.zip(other.imaginary) {
            let product = code.binary(Binary::Mul, a, b);
            real = code.binary(Binary::Sub, real, product);
        }
        Self { real, imaginary }
    }

    fn inverse(self, code: &mut Builder) -> Self {
        let ([real, imaginary], one) = (self.parts(code), code.constant(1.0));
        let square = code.binary(Binary::Mul, imaginary, imaginary);
        let square = add_product(code, [real, real], Some(square));
        let (scale, negated) = (code.binary(Binary::Div, one, square), code.unary(Unary::Neg, imaginary));
        // A square that overflows must not pass for an inverse of 0.
        let zero = code.constant(0.0);
        let real = add_product(code, [square, zero], Some(real));
        Self {
            real: code.binary(Binary::Mul, real, scale),
            imaginary: Some(code.binary(Binary::Mul, negated, scale)),
        }
    }

    fn magnitude(self, code: &mut Builder) -> Value {
        let [real, imaginary] = self.parts(code).map(|part| code.unary(Unary::Abs, part));
        code.binary(Binary::Add, real, imaginary)
    }
}

fn add_product(code: &mut Builder, [a, b]: [Value; 2], sum: Option<Value>) -> Value {
    let product = code.binary(Binary::Mul, a, b);
    sum.map_or(product, |sum| code.binary(Binary::Add, product, sum))
}
