//! What fires in the stochastic runs of a plan, and the programs that all stochastic methods share.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use kinetra_expr::{Binary, Graph, Node, Variation};
use kinetra_kernel::Program;
use kinetra_model::{Channel, Channels, Kind, Role, Symbols};

use super::exact::Tables;
use super::hybrid::HybridCode;
use super::langevin::NoiseCode;
use super::snapping::snap_to_counts;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::native::lower::probe;
use crate::native::run::Run;
use crate::plan::Plan;

/// The most networks that a model keeps.
const MAX_NETWORKS: usize = 16;
/// How far rounding may take a jump from a whole number, as a share of it.
const ROUNDING_OF_JUMPS: f64 = 1e-9;

pub(in crate::native) struct Network {
    /// That of the equations, continued.
    pub(super) graph: Graph,
    /// Those of the reactions, and then one for each infused species, whose symbol it has as its `reaction`.
    pub(super) channels: Vec<Channel>,
    /// By state, the particles in one unit of its slot. `None` for a state that no reaction moves.
    pub(super) particles: Vec<Option<f64>>,
    /// Whether a stoichiometry varies, or a state, a channel or a switch without a schedule does between two firings.
    pub(super) is_hybrid: bool,
    /// The switches whose roots are not known in advance.
    pub(super) watched: Vec<usize>,
    /// From the slots to the function of each switch, which a count on a threshold puts exactly there.
    pub(in crate::native) functions: Arc<Program>,
    /// The same to their slopes between two firings.
    pub(in crate::native) slopes: Arc<Program>,
    /// The same to the jumps of all channels, in their order.
    jumps: Arc<Program>,
    pub(super) infused: Vec<usize>,
    pub(super) tables: OnceLock<Tables>,
    pub(super) hybrid: OnceLock<Result<HybridCode>>,
    pub(super) noise: OnceLock<NoiseCode>,
}

/// The networks of a model, which differ in what is infused.
#[derive(Default)]
pub(in crate::native) struct Networks(Mutex<Vec<Arc<Network>>>);

impl Networks {
    pub(super) fn of(plan: &Plan) -> Result<Arc<Network>> {
        let infused = plan.infused_symbols();
        let mut known = plan.model.compiled().networks.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(network) = known.iter().find(|network| network.infused == infused) {
            return Ok(network.clone());
        }
        let network = Arc::new(Network::new(&plan.model, infused)?);
        known.truncate(MAX_NETWORKS - 1);
        known.insert(0, network.clone());
        Ok(network)
    }
}

impl Network {
    fn new(model: &Model, infused: Vec<usize>) -> Result<Self> {
        let (mut equations, symbols, layout) =
            (model.equations().clone(), model.symbols(), &model.structure().layout);
        let Channels { list: mut channels, particles } =
            equations.channels(model.structure()).map_err(|error| Error::definition(error.to_string()))?;
        if let Some(lookup) = equations.lookups.first() {
            let id = layout.symbol_at(lookup.slot).map_or("time", |symbol| &symbols[symbol].id);
            return Err(Error::definition(format!(
                "the model reads `{id}` through a `delay`, and a stochastic run keeps no past; \
                 use a delayed event in its place, or a deterministic method"
            )));
        }
        let mut is_hybrid = symbols.iter().any(|symbol| symbol.role == Role::RateRule);
        for &symbol in &infused {
            let slot = symbols.slot_of(symbol);
            let (state, graph) = (slot - layout.states.start, &mut equations.graph);
            let Some(per_unit) = particles[state] else {
                is_hybrid = true;
                continue;
            };
            let inflow = graph.input(layout.inflow_into(slot), Variation::NONE);
            channels.push(Channel {
                reaction: symbol,
                is_backward: false,
                is_unsplit: false,
                propensity: graph.with_number(Binary::Mul, inflow, per_unit),
                firings_per_extent: per_unit,
                jumps: vec![(state, graph.number(1.0))],
            });
        }

        let zero = equations.graph.number(0.0);
        equations.rates.iter_mut().zip(&particles).filter(|it| it.1.is_some()).for_each(|it| *it.0 = zero);
        let functions: Vec<Node> = equations.switches.iter().map(|switch| switch.function).collect();
        let slopes = equations.time_derivatives(&functions, layout);
        let (mut graph, switches) = (equations.graph, equations.switches);
        let slopes: Vec<Node> =
            slopes.into_iter().map(|it| it.unwrap_or_else(|| graph.number(f64::NAN))).collect();
        let watched: Vec<usize> = (0..switches.len()).filter(|&it| switches[it].schedule.is_none()).collect();
        let jumps: Vec<Node> = channels.iter().flat_map(|it| &it.jumps).map(|jump| jump.1).collect();
        is_hybrid |= jumps.iter().any(|&jump| graph.varies(jump));
        is_hybrid |= (channels.iter().map(|it| it.propensity))
            .chain(watched.iter().map(|&switch| functions[switch]))
            .any(|node| graph.variation(node).intersects(Variation::TIME));
        let kinds = switches.iter().map(|switch| Some(switch.kind));
        let functions = snap_to_counts(&mut graph, &functions, kinds, &particles, layout);
        Ok(Self {
            functions: probe(&graph, &functions),
            slopes: probe(&graph, &slopes),
            jumps: probe(&graph, &jumps),
            tables: OnceLock::new(),
            hybrid: OnceLock::new(),
            noise: OnceLock::new(),
            graph,
            channels,
            particles,
            is_hybrid,
            watched,
            infused,
        })
    }

    /// What a channel is, for messages.
    pub(super) fn label(&self, channel: usize, symbols: &Symbols) -> String {
        let channel = &self.channels[channel];
        match &symbols[channel.reaction] {
            species if species.kind == Kind::Species => format!("the infusion into `{}`", species.id),
            _ => channel.label(symbols),
        }
    }

    /// The channel and the state of each jump.
    pub(super) fn places_of_jumps(&self) -> impl Iterator<Item = (usize, usize)> {
        self.channels
            .iter()
            .enumerate()
            .flat_map(|(index, it)| it.jumps.iter().map(move |jump| (index, jump.0)))
    }

    /// Makes `jumps` the particles that each jump now adds.
    pub(super) fn whole_jumps(&self, run: &mut Run, jumps: &mut Vec<f64>) -> Result<()> {
        jumps.clear();
        jumps.extend_from_slice(run.constants(&self.jumps));
        for (jump, (channel, state)) in jumps.iter_mut().zip(self.places_of_jumps()) {
            if *jump == f64::from(*jump as i32) {
                continue;
            }
            let (exact, whole) = (*jump, jump.round());
            if !exact.is_finite() || (exact - whole).abs() > ROUNDING_OF_JUMPS * whole.abs() {
                return Err(run.failure(format!(
                    "{} has a fractional stoichiometry: one firing changes {} by {exact} particles; \
                     scale the reaction to whole numbers, or use the method `langevin`",
                    self.label(channel, &run.compiled.structure.symbols),
                    run.name_state(state)
                )));
            }
            *jump = whole;
        }
        Ok(())
    }

    /// The error for a channel whose `propensity` is negative or not finite.
    pub(super) fn bad_propensity(&self, channel: usize, propensity: f64, run: &Run) -> Error {
        let label = self.label(channel, &run.compiled.structure.symbols);
        run.failure(if propensity.is_finite() {
            let remedy = self.channels[channel].remedy_if_negative();
            format!("{label} has the negative propensity {propensity:.3e}; {remedy}")
        } else {
            let remedy = "check its law for a division by 0 or an argument outside its domain";
            format!("{label} has the propensity {propensity}; {remedy}")
        })
    }
}
