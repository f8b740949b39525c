//! The expressions of propensities and noise terms, for selections.

use kinetra_expr::{Binary, Graph, Node, Unary};
use kinetra_model::{Channel, Equations, Form, ModelError, Role, Structure, Target};
use rustc_hash::FxHashMap;

use super::code::Compiled;
use crate::selection::Reading;

/// Over the slots of the model's own equations, since a variant would split a law in other places.
pub(crate) struct Fluctuations {
    /// That of the equations, continued.
    pub(super) graph: Graph,
    nodes: FxHashMap<Reading, Result<Node, ModelError>>,
}

impl Compiled {
    pub fn fluctuations(&self) -> &Fluctuations {
        self.fluctuations.get_or_init(|| Fluctuations::new(self.code.equations.clone(), &self.structure))
    }
}

impl Fluctuations {
    fn new(mut equations: Equations, structure: &Structure) -> Self {
        let Structure { symbols, .. } = structure;
        let reactions = equations.channels_by_reaction(structure);
        let Equations { graph, values, .. } = equations;
        let mut this = Self { graph, nodes: FxHashMap::default() };
        // By symbol, the variance per time that each reaction adds to its amount.
        let mut variances = vec![Ok(Vec::new()); symbols.len()];
        for reaction in reactions {
            let variance = this.add_reaction(reaction.symbol, reaction.channels);
            for (species, weight) in reaction.weights {
                match (&variance, &mut variances[species]) {
                    (Ok(variance), Ok(terms)) => {
                        let square = this.graph.mul(weight, weight);
                        terms.push(this.graph.mul(square, *variance));
                    }
                    (Err(error), terms) => *terms = Err(error.clone()),
                    _ => {}
                }
            }
        }
        let is_moved = |symbol: usize| matches!(symbols[symbol].role, Role::RateRule | Role::Reacting);
        for (symbol, terms) in variances.into_iter().enumerate().filter(|it| is_moved(it.0)) {
            let noise = terms.map(|terms| this.root_of_sum(&terms));
            if let Some(compartment) = symbols[symbol].compartment {
                let per_size = noise.clone().map(|noise| this.graph.div(noise, values[compartment]));
                this.nodes.insert(Reading::Noise(Target { symbol, form: Form::Concentration }), per_size);
            }
            this.nodes.insert(Reading::Noise(Target::extensive(symbol)), noise);
        }
        this
    }

    /// Gives the variance per time of its extent.
    fn add_reaction(
        &mut self,
        symbol: usize,
        channels: Result<Vec<Channel>, ModelError>,
    ) -> Result<Node, ModelError> {
        let (noise, particle_noise) =
            (Reading::Noise(Target::extensive(symbol)), Reading::ParticleNoise(symbol));
        let channels = channels.inspect_err(|error| {
            let readings =
                [noise, particle_noise, Reading::Propensity { reaction: symbol, is_backward: false }];
            self.nodes.extend(readings.map(|reading| (reading, Err(error.clone()))));
        })?;
        let mut magnitudes = Vec::new();
        for &Channel { is_backward, propensity, .. } in &channels {
            self.nodes.insert(Reading::Propensity { reaction: symbol, is_backward }, Ok(propensity));
            // A deterministic run may take a propensity below 0.
            magnitudes.push(self.graph.unary(Unary::Abs, propensity));
        }
        let (in_firings, firings) = (self.root_of_sum(&magnitudes), channels[0].firings_per_extent);
        let in_extent = self.graph.with_number(Binary::Div, in_firings, firings);
        self.nodes.extend([(noise, Ok(in_extent)), (particle_noise, Ok(in_firings))]);
        let total = self.graph.sum(&magnitudes);
        Ok(self.graph.with_number(Binary::Div, total, firings * firings))
    }

    fn root_of_sum(&mut self, terms: &[Node]) -> Node {
        let sum = self.graph.sum(terms);
        self.graph.unary(Unary::Sqrt, sum)
    }

    /// Its node, or why it has none. `None` if the model has no such reading.
    pub fn get(&self, reading: Reading) -> Option<Result<Node, &ModelError>> {
        self.nodes.get(&reading).map(|node| node.as_ref().copied())
    }
}
