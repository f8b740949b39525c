//! What a run records in place of the model's selections, and what its observer is told.

use std::sync::Arc;

use kinetra_expr::Ast;
use kinetra_units::Unit;

use super::Plan;
use super::output::Schedule;
use crate::error::Result;
use crate::recording::Column;
use crate::selection::parse_settable;

/// For observables and audits.
#[doc(hidden)]
impl Plan {
    /// Replaces the recorded columns by formulas over selections, each with its name and unit.
    pub fn record(&mut self, columns: &[(String, Ast, Option<Unit>)]) -> Result<()> {
        let column = |(name, ast, unit): &(String, Ast, Option<Unit>)| {
            Ok((name.clone(), unit.clone(), Column::new(ast, &self.model)?))
        };
        self.recording = Arc::new(columns.iter().map(column).collect::<Result<_>>()?);
        Ok(())
    }

    /// Drops all output rows, for a run of which only the observer's findings are wanted.
    pub fn without_rows(&mut self) {
        self.schedule = Some(Schedule { rows: Vec::new(), grid_resolution: None });
        self.recording = Arc::new(std::iter::empty().collect());
    }

    /// Sets the formulas that the observer of a point is shown.
    pub fn observe(&mut self, formulas: &[Ast]) -> Result<()> {
        let column = |ast| Ok((String::new(), None, Column::new(ast, &self.model)?));
        self.observed = Some(Arc::new(formulas.iter().map(column).collect::<Result<_>>()?));
        Ok(())
    }

    /// The symbols that infusions go into, in ascending order.
    pub fn infused_symbols(&self) -> Vec<usize> {
        let infusions = self.dosages.iter().filter(|dosage| dosage.duration.is_some());
        let mut symbols: Vec<usize> = infusions.map(|dosage| dosage.target.symbol).collect();
        symbols.sort_unstable();
        symbols.dedup();
        symbols
    }

    /// Sets the targets of whose doses the observer of a point is told.
    pub fn observe_doses(&mut self, targets: &[String]) -> Result<()> {
        self.dosed = targets.iter().map(|target| self.dosed_symbol(target)).collect::<Result<_>>()?;
        Ok(())
    }

    /// The time between two doses into `target` on the way to a periodic steady state, if there are any.
    /// It is NaN unless they are all of one series.
    pub fn periodic_interval(&self, target: &str) -> Result<Option<f64>> {
        let symbol = self.dosed_symbol(target)?;
        let cycle = self.regimen.iter().flat_map(|regimen| &regimen.doses).map(|dose| dose.1);
        let mut series = cycle.filter(|&dosage| self.dosages[dosage].target.symbol == symbol);
        let Some(first) = series.next() else { return Ok(None) };
        let is_alone = series.all(|other| other == first);
        Ok(Some(self.dosages[first].every.filter(|_| is_alone).unwrap_or(f64::NAN)))
    }

    fn dosed_symbol(&self, target: &str) -> Result<usize> {
        Ok(parse_settable(target, self.model.symbols())?.symbol)
    }
}
