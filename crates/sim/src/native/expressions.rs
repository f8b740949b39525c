//! The expressions of selections, over the slots of a run.

use std::borrow::Cow;

use kinetra_expr::{Binary, Graph, Node, Term, Unary, Variation};
use kinetra_model::{Equations, Layout, Role, Target};
use rustc_hash::FxHashMap;

use super::code::Code;
use super::lower::INITIAL;
use crate::model::Model;
use crate::selection::{Reading, Selection, particles_per_extent};

/// The rates of the symbols of one variant of the equations.
pub(super) struct Derivatives {
    /// That of the equations, continued.
    graph: Graph,
    /// By symbol, of its extensive value and of its concentration.
    rates: Vec<Option<Node>>,
}

impl Derivatives {
    fn new(mut equations: Equations, layout: &Layout) -> Self {
        let readings = equations.values.iter().zip(&equations.concentrations);
        let nodes: Vec<Node> =
            readings.flat_map(|(&value, concentration)| [value, concentration.unwrap_or(value)]).collect();
        let rates = equations.implicit_time_derivatives(&nodes, layout);
        Self { graph: equations.graph, rates }
    }

    fn of(&self, Target { symbol, form }: Target) -> Option<Node> {
        self.rates[2 * symbol + form as usize]
    }
}

impl Code {
    fn derivatives(&self) -> &Derivatives {
        self.derivatives.get_or_init(|| Derivatives::new(self.equations.clone(), &self.layout))
    }

    pub fn has_rate(&self, target: Target) -> bool {
        self.derivatives().of(target).is_some()
    }

    /// A graph that has all of `selections`, and their nodes.
    pub(super) fn expressions(&self, model: &Model, selections: &[Selection]) -> (Cow<'_, Graph>, Vec<Node>) {
        let at_hand = |selection: &Selection| match *selection {
            Selection::Time => Some(self.equations.time),
            Selection::Value(target) => self.equations.value_of(target),
            Selection::Derived(_) | Selection::Initial(_) => None,
        };
        if let Some(nodes) = selections.iter().map(at_hand).collect() {
            return (Cow::Borrowed(&self.equations.graph), nodes);
        }
        let mut graph = Graph::default();
        let mut transient = Copier::new(model, self, false);
        // A run is initialized in the model's own equations.
        let mut initial = Copier::new(model, &model.compiled().code, true);
        let node = |selection: &Selection| {
            let copier = if selection.is_initial() { &mut initial } else { &mut transient };
            copier.reading(&mut graph, selection.reading()).unwrap_or_else(|| graph.number(f64::NAN))
        };
        let nodes = selections.iter().map(node).collect();
        (Cow::Owned(graph), nodes)
    }

    /// The value of one selection from the slots and their initial values, without compiling anything.
    pub fn evaluate(&self, model: &Model, selection: Selection, slots: [&[f64]; 2]) -> f64 {
        let (graph, nodes) = self.expressions(model, &[selection]);
        graph.evaluate(&nodes, |input| slots[input / INITIAL][input % INITIAL])[0]
    }

    /// The value of `target`, also of a model that is still being loaded.
    pub fn value(&self, target: Target, slots: &[f64]) -> f64 {
        let evaluate = |node| self.equations.graph.evaluate(&[node], |slot| slots[slot])[0];
        self.equations.value_of(target).map_or(f64::NAN, evaluate)
    }
}

/// Builds readings in a graph of their own, from copies of the nodes of one variant.
struct Copier<'a> {
    model: &'a Model,
    code: &'a Code,
    is_initial: bool,
    copies: FxHashMap<Node, Node>,
}

impl<'a> Copier<'a> {
    fn new(model: &'a Model, code: &'a Code, is_initial: bool) -> Self {
        Self { model, code, is_initial, copies: FxHashMap::default() }
    }

    fn slot(&self, graph: &mut Graph, slot: usize) -> Node {
        match self.is_initial {
            true => graph.input(INITIAL + slot, Variation::NONE),
            false => graph.input(slot, self.code.layout.variation(slot)),
        }
    }

    fn copy(&mut self, graph: &mut Graph, root: Node) -> Node {
        let source = self.code.derivatives.get().map_or(&self.code.equations.graph, |it| &it.graph);
        for node in source.post_order(&[root], |node| !self.copies.contains_key(&node)) {
            let copy = match source.term(node) {
                _ if self.copies.contains_key(&node) => continue,
                Term::Input(slot) => self.slot(graph, slot),
                term => graph.rebuild(term, |operand| self.copies[&operand]),
            };
            self.copies.insert(node, copy);
        }
        self.copies[&root]
    }

    /// `None` where a variant lacks what the model's own equations have.
    fn reading(&mut self, graph: &mut Graph, reading: Reading) -> Option<Node> {
        let (code, model) = (self.code, self.model);
        let Equations { time, values, events, excerpts, .. } = &code.equations;
        let original = match reading {
            Reading::Time => *time,
            Reading::Value(target) => code.equations.value_of(target)?,
            Reading::RateOfTime => return Some(graph.number(1.0)),
            Reading::Rate(target) => code.derivatives().of(target)?,
            Reading::ParticleFlux(reaction) => {
                let flux = self.copy(graph, values[reaction]);
                return Some(graph.with_number(Binary::Mul, flux, particles_per_extent(model.structure())?));
            }
            Reading::TotalMass(moiety) => {
                return Some(match code.equations.held_totals.iter().find(|held| held.0 == moiety) {
                    Some(&(_, slot)) => self.slot(graph, slot),
                    None => self.amounts(graph, &model.conservation().moieties[moiety].terms),
                });
            }
            Reading::EventTrigger(event) => events[event].trigger,
            Reading::EventDelay(event) => events[event].delay?,
            Reading::EventPriority(event) => events[event].priority?,
            Reading::EventAssignment(event, index) => events[event].assignments[index].1,
            Reading::EventRoot(event, index) => {
                let comparison = &events[event].comparisons[index];
                let [above, below] = [comparison.above, comparison.below].map(|side| self.copy(graph, side));
                return Some(graph.sub(above, below));
            }
            Reading::EventRootState(event, index) => events[event].comparisons[index].holds,
            Reading::Noise(_) | Reading::ParticleNoise(_) | Reading::Propensity { .. } => {
                return self.fluctuation(graph, reading);
            }
            Reading::DependentMass(moiety) => return self.dependent_mass(graph, moiety),
            Reading::Discontinuity(excerpt) | Reading::DelayValue(excerpt) => excerpts[excerpt].value,
            Reading::DelayLag(excerpt) => excerpts[excerpt].lag?,
            Reading::TransitionTime(species) => return self.transition_time(graph, species),
        };
        Some(self.copy(graph, original))
    }

    /// `None` also if it reads a mode that slides.
    fn fluctuation(&mut self, graph: &mut Graph, reading: Reading) -> Option<Node> {
        let (Code { layout, equations, slides, .. }, source) =
            (self.code, self.model.compiled().fluctuations());
        let root = source.get(reading)?.ok()?;
        let mut inputs = FxHashMap::default();
        for slot in source.graph.inputs(&[root]) {
            if slides.iter().any(|slide| layout.modes.start + slide.switch == slot) {
                return None;
            }
            // In the reduced model the slot of a species may hold a total.
            let species =
                layout.symbol_at(slot).filter(|&it| self.model.symbols()[it].role == Role::Reacting);
            let input = match species {
                Some(species) => self.copy(graph, equations.values[species]),
                None => self.slot(graph, slot),
            };
            inputs.insert(slot, input);
        }
        Some(graph.import(&source.graph, root, |slot| inputs[&slot]))
    }

    /// The weighted sum of the amounts of symbols.
    fn amounts(&mut self, graph: &mut Graph, terms: &[(usize, f64)]) -> Node {
        let term = |&(symbol, weight): &(usize, f64)| {
            let amount = self.copy(graph, self.code.equations.values[symbol]);
            graph.with_number(Binary::Mul, amount, weight)
        };
        let terms: Vec<Node> = terms.iter().map(term).collect();
        graph.sum(&terms)
    }

    fn dependent_mass(&mut self, graph: &mut Graph, moiety: usize) -> Option<Node> {
        let dependent = &self.model.conservation().dependents[moiety];
        let mut terms = vec![self.amounts(graph, &dependent.others)];
        for &(moiety, weight) in &dependent.totals {
            let total = self.reading(graph, Reading::TotalMass(moiety))?;
            terms.push(graph.with_number(Binary::Mul, total, weight));
        }
        Some(graph.sum(&terms))
    }

    fn transition_time(&mut self, graph: &mut Graph, species: usize) -> Option<Node> {
        let (code, entry) = (self.code, &self.model.symbols()[species]);
        let target = Target::extensive(species);
        let throughput = if entry.role == Role::Reacting {
            let inflow = self.slot(graph, code.layout.inflow_into(entry.slot?));
            code.equations.throughput(species, inflow, graph, |graph, node| self.copy(graph, node))
        } else {
            self.reading(graph, Reading::Rate(target))?
        };
        let amount = self.reading(graph, Reading::Value(target))?;
        let ratio = graph.div(amount, throughput);
        Some(graph.unary(Unary::Abs, ratio))
    }
}
