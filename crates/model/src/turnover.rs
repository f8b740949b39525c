//! What flows through a species, reaction by reaction.

use kinetra_expr::{Binary, Graph, Node, Unary};

use crate::equations::Equations;
use crate::source::Source;

/// What one reaction adds to the amount of one species.
#[derive(Clone, Debug)]
pub(crate) struct Flow {
    pub species: usize,
    pub reaction: usize,
    /// Whether the species has a conversion factor.
    pub is_converted: bool,
    weight: Weight,
}

/// The stoichiometry times the conversion factor. Most are numbers, which no pass over the equations visits.
#[derive(Clone, Copy, Debug)]
enum Weight {
    Number(f64),
    Math(Node),
}

impl Flow {
    /// The stoichiometry times the conversion factor, in the `graph` of the equations.
    pub fn weight(&self, graph: &mut Graph) -> Node {
        match self.weight {
            Weight::Number(weight) => graph.number(weight),
            Weight::Math(weight) => weight,
        }
    }

    pub fn math(&mut self) -> Option<&mut Node> {
        if let Weight::Math(node) = &mut self.weight { Some(node) } else { None }
    }
}

impl Source {
    pub(crate) fn add_flows(&mut self, species: usize, flows: &mut Vec<Flow>) {
        let (graph, definitions) = (&mut self.math.graph, &self.definitions[species]);
        for flux in &definitions.fluxes {
            if graph.as_number(flux.stoichiometry) != Some(0.0) {
                let factor = definitions.conversion_factor;
                let weight =
                    factor.map_or(flux.stoichiometry, |factor| graph.mul(flux.stoichiometry, factor));
                let weight = graph.as_number(weight).map_or(Weight::Math(weight), Weight::Number);
                flows.push(Flow { species, reaction: flux.reaction, is_converted: factor.is_some(), weight });
            }
        }
    }
}

impl Equations {
    /// The larger of all that enters and all that leaves the reacting `species`, which infusions add `inflow` to.
    /// It is built in `graph`, into which `copy` brings the nodes of the equations.
    pub fn throughput(
        &self,
        species: usize,
        inflow: Node,
        graph: &mut Graph,
        mut copy: impl FnMut(&mut Graph, Node) -> Node,
    ) -> Node {
        let mut terms = vec![inflow];
        let later = &self.flows[self.flows.partition_point(|flow| flow.species < species)..];
        for flow in later.iter().take_while(|flow| flow.species == species) {
            let weight = match flow.weight {
                Weight::Number(weight) => graph.number(weight),
                Weight::Math(weight) => copy(graph, weight),
            };
            let rate = copy(graph, self.values[flow.reaction]);
            terms.push(graph.mul(weight, rate));
        }
        let zero = graph.number(0.0);
        let [gains, losses] = [Binary::Max, Binary::Min].map(|clip| {
            let parts: Vec<Node> = terms.iter().map(|&term| graph.binary(clip, zero, term)).collect();
            let sum = graph.sum(&parts);
            graph.unary(Unary::Abs, sum)
        });
        graph.binary(Binary::Max, gains, losses)
    }
}
