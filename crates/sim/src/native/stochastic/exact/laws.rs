//! The propensities as functions of the counts.

use std::ops::Range;

use kinetra_expr::{Binary, Graph, Node, Term, Variation};
use kinetra_model::Layout;

use crate::native::stochastic::network::Network;
use crate::native::stochastic::snapping::{nearest_whole, snap_to_counts};

pub(super) struct Laws {
    /// Its inputs are the slots, except that a state stands for its count.
    pub graph: Graph,
    /// By channel. One is 0 while a firing would make a count negative.
    pub propensities: Vec<Node>,
    states: Range<usize>,
}

/// A constant times the counts of up to two states.
pub(super) struct Monomial {
    pub coefficient: Node,
    pub states: [Option<usize>; 2],
}

impl Laws {
    pub fn new(network: &Network, layout: &Layout) -> Self {
        let mut graph = network.graph.clone();
        let written: Vec<Node> = network.channels.iter().map(|channel| channel.propensity).collect();
        let snapped =
            snap_to_counts(&mut graph, &written, std::iter::repeat(None), &network.particles, layout);
        let of_counts = graph.rewrite(&snapped, |graph, node| match graph.term(node) {
            Term::Input(slot) if layout.states.contains(&slot) => graph.with_number(
                Binary::Div,
                node,
                network.particles[slot - layout.states.start].unwrap_or(1.0),
            ),
            _ => node,
        });
        let propensities = graph.gather_constant_factors(&of_counts);
        let mut laws = Self { graph, propensities, states: layout.states.clone() };
        for (index, channel) in network.channels.iter().enumerate() {
            laws.propensities[index] = laws.guarded(laws.propensities[index], &channel.jumps);
        }
        laws
    }

    /// `law`, or 0 where `jumps` take more particles than there are. A negative value stays, to be refused.
    fn guarded(&mut self, law: Node, jumps: &[(usize, Node)]) -> Node {
        let (factors, graph) = (self.monomial(law).map(|it| it.states).unwrap_or_default(), &mut self.graph);
        let zero = graph.number(0.0);
        let mut is_lacking = zero;
        for &(state, jump) in jumps {
            let jump = nearest_whole(graph, jump);
            let least_safe = if factors.contains(&Some(state)) { -1.0 } else { 0.0 };
            if !graph.as_number(jump).is_some_and(|jump| jump >= least_safe) {
                let (count, needed) =
                    (graph.input(self.states.start + state, Variation::STATE), graph.neg(jump));
                let lacks_it = graph.binary(Binary::Lt, count, needed);
                is_lacking = graph.or(is_lacking, lacks_it);
            }
        }
        let is_negative = graph.binary(Binary::Lt, law, zero);
        let blocked = graph.select(is_negative, law, zero);
        graph.select(is_lacking, blocked, law)
    }

    pub fn state_of(&self, node: Node) -> Option<usize> {
        match self.graph.term(node) {
            Term::Input(slot) if self.states.contains(&slot) => Some(slot - self.states.start),
            _ => None,
        }
    }

    pub fn monomial(&mut self, law: Node) -> Option<Monomial> {
        let (coefficient, varying) = match self.graph.term(law) {
            _ if !self.graph.varies(law) => return Some(Monomial { coefficient: law, states: [None; 2] }),
            Term::Binary(Binary::Mul, a, b) if !self.graph.varies(a) => (a, b),
            Term::Binary(Binary::Mul, a, b) if !self.graph.varies(b) => (b, a),
            _ => (self.graph.number(1.0), law),
        };
        let states = match self.graph.term(varying) {
            Term::Binary(Binary::Mul, a, b) => [Some(self.state_of(a)?), Some(self.state_of(b)?)],
            _ => [Some(self.state_of(varying)?), None],
        };
        Some(Monomial { coefficient, states })
    }

    /// All propensities, slowly.
    pub fn evaluate(&self, slots: &[f64], counts: &[f64]) -> Vec<f64> {
        let input =
            |slot| if self.states.contains(&slot) { counts[slot - self.states.start] } else { slots[slot] };
        self.graph.evaluate(&self.propensities, input)
    }
}
