//! What one dose adds, and how its amount comes into the unit of its target.

use kinetra_model::{Form, Role, Symbols, Target};
use kinetra_units::Unit;

use super::changes::Amount;
use super::clock::Clock;
use crate::definition::{Dose, Quantity};
use crate::error::{Error, Result};
use crate::model::Model;
use crate::selection::{Selection, name_of, parse_settable};

/// A [`Dose`] without its times.
#[derive(Clone, Debug)]
pub(crate) struct Dosage {
    pub target: Target,
    pub amount: Amount,
    /// The unit of `amount`: that of the target, or with `factors` the one that the dose was written in.
    pub unit: Option<Unit>,
    pub factors: Vec<Factor>,
    /// Turns the product of the amount and its factors into the unit of the target.
    pub scale: f64,
    pub duration: Option<f64>,
    pub every: Option<f64>,
}

/// A body weight or a molar mass, which is read at the time of the dose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Factor {
    pub source: Target,
    pub divides: bool,
}

impl Dosage {
    pub(super) fn new(dose: &Dose, model: &Model, clock: &Clock) -> Result<Self> {
        let symbols = model.symbols();
        let target = dosed_target(dose, symbols)?;
        let convert = |time: &Option<Quantity>| time.as_ref().map(|time| clock.convert(time)).transpose();
        let mut dosage = Self {
            target,
            amount: Amount::Number(dose.amount.value),
            unit: symbols.unit_of(target),
            factors: Vec::new(),
            scale: 1.0,
            duration: convert(&dose.duration)?,
            every: convert(&dose.every)?,
        };
        let source = |id: &Option<String>| id.as_ref().map(|id| factor_source(id, model)).transpose();
        let (body_weight, molar_mass) = (source(&dose.body_weight)?, source(&dose.molar_mass)?);
        dosage.factors.extend(body_weight.map(|source| Factor { source, divides: false }));
        match &dose.amount.unit {
            Some(written) => dosage.convert(dose, written, molar_mass, symbols)?,
            None if molar_mass.is_some() => {
                return Err(Error::definition(
                    "an amount that the molar mass converts needs a unit, such as mg",
                ));
            }
            None if let Some(weight) = body_weight => {
                dosage.unit = dosage.unit.zip(symbols.unit_of(weight)).map(|(own, weight)| &own / &weight);
            }
            None => {}
        }
        Ok(dosage)
    }

    fn convert(
        &mut self,
        dose: &Dose,
        written: &Unit,
        molar_mass: Option<Target>,
        symbols: &Symbols,
    ) -> Result<()> {
        let wanted = &declared_unit(self.target, symbols)?;
        let mut product = match self.factors.first() {
            Some(weight) => written * &declared_unit(weight.source, symbols)?,
            None => written.clone(),
        };
        if let Some(source) = molar_mass.filter(|_| !product.has_dimension_of(wanted)) {
            let unit = declared_unit(source, symbols)?;
            if !unit.has_dimension_of(&si_unit(1.0, -1.0)) {
                let name = name_of(source, symbols);
                return Err(Error::definition(format!(
                    "`{name}` is in {unit}, and so no molar mass; name a parameter in a unit such as g/mol"
                )));
            }
            let mut ways = [(true, &product / &unit), (false, &product * &unit)].into_iter();
            if let Some((divides, converted)) = ways.find(|(_, unit)| unit.has_dimension_of(wanted)) {
                self.factors.push(Factor { source, divides });
                product = converted;
            }
        }
        let convert = |value| product.convert(value, wanted).map_err(|_| mismatch(dose, written, wanted));
        if self.factors.is_empty() {
            self.amount = Amount::Number(convert(dose.amount.value)?);
        } else {
            (self.scale, self.unit) = (convert(1.0)?, Some(written.clone()));
        }
        Ok(())
    }
}

fn dosed_target(dose: &Dose, symbols: &Symbols) -> Result<Target> {
    let target = parse_settable(&dose.target, symbols)?;
    let symbol = &symbols[target.symbol];
    let id = &symbol.id;
    if target.form == Form::Concentration {
        return Err(Error::definition(format!("a dose adds an amount, not a concentration; write `{id}`")));
    }
    if dose.duration.is_some() && symbol.role < Role::RateRule {
        return Err(Error::definition(format!(
            "an infusion needs a state, but `{id}` has no differential equation; infuse into a species that \
             reactions may change or a parameter with a rate rule, or leave out the duration"
        )));
    }
    Ok(target)
}

fn factor_source(id: &str, model: &Model) -> Result<Target> {
    match model.select(id)? {
        Selection::Value(source) => Ok(source),
        _ => Err(Error::definition(format!("`{id}` is no body weight or molar mass; name a parameter"))),
    }
}

fn declared_unit(target: Target, symbols: &Symbols) -> Result<Unit> {
    symbols.unit_of(target).ok_or_else(|| {
        let name = name_of(target, symbols);
        Error::definition(format!(
            "the model declares no unit for `{name}`; give the amount as a bare number"
        ))
    })
}

fn si_unit(kilograms: f64, moles: f64) -> Unit {
    Unit::from_parts(1.0, [0.0, kilograms, 0.0, 0.0, 0.0, moles, 0.0, 0.0], "")
}

/// Names the arguments with which the amount would fit.
fn mismatch(dose: &Dose, written: &Unit, wanted: &Unit) -> Error {
    const WEIGHT: &str =
        r#"name the parameter that is the body weight, as in body_weight="BW" or --body-weight BW"#;
    const MASS: &str =
        r#"name the parameter that is the molar mass, as in molar_mass="Mr" or --molar-mass Mr"#;
    let fits = |weights: f64, masses: &[f64]| {
        masses.iter().any(|&masses| (written * &si_unit(weights + masses, -masses)).has_dimension_of(wanted))
    };
    let remedy = match (&dose.body_weight, &dose.molar_mass) {
        (Some(weight), _) if fits(0.0, &[0.0, 1.0, -1.0]) => {
            format!("the amount is not per `{weight}`, so leave out body_weight or use a unit such as mg/kg")
        }
        (None, _) if fits(1.0, &[0.0]) => WEIGHT.to_owned(),
        (None, None) if fits(0.0, &[1.0, -1.0]) => MASS.to_owned(),
        (None, None) if fits(1.0, &[1.0, -1.0]) => format!("{WEIGHT}, and {MASS}"),
        (None, Some(_)) if fits(1.0, &[1.0, -1.0]) => WEIGHT.to_owned(),
        (Some(_), None) if fits(1.0, &[1.0, -1.0]) => MASS.to_owned(),
        (Some(weight), _) => format!("give an amount that, times `{weight}`, has a unit like {wanted}"),
        (None, _) => format!("give the amount in a unit like {wanted}"),
    };
    Error::definition(format!("{written} cannot be converted to {wanted}, the unit of the target; {remedy}"))
}
