//! Brings what follows from the other slots up to date: lookups, modes and algebraic states.

use kinetra_model::{Initial, Role};
use kinetra_solve::{AlgebraicSystem, solve_algebraic};

use super::history::History;
use super::modes::Latch;
use super::run::Run;
use crate::error::Result;

/// Modes and algebraic states decide each other. This many rounds without agreement are an error.
const MAX_ROUNDS: usize = 100;
/// An algebraic state that is this close to the solution, in tolerances, is left as it is. So a switch
/// on it does not take the last bits of Newton's method for a jump.
const NEGLIGIBLE: f64 = 1e-3;

impl Run<'_> {
    /// Initial assignments may read what algebraic rules determine, and the other way round.
    pub fn start_from(&mut self, givens: &mut [f64]) -> Result<()> {
        let symbols = &self.compiled.structure.symbols;
        let algebraic = || self.layout.algebraic().filter_map(|slot| self.layout.symbol_at(slot));
        let unknowns: Vec<usize> =
            algebraic().filter(|&symbol| symbols[symbol].role == Role::Algebraic).collect();
        for _ in 0..MAX_ROUNDS {
            self.apply_givens(givens);
            let assigned = (!unknowns.is_empty()).then(|| self.slots.clone());
            self.widen_slacks();
            self.latches.fill(Latch::default());
            self.history = History::new(&self.code, &self.slots, Some(givens));
            self.forget_epochs();
            self.settle_after_jump()?;
            let mut has_moved = false;
            for (entry, slot) in
                unknowns.iter().filter_map(|&symbol| Some((&symbols[symbol], symbols[symbol].slot?)))
            {
                has_moved |= assigned.as_ref().is_some_and(|assigned| assigned[slot] != self.slots[slot]);
                Initial::give(givens, slot, entry.form, self.slots[slot]);
            }
            if !has_moved {
                return Ok(());
            }
        }
        Err(self.failure("the initial assignments and the algebraic rules read each other and do not agree; state a value directly"))
    }

    pub fn settle_after_jump(&mut self) -> Result<()> {
        if let Some(history) = &mut self.history {
            history.note_jump(0);
        }

        if self.layout.totals.is_empty() {
            return self.settle();
        }
        let (totals, slots) = (self.probe(|probes| &probes.totals).to_vec(), self.layout.totals.clone());
        self.slots[slots].copy_from_slice(&totals);
        self.settle()?;
        // A model that is only loaded shows the values of its file.
        if self.plan.is_some() { self.relax() } else { Ok(()) }
    }

    pub fn settle(&mut self) -> Result<()> {
        for _ in 0..MAX_ROUNDS + self.latches.len() {
            self.look_back();
            if !self.relatch() && !self.solve_algebraic_states()? {
                return Ok(());
            }
        }
        Err(self.failure(
            "the conditions of the model and its algebraic rules or delays contradict each other; check them",
        ))
    }

    /// Says whether any moved.
    pub fn solve_algebraic_states(&mut self) -> Result<bool> {
        let slots = self.layout.algebraic();
        if slots.is_empty() {
            return Ok(false);
        }
        let old = self.slots[slots.clone()].to_vec();
        let mut new = old.clone();
        let is_solved = solve_algebraic(self, &mut new);
        for (unknown, (new, &old)) in new.iter_mut().zip(&old).enumerate() {
            if !is_solved || (*new - old).abs() <= NEGLIGIBLE * self.tolerance(unknown, old) {
                *new = old;
            }
        }
        self.set_unknowns(&new);
        if is_solved {
            return Ok(new != old);
        }
        let ids = self.list_symbols(
            slots.skip(self.layout.totals.len()).filter_map(|slot| self.layout.symbol_at(slot)),
        );
        let remedy = "check that there is one, and give initial values near it";
        Err(self.failure(format!("the algebraic rules have no solution nearby for {ids}; {remedy}")))
    }

    fn set_unknowns(&mut self, unknowns: &[f64]) {
        self.slots[self.layout.states.end - unknowns.len()..self.layout.states.end].copy_from_slice(unknowns);
        self.look_back();
    }
}

impl AlgebraicSystem for Run<'_> {
    fn residuals(&mut self, unknowns: &[f64], residuals: &mut [f64]) {
        self.set_unknowns(unknowns);
        residuals.copy_from_slice(self.probe(|probes| &probes.residuals));
    }

    fn jacobian(&mut self, unknowns: &[f64]) -> Vec<(usize, usize, f64)> {
        self.set_unknowns(unknowns);
        let (lu, first) = (self.code.lu.clone(), self.layout.differential);
        let entries = lu.pattern().entries.iter().filter(|(row, column)| *row.min(column) >= first);
        let values = self.probe(|probes| &probes.algebraic_jacobian);
        entries.zip(values).map(|((row, column), &value)| (row - first, column - first, value)).collect()
    }

    fn tolerance(&self, unknown: usize, value: f64) -> f64 {
        self.absolute_tolerances[self.layout.differential + unknown] + self.relative_tolerance * value.abs()
    }
}
