//! Giving the doses of one instant.

use super::Executor;
use crate::dual::Dual;
use crate::engine::{Engine, dual_of, end_of_instant};
use crate::error::Result;
use crate::observer::{Administration, Agent};
use crate::plan::Dosage;
use crate::selection::name_of;

impl Executor<'_> {
    /// Adds the boluses among `dosages` and begins the infusions. Also ends the infusions that are due.
    pub(super) fn give(
        &mut self,
        dosages: impl Iterator<Item = usize>,
        engine: &mut impl Engine,
    ) -> Result<()> {
        let (plan, now) = (self.plan, engine.time());
        self.assignments.clear();
        for dosage in dosages.map(|index| &plan.dosages[index]) {
            let (target, amount) = (dosage.target, self.amount_of(dosage, engine)?);
            let duration = dosage.duration.unwrap_or(0.0);
            self.tell(now, target.symbol, Administration::Added { amount: amount.value, duration });
            // An infusion that is shorter than the rounding of the time is a bolus.
            let end = dosage.duration.map(|duration| now + duration);
            if let Some(end) = end.filter(|&end| end > end_of_instant(now, plan.clock.start)) {
                self.infusions.begin(target.symbol, amount / &Dual::from(end - now), end);
            } else if let Some(earlier) = self.assignments.iter_mut().find(|earlier| earlier.0 == target) {
                earlier.1 += &amount;
            } else {
                let mut sum = dual_of(target, engine);
                sum += &amount;
                self.assignments.push((target, sum));
            }
        }
        if !self.assignments.is_empty() {
            self.assign(Agent::Dose, engine)?;
        }
        self.infusions.update(engine)
    }

    /// In the unit of the target.
    fn amount_of(&self, dosage: &Dosage, engine: &mut impl Engine) -> Result<Dual> {
        let (symbols, now) = (self.plan.model.symbols(), engine.time());
        let refuse = |cause: String| {
            Err(self
                .plan
                .failure_at(now, format!("the dose into `{}` {cause}", name_of(dosage.target, symbols))))
        };
        let mut amount = dosage.amount.evaluate(engine, &self.variables) * &Dual::from(dosage.scale);
        for factor in &dosage.factors {
            let source = &dual_of(factor.source, engine);
            let value = source.value;
            if !(value.is_finite() && value > 0.0) {
                return refuse(format!(
                    "needs `{}`, which is {value}; make it positive",
                    name_of(factor.source, symbols)
                ));
            }
            amount = if factor.divides { amount / source } else { amount * source };
        }
        let value = amount.value;
        if !(value.is_finite() && value >= 0.0) {
            return refuse(format!("is {value}; give a finite amount that is not negative"));
        }
        Ok(amount)
    }
}
