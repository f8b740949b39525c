//! Finds the states that can grow back from next to nothing, such as the cells of a tumour.

use kinetra_expr::{Binary, Node, Term, Unary};
use rustc_hash::FxHashMap;

use crate::equations::Equations;
use crate::layout::Layout;

/// What the form of an expression says of its value, if no symbol is negative and nothing is infused.
#[derive(Clone, Default)]
struct Shape {
    may_be_positive: bool,
    may_be_negative: bool,
    /// The slots of the states with which it vanishes.
    factors: Vec<usize>,
}

impl Shape {
    fn signed(may_be_positive: bool, may_be_negative: bool) -> Self {
        Self { may_be_positive, may_be_negative, factors: Vec::new() }
    }

    fn is_zero(&self) -> bool {
        !self.may_be_positive && !self.may_be_negative
    }

    fn negated(&self) -> Self {
        Self { factors: self.factors.clone(), ..Self::signed(self.may_be_negative, self.may_be_positive) }
    }

    /// That of the sum, or of a choice between the two.
    fn or(&self, other: &Self) -> Self {
        let is_shared = |slot: &&usize| other.is_zero() || other.factors.contains(slot);
        let candidates = if self.is_zero() { &other.factors } else { &self.factors };
        Self {
            may_be_positive: self.may_be_positive || other.may_be_positive,
            may_be_negative: self.may_be_negative || other.may_be_negative,
            factors: candidates.iter().filter(is_shared).copied().collect(),
        }
    }

    fn times(&self, other: &Self, factors_of_other: &[usize]) -> Self {
        /// Keeps the work linear in the length of a product.
        const MOST_FACTORS: usize = 16;
        let (up, down) = (self.may_be_positive, self.may_be_negative);
        Self {
            may_be_positive: up && other.may_be_positive || down && other.may_be_negative,
            may_be_negative: up && other.may_be_negative || down && other.may_be_positive,
            factors: self.factors.iter().chain(factors_of_other).take(MOST_FACTORS).copied().collect(),
        }
    }
}

impl Equations {
    /// The differential states whose rate is proportional to themselves and may be positive. However small such a
    /// state gets, its digits decide when it is back.
    pub fn regrowing_states(&self, layout: &Layout) -> Vec<usize> {
        let rates = &self.rates[..layout.differential];
        let mut shapes: FxHashMap<Node, Shape> = FxHashMap::default();
        for node in self.graph.post_order(rates, |_| true) {
            let shape = shape_of(self.graph.term(node), layout, |operand| &shapes[&operand]);
            shapes.insert(node, shape);
        }
        let regrows = |&state: &usize| {
            let shape = &shapes[&rates[state]];
            shape.may_be_positive && shape.factors.contains(&(layout.states.start + state))
        };
        (0..rates.len()).filter(regrows).collect()
    }
}

fn shape_of<'a>(term: Term, layout: &Layout, of: impl Fn(Node) -> &'a Shape) -> Shape {
    match term {
        Term::Number(bits) => Shape::signed(f64::from_bits(bits) > 0.0, f64::from_bits(bits) < 0.0),
        Term::Input(slot) if layout.states.contains(&slot) => {
            Shape { factors: vec![slot], ..Shape::signed(true, false) }
        }
        Term::Input(slot) => Shape::signed(!layout.inflows.contains(&slot), false),
        Term::Unary(Unary::Neg, a) => of(a).negated(),
        Term::Unary(Unary::Abs | Unary::Sqrt, a) | Term::Binary(Binary::Pow, a, _) => {
            Shape { factors: of(a).factors.clone(), ..Shape::signed(true, false) }
        }
        Term::Unary(function, _) => Shape::signed(true, function != Unary::Exp),
        Term::Binary(Binary::Add | Binary::Min | Binary::Max, a, b) | Term::Select(_, a, b) => {
            of(a).or(of(b))
        }
        Term::Binary(Binary::Sub, a, b) => of(a).or(&of(b).negated()),
        Term::Binary(Binary::Mul, a, b) => of(a).times(of(b), &of(b).factors),
        Term::Binary(Binary::Div, a, b) => of(a).times(of(b), &[]),
        Term::Binary(Binary::Lt | Binary::Le | Binary::Eq | Binary::Ne, ..) => Shape::signed(true, false),
    }
}
