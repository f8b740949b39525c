//! Programs that laws of the same form share. A program for each of thousands of laws would take a page of machine
//! code each, and none would stay in the caches.

use std::sync::Arc;

use kinetra_expr::{Graph, Node, Term, Variation};
use kinetra_kernel::Program;
use rustc_hash::FxHashMap;

use crate::native::lower::probe;

/// The literals that belong to the form of a law, such as those of `x * (x - 1) / 2`.
const OF_THE_FORM: [f64; 3] = [0.0, 1.0, 2.0];

/// The operations of a program, and its outputs.
type Shape = (Vec<(Node, Term)>, Vec<Node>);

#[derive(Default)]
pub(super) struct Shapes {
    pub programs: Vec<Arc<Program>>,
    indices: FxHashMap<Shape, usize>,
}

impl Shapes {
    /// The index of the program that computes `laws`, and its arguments: their inputs and their constant parts.
    pub fn of(&mut self, graph: &Graph, laws: &[Node]) -> (usize, Vec<Node>) {
        let (mut shape, mut copies, mut arguments) = (Graph::default(), FxHashMap::default(), Vec::new());
        for node in graph.post_order(laws, |node| graph.varies(node)) {
            let is_of_form = match graph.term(node) {
                Term::Input(_) => false,
                _ => graph.varies(node) || graph.as_number(node).is_some_and(|it| OF_THE_FORM.contains(&it)),
            };
            let copy = if is_of_form {
                shape.rebuild(graph.term(node), |operand| copies[&operand])
            } else {
                arguments.push(node);
                shape.input(arguments.len() - 1, Variation::STATE)
            };
            copies.insert(node, copy);
        }
        let roots: Vec<Node> = laws.iter().map(|law| copies[law]).collect();
        let terms =
            shape.post_order(&roots, |_| true).into_iter().map(|node| (node, shape.term(node))).collect();
        let index = self.indices.entry((terms, roots)).or_insert_with_key(|(_, roots)| {
            self.programs.push(probe(&shape, roots));
            self.programs.len() - 1
        });
        (*index, arguments)
    }
}
