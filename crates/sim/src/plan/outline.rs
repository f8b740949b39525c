//! A plan in terms of ids and formulas, for writing it in another format.

use kinetra_expr::{Ast, Operator};
use kinetra_model::{Form, Target};

use super::{Amount, Dosage, Plan};

/// What a plan does, in the units of its model. Formulas are over selections, so `S` is an amount.
#[derive(Clone, Debug)]
pub struct Outline {
    /// What is set before the initialization, the model's own changes included. No id is there twice.
    pub initial: Vec<Setting>,
    /// By ascending time.
    pub moments: Vec<Moment>,
    /// Whether the run starts from a steady state, periodic or not.
    pub starts_settled: bool,
    /// The target of an infusion that a periodic steady state leaves under way.
    pub unfinished_infusion: Option<String>,
}

/// A value for an entity.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Setting {
    pub id: String,
    pub is_concentration: bool,
    pub value: Ast,
}

/// A dose: a bolus, or an infusion that takes `duration`.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Addition {
    pub id: String,
    pub amount: Ast,
    pub duration: Option<f64>,
}

/// The changes at one time, and the doses that follow them.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Moment {
    pub time: f64,
    pub settings: Vec<Setting>,
    pub doses: Vec<Addition>,
}

#[doc(hidden)]
impl Plan {
    /// The plan with a formula in place of each of its variables.
    pub fn outline(&self, variables: &[Ast]) -> Outline {
        let id = |target: Target| self.model.symbols()[target.symbol].id.clone();
        let formula = |amount: &Amount| match amount {
            Amount::Number(value) => Ast::Number(*value),
            Amount::Variable(index) => variables[*index].clone(),
            Amount::Formula(formula) => formula.written.clone().expect("a change is parsed from text"),
        };
        let setting = |(target, amount): &(Target, Amount)| Setting {
            id: id(*target),
            is_concentration: target.form == Form::Concentration,
            value: formula(amount),
        };
        let addition = |&index: &usize| {
            let dosage = &self.dosages[index];
            let mut amount = formula(&dosage.amount);
            if dosage.scale != 1.0 {
                amount = Ast::Apply(Operator::Times, vec![amount, Ast::Number(dosage.scale)]);
            }
            Addition {
                id: id(dosage.target),
                amount: self.times_factors(amount, dosage),
                duration: dosage.duration,
            }
        };
        let moments = self.instants.iter().map(|instant| Moment {
            time: instant.time,
            settings: instant.values.iter().map(setting).collect(),
            doses: instant.doses.iter().map(addition).collect(),
        });

        let is_kept =
            |loaded: &&(Target, f64)| self.overrides.iter().all(|own| own.0.symbol != loaded.0.symbol);
        let loaded = self.model.overrides().iter().filter(is_kept);
        let initial = loaded.map(|&(target, value)| setting(&(target, Amount::Number(value))));
        Outline {
            initial: initial.chain(self.overrides.iter().map(setting)).collect(),
            moments: moments.collect(),
            starts_settled: self.starts_settled(),
            unfinished_infusion: self.unfinished_infusion().map(id),
        }
    }

    /// What the dose with this index adds, as a formula in the unit of its target. `None` if a scan varies it.
    pub fn dose_formula(&self, index: usize) -> Option<Ast> {
        let dosage = &self.dosages[index];
        let Amount::Number(amount) = dosage.amount else { return None };
        Some(self.times_factors(Ast::Number(amount * dosage.scale), dosage))
    }

    /// Drops the changes and doses of the run, and keeps what precedes it.
    pub fn without_instants(&mut self) {
        self.instants.clear();
    }

    fn times_factors(&self, amount: Ast, dosage: &Dosage) -> Ast {
        dosage.factors.iter().fold(amount, |product, factor| {
            let operator = if factor.divides { Operator::Divide } else { Operator::Times };
            let read =
                if factor.source.form == Form::Concentration { Ast::Concentration } else { Ast::Symbol };
            Ast::Apply(operator, vec![product, read(self.model.symbols()[factor.source.symbol].id.clone())])
        })
    }

    fn unfinished_infusion(&self) -> Option<Target> {
        let regimen = self.regimen.as_ref()?;
        regimen.doses.iter().find_map(|&(offset, index)| {
            let dosage = &self.dosages[index];
            (offset + dosage.duration? > regimen.period + self.clock.resolution()).then_some(dosage.target)
        })
    }
}
