//! Puts what whole particles bring to a threshold exactly on it.
//!
//! In moles or as a concentration, ten particles may be a hair off a threshold that means ten. That would decide
//! `X > 10`, never satisfy `X == 10`, and make the propensity `k * (10 - X)` negative.

use kinetra_expr::{Binary, Graph, Node, Term, Unary};
use kinetra_model::{Layout, SwitchKind};
use rustc_hash::FxHashSet;

/// The share of its terms below which a difference is rounding. It covers a number that was written with 15 digits.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// `roots`, where a difference that only counts can move is 0 if it is within rounding of that. `kinds` says of
/// each root which kind of switch it is the function of.
pub(super) fn snap_to_counts(
    graph: &mut Graph,
    roots: &[Node],
    kinds: impl Iterator<Item = Option<SwitchKind>>,
    particles: &[Option<f64>],
    layout: &Layout,
) -> Vec<Node> {
    let per_unit = |graph: &Graph, node| match graph.term(node) {
        Term::Input(slot) if layout.states.contains(&slot) => particles[slot - layout.states.start],
        _ => None,
    };
    let mut smooth = FxHashSet::default();
    let snapped = graph.rewrite(roots, |graph, node| {
        let term = graph.term(node);
        let is_smooth = match term {
            Term::Input(_) => graph.varies(node) && per_unit(graph, node).is_none(),
            _ => term.operands().any(|operand| smooth.contains(&operand)),
        };
        if is_smooth {
            smooth.insert(node);
        }
        let is_negative = |it| graph.as_number(it).is_some_and(|number| number < 0.0);
        let (a, b) = match term {
            _ if is_smooth || !graph.varies(node) => return node,
            Term::Binary(Binary::Sub, a, b) => (a, b),
            Term::Binary(Binary::Add, a, b) if is_negative(a) || is_negative(b) => (a, b),
            _ => return node,
        };
        let is_exact =
            |it| per_unit(graph, it) == Some(1.0) || graph.as_number(it).is_some_and(|it| it.fract() == 0.0);
        if is_exact(a) && is_exact(b) {
            return node;
        }
        let (zero, size) = (graph.number(0.0), if graph.varies(a) { b } else { a });
        snap(graph, node, zero, size)
    });
    let of_floor = |(root, kind): (Node, Option<SwitchKind>)| {
        if kind != Some(SwitchKind::Floor) || smooth.contains(&root) {
            return root;
        }
        let whole = nearest_whole(graph, root);
        snap(graph, root, whole, root)
    };
    snapped.into_iter().zip(kinds).map(of_floor).collect()
}

pub(super) fn nearest_whole(graph: &mut Graph, node: Node) -> Node {
    let raised = graph.with_number(Binary::Add, node, 0.5);
    graph.unary(Unary::Floor, raised)
}

/// `target` where `value` is within the rounding of `size` of it, and else `value`.
fn snap(graph: &mut Graph, value: Node, target: Node, size: Node) -> Node {
    let difference = graph.sub(value, target);
    let [distance, size] = [difference, size].map(|it| graph.unary(Unary::Abs, it));
    let allowed = graph.with_number(Binary::Mul, size, ROUNDING);
    let is_near = graph.binary(Binary::Lt, distance, allowed);
    graph.select(is_near, target, value)
}
