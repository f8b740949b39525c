//! Seeded random numbers and programs.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use super::Case;
use crate::{Binary, Builder, LibraryFunction, Program, Unary, Value};

/// Numbers at which functions change their behavior. Each is also tried with a minus sign.
const EDGES: [f64; 22] = [
    0.0,
    5e-324,
    1e-310,
    f64::MIN_POSITIVE,
    1e-155,
    1e-20,
    0.5,
    1.0 - f64::EPSILON / 2.0,
    1.0,
    1.0 + f64::EPSILON,
    2.0,
    2.5,
    3.0,
    16.0,
    17.0,
    710.0,
    4_503_599_627_370_497.0,
    1e20,
    1e155,
    f64::MAX,
    f64::INFINITY,
    f64::NAN,
];

pub(crate) fn edges() -> Vec<f64> {
    EDGES.into_iter().flat_map(|x| [x, -x]).collect()
}

pub(crate) struct Random(ChaCha8Rng);

/// The proportions of a random program.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub(crate) operations: usize,
    pub(crate) input_len: usize,
    /// Operands are among this many latest values, which sets the register pressure.
    pub(crate) window: usize,
    pub(crate) calls: bool,
}

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub(crate) fn below(&mut self, end: usize) -> usize {
        (self.0.next_u64() % end as u64) as usize
    }

    pub(crate) fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.0.next_u64() as f64 / u64::MAX as f64)
    }

    /// Any positive finite number, each bit pattern as likely as the next.
    pub(crate) fn positive(&mut self) -> f64 {
        f64::from_bits(1 + self.0.next_u64() % f64::MAX.to_bits())
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn number(&mut self) -> f64 {
        match self.below(100) {
            0 => self.pick(&edges()),
            1..20 => self.between(-4.0, 6.0).round(),
            _ => self.between(-1.0, 3.0),
        }
    }

    pub(crate) fn shape(&mut self) -> Shape {
        Shape {
            operations: self.pick(&[5, 50, 300, 1500]),
            input_len: self.pick(&[1, 10, 40, 400]),
            window: self.pick(&[2, 10, 60, 1000]),
            calls: self.below(2) == 0,
        }
    }

    pub(crate) fn cases(&mut self, shape: Shape) -> Vec<Case> {
        let mut input = |_| (0..shape.input_len).map(|_| self.number()).collect();
        (0..8).map(|_| std::array::from_fn(&mut input)).collect()
    }

    pub(crate) fn program(&mut self, shape: Shape) -> Program {
        let mut builder = Builder::default();
        let mut values = vec![builder.load(0, 0)];
        let mut stores = 0;
        for _ in 0..shape.operations {
            let recent = &values[values.len().saturating_sub(shape.window)..];
            let operands = [(); 3].map(|()| match self.below(10) {
                0 => builder.constant(self.number()),
                1..4 => builder.load(self.below(3), self.below(shape.input_len)),
                _ => self.pick(recent),
            });
            values.push(self.operation(&mut builder, operands, shape.calls));
            if self.below(4) == 0 {
                builder.store(stores, self.pick(&[values[values.len() - 1], operands[0]]));
                stores += 1;
            }
        }
        builder.store(stores, values[values.len() - 1]);
        builder.finish()
    }

    fn operation(&mut self, builder: &mut Builder, [a, b, c]: [Value; 3], calls: bool) -> Value {
        use Binary::*;
        use Unary::*;
        match self.below(if calls { 20 } else { 18 }) {
            0..6 => builder.binary(self.pick(&[Add, Sub, Mul, Div]), a, b),
            6..12 => {
                let product = builder.binary(Mul, a, b);
                let (left, right) = self.pick(&[(product, c), (c, product)]);
                builder.binary(self.pick(&[Add, Sub]), left, right)
            }
            12..15 => builder.binary(self.pick(&[Min, Max, Lt, Le, Eq, Ne]), a, b),
            15..17 => builder.unary(self.pick(&[Neg, Abs, Sqrt, Floor]), a),
            17 => builder.select(a, b, c),
            18 => builder.binary(self.pick(&[Pow, Pow, Pow, LibraryPow]), a, b),
            _ => builder.unary(
                self.pick(&[Exp, Ln, Library(LibraryFunction::Sin), Library(LibraryFunction::Atan)]),
                a,
            ),
        }
    }
}
