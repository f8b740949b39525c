//! Records operations as a graph.

use rustc_hash::FxHashMap;

use super::fuse::{count_uses, fuse_products};
use super::schedule::schedule;
use super::{Comparison, INPUTS, Operation, Program, Value};
use crate::lanes::MAGNITUDE_BITS;
use crate::math::{Function, LibraryFunction};

/// An operation on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// `-a`
    Neg,
    /// `|a|`
    Abs,
    /// The square root.
    Sqrt,
    /// Rounds down.
    Floor,
    /// [`Lanes::exp`](crate::Lanes::exp).
    Exp,
    /// [`Lanes::ln`](crate::Lanes::ln).
    Ln,
    /// A scalar function, lane by lane.
    Library(LibraryFunction),
}

/// An operation on two values. A comparison gives 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// `a + b`
    Add,
    /// `a - b`
    Sub,
    /// `a * b`
    Mul,
    /// `a / b`
    Div,
    /// `if a < b { a } else { b }`
    Min,
    /// `if a > b { a } else { b }`
    Max,
    /// `a < b`
    Lt,
    /// `a <= b`
    Le,
    /// `a == b`
    Eq,
    /// `a != b`, which holds for NaN.
    Ne,
    /// `a` to the power of `b`, vectorized, with the special cases of IEEE 754. A whole `|b| <= 16` is
    /// multiplied out, within `|b|` ulp; any other power is within `1 + |b| / 64` ulp.
    Pow,
    /// `a` to the power of `b` by the `libm` crate, lane by lane.
    LibraryPow,
}

/// The definition of the value with the same index. Operands come before their users.
#[derive(Clone, Copy, Debug)]
pub(super) enum Node {
    Constant(f64),
    Load { buffer: u8, index: u32 },
    Compute(Operation, [Value; 4]),
    Call(Function, [Value; 2]),
}

impl Node {
    pub(super) fn operands(&self) -> &[Value] {
        match self {
            Self::Constant(_) | Self::Load { .. } => &[],
            Self::Compute(operation, operands) => &operands[..operation.arity()],
            Self::Call(function, arguments) => &arguments[..function.arity()],
        }
    }
}

/// Builds a [`Program`].
///
/// Operations run in the order in which they are added, except that calls of functions move to the front.
/// So add a value shortly before it is used; for loads, constants and stores the order does not matter.
#[derive(Debug, Default)]
pub struct Builder {
    nodes: Vec<Node>,
    constants: FxHashMap<u64, Value>,
    loads: [Vec<Option<Value>>; INPUTS],
    outputs: Vec<Option<Value>>,
}

impl Builder {
    /// The number `x`.
    pub fn constant(&mut self, x: f64) -> Value {
        *self.constants.entry(x.to_bits()).or_insert_with(|| push(&mut self.nodes, Node::Constant(x)))
    }

    /// Element `index` of the buffer `input`, which is 0, 1 or 2.
    pub fn load(&mut self, input: usize, index: usize) -> Value {
        let load = Node::Load { buffer: input as u8, index: narrow(index) };
        *entry(&mut self.loads[input], index).get_or_insert_with(|| push(&mut self.nodes, load))
    }

    /// Applies `operation` to `a`.
    pub fn unary(&mut self, operation: Unary, a: Value) -> Value {
        let node = match operation {
            Unary::Neg => Node::Compute(Operation::XorBits, [a, self.constant(-0.0), a, a]),
            Unary::Abs => Node::Compute(Operation::AndBits, [a, self.constant(MAGNITUDE_BITS), a, a]),
            Unary::Sqrt => Node::Compute(Operation::Sqrt, [a; 4]),
            Unary::Floor => Node::Compute(Operation::Floor, [a; 4]),
            Unary::Exp => Node::Call(Function::Exp, [a; 2]),
            Unary::Ln => Node::Call(Function::Ln, [a; 2]),
            Unary::Library(function) => Node::Call(Function::Library(function), [a; 2]),
        };
        push(&mut self.nodes, node)
    }

    /// Applies `operation` to `a` and `b`.
    pub fn binary(&mut self, operation: Binary, a: Value, b: Value) -> Value {
        let arithmetic = |operation| Node::Compute(operation, [a, b, a, a]);
        let node = match operation {
            Binary::Add => arithmetic(Operation::Add),
            Binary::Sub => arithmetic(Operation::Sub),
            Binary::Mul => arithmetic(Operation::Mul),
            Binary::Div => arithmetic(Operation::Div),
            Binary::Min => arithmetic(Operation::Min),
            Binary::Max => arithmetic(Operation::Max),
            Binary::Lt => self.comparison(Comparison::Lt, a, b),
            Binary::Le => self.comparison(Comparison::Le, a, b),
            Binary::Eq => self.comparison(Comparison::Eq, a, b),
            Binary::Ne => self.comparison(Comparison::Ne, a, b),
            Binary::Pow => Node::Call(Function::Pow, [a, b]),
            Binary::LibraryPow => Node::Call(Function::LibraryPow, [a, b]),
        };
        push(&mut self.nodes, node)
    }

    /// `if_true` where `condition != 0`, which includes NaN, and `if_false` elsewhere. Both are computed.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let (one, zero) = (self.constant(1.0), self.constant(0.0));
        let (comparison, a, b) = match self.nodes[condition.index()] {
            Node::Compute(Operation::Select(comparison), [a, b, c, d]) if (c, d) == (one, zero) => {
                (comparison, a, b)
            }
            _ => (Comparison::Ne, condition, zero),
        };
        push(&mut self.nodes, Node::Compute(Operation::Select(comparison), [a, b, if_true, if_false]))
    }

    /// Writes `value` to element `index` of the output. Elements without a store keep their contents.
    ///
    /// # Panics
    /// If `index` has a store already.
    pub fn store(&mut self, index: usize, value: Value) {
        let earlier = entry(&mut self.outputs, index).replace(value);
        assert!(earlier.is_none(), "output {index} is stored twice");
    }

    /// Drops what no store needs, fuses each product that has one use into the sum or difference that uses
    /// it, and batches the calls. Only the fusion changes any bits.
    pub fn finish(mut self) -> Program {
        let mut uses = count_uses(&self.nodes, &self.outputs);
        fuse_products(&mut self.nodes, &mut uses);
        schedule(&self.nodes, &uses, &self.outputs)
    }

    /// Like [`finish`](Self::finish) without the fusion, so that each operation rounds as it was written.
    pub fn finish_unfused(self) -> Program {
        schedule(&self.nodes, &count_uses(&self.nodes, &self.outputs), &self.outputs)
    }

    fn comparison(&mut self, comparison: Comparison, a: Value, b: Value) -> Node {
        Node::Compute(Operation::Select(comparison), [a, b, self.constant(1.0), self.constant(0.0)])
    }
}

fn push(nodes: &mut Vec<Node>, node: Node) -> Value {
    nodes.push(node);
    Value(narrow(nodes.len() - 1))
}

fn entry(table: &mut Vec<Option<Value>>, index: usize) -> &mut Option<Value> {
    if table.len() <= index {
        table.resize(narrow(index) as usize + 1, None);
    }
    &mut table[index]
}

fn narrow(index: usize) -> u32 {
    u32::try_from(index).expect("programs and their buffers have fewer than 2^32 elements")
}
