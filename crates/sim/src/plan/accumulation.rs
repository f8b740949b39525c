//! Which values may grow without end, such as the drug in urine, while the rest of a model is periodic.
//!
//! The numbers cannot tell: a compartment that fills slowly enough looks like one that only collects. The
//! equations can, since the content of a compartment has a say in its own rate.

use kinetra_expr::Node;
use kinetra_model::{Equations, Role, Target};

use crate::model::Model;

/// For each slot, the slots that its future depends on.
pub(super) struct Dependence<'m> {
    model: &'m Model,
    equations: &'m Equations,
    reads: Vec<Vec<usize>>,
}

impl<'m> Dependence<'m> {
    pub fn new(model: &'m Model) -> Self {
        let (equations, layout) = (model.equations(), &model.structure().layout);
        let mut reads = vec![Vec::new(); layout.slot_count()];
        let mut add = |slot: usize, nodes: &[Node]| reads[slot].extend(equations.graph.inputs(nodes));
        layout.states.clone().zip(&equations.rates).for_each(|(slot, &rate)| add(slot, &[rate]));
        layout
            .modes
            .clone()
            .zip(&equations.switches)
            .for_each(|(slot, switch)| add(slot, &[switch.function]));
        for event in &equations.events {
            for &(target, value) in &event.assignments {
                let nodes = [Some(value), Some(event.trigger), event.delay, event.priority];
                let slot = model.symbols().slot_of(target.symbol);
                add(slot, &nodes.into_iter().flatten().collect::<Vec<_>>());
            }
        }
        Self { model, equations, reads }
    }

    /// Splits the symbols that a regimen moves into those that must settle and the passive ones, which no
    /// feedback loop and none of `factors` depends on, or which the user has declared `accumulating`.
    pub fn partition(
        &self,
        dosed: &[usize],
        factors: impl Iterator<Item = Target>,
        accumulating: &[usize],
    ) -> (Vec<usize>, Vec<usize>) {
        let symbols = self.model.symbols();
        let factors: Vec<Node> = factors.filter_map(|factor| self.equations.value_of(factor)).collect();
        let mut readers = vec![0_usize; self.reads.len()];
        for &slot in self.reads.iter().flatten().chain(&self.equations.graph.inputs(&factors)) {
            readers[slot] += 1;
        }
        let mut unread: Vec<usize> = (0..readers.len()).filter(|&slot| readers[slot] == 0).collect();
        while let Some(slot) = unread.pop() {
            for &read in &self.reads[slot] {
                readers[read] -= 1;
                unread.extend((readers[read] == 0).then_some(read));
            }
        }
        let moves = |symbol: &usize| match symbols[*symbol].role {
            Role::Fixed => dosed.contains(symbol),
            role => role.is_settable(),
        };
        (0..symbols.len()).filter(moves).partition(|symbol| {
            symbols[*symbol].slot.is_some_and(|slot| readers[slot] > 0) && !accumulating.contains(symbol)
        })
    }
}
