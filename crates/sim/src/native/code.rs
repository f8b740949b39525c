//! The programs of a model. They never change, and all runs share them.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use kinetra_expr::{Graph, Node, Unary, Variation};
use kinetra_kernel::Program;
use kinetra_model::{Equations, Kind, Layout, Slide, Structure};
use kinetra_solve::{LuPlan, Pattern};
use rustc_hash::FxHashMap;

use super::derivatives::DerivativeCode;
use super::expressions::Derivatives;
use super::fluctuations::Fluctuations;
use super::lower::{Stages, probe};
use super::stochastic::Networks;
use super::watch::WatchCode;
use crate::engine::EventMath;
use crate::error::{Error, Result};

/// The most variants with one more slide that a [`Code`] keeps.
pub(super) const MAX_CACHED_SLIDES: usize = 256;

/// The most partial derivatives on the way to a Jacobian, which take about 200 bytes each.
const MAX_PARTIALS: usize = 20_000_000;
/// After a jump they are solved for with a dense matrix.
const MAX_ALGEBRAIC_STATES: usize = 5000;

pub(crate) struct Compiled {
    pub structure: Structure,
    /// From the givens to the slots that the initialization computes.
    pub(super) initial: Arc<Program>,
    /// The states that the rates divide by.
    pub(super) in_denominators: Vec<usize>,
    /// The states that can grow back from next to nothing.
    pub(super) regrowing: Vec<usize>,
    pub code: Arc<Code>,
    pub(super) fluctuations: OnceLock<Fluctuations>,
    pub(super) derivative_code: OnceLock<DerivativeCode>,
    pub(super) networks: Networks,
}

impl Compiled {
    pub fn new(structure: Structure, equations: Equations) -> Result<Self> {
        let computed: Vec<Node> = structure.initial.computed.iter().map(|entry| entry.1).collect();
        let compartments =
            structure.symbols.iter().take_while(|symbol| symbol.kind == Kind::Compartment).count();
        let in_denominators = equations.states_in_denominators(&structure.layout);
        let regrowing = equations.regrowing_states(&structure.layout);
        let code = Code::new(equations, structure.layout.clone(), compartments, Vec::new())?;
        Ok(Self {
            initial: probe(&structure.initial.graph, &computed),
            in_denominators,
            regrowing,
            code: Arc::new(code),
            fluctuations: OnceLock::new(),
            derivative_code: OnceLock::new(),
            networks: Networks::default(),
            structure,
        })
    }
}

/// Expressions that are evaluated at an instant, from the slots of a run. Most are never needed.
pub(super) struct Probe {
    pub roots: Vec<Node>,
    program: OnceLock<Arc<Program>>,
}

impl FromIterator<Node> for Probe {
    fn from_iter<I: IntoIterator<Item = Node>>(roots: I) -> Self {
        Self { roots: roots.into_iter().collect(), program: OnceLock::new() }
    }
}

impl Probe {
    pub fn program(&self, code: &Code) -> &Arc<Program> {
        self.program.get_or_init(|| probe(&code.equations.graph, &self.roots))
    }
}

/// The code of a model's equations, or of a variant: while some switches slide, reduced, or both.
pub(crate) struct Code {
    pub equations: Equations,
    pub(super) layout: Layout,
    pub(super) slides: Vec<Slide>,
    /// The two programs of the integrator read the constants, the states and the clock, which is the
    /// time and then the lookups.
    pub(super) constants: Arc<Program>,
    pub(super) rates: Arc<Program>,
    pub(super) jacobian: Arc<Program>,
    pub(super) is_autonomous: bool,
    pub(super) lu: Arc<LuPlan>,
    pub(super) watch: Option<WatchCode>,
    pub(super) probes: Probes,
    pub(super) derivatives: OnceLock<Derivatives>,
    with_slide: Mutex<FxHashMap<Slide, Option<Arc<Code>>>>,
}

pub(super) struct Probes {
    /// The function of each switch, and then the margins of the slides.
    pub functions: Probe,
    /// The derivative in time of the function of each switch, NaN where it is not known.
    pub slopes: Probe,
    /// How far the slack of the states can move the function of each switch.
    pub slacks: Probe,
    /// The slope and the offset of each switch that has a schedule.
    pub schedules: Probe,
    pub lookup_times: Probe,
    pub conditions: Probe,
    /// Of each compartment.
    pub sizes: Probe,
    pub totals: Probe,
    pub rates: Probe,
    pub residuals: Probe,
    /// The entries of the Jacobian that lie in algebraic rows and columns, in the order of the pattern.
    pub algebraic_jacobian: Probe,
    /// By event and by [`EventMath`].
    events: Vec<[Probe; 3]>,
}

/// The buffer and the index at which the programs of the integrator find the time or a lookup.
pub(super) fn on_clock(layout: &Layout, slot: usize) -> (usize, usize) {
    (2, if slot == layout.time { 0 } else { 1 + slot - layout.lookups.start })
}

/// The same for any varying slot.
pub(super) fn in_step(layout: &Layout, slot: usize) -> (usize, usize) {
    if layout.states.contains(&slot) { (1, slot - layout.states.start) } else { on_clock(layout, slot) }
}

impl Code {
    fn new(
        mut equations: Equations,
        layout: Layout,
        compartments: usize,
        slides: Vec<Slide>,
    ) -> Result<Self> {
        let rates = equations.graph.gather_constant_factors(&equations.rates);
        check_size(&equations.graph, &rates, &layout)?;
        let (pattern, mut jacobian) = differentiate(&mut equations.graph, &rates, &layout);
        let probes = Probes::new(&mut equations, &layout, compartments, (&pattern, &jacobian));
        let graph = &mut equations.graph;
        let is_autonomous =
            !rates.iter().any(|&rate| graph.variation(rate).intersects(Variation::TIME | Variation::PAST));
        if !is_autonomous {
            let zero = graph.number(0.0);
            jacobian.extend(
                graph
                    .gradients(&rates, Variation::TIME)
                    .iter()
                    .map(|by_time| by_time.first().map_or(zero, |it| it.1)),
            );
        }
        let jacobian = graph.gather_constant_factors(&jacobian);

        let mut stages = Stages::fused();
        let place = |slot| in_step(&layout, slot);
        Ok(Self {
            rates: stages.varying(graph, &rates, place),
            jacobian: stages.varying(graph, &jacobian, place),
            constants: stages.constants(graph),
            is_autonomous,
            lu: Arc::new(LuPlan::new(pattern).ok_or_else(|| too_dense("LU factors", LuPlan::MAX_ENTRIES))?),
            watch: WatchCode::new(&mut equations, &layout),
            probes,
            derivatives: OnceLock::new(),
            with_slide: Mutex::default(),
            equations,
            layout,
            slides,
        })
    }

    /// The code of other equations of the same model.
    pub(super) fn variant(&self, equations: Equations, slides: Vec<Slide>) -> Result<Self> {
        Self::new(equations, self.layout.clone(), self.probes.sizes.roots.len(), slides)
    }

    pub(super) fn is_reduced(&self) -> bool {
        !self.equations.held_totals.is_empty()
    }

    /// Whether these are the model's own equations.
    pub(super) fn is_plain(&self) -> bool {
        self.slides.is_empty() && !self.is_reduced()
    }

    /// The variant in which `slide` goes on too, unless its motion is not known.
    pub(super) fn sliding(&self, slide: Slide) -> Option<Arc<Code>> {
        let cache = || self.with_slide.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache().get(&slide) {
            return known.clone();
        }
        let variant = self.equations.sliding(slide, &self.layout).and_then(|equations| {
            let slides = self.slides.iter().copied().chain([slide]).collect();
            self.variant(equations, slides).ok().map(Arc::new)
        });
        let mut cache = cache();
        if cache.len() >= MAX_CACHED_SLIDES {
            cache.clear();
        }
        cache.entry(slide).or_insert(variant).clone()
    }
}

fn check_size(graph: &Graph, rates: &[Node], layout: &Layout) -> Result<()> {
    let algebraic = layout.states.len() - layout.differential;
    if algebraic > MAX_ALGEBRAIC_STATES {
        return Err(Error::definition(format!(
            "algebraic rules and fast reactions determine {algebraic} values, over the limit of \
             {MAX_ALGEBRAIC_STATES}; write those that can be solved by hand as assignment rules"
        )));
    }
    let may_exceed = graph.node_count().saturating_mul(layout.states.len()) > MAX_PARTIALS;
    if may_exceed && graph.has_more_partials(rates, Variation::STATE, MAX_PARTIALS) {
        return Err(too_dense("Jacobian", MAX_PARTIALS));
    }
    Ok(())
}

pub(super) fn too_dense(what: &str, limit: usize) -> Error {
    Error::definition(format!(
        "the states are so densely coupled that the {what} would exceed the limit of {limit} terms; \
         give a sum that many rates read a rate rule of its own"
    ))
}

fn differentiate(graph: &mut Graph, rates: &[Node], layout: &Layout) -> (Pattern, Vec<Node>) {
    let gradients = graph.gradients(rates, Variation::STATE).into_iter().enumerate();
    let (entries, partials) = gradients
        .flat_map(|(row, gradient)| {
            gradient.into_iter().map(move |(slot, partial)| ((row, slot - layout.states.start), partial))
        })
        .filter(|&(_, partial)| graph.as_number(partial) != Some(0.0))
        .unzip();
    (Pattern { size: layout.states.len(), differential: layout.differential, entries }, partials)
}

impl Probes {
    fn new(
        equations: &mut Equations,
        layout: &Layout,
        compartments: usize,
        jacobian: (&Pattern, &[Node]),
    ) -> Self {
        let functions: Vec<Node> = equations.switches.iter().map(|switch| switch.function).collect();
        let slopes = equations.time_derivatives(&functions, layout);
        let unknown = equations.graph.number(f64::NAN);
        let slacks = slacks_of(&mut equations.graph, &functions, layout);
        let Equations { events, constraints, switches, .. } = &*equations;
        let is_algebraic = |&(row, column): &(usize, usize)| row.min(column) >= layout.differential;
        let of_event = |event: &kinetra_model::Event| {
            let assignments = event.assignments.iter().map(|assignment| assignment.1);
            [event.delay.into_iter().collect(), event.priority.into_iter().collect(), assignments.collect()]
        };
        Self {
            functions: functions.iter().chain(&equations.slide_margins).copied().collect(),
            slopes: slopes.into_iter().map(|slope| slope.unwrap_or(unknown)).collect(),
            slacks,
            schedules: switches
                .iter()
                .filter_map(|switch| switch.schedule)
                .flat_map(|line| [line.slope, line.offset])
                .collect(),
            lookup_times: equations.lookups.iter().map(|lookup| lookup.time).collect(),
            conditions: events
                .iter()
                .map(|event| event.trigger)
                .chain(constraints.iter().map(|it| it.holds))
                .collect(),
            sizes: equations.values[..compartments].iter().copied().collect(),
            totals: equations.totals.iter().copied().collect(),
            rates: equations.rates[..layout.differential].iter().copied().collect(),
            residuals: equations.rates[layout.differential..].iter().copied().collect(),
            algebraic_jacobian: jacobian
                .0
                .entries
                .iter()
                .zip(jacobian.1)
                .filter(|it| is_algebraic(it.0))
                .map(|it| *it.1)
                .collect(),
            events: events.iter().map(of_event).collect(),
        }
    }

    pub fn of_event(&self, event: usize, math: EventMath) -> &Probe {
        &self.events[event][math as usize]
    }
}

fn slacks_of(graph: &mut Graph, functions: &[Node], layout: &Layout) -> Probe {
    let gradients = graph.gradients(functions, Variation::STATE);
    let slack_of = |mut gradient: Vec<(usize, Node)>| {
        gradient.iter_mut().for_each(|(_, partial)| *partial = graph.unary(Unary::Abs, *partial));
        graph.along(&gradient, |graph, slot| layout.slack_of(graph, slot, slot))
    };
    gradients.into_iter().map(slack_of).collect()
}
