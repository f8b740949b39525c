//! The reduced model, in which each dependent species follows from totals and from the other species.
//!
//! It has as many totals as dependent species, so a total takes the place of each among the states, and the
//! layout stays. Nothing but infusions moves a total.

use kinetra_expr::{Binary, Graph, Node, Term, Variation};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::equations::{Equations, Part};
use crate::layout::Layout;
use crate::roles::Role;
use crate::symbols::Symbols;
use crate::{Conservation, Dependent, Moiety};

/// A value as a weighted sum of slots.
#[derive(Clone, Debug)]
pub struct SlotSum {
    /// Where the value is kept.
    pub slot: usize,
    /// Slots and their weights.
    pub terms: Vec<(usize, f64)>,
}

/// The change of states between the full model and the reduced one. Both lists have the same slots.
#[derive(Clone, Debug)]
pub struct Reduction {
    /// Each total, from the slots of the full model.
    pub totals: Vec<SlotSum>,
    /// Each dependent amount, from the slots of the reduced model.
    pub dependents: Vec<SlotSum>,
    /// The index of the moiety of each total.
    moieties: Vec<usize>,
}

impl Reduction {
    /// Leaves out the moieties that cannot be reduced: those with a species of a fast reaction, which has totals
    /// of its own, and those with a dependent species whose past a delay reads.
    pub fn new(conservation: &Conservation, symbols: &Symbols, equations: &Equations) -> Self {
        let slot_of = |symbol: usize| symbols.slot_of(symbol);
        let is_delayed = |symbol| equations.lookups.iter().any(|lookup| lookup.slot == slot_of(symbol));
        let is_slow =
            |moiety: &Moiety| moiety.terms.iter().all(|term| symbols[term.0].role == Role::Reacting);
        let (moieties, dependents) = closed_part(conservation, is_slow, |it| !is_delayed(it.symbol));

        let places: FxHashMap<usize, usize> =
            moieties.iter().copied().zip(dependents.iter().map(|it| slot_of(it.symbol))).collect();
        let in_slots = |&(symbol, weight): &(usize, f64)| (slot_of(symbol), weight);
        let total = |moiety: &usize| SlotSum {
            slot: places[moiety],
            terms: conservation.moieties[*moiety].terms.iter().map(in_slots).collect(),
        };
        let amount = |dependent: &Dependent| {
            let totals = dependent.totals.iter().map(|(moiety, weight)| (places[moiety], *weight));
            let terms = totals.chain(dependent.others.iter().map(in_slots)).collect();
            SlotSum { slot: slot_of(dependent.symbol), terms }
        };
        Self {
            totals: moieties.iter().map(total).collect(),
            dependents: dependents.into_iter().map(amount).collect(),
            moieties,
        }
    }
}

/// The most moieties and dependent species that pass their tests and refer to none that is left out.
fn closed_part(
    conservation: &Conservation,
    admits_moiety: impl Fn(&Moiety) -> bool,
    admits_dependent: impl Fn(&Dependent) -> bool,
) -> (Vec<usize>, Vec<&Dependent>) {
    let mut has_moiety: Vec<bool> = conservation.moieties.iter().map(admits_moiety).collect();
    loop {
        let stays =
            |it: &&Dependent| admits_dependent(it) && it.totals.iter().all(|total| has_moiety[total.0]);
        let (kept, left_out): (Vec<_>, Vec<_>) = conservation.dependents.iter().partition(stays);
        let left_out: FxHashSet<usize> = left_out.into_iter().map(|it| it.symbol).collect();
        let mut is_closed = true;
        for (has_it, moiety) in has_moiety.iter_mut().zip(&conservation.moieties) {
            if *has_it && moiety.terms.iter().any(|term| left_out.contains(&term.0)) {
                (*has_it, is_closed) = (false, false);
            }
        }
        if is_closed {
            return ((0..has_moiety.len()).filter(|&moiety| has_moiety[moiety]).collect(), kept);
        }
    }
}

impl Equations {
    /// The equations of the reduced model, and the expression of each dependent amount in them.
    pub fn reduced(&self, reduction: &Reduction, layout: &Layout) -> (Self, Vec<Node>) {
        let mut reduced = self.clone();
        let amount = |dependent: &SlotSum| {
            let graph = &mut reduced.graph;
            let sum =
                weighted_sum(graph, &dependent.terms, |graph, slot| graph.input(slot, Variation::STATE));
            let remainder = graph.input(layout.remainder_of(dependent.slot), Variation::NONE);
            graph.add(sum, remainder)
        };
        let amounts: Vec<Node> = reduction.dependents.iter().map(amount).collect();
        let by_input: FxHashMap<Term, Node> =
            reduction.dependents.iter().map(|it| Term::Input(it.slot)).zip(amounts.iter().copied()).collect();
        reduced.transform(&Part::ALL, |graph, roots| {
            graph.rewrite(roots, |graph, node| by_input.get(&graph.term(node)).copied().unwrap_or(node))
        });
        let inflow = |graph: &mut Graph, slot| graph.input(layout.inflow_into(slot), Variation::NONE);
        for total in &reduction.totals {
            reduced.rates[total.slot - layout.states.start] =
                weighted_sum(&mut reduced.graph, &total.terms, inflow);
        }
        reduced.held_totals =
            reduction.moieties.iter().copied().zip(reduction.totals.iter().map(|it| it.slot)).collect();
        (reduced, amounts)
    }
}

fn weighted_sum(
    graph: &mut Graph,
    terms: &[(usize, f64)],
    input: impl Fn(&mut Graph, usize) -> Node,
) -> Node {
    let weighted = |&(slot, weight): &(usize, f64)| {
        let value = input(graph, slot);
        graph.with_number(Binary::Mul, value, weight)
    };
    let terms: Vec<Node> = terms.iter().map(weighted).collect();
    graph.sum(&terms)
}
