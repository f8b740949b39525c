//! The equations that hold during a run.

use kinetra_expr::{Binary, Gradient, Graph, Node, Term, Variation};
use kinetra_sbml::Position;
use rustc_hash::FxHashMap;

use crate::excerpts::{Comparison, Excerpt};
use crate::layout::Layout;
use crate::lookups::Lookup;
use crate::switches::Switch;
use crate::symbols::{Form, Target};
use crate::turnover::Flow;

/// Expressions over the slots of a [`Layout`].
#[derive(Clone, Debug, Default)]
pub struct Equations {
    /// The graph of all nodes below.
    pub graph: Graph,
    /// The input that is the time.
    pub time: Node,
    /// By symbol, the extensive value.
    pub values: Vec<Node>,
    /// By symbol, the concentration of a species.
    pub concentrations: Vec<Option<Node>>,
    /// By state, its rate of change, or for an algebraic state a residual that must be 0.
    pub rates: Vec<Node>,
    /// What the totals of fast reactions are after a jump.
    pub totals: Vec<Node>,
    /// The two terms of the rate of each of those totals.
    pub(crate) slow_and_fast: Vec<[Node; 2]>,
    /// The values that delays read. The time of one reads only earlier ones.
    pub lookups: Vec<Lookup>,
    /// By lookup, the switch that latches the epoch of the history that it reads.
    pub epochs: Vec<usize>,
    /// The longest chain of lookups in which the time of each reads the one before.
    pub lookup_depth: usize,
    /// The discontinuities. The function of one reads only the modes of earlier ones.
    pub switches: Vec<Switch>,
    /// Functions that stay positive as long as each [`Slide`](crate::Slide) lasts: first the one that
    /// ends it downward, then the one that ends it upward.
    pub slide_margins: Vec<Node>,
    /// In the reduced model, the index of each moiety whose total is a state, and the slot of that.
    pub held_totals: Vec<(usize, usize)>,
    /// The events.
    pub events: Vec<Event>,
    /// The constraints.
    pub constraints: Vec<Constraint>,
    /// The delays and the functions that jump.
    pub excerpts: Vec<Excerpt>,
    /// The terms of the rates of the reacting species, by ascending species.
    pub(crate) flows: Vec<Flow>,
}

/// An SBML event.
#[derive(Clone, Debug)]
pub struct Event {
    /// Its id, or else one made of its position, for selections.
    pub name: String,
    /// Its quoted id or its place, for messages.
    pub label: String,
    /// 1 or 0. It changes only where a switch or a jump does.
    pub trigger: Node,
    /// What the trigger is made of.
    pub comparisons: Vec<Comparison>,
    /// The value of the trigger just before the start.
    pub initial_value: bool,
    /// Whether it executes even if the trigger has turned false again.
    pub persistent: bool,
    /// Whether the assignments are evaluated when it triggers, and not when it executes.
    pub use_values_from_trigger_time: bool,
    /// The time from trigger to execution.
    pub delay: Option<Node>,
    /// Among simultaneous events the highest goes first.
    pub priority: Option<Node>,
    /// What it sets.
    pub assignments: Vec<(Target, Node)>,
}

/// An SBML constraint.
#[derive(Clone, Debug)]
pub struct Constraint {
    /// 1 or 0. It changes only where a switch or a jump does.
    pub holds: Node,
    /// What the model says of a violation.
    pub message: Option<String>,
    /// Where it stands in the file.
    pub position: Position,
}

/// The expressions of the equations, grouped by who reads them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    /// Rates, and the times that delays look up.
    Dynamics,
    /// Triggers and constraints.
    Conditions,
    /// Values and concentrations.
    Readings,
    /// What is evaluated at a jump alone, or only if it is selected.
    Jumps,
    /// The functions of switches and the margins of slides.
    Roots,
}

impl Part {
    pub const ALL: [Part; 5] = [Part::Dynamics, Part::Conditions, Part::Readings, Part::Jumps, Part::Roots];
}

impl Equations {
    /// The expression of `target`, unless it asks for the concentration of what is no species.
    pub fn value_of(&self, target: Target) -> Option<Node> {
        match target.form {
            Form::Extensive => Some(self.values[target.symbol]),
            Form::Concentration => self.concentrations[target.symbol],
        }
    }

    /// By slot, the rate of each state whose rate is constant between restarts, unless only infusions move it.
    pub(crate) fn clocks(&self, layout: &Layout) -> FxHashMap<usize, Node> {
        let is_clock = |&(slot, rate): &(usize, Node)| {
            !self.graph.varies(rate) && self.graph.term(rate) != Term::Input(layout.inflow_into(slot))
        };
        layout
            .states
            .clone()
            .zip(self.rates[..layout.differential].iter().copied())
            .filter(is_clock)
            .collect()
    }

    /// The differential states that a rate divides by, as in a saturation `x / (K + x)`.
    pub fn states_in_denominators(&self, layout: &Layout) -> Vec<usize> {
        let denominator = |node| {
            if let Term::Binary(Binary::Div, _, below) = self.graph.term(node) { Some(below) } else { None }
        };
        let nodes = self.graph.post_order(&self.rates, |node| self.graph.varies(node));
        let slots = self.graph.inputs(&nodes.into_iter().filter_map(denominator).collect::<Vec<_>>());
        slots
            .into_iter()
            .filter_map(|slot| slot.checked_sub(layout.states.start))
            .filter(|&state| state < layout.differential)
            .collect()
    }

    /// The derivatives in time of `nodes` along the solution. One that needs the rate of an algebraic
    /// state or of a delayed value is `None`.
    pub fn time_derivatives(&mut self, nodes: &[Node], layout: &Layout) -> Vec<Option<Node>> {
        let differential = layout.time..layout.states.start + layout.differential;
        let gradients = self.graph.gradients(nodes, Variation::ANY);
        let is_known =
            |gradient: &[(usize, Node)]| gradient.iter().all(|(slot, _)| differential.contains(slot));
        gradients
            .iter()
            .map(|gradient| is_known(gradient).then(|| self.along_solution(gradient, layout)))
            .collect()
    }

    /// The derivative in time of what has `gradient` by the time and by differential states.
    pub(crate) fn along_solution(&mut self, gradient: &Gradient, layout: &Layout) -> Node {
        self.graph.along(gradient, |graph, slot| match slot.checked_sub(layout.states.start) {
            Some(state) => self.rates[state],
            None => graph.number(1.0),
        })
    }

    /// Replaces the expressions of `parts` by what `transform` makes of them.
    pub(crate) fn transform(
        &mut self,
        parts: &[Part],
        transform: impl FnOnce(&mut Graph, &[Node]) -> Vec<Node>,
    ) {
        let mut graph = std::mem::take(&mut self.graph);
        let places = self.places(parts);
        let nodes: Vec<Node> = places.iter().map(|place| **place).collect();
        for (place, node) in places.into_iter().zip(transform(&mut graph, &nodes)) {
            *place = node;
        }
        self.graph = graph;
    }

    pub(crate) fn places(&mut self, parts: &[Part]) -> Vec<&mut Node> {
        let mut places: Vec<(Part, &mut Node)> = Vec::new();
        let times = self.lookups.iter_mut().map(|lookup| &mut lookup.time);
        places.extend(times.chain(&mut self.rates).map(|node| (Part::Dynamics, node)));
        let readings = self.values.iter_mut().chain(self.concentrations.iter_mut().flatten());
        places.extend(readings.map(|node| (Part::Readings, node)));
        let excerpts =
            self.excerpts.iter_mut().flat_map(|it| std::iter::once(&mut it.value).chain(&mut it.lag));
        let weights = self.flows.iter_mut().filter_map(Flow::math);
        let of_totals = self.totals.iter_mut().chain(self.slow_and_fast.iter_mut().flatten());
        places.extend(of_totals.chain(excerpts).chain(weights).map(|node| (Part::Jumps, node)));
        places
            .extend(self.constraints.iter_mut().map(|constraint| (Part::Conditions, &mut constraint.holds)));
        for Event { trigger, comparisons, delay, priority, assignments, .. } in &mut self.events {
            places.push((Part::Conditions, trigger));
            let parts = comparisons.iter_mut().flat_map(|it| [&mut it.below, &mut it.above, &mut it.holds]);
            places.extend(parts.map(|node| (Part::Jumps, node)));
            let values = assignments.iter_mut().map(|assignment| &mut assignment.1);
            places.extend(values.chain(delay).chain(priority).map(|node| (Part::Jumps, node)));
        }
        let functions = self.switches.iter_mut().map(|switch| &mut switch.function);
        places.extend(functions.chain(&mut self.slide_margins).map(|node| (Part::Roots, node)));
        places.into_iter().filter(|place| parts.contains(&place.0)).map(|place| place.1).collect()
    }
}
