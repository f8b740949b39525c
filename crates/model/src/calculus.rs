//! The derivative in time of any expression, split by the reactions and rules that it is due to.
//!
//! This serves the audit of balances, in which equal terms must cancel. So unlike `implicit`, which gives the rate
//! as one number, it keeps the terms apart and eliminates algebraic states without a choice of pivots at run time.

use std::collections::BTreeMap;
use std::ops::Range;

use kinetra_expr::{Binary, Graph, Node, Term, Unary, Variation};
use rustc_hash::FxHashMap;

use crate::Structure;
use crate::equations::Equations;
use crate::roles::Role;
use crate::switches::SwitchKind;
use crate::symbols::{Form, Target};

/// What moves a value. The numbers are symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mover {
    /// A reaction.
    Reaction(usize),
    /// A fast reaction, whose kinetic law is not its rate.
    FastReaction(usize),
    /// A rate rule.
    Rule(usize),
    /// A compartment that changes its size under a concentration with a rate rule.
    Size(usize),
    /// The value reads the time.
    Time,
}

/// One term of a derivative in time, which is `coefficient * rate`.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Motion {
    pub mover: Mover,
    pub coefficient: Node,
    pub rate: Node,
}

/// By slot.
type Partials = BTreeMap<usize, Node>;

/// A copy of the equations of a model, in which more expressions can be built.
pub struct Calculus<'a> {
    /// The rest of the model.
    pub structure: &'a Structure,
    /// The copy.
    pub equations: Equations,
    plain: FxHashMap<Node, Node>,
}

impl<'a> Calculus<'a> {
    /// Copies `equations`.
    pub fn new(structure: &'a Structure, equations: &Equations) -> Self {
        let mut calculus = Self { structure, equations: equations.clone(), plain: FxHashMap::default() };
        for (switch, slot) in equations.switches.iter().zip(structure.layout.modes.clone()) {
            let (function, graph) = (calculus.plain(switch.function), calculus.graph());
            let zero = graph.number(0.0);
            let mode = match switch.kind {
                SwitchKind::Sign => {
                    let above = graph.binary(Binary::Lt, zero, function);
                    let below = graph.binary(Binary::Lt, function, zero);
                    graph.sub(above, below)
                }
                SwitchKind::Floor => graph.unary(Unary::Floor, function),
                SwitchKind::Epoch => zero,
            };
            let latched = graph.input(slot, Variation::NONE);
            calculus.plain.insert(latched, mode);
        }
        calculus
    }

    /// The graph of the copy.
    pub fn graph(&mut self) -> &mut Graph {
        &mut self.equations.graph
    }

    /// `root` as the model states it, with no modes, slacks or infusions. It reads only the time, the stored
    /// symbols and the lookups.
    pub fn plain(&mut self, root: Node) -> Node {
        let (graph, layout) = (&mut self.equations.graph, &self.structure.layout);
        for node in graph.post_order(&[root], |node| !self.plain.contains_key(&node)) {
            let plain = match graph.term(node) {
                _ if self.plain.contains_key(&node) => continue,
                Term::Input(slot) if slot < layout.states.end || layout.lookups.contains(&slot) => node,
                Term::Input(slot) => graph.number(f64::from(slot == layout.running)),
                term => graph.rebuild(term, |operand| self.plain[&operand]),
            };
            self.plain.insert(node, plain);
        }
        self.plain[&root]
    }

    /// The terms of the derivative of `node`, apart from infusions. `None` if it needs the rate of a delayed
    /// value, or a stoichiometry with a delay or a rate in it.
    pub fn motions(&mut self, node: Node) -> Option<Vec<Motion>> {
        let Structure { symbols, layout, network, .. } = self.structure;
        let mut motions = Vec::new();
        for (slot, partial) in self.partials(node)? {
            let Some(symbol) = layout.symbol_at(slot) else {
                let rate = self.graph().number(1.0);
                motions.push(Motion { mover: Mover::Time, coefficient: partial, rate });
                continue;
            };
            if symbols[symbol].role == Role::RateRule {
                let rate = self.equations.rates[slot - layout.states.start];
                motions.push(Motion { mover: Mover::Rule(symbol), coefficient: partial, rate });
                continue;
            }
            for motion in network.motions_of(symbol, symbols, &mut self.equations)? {
                motions.push(Motion { coefficient: self.graph().mul(partial, motion.coefficient), ..motion });
            }
        }
        Some(motions)
    }

    /// The same for the extensive value of `symbol`.
    pub fn motions_of_amount(&mut self, symbol: usize) -> Option<Vec<Motion>> {
        let entry = &self.structure.symbols[symbol];
        let is_ruled = entry.role == Role::RateRule && entry.form == Form::Concentration;
        let Some(compartment) = entry.compartment.filter(|_| is_ruled) else {
            return self.motions(self.equations.values[symbol]);
        };
        let size = self.equations.values[compartment];
        let concentration = self.equations.value_of(Target { symbol, form: Form::Concentration })?;
        let mut motions = self.motions(concentration)?;
        motions.iter_mut().for_each(|it| it.coefficient = self.equations.graph.mul(size, it.coefficient));
        for Motion { coefficient, rate, .. } in self.motions(size)? {
            let coefficient = self.graph().mul(concentration, coefficient);
            motions.push(Motion { mover: Mover::Size(compartment), coefficient, rate });
        }
        Some(motions)
    }

    /// How much `node` rises for each unit that is infused into the state `symbol`, unless it does not.
    pub fn uptake(&mut self, node: Node, symbol: usize) -> Option<Node> {
        let entry = &self.structure.symbols[symbol];
        let partial = *self.partials(node)?.get(&entry.slot?)?;
        let compartment = entry.compartment.filter(|_| entry.stored_form() == Form::Concentration);
        let size = compartment.map(|compartment| self.equations.values[compartment]);
        Some(size.map_or(partial, |size| self.graph().div(partial, size)))
    }

    /// The slots of the states that algebraic rules determine.
    pub fn ruled_slots(&self) -> Range<usize> {
        let layout = &self.structure.layout;
        layout.totals.end + layout.totals.len()..layout.states.end
    }

    /// Whether `node` can jump where a switch does.
    pub fn is_switched(&self, node: Node) -> bool {
        let reads = |roots: &[Node], slots: Range<usize>| {
            self.equations.graph.inputs(roots).iter().any(|slot| slots.contains(slot))
        };
        let modes = &self.structure.layout.modes;
        reads(&[node], modes.clone())
            || (reads(&[node], self.ruled_slots()) && reads(self.algebraic_rules(), modes.clone()))
    }

    /// Whether `node` can jump inside a step, where no switch sees it.
    pub fn hides_jump(&self, node: Node) -> bool {
        let (graph, slacks) = (&self.equations.graph, &self.structure.layout.slacks);
        // The comparisons that forgive roundoff leave their value continuous.
        let forgives = |node| graph.inputs(&[node]).iter().any(|slot| slacks.contains(slot));
        graph.post_order(&[node], |node| graph.varies(node)).into_iter().any(|node| match graph.term(node) {
            Term::Binary(function, ..) => function.is_comparison() && graph.varies(node) && !forgives(node),
            Term::Unary(Unary::Floor, _) => graph.varies(node),
            _ => false,
        })
    }

    fn algebraic_rules(&self) -> &[Node] {
        &self.equations.rates[self.ruled_slots().start - self.structure.layout.states.start..]
    }

    /// The gradient of `node` while the algebraic rules hold, by Gaussian elimination of their states.
    fn partials(&mut self, node: Node) -> Option<Partials> {
        let (mut own, ruled) = (self.gradients(&[node]).pop()?, self.ruled_slots());
        let mut rules = Vec::new();
        if own.range(ruled.clone()).next().is_some() {
            let residuals = self.algebraic_rules().to_vec();
            rules = self.gradients(&residuals);
        }
        while let Some((&slot, _)) = own.range(ruled.clone()).next() {
            let holders = (0..rules.len()).filter(|&rule| rules[rule].contains_key(&slot));
            let mut pivot =
                rules.swap_remove(holders.min_by_key(|&it| rules[it].range(ruled.clone()).count())?);
            let (leading, graph) = (pivot.remove(&slot)?, self.graph());
            for row in rules.iter_mut().chain([&mut own]) {
                let Some(multiple) = row.remove(&slot).map(|it| graph.div(it, leading)) else { continue };
                for (&other, &partial) in &pivot {
                    let (entry, share) =
                        (row.entry(other).or_insert(graph.number(0.0)), graph.mul(multiple, partial));
                    *entry = graph.sub(*entry, share);
                }
            }
        }
        own.range(self.structure.layout.lookups.clone()).next().is_none().then_some(own)
    }

    fn gradients(&mut self, nodes: &[Node]) -> Vec<Partials> {
        let graph = self.graph();
        let gradients = graph.gradients(nodes, Variation::ANY);
        let counts = |&(_, partial): &(usize, Node)| graph.as_number(partial) != Some(0.0);
        gradients.into_iter().map(|gradient| gradient.into_iter().filter(counts).collect()).collect()
    }
}
