//! The programs for what changes between two firings: the states that drift, and the hazard.

use std::sync::Arc;

use kinetra_expr::{Binary, Graph, Node, Unary, Variation};
use kinetra_kernel::Program;
use kinetra_model::{Channel, Layout, Role};
use kinetra_solve::{LuPlan, Pattern};

use crate::error::Result;
use crate::model::Model;
use crate::native::code::{on_clock, too_dense};
use crate::native::lower::{Stages, probe};
use crate::native::stochastic::network::Network;
use crate::native::stochastic::snapping::snap_to_counts;
use crate::native::watch::WatchCode;

/// The system has all states of the model, of which the counts hold still, and then the hazard.
pub(in crate::native::stochastic) struct HybridCode {
    pub(super) constants: Arc<Program>,
    /// These three read the constants, the states and the time.
    pub(super) rates: Arc<Program>,
    pub(super) jacobian: Arc<Program>,
    pub(super) propensities: Arc<Program>,
    /// From the slots to how far the error of the integration can move each propensity.
    pub(super) slacks: Arc<Program>,
    pub(super) lu: Arc<LuPlan>,
    pub(super) is_autonomous: bool,
    /// For the switches that can turn between two firings.
    pub(super) watch: Option<WatchCode>,
    /// By state, whether it changes between two firings.
    pub(super) drifts: Vec<bool>,
    pub(super) has_varying_jumps: bool,
}

impl HybridCode {
    pub(super) fn new(network: &Network, model: &Model) -> Result<Self> {
        let (layout, symbols) = (&model.structure().layout, model.symbols());
        let mut equations = model.equations().clone();
        equations.graph.clone_from(&network.graph);
        let is_driven =
            |symbol: usize| symbols[symbol].role == Role::RateRule || network.infused.contains(&symbol);
        let drifts: Vec<bool> = (layout.states.clone().zip(&network.particles))
            .map(|(slot, particles)| particles.is_none() && layout.symbol_at(slot).is_some_and(is_driven))
            .collect();
        let is_drifting = |slot: usize| layout.states.contains(&slot) && drifts[slot - layout.states.start];

        let graph = &mut equations.graph;
        let (zero, propensities) = (graph.number(0.0), propensities(graph, network, layout));
        let of_states = equations.rates.iter().zip(&drifts).map(|(&rate, &it)| if it { rate } else { zero });
        let rates: Vec<Node> = of_states.chain([graph.sum(&propensities)]).collect();
        let rates = graph.gather_constant_factors(&rates);
        let is_autonomous = !rates.iter().any(|&rate| graph.variation(rate).intersects(Variation::TIME));

        let (mut entries, mut jacobian, mut by_time) = (Vec::new(), Vec::new(), vec![zero; rates.len()]);
        for (row, gradient) in
            graph.gradients(&rates, Variation::STATE | Variation::TIME).into_iter().enumerate()
        {
            for (slot, partial) in gradient {
                if slot == layout.time {
                    by_time[row] = partial;
                } else if is_drifting(slot) {
                    entries.push((row, slot - layout.states.start));
                    jacobian.push(partial);
                }
            }
        }
        jacobian.extend(by_time.into_iter().filter(|_| !is_autonomous));
        let pattern = Pattern { size: rates.len(), differential: rates.len(), entries };

        let mut slacks = Vec::new();
        for mut gradient in graph.gradients(&propensities, Variation::STATE) {
            gradient.retain(|&(slot, _)| is_drifting(slot));
            gradient.iter_mut().for_each(|(_, partial)| *partial = graph.unary(Unary::Abs, *partial));
            slacks.push(graph.along(&gradient, |graph, slot| layout.slack_of(graph, slot, slot)));
        }

        let is_smooth = |&switch: &usize| {
            let read = equations.graph.inputs(&[equations.switches[switch].function]);
            read.into_iter().any(|slot| slot == layout.time || is_drifting(slot))
        };
        let watched = network.watched.iter().copied().filter(is_smooth).collect();
        let watch = WatchCode::of_switches(&mut equations, layout, watched);

        let (graph, mut stages) = (&equations.graph, Stages::exact());
        let place = |slot| match layout.states.contains(&slot) {
            true => (1, slot - layout.states.start),
            false => on_clock(layout, slot),
        };
        Ok(Self {
            rates: stages.varying(graph, &rates, place),
            jacobian: stages.varying(graph, &jacobian, place),
            propensities: stages.varying(graph, &propensities, place),
            constants: stages.constants(graph),
            slacks: probe(graph, &slacks),
            lu: Arc::new(LuPlan::new(pattern).ok_or_else(|| too_dense("LU factors", LuPlan::MAX_ENTRIES))?),
            is_autonomous,
            watch,
            drifts,
            has_varying_jumps: network.channels.iter().flat_map(|it| &it.jumps).any(|it| graph.varies(it.1)),
        })
    }
}

/// By channel. One is 0 while a firing would make a count negative, but a negative one stays, to be refused.
fn propensities(graph: &mut Graph, network: &Network, layout: &Layout) -> Vec<Node> {
    let written: Vec<Node> = network.channels.iter().map(|channel| channel.propensity).collect();
    let snapped = snap_to_counts(graph, &written, std::iter::repeat(None), &network.particles, layout);
    let laws = graph.gather_constant_factors(&snapped);
    let guarded = |(law, channel): (Node, &Channel)| {
        let mut is_lacking = graph.number(0.0);
        for &(state, jump) in &channel.jumps {
            if graph.as_number(jump).is_none_or(|jump| jump < 0.0) {
                let amount = graph.input(layout.states.start + state, Variation::STATE);
                let count = graph.with_number(Binary::Mul, amount, network.particles[state].unwrap_or(1.0));
                let left = graph.add(count, jump);
                let lacks_it = graph.with_number(Binary::Lt, left, -0.5);
                is_lacking = graph.or(is_lacking, lacks_it);
            }
        }
        let blocked = graph.with_number(Binary::Min, law, 0.0);
        graph.select(is_lacking, blocked, law)
    };
    laws.into_iter().zip(&network.channels).map(guarded).collect()
}
