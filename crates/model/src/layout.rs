//! The order of the values in the flat vector of a run.

use std::ops::Range;

use kinetra_expr::{Graph, Node, Unary, Variation};

use crate::roles::Role;
use crate::symbols::Symbols;

/// The slots of a run:
///
/// ```text
/// fixed | event targets | time | rate rules | reacting | totals | equilibrated | algebraic
///       | inflows | remainders | slacks | running | lookups | modes
/// ```
///
/// An input of the equations is the index of a slot.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The slot of the time.
    pub time: usize,
    /// The vector `y` of the integrator.
    pub states: Range<usize>,
    /// How many states, at the front, have a differential equation.
    pub differential: usize,
    /// For each equilibrated species, a sum of amounts. Fast reactions leave as many of them unchanged as can be.
    pub totals: Range<usize>,
    /// For each state, the rate at which infusions add to its extensive value.
    pub inflows: Range<usize>,
    /// For each state that the reduced model computes from totals, what rounding them has taken from it.
    pub remainders: Range<usize>,
    /// For each state, how far integration error may carry it from its true value.
    pub slacks: Range<usize>,
    /// The part of that slack which is proportional to the state.
    pub relative_slack: usize,
    /// 1, but 0 while nothing slow goes on: before the start, and while fast reactions find their equilibrium.
    pub running: usize,
    /// The values that delays fetch from the past.
    pub lookups: Range<usize>,
    /// The latched mode of each switch.
    pub modes: Range<usize>,
    /// The symbol in each slot up to the last state. A total counts as its species.
    symbols: Vec<Option<usize>>,
}

impl Layout {
    /// Gives each stored symbol its slot.
    pub(crate) fn new(symbols: &mut Symbols) -> Self {
        let mut slots = Vec::new();
        let append = |slots: &mut Vec<_>, roles: &[Role]| {
            let start = slots.len();
            for &role in roles {
                slots.extend((0..symbols.len()).filter(|&symbol| symbols[symbol].role == role).map(Some));
            }
            start..slots.len()
        };
        let time = append(&mut slots, &[Role::Fixed, Role::EventTarget]).end;
        slots.push(None);
        append(&mut slots, &[Role::RateRule, Role::Reacting]);
        let totals = append(&mut slots, &[Role::Equilibrated]);
        let states = time + 1..append(&mut slots, &[Role::Equilibrated, Role::Algebraic]).end;
        for (slot, symbol) in slots.iter().enumerate() {
            if let Some(symbol) = symbol {
                symbols.list[*symbol].slot = Some(slot);
            }
        }
        let inflows = states.end..states.end + states.len();
        let remainders = inflows.end..inflows.end + states.len();
        let slacks = remainders.end..remainders.end + states.len();
        let (relative_slack, running, end) = (slacks.end, slacks.end + 1, slacks.end + 2);
        let differential = totals.end - states.start;
        let (lookups, modes) = (end..end, end..end);
        Self {
            time,
            states,
            differential,
            totals,
            inflows,
            remainders,
            slacks,
            relative_slack,
            running,
            lookups,
            modes,
            symbols: slots,
        }
    }

    pub(crate) fn reserve_lookups(&mut self, count: usize) {
        self.lookups.end = self.lookups.start + count;
        self.modes = self.lookups.end..self.lookups.end;
    }

    pub(crate) fn reserve_modes(&mut self, count: usize) {
        self.modes.end = self.modes.start + count;
    }

    /// The length of the vector.
    pub fn slot_count(&self) -> usize {
        self.modes.end
    }

    /// The slots of the states that have no differential equation.
    pub fn algebraic(&self) -> Range<usize> {
        self.states.start + self.differential..self.states.end
    }

    /// The symbol in `slot`. A total counts as its species.
    pub fn symbol_at(&self, slot: usize) -> Option<usize> {
        self.symbols.get(slot).copied().flatten()
    }

    /// The slot of the inflow into the state in `slot`.
    pub fn inflow_into(&self, slot: usize) -> usize {
        self.inflows.start + (slot - self.states.start)
    }

    /// The slot of the remainder of the state in `slot`.
    pub fn remainder_of(&self, slot: usize) -> usize {
        self.remainders.start + (slot - self.states.start)
    }

    /// The part of the slack of the state in `slot` that does not depend on its value.
    pub(crate) fn absolute_slack(&self, graph: &mut Graph, slot: usize) -> Node {
        graph.input(self.slacks.start + (slot - self.states.start), Variation::NONE)
    }

    /// The slack of the state in `slot` when it has the value in `value_slot`, which may be a past one.
    pub fn slack_of(&self, graph: &mut Graph, slot: usize, value_slot: usize) -> Node {
        let (absolute, relative) =
            (self.absolute_slack(graph, slot), graph.input(self.relative_slack, Variation::NONE));
        let value = graph.input(value_slot, self.variation(value_slot));
        let magnitude = graph.unary(Unary::Abs, value);
        let proportional = graph.mul(relative, magnitude);
        graph.add(absolute, proportional)
    }

    /// How the value in `slot` changes while an integrator steps.
    pub fn variation(&self, slot: usize) -> Variation {
        match slot {
            _ if slot == self.time => Variation::TIME,
            _ if self.states.contains(&slot) => Variation::STATE,
            _ if self.lookups.contains(&slot) => Variation::PAST,
            _ => Variation::NONE,
        }
    }
}
