//! The reactions as random events: how often each direction fires, and how many particles that moves.

mod particles;
mod split;

use kinetra_expr::{Binary, Node, Variation};

use crate::Structure;
use crate::equations::Equations;
use crate::error::{ModelError, Result};
use crate::roles::Role;
use crate::symbols::{Kind, Symbol, Symbols};
use crate::turnover::Flow;
use particles::{Scales, scales};
use split::{Sides, split};

/// One direction of a reaction.
#[derive(Clone, Debug)]
pub struct Channel {
    /// The symbol of the reaction.
    pub reaction: usize,
    /// Whether it turns products into reactants.
    pub is_backward: bool,
    /// Whether it is all of a reversible reaction, in whose law no backward part was found.
    pub is_unsplit: bool,
    /// Firings per time.
    pub propensity: Node,
    /// Firings per unit of the reaction's extent.
    pub firings_per_extent: f64,
    /// By ascending state, the particles that a firing adds. A whole number may be off by rounding.
    pub jumps: Vec<(usize, Node)>,
}

/// All that fires in a stochastic run.
#[derive(Clone, Debug)]
pub struct Channels {
    /// In the order of the reactions, forward before backward. Each moves a species.
    pub list: Vec<Channel>,
    /// By state, the particles in one unit of its slot. `None` for a state that no reaction moves.
    pub particles: Vec<Option<f64>>,
}

/// The channels of one reaction.
#[derive(Clone, Debug)]
pub struct ReactionChannels {
    /// The symbol of the reaction.
    pub symbol: usize,
    /// The forward channel and any backward one, or why it has none.
    pub channels: Result<Vec<Channel>>,
    /// The symbol of each species that it moves, and the amount of that per extent.
    pub weights: Vec<(usize, Node)>,
}

impl Channel {
    /// What it is and where it stands, for messages.
    pub fn label(&self, symbols: &Symbols) -> String {
        let Symbol { id, position, .. } = &symbols[self.reaction];
        let direction = if self.is_backward { "the backward direction of " } else { "" };
        format!("{direction}the reaction `{id}` ({position})")
    }

    /// What to do if its propensity turns negative.
    pub fn remedy_if_negative(&self) -> &'static str {
        if self.is_unsplit {
            "its reversible rate cannot be split, so write the law as a forward term minus a backward term that \
             reads a product, or write two irreversible reactions"
        } else {
            "correct the kinetic law or its parameters, or write each direction as an irreversible reaction"
        }
    }
}

impl Equations {
    /// The channels of a stochastic run, unless the model has something that has no meaning in one.
    pub fn channels(&mut self, structure: &Structure) -> Result<Channels> {
        let Structure { symbols, layout, .. } = structure;
        if let Some(Symbol { id, position, .. }) = symbols.iter().find(|it| it.role == Role::Algebraic) {
            let message = format!(
                "an algebraic rule determines `{id}`, which has no meaning in a stochastic run; \
                 solve it for `{id}` as an assignment rule, or use a deterministic method"
            );
            return Err(ModelError::new(*position, message));
        }
        let mut channels = Channels { list: Vec::new(), particles: vec![None; layout.states.len()] };
        for (reaction, flows) in self.flows_by_reaction(symbols) {
            if flows.is_empty() && !symbols[reaction].is_fast {
                continue;
            }
            let (list, scales) = self.directions(reaction, &flows, structure)?;
            for (&(state, _), &particles) in list[0].jumps.iter().zip(&scales.particles) {
                channels.particles[state] = Some(particles);
            }
            let nodes = |it: &Channel| it.jumps.iter().map(|jump| jump.1).chain([it.propensity]).collect();
            let reads_past = |node| self.graph.variation(node).intersects(Variation::PAST);
            if list.iter().flat_map::<Vec<_>, _>(nodes).any(reads_past) {
                let Symbol { id, position, .. } = &symbols[reaction];
                let message = format!(
                    "the reaction `{id}` reads a `delay`, which has no meaning in a propensity; \
                     use a chain of reactions or a delayed event, or a deterministic method"
                );
                return Err(ModelError::new(*position, message));
            }
            channels
                .list
                .extend(list.into_iter().filter(|it| self.graph.as_number(it.propensity) != Some(0.0)));
        }
        Ok(channels)
    }

    /// Each reaction by itself, whether or not the model can have a stochastic run.
    pub fn channels_by_reaction(&mut self, structure: &Structure) -> Vec<ReactionChannels> {
        let reactions = self.flows_by_reaction(&structure.symbols);
        let describe = |(symbol, flows): (usize, Vec<Flow>)| ReactionChannels {
            symbol,
            channels: self.directions(symbol, &flows, structure).map(|found| found.0),
            weights: flows.iter().map(|flow| (flow.species, flow.weight(&mut self.graph))).collect(),
        };
        reactions.into_iter().map(describe).collect()
    }

    fn flows_by_reaction(&self, symbols: &Symbols) -> Vec<(usize, Vec<Flow>)> {
        let mut flows = vec![Vec::new(); symbols.len()];
        self.flows.iter().for_each(|flow| flows[flow.reaction].push(flow.clone()));
        flows.into_iter().enumerate().filter(|&(symbol, _)| symbols[symbol].kind == Kind::Reaction).collect()
    }

    fn directions(
        &mut self,
        reaction: usize,
        flows: &[Flow],
        structure: &Structure,
    ) -> Result<(Vec<Channel>, Scales)> {
        let Structure { symbols, layout, .. } = structure;
        let Symbol { id, position, is_fast, is_reversible, .. } = &symbols[reaction];
        if *is_fast {
            let message = format!(
                "the fast reaction `{id}` has no propensity, since its law is not its rate; \
                 make it an ordinary reaction, or use a deterministic method"
            );
            return Err(ModelError::new(*position, message));
        }
        let scales = scales(reaction, flows, structure)?;
        let sides = is_reversible.then(|| Sides::new(self, &symbols[reaction], flows));
        let (graph, law) = (&mut self.graph, self.values[reaction]);
        let jump = |(flow, particles): (&Flow, &f64)| {
            let (slot, weight) = (symbols.slot_of(flow.species), flow.weight(graph));
            (slot - layout.states.start, graph.with_number(Binary::Mul, weight, particles / scales.firings))
        };
        let jumps: Vec<_> = flows.iter().zip(&scales.particles).map(jump).collect();
        let parts = sides.and_then(|sides| split(graph, law, &sides));
        let rates = parts.map_or_else(|| vec![law], Vec::from);
        let channel = |(rate, is_backward): (Node, bool)| Channel {
            reaction,
            is_backward,
            is_unsplit: *is_reversible && parts.is_none(),
            propensity: graph.with_number(Binary::Mul, rate, scales.firings),
            firings_per_extent: scales.firings,
            jumps: jumps
                .iter()
                .map(|&(state, it)| (state, if is_backward { graph.neg(it) } else { it }))
                .collect(),
        };
        Ok((rates.into_iter().zip([false, true]).map(channel).collect(), scales))
    }
}
