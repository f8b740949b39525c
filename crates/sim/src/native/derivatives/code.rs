//! The programs that differentiate a model. They are made on first use.

use std::sync::Arc;

use kinetra_expr::{Graph, Node, Term, Variation};
use kinetra_kernel::Program;
use kinetra_model::Layout;
use kinetra_solve::Forcing;

use super::partials::{Partials, copy_with_leaves, entries_of};
use crate::engine::EventMath;
use crate::native::code::{Compiled, Probe};
use crate::native::lower::{Stages, probe};

pub(in crate::native) struct DerivativeCode {
    /// Of the slots that the initialization computes, by the givens.
    pub(super) initial: Partials,
    pub forcing: Arc<Forcing>,
    /// From the slots to the constants that the forcing reads.
    pub(super) constants: Arc<Program>,
    pub(super) of_constants: Partials,
    pub(super) sizes: Partials,
    pub(super) residuals: Partials,
    /// By switch, of its function.
    pub(super) switches: Vec<Partials>,
    /// By event and by [`EventMath`].
    pub(super) events: Vec<[Partials; 3]>,
    /// By event, the slots that its trigger reads.
    pub(super) triggers: Vec<Vec<usize>>,
}

impl Compiled {
    pub(in crate::native) fn derivative_code(&self) -> &DerivativeCode {
        self.derivative_code.get_or_init(|| DerivativeCode::new(self))
    }

    /// What the model has that a run cannot be differentiated through.
    pub fn obstacle_to_derivatives(&self) -> Option<&'static str> {
        let (layout, initial) = (&self.structure.layout, &self.structure.initial);
        let algebraic = layout.algebraic();
        let reads_algebraic = || {
            let others = initial.computed.iter().filter(|(slot, _)| !algebraic.contains(slot));
            let roots: Vec<Node> = others.map(|&(_, node)| node).collect();
            initial.graph.inputs(&roots).iter().any(|slot| algebraic.contains(slot))
        };
        if !layout.lookups.is_empty() {
            Some("the model has delays")
        } else if !layout.totals.is_empty() {
            Some("the model has fast reactions")
        } else if !algebraic.is_empty() && reads_algebraic() {
            Some("an initial value of the model reads what an algebraic rule determines")
        } else {
            None
        }
    }
}

impl DerivativeCode {
    fn new(compiled: &Compiled) -> Self {
        let (code, initial) = (&compiled.code, &compiled.structure.initial);
        let (equations, probes) = (&code.equations, &code.probes);
        let computed: Vec<Node> = initial.computed.iter().map(|entry| entry.1).collect();
        let mut graph = equations.graph.clone();
        let rates = graph.gather_constant_factors(&equations.rates);
        let (forcing, constants) = forcing(&graph, &rates, &code.layout);
        let of_probe = |probe: &Probe| Partials::new(&graph, &probe.roots);
        let of_event = |event| {
            [EventMath::Delay, EventMath::Priority, EventMath::Assignments]
                .map(|math| of_probe(probes.of_event(event, math)))
        };
        Self {
            initial: Partials::new(&initial.graph, &computed),
            forcing: Arc::new(forcing),
            constants: probe(&graph, &constants),
            of_constants: Partials::new(&graph, &constants),
            sizes: of_probe(&probes.sizes),
            residuals: of_probe(&probes.residuals),
            switches: equations.switches.iter().map(|it| Partials::new(&graph, &[it.function])).collect(),
            events: (0..equations.events.len()).map(of_event).collect(),
            triggers: equations.events.iter().map(|event| graph.inputs(&[event.trigger])).collect(),
        }
    }
}

/// The partial derivatives of `rates` by their largest parts that are constant between restarts, and those parts.
///
/// So one program serves any choice of parameters, and mass action has one entry for each species that it moves.
fn forcing(graph: &Graph, rates: &[Node], layout: &Layout) -> (Forcing, Vec<Node>) {
    /// Marks the constants in the copy. It is free, since a model with delays is not differentiated.
    const CONSTANT: Variation = Variation::PAST;
    let (first_constant, mut constants) = (layout.slot_count(), Vec::new());
    let leaf = |node| match graph.term(node) {
        Term::Input(slot) if graph.varies(node) => (slot, graph.variation(node)),
        _ => {
            constants.push(node);
            (first_constant + constants.len() - 1, CONSTANT)
        }
    };
    let (mut copy, rates) = copy_with_leaves(graph, rates, |node| !graph.varies(node), leaf);
    let (mut entries, partials) = entries_of(&mut copy, &rates, CONSTANT);
    entries.iter_mut().for_each(|(_, input)| *input -= first_constant);
    let place = |input: usize| match input.checked_sub(first_constant) {
        Some(constant) => (0, constant),
        None if input == layout.time => (2, 0),
        None => (1, input - layout.states.start),
    };
    (Forcing { program: Stages::fused().varying(&copy, &partials, place), entries }, constants)
}
