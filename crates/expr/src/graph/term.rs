//! The operations that a [`Graph`](super::Graph) is made of.

/// An expression in a [`Graph`](super::Graph). Equal nodes of one graph are equal expressions, and a
/// node is greater than the nodes that it reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(pub(super) u32);

/// The last operation of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// The bits of a literal.
    Number(u64),
    /// A value from outside; the owner of the graph knows what the index means.
    Input(usize),
    /// A function of one argument.
    Unary(Unary, Node),
    /// A function of two arguments.
    Binary(Binary, Node, Node),
    /// A condition, the value where it is not 0, and the value where it is.
    Select(Node, Node, Node),
}

impl Term {
    /// The nodes that the term reads.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Node> {
        let operands = match self {
            Term::Number(_) | Term::Input(_) => [None; 3],
            Term::Unary(_, a) => [Some(a), None, None],
            Term::Binary(_, a, b) => [Some(a), Some(b), None],
            Term::Select(a, b, c) => [Some(a), Some(b), Some(c)],
        };
        operands.into_iter().flatten()
    }
}

/// The functions of one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Unary {
    Neg,
    Abs,
    Sqrt,
    Floor,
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
    Gamma,
}

impl Unary {
    /// The function at `x`, as constants are folded.
    pub fn evaluate(self, x: f64) -> f64 {
        match self {
            Unary::Neg => -x,
            Unary::Abs => x.abs(),
            Unary::Sqrt => x.sqrt(),
            Unary::Floor => x.floor(),
            Unary::Exp => libm::exp(x),
            Unary::Ln => libm::log(x),
            Unary::Log10 => libm::log10(x),
            Unary::Log2 => libm::log2(x),
            Unary::Sin => libm::sin(x),
            Unary::Cos => libm::cos(x),
            Unary::Tan => libm::tan(x),
            Unary::Asin => libm::asin(x),
            Unary::Acos => libm::acos(x),
            Unary::Atan => libm::atan(x),
            Unary::Sinh => libm::sinh(x),
            Unary::Cosh => libm::cosh(x),
            Unary::Tanh => libm::tanh(x),
            Unary::Asinh => libm::asinh(x),
            Unary::Acosh => libm::acosh(x),
            Unary::Atanh => libm::atanh(x),
            Unary::Gamma => libm::tgamma(x),
        }
    }
}

/// The functions of two arguments. A comparison gives 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Pow,
    Min,
    Max,
    Lt,
    Le,
    Eq,
    Ne,
}

impl Binary {
    /// Whether the result is a truth value.
    pub fn is_comparison(self) -> bool {
        matches!(self, Binary::Lt | Binary::Le | Binary::Eq | Binary::Ne)
    }

    /// The function at `a` and `b`, as constants are folded.
    pub fn evaluate(self, a: f64, b: f64) -> f64 {
        match self {
            Binary::Add => a + b,
            Binary::Sub => a - b,
            Binary::Mul => a * b,
            Binary::Div => a / b,
            Binary::Pow => libm::pow(a, b),
            Binary::Min if a < b => a,
            Binary::Max if a > b => a,
            Binary::Min | Binary::Max => b,
            Binary::Lt => f64::from(a < b),
            Binary::Le => f64::from(a <= b),
            Binary::Eq => f64::from(a == b),
            Binary::Ne => f64::from(a != b),
        }
    }
}

/// What makes a value change while an integrator steps. A set, combined with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Variation(u8);

impl Variation {
    /// Changes only when the integrator restarts.
    pub const NONE: Self = Self(0);
    /// Reads the time.
    pub const TIME: Self = Self(1);
    /// Reads a state.
    pub const STATE: Self = Self(2);
    /// Reads a value of the past.
    pub const PAST: Self = Self(4);
    /// All three.
    pub const ANY: Self = Self(7);

    /// Whether the two sets have a member in common.
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl std::ops::BitOr for Variation {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
