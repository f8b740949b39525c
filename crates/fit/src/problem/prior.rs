//! The densities of priors, and draws from them.

use std::f64::consts::{PI, SQRT_2, TAU};

use libm::{atan2, erfc, exp, expm1, lgamma, log, log1p};

use super::{FitParameter, Prior, PriorFamily, Scale};

/// The share by which a change of scale may move a value past the end of a support.
const ROUNDING: f64 = 1e-14;

/// The logarithm of a density at one value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogDensity {
    /// Minus infinity where the density is 0.
    pub value: f64,
    /// Its derivative.
    pub slope: f64,
    /// What stands for the negative second derivative in a Fisher matrix. It is never negative.
    pub information: f64,
}

const IMPOSSIBLE: LogDensity = LogDensity { value: f64::NEG_INFINITY, slope: 0.0, information: 0.0 };

impl Prior {
    /// The density at the linear `value` of `parameter`, with derivatives by that. A prior on the parameter's
    /// scale is a density of the scaled value, as in PEtab.
    #[doc(hidden)]
    pub fn log_density(&self, parameter: &FitParameter, value: f64) -> LogDensity {
        let (scale, [lower, upper]) = self.scale_and_bounds(parameter);
        let (scaled, stretch) = (scale.apply(value), scale.stretch(value));
        if !scaled.is_finite() || self.is_truncated && !is_within(scaled, lower, upper) {
            return IMPOSSIBLE;
        }
        let plain = self.plain_density(scaled);
        if plain.value == f64::NEG_INFINITY {
            return IMPOSSIBLE;
        }
        LogDensity {
            value: plain.value - if self.is_truncated { log(self.mass(lower, upper)) } else { 0.0 },
            slope: plain.slope / stretch,
            information: plain.information / (stretch * stretch),
        }
    }

    /// The linear value below which lies the `share` of what the prior has within the bounds of `parameter`.
    /// With a uniform random share that is a draw. If it has nothing there, the value is the nearer bound.
    #[doc(hidden)]
    pub fn sample(&self, parameter: &FitParameter, share: f64) -> f64 {
        let (scale, [lower, upper]) = self.scale_and_bounds(parameter);
        let whole = self.mass(lower, upper);
        if whole == 0.0 {
            return if self.tails(lower)[0] > 0.5 { parameter.lower } else { parameter.upper };
        }
        // Bisection over the bits, which are ordered like the numbers once negative ones are mirrored.
        let mirror = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
        let number = |rank: i64| f64::from_bits(mirror(rank).cast_unsigned());
        let [mut below, mut above] =
            [lower.max(f64::MIN), upper.min(f64::MAX)].map(|bound| mirror(bound.to_bits().cast_signed()));
        while below + 1 < above {
            let middle = below.midpoint(above);
            let mass = self.mass(lower, number(middle));
            if mass < share * whole || mass == 0.0 { below = middle } else { above = middle }
        }
        scale.undo(number(above)).max(parameter.lower).min(parameter.upper)
    }

    /// The probability that the prior gives to the bounds of `parameter`, before any truncation.
    pub(super) fn mass_within_bounds(&self, parameter: &FitParameter) -> f64 {
        let (_, [lower, upper]) = self.scale_and_bounds(parameter);
        self.mass(lower, upper)
    }

    fn scale_and_bounds(&self, parameter: &FitParameter) -> (Scale, [f64; 2]) {
        let scale = if self.on_parameter_scale { parameter.scale } else { Scale::Linear };
        let least = if scale == Scale::Linear { f64::NEG_INFINITY } else { 0.0 };
        (scale, [parameter.lower.max(least), parameter.upper].map(|bound| scale.apply(bound)))
    }

    /// The family of the logarithm and its parameters, if this is the exponential of one.
    fn of_logarithm(&self) -> Option<Prior> {
        let (family, parameters) = match self.family {
            PriorFamily::LogNormal => (PriorFamily::Normal, self.parameters),
            PriorFamily::LogLaplace => (PriorFamily::Laplace, self.parameters),
            PriorFamily::LogUniform => (PriorFamily::Uniform, self.parameters.map(log)),
            _ => return None,
        };
        Some(Prior { family, parameters, ..*self })
    }

    /// The shape and the scale, of the families that are a gamma distribution.
    fn as_gamma(&self) -> [f64; 2] {
        match self.family {
            PriorFamily::ChiSquare => [self.parameters[0] / 2.0, 2.0],
            PriorFamily::Exponential => [1.0, self.parameters[0]],
            _ => self.parameters,
        }
    }

    fn plain_density(&self, x: f64) -> LogDensity {
        if let Some(inner) = self.of_logarithm() {
            if x <= 0.0 {
                return IMPOSSIBLE;
            }
            let LogDensity { value, slope, information } = inner.plain_density(log(x));
            return LogDensity {
                value: value - log(x),
                slope: (slope - 1.0) / x,
                information: information / (x * x),
            };
        }
        let [a, b] = self.parameters;
        let z = (x - a) / b;
        let (value, slope, information) = match self.family {
            PriorFamily::Normal => (-0.5 * (z * z + log(TAU)) - log(b), -z / b, 1.0 / (b * b)),
            PriorFamily::Laplace => {
                (-z.abs() - log(2.0 * b), if z == 0.0 { 0.0 } else { -z.signum() / b }, 1.0 / (b * b))
            }
            PriorFamily::Cauchy => {
                (-log1p(z * z) - log(PI * b), -2.0 * z / (b * (1.0 + z * z)), 0.5 / (b * b))
            }
            PriorFamily::Uniform if is_within(x, a, b) => (-log(b - a), 0.0, 0.0),
            PriorFamily::Rayleigh if x > 0.0 => {
                let variance = a * a;
                (
                    log(x / variance) - 0.5 * x * x / variance,
                    1.0 / x - x / variance,
                    1.0 / (x * x) + 1.0 / variance,
                )
            }
            PriorFamily::Gamma | PriorFamily::ChiSquare | PriorFamily::Exponential => match self.as_gamma() {
                [1.0, scale] if x >= 0.0 => (-x / scale - log(scale), -1.0 / scale, 0.0),
                [shape, scale] if x > 0.0 => (
                    (shape - 1.0) * log(x / scale) - x / scale - log(scale) - lgamma(shape),
                    (shape - 1.0) / x - 1.0 / scale,
                    (shape - 1.0).max(0.0) / (x * x),
                ),
                _ => return IMPOSSIBLE,
            },
            _ => return IMPOSSIBLE,
        };
        LogDensity { value, slope, information }
    }

    /// From the tail in which it does not cancel.
    fn mass(&self, lower: f64, upper: f64) -> f64 {
        let (from, to) = (self.tails(lower), self.tails(upper));
        if from[0] < 0.5 { to[0] - from[0] } else { from[1] - to[1] }
    }

    /// The probabilities below and above `x`.
    fn tails(&self, x: f64) -> [f64; 2] {
        if let Some(inner) = self.of_logarithm() {
            return inner.tails(log(x.max(0.0)));
        }
        let [a, b] = self.parameters;
        let sides = [(a - x) / b, (x - a) / b];
        match self.family {
            PriorFamily::Normal => sides.map(|z| 0.5 * erfc(z / SQRT_2)),
            PriorFamily::Laplace => sides.map(|z| if z > 0.0 { 0.5 * exp(-z) } else { 1.0 - 0.5 * exp(z) }),
            PriorFamily::Cauchy => sides.map(|z| atan2(1.0, z) / PI),
            PriorFamily::Uniform => [x - a, b - x].map(|length| (length / (b - a)).clamp(0.0, 1.0)),
            PriorFamily::Rayleigh => {
                let exponent = -0.5 * (x.max(0.0) / a).powi(2);
                [-expm1(exponent), exp(exponent)]
            }
            _ => {
                let [shape, scale] = self.as_gamma();
                gamma_tails(shape, x / scale)
            }
        }
    }
}

fn is_within(x: f64, lower: f64, upper: f64) -> bool {
    let slack = ROUNDING * x.abs();
    lower - slack <= x && x <= upper + slack
}

/// The regularized incomplete gamma functions: the lower by its series, or the upper by its continued fraction.
fn gamma_tails(shape: f64, x: f64) -> [f64; 2] {
    if x <= 0.0 || x == f64::INFINITY {
        return if x <= 0.0 { [0.0, 1.0] } else { [1.0, 0.0] };
    }
    let front = exp(shape * log(x) - x - lgamma(shape));
    // Near the mean both need terms in proportion to the standard deviation.
    let terms = (200.0 + 10.0 * shape.sqrt()).min(1e6) as u32;
    let from_the_last = (1..=terms).rev().map(f64::from);
    if x < shape + 1.0 {
        let lower = front / shape * from_the_last.fold(1.0, |rest, n| 1.0 + rest * x / (shape + n));
        [lower, 1.0 - lower]
    } else {
        let rest = from_the_last.fold(0.0, |rest, n| n * (shape - n) / (x + 2.0 * n + 1.0 - shape + rest));
        let upper = front / (x + 1.0 - shape + rest);
        [1.0 - upper, upper]
    }
}
