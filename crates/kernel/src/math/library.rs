//! The scalar functions. They come from the `libm` crate, whose results are the same on every platform.

/// A function that is evaluated one lane at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
#[expect(missing_docs, reason = "the names are those of mathematics")]
pub enum LibraryFunction {
    Exp,
    Ln,
    Log10,
    Log2,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    /// Correctly rounded at whole numbers.
    Gamma,
}

impl LibraryFunction {
    /// The value at `x`, as a program computes it.
    pub(crate) fn evaluate(self, x: f64) -> f64 {
        match self {
            Self::Exp => libm::exp(x),
            Self::Ln => libm::log(x),
            Self::Log10 => libm::log10(x),
            Self::Log2 => libm::log2(x),
            Self::Sin => libm::sin(x),
            Self::Cos => libm::cos(x),
            Self::Tan => libm::tan(x),
            Self::Asin => libm::asin(x),
            Self::Acos => libm::acos(x),
            Self::Atan => libm::atan(x),
            Self::Sinh => libm::sinh(x),
            Self::Cosh => libm::cosh(x),
            Self::Tanh => libm::tanh(x),
            Self::Asinh => libm::asinh(x),
            Self::Acosh => libm::acosh(x),
            Self::Atanh => libm::atanh(x),
            Self::Gamma => gamma(x),
        }
    }
}

fn gamma(x: f64) -> f64 {
    const LAST_FINITE: f64 = 171.0;
    if x.fract() != 0.0 || !(1.0..=LAST_FINITE).contains(&x) {
        return libm::tgamma(x);
    }
    // The factorial, with the rounding errors of its products carried along.
    let (mut product, mut error) = (1.0f64, 0.0f64);
    for factor in (2..x as u32).map(f64::from) {
        let rounded = product * factor;
        error = error.mul_add(factor, product.mul_add(factor, -rounded));
        product = rounded;
    }
    product + error
}
