//! The rates and the Jacobian of a run at other states than its own, with the modes as they are.

use kinetra_expr::Variation;
use kinetra_solve::Link;

use super::run::Run;

/// The row, the column and the value of each entry of a Jacobian.
pub(super) type Entries = Vec<(usize, usize, f64)>;

impl Run<'_> {
    /// Whether the states alone decide the future, by differential equations.
    pub fn is_autonomous_ode(&self) -> bool {
        let equations = &self.code.equations;
        let is_timed = |node| equations.graph.variation(node).intersects(Variation::TIME | Variation::PAST);
        self.code.is_autonomous
            && self.code.is_plain()
            && self.layout.lookups.is_empty()
            && self.layout.differential == self.layout.states.len()
            && !equations.switches.iter().any(|switch| is_timed(switch.function))
    }

    /// How each dependent state follows the others.
    pub fn links(&self) -> Vec<Link> {
        let model = &self.plan.expect("only a plan seeks a steady state").model;
        let state = |symbol: usize| model.symbols().slot_of(symbol) - self.layout.states.start;
        let link = |dependent: &kinetra_model::Dependent| {
            (
                state(dependent.symbol),
                dependent.others.iter().map(|&(it, weight)| (state(it), weight)).collect(),
            )
        };
        model.conservation_in(&self.slots).dependents.iter().map(link).collect()
    }

    pub fn rates_at(&mut self, states: &[f64]) -> Vec<f64> {
        let mut slots = self.slots.clone();
        slots[self.layout.states.clone()].copy_from_slice(states);
        self.evaluator.run(self.code.probes.rates.program(&self.code), [&slots, &[], &[]]).to_vec()
    }

    pub fn jacobian_at(&mut self, states: &[f64]) -> Entries {
        let constants = self.evaluator.run(&self.code.constants, [&self.slots, &[], &[]]).to_vec();
        let clock = [self.slots[self.layout.time]];
        let values = self.evaluator.run(&self.code.jacobian, [&constants, states, &clock]);
        let places = self.code.lu.pattern().entries.iter();
        places.zip(values).map(|(&(row, column), &value)| (row, column, value)).collect()
    }

    /// Whether, to first order, every switch keeps its mode within `radii` of `states`.
    pub fn keeps_modes(&mut self, states: &[f64], radii: &[f64]) -> bool {
        if self.latches.is_empty() {
            return true;
        }
        let mut slots = self.slots.clone();
        slots[self.layout.states.clone()].copy_from_slice(states);
        slots[self.layout.slacks.clone()].copy_from_slice(radii);
        slots[self.layout.relative_slack] = 0.0;
        let [values, margins] = [&self.code.probes.functions, &self.code.probes.slacks]
            .map(|probe| self.evaluator.run(probe.program(&self.code), [&slots, &[], &[]]).to_vec());
        let equations = &self.code.equations;
        (0..self.latches.len()).filter(|&it| equations.graph.varies(equations.switches[it].function)).all(
            |it| {
                let cell = self.thresholds(it);
                cell.lower < values[it] - margins[it] && values[it] + margins[it] < cell.upper
            },
        )
    }
}
