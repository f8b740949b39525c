//! Expressions that are evaluated inside a step, from the few states that they read.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use kinetra_expr::{Graph, Node, Term, Variation};
use kinetra_kernel::Program;
use kinetra_model::Layout;

use super::code::{Code, on_clock};
use super::derivatives::Partials;
use super::lower::Stages;
use crate::model::Model;
use crate::plan::Plan;
use crate::recording::{Column, LEAST_TIMED_STRETCHES, Recording};

pub(super) struct Readout {
    /// From the slots of a run to the constants of `program`.
    pub constants: Arc<Program>,
    /// Reads the constants, the components and the clock.
    pub program: Arc<Program>,
    /// The states that it needs. With delays that is all, since the past is looked up from them.
    pub components: Vec<usize>,
    /// Whether an output other than the time itself reads the time or the past.
    is_timed: bool,
    /// Whether an output is the time itself.
    pub has_time: bool,
}

impl Readout {
    pub fn new(graph: &Graph, roots: &[Node], layout: &Layout) -> Self {
        Self::with_more(graph, roots, layout, |_, _| ()).0
    }

    /// `more` may add programs that share the constants; it is told the components.
    pub fn with_more<T>(
        graph: &Graph,
        roots: &[Node],
        layout: &Layout,
        more: impl FnOnce(&mut Stages, &[usize]) -> T,
    ) -> (Self, T) {
        let slots =
            if layout.lookups.is_empty() { graph.inputs(roots) } else { layout.states.clone().collect() };
        let states = slots.into_iter().filter(|slot| layout.states.contains(slot));
        let components: Vec<usize> = states.map(|slot| slot - layout.states.start).collect();
        let mut stages = Stages::exact();
        let program = stages.varying(graph, roots, |slot| place(layout, &components, slot));
        let more = more(&mut stages, &components);
        let reads_time = |&root: &Node| graph.variation(root).intersects(Variation::TIME | Variation::PAST);
        let is_timed =
            roots.iter().any(|root| reads_time(root) && graph.term(*root) != Term::Input(layout.time));
        let has_time = roots.iter().any(|&root| graph.term(root) == Term::Input(layout.time));
        (Self { constants: stages.constants(graph), program, components, is_timed, has_time }, more)
    }

    /// The longest time over which a few samples can be trusted to show what the outputs do.
    pub fn longest_stretch(&self, plan: &Plan) -> f64 {
        if self.is_timed {
            (plan.clock.end - plan.clock.start) / LEAST_TIMED_STRETCHES
        } else {
            f64::INFINITY
        }
    }
}

/// The buffer and the index at which a readout finds a varying slot.
pub(super) fn place(layout: &Layout, components: &[usize], slot: usize) -> (usize, usize) {
    if layout.states.contains(&slot) {
        (1, components.partition_point(|&component| component < slot - layout.states.start))
    } else {
        on_clock(layout, slot)
    }
}

/// The readout of a recording, for each variant of the equations that it was needed for.
#[derive(Default)]
pub(crate) struct Readouts {
    plain: OnceLock<Arc<Readout>>,
    variants: Mutex<Vec<(Weak<Code>, Arc<Readout>)>>,
    partials: OnceLock<Partials>,
}

impl Readouts {
    /// The partial derivatives of the columns, in the model's own equations.
    pub(super) fn partials_of<'a>(recording: &'a Recording, model: &Model) -> &'a Partials {
        recording.readouts.partials.get_or_init(|| {
            let (graph, roots) = columns(recording, model, &model.compiled().code);
            Partials::new(&graph, &roots)
        })
    }

    pub(super) fn of(recording: &Recording, model: &Model, code: &Arc<Code>) -> Arc<Readout> {
        let (Self { plain, variants, .. }, make) =
            (&recording.readouts, || Arc::new(compile(recording, model, code)));
        if code.is_plain() {
            return plain.get_or_init(make).clone();
        }
        let mut variants = variants.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = variants.iter().find(|(of, _)| of.as_ptr() == Arc::as_ptr(code)) {
            return known.clone();
        }
        let readout = make();
        variants.retain(|(of, _)| of.strong_count() > 0);
        variants.push((Arc::downgrade(code), readout.clone()));
        readout
    }
}

fn compile(recording: &Recording, model: &Model, code: &Code) -> Readout {
    let (graph, roots) = columns(recording, model, code);
    Readout::new(&graph, &roots, &code.layout)
}

fn columns<'a>(recording: &Recording, model: &Model, code: &'a Code) -> (Cow<'a, Graph>, Vec<Node>) {
    let selections: Vec<_> = recording.selections().collect();
    let (mut graph, nodes) = code.expressions(model, &selections);
    let (mut next, mut roots) = (0, Vec::new());
    for column in &recording.columns {
        let inputs = &nodes[next..];
        let (root, count) = match column {
            Column::Selection(_) => (inputs[0], 1),
            Column::Formula(formula) => (formula.graft(graph.to_mut(), inputs), formula.inputs.len()),
        };
        roots.push(root);
        next += count;
    }
    (graph, roots)
}
