//! Resolves the patterns of a balance, and converts its terms and flows to one unit.

use kinetra_expr::{Ast, Operator};
use kinetra_sim::{Error, Model, Moiety, Result, is_selection_function, nearest};
use kinetra_units::Unit;

use super::definition::{Balance, Weight, parse};
use super::residual::Heading;
use crate::observables::compile::{Arithmetic, Measure, Measured, needs_molar_mass};
use crate::observables::expression::Expression;

/// What a balance is stated over: a model, or the columns of a table.
pub trait Vocabulary {
    /// The ids that a pattern may match.
    fn state_ids(&self) -> Vec<String>;
    /// The unit of a selection if it is declared, and an error if there is no such selection.
    fn unit_of(&self, selection: &str) -> Result<Option<Unit>>;
    fn time_unit(&self) -> Option<&Unit>;
    /// The selection of the amount that the term `id` counts.
    fn amount_of(&self, id: &str) -> Result<String>;
}

/// A balance with no patterns and no units left.
pub struct Resolved {
    pub heading: Heading,
    /// In the order of the heading's.
    pub terms: Vec<Term>,
    /// In the unit of the balance per unit of time.
    pub inflow: Option<Expression>,
    pub outflow: Option<Expression>,
}

pub struct Term {
    /// A selection.
    pub amount: String,
    /// With the factor that converts the product to the unit of the balance.
    pub weight: Expression,
}

impl Term {
    pub fn value(&self) -> Expression {
        let amount = Expression::Selection(self.amount.clone());
        Expression::apply(Operator::Times, vec![self.weight.clone(), amount])
    }
}

impl Vocabulary for Model {
    fn state_ids(&self) -> Vec<String> {
        self.state_ids()
    }

    fn unit_of(&self, selection: &str) -> Result<Option<Unit>> {
        self.unit_of(selection)
    }

    fn time_unit(&self) -> Option<&Unit> {
        self.time_unit()
    }

    fn amount_of(&self, id: &str) -> Result<String> {
        self.amount_selection(id)
    }
}

/// `time_shift` is added to the time that a formula reads.
pub fn resolve(balance: &Balance, vocabulary: &dyn Vocabulary, time_shift: f64) -> Result<Resolved> {
    let arithmetic = Arithmetic::new(vocabulary.time_unit().cloned());
    Resolver { vocabulary, arithmetic, time_shift }.resolve(balance).map_err(|error| balance.blame(error))
}

/// Its weights are those of the stoichiometry, which converts no units.
pub fn of_moiety(Moiety { id, coefficients, unit, .. }: Moiety, model: &Model) -> Result<Resolved> {
    let term = |(id, weight): &(String, f64)| {
        Ok(Term { amount: model.amount_of(id)?, weight: Expression::Number(*weight) })
    };
    let terms = coefficients.iter().map(term).collect::<Result<_>>()?;
    let named = coefficients.into_iter().map(|(id, weight)| (id, weight.into())).collect();
    Ok(Resolved {
        heading: Heading { id, unit, terms: named, scale: None },
        terms,
        inflow: None,
        outflow: None,
    })
}

struct Resolver<'a> {
    vocabulary: &'a dyn Vocabulary,
    arithmetic: Arithmetic,
    time_shift: f64,
}

impl Resolver<'_> {
    fn resolve(&mut self, balance: &Balance) -> Result<Resolved> {
        let named = super::patterns::expand(&balance.terms, &self.vocabulary.state_ids())?;
        let measured: Vec<_> =
            named.iter().map(|(id, weight)| self.term(id, weight)).collect::<Result<_>>()?;
        let unit = balance.unit.as_ref().or(measured.iter().find_map(|term| term.1.known())).cloned();
        let (mut terms, mut is_converted) = (Vec::new(), false);
        for ((id, _), (term, measure)) in named.iter().zip(measured) {
            let factor = factor(&measure, unit.as_ref(), balance.unit.is_some())
                .map_err(|error| error.within(format_args!("the term `{id}`")))?;
            is_converted |= factor != 1.0;
            terms.push(Term { weight: term.weight.times(factor), ..term });
        }
        let mut flow = |name: &str, formula: &Option<String>| {
            let flow = formula.as_ref().map(|formula| self.flow(formula, unit.as_ref(), is_converted));
            flow.transpose().map_err(|error| error.within(name))
        };
        let (inflow, outflow) = (flow("inflow", &balance.inflow)?, flow("outflow", &balance.outflow)?);
        let scale = balance.scale.as_ref().map(|scale| match (&scale.unit, &unit) {
            (None, _) => Ok(scale.value),
            (Some(own), Some(_)) => {
                Ok(scale.value * factor(&Measure::Known(own.clone()), unit.as_ref(), true)?)
            }
            (Some(_), None) => {
                Err(Error::definition("the terms have no unit; give a bare number, or `unit`"))
            }
        });
        let scale = scale.transpose().map_err(|error| error.within("scale"))?;
        let heading = Heading { id: balance.id.clone(), unit, terms: named, scale };
        Ok(Resolved { heading, terms, inflow, outflow })
    }

    /// The term as it was written, and the unit of its product.
    fn term(&mut self, id: &str, weight: &Weight) -> Result<(Term, Measure)> {
        let amount = self.vocabulary.amount_of(id)?;
        let weight = weight.parse().and_then(|ast| self.formula(&ast));
        let weight = weight.map_err(|error| error.within(format_args!("the weight of `{id}`")))?;
        let measure = weight.measure.times(&Measure::declared(self.vocabulary.unit_of(&amount)?, id));
        Ok((Term { amount, weight: weight.expression }, measure))
    }

    /// A rate whose unit is only partly known is taken as it is, unless the terms were not.
    fn flow(&mut self, formula: &str, unit: Option<&Unit>, is_converted: bool) -> Result<Expression> {
        let Measured { expression, measure } = self.formula(&parse(formula)?)?;
        let amount = measure.times(&Measure::declared(self.vocabulary.time_unit().cloned(), "time"));
        let factor = match (&measure, unit.zip(self.vocabulary.time_unit())) {
            (Measure::Bare, _) => 1.0,
            (Measure::Known(_), Some((unit, time))) => factor(&measure, Some(&(unit / time)), true)?,
            (Measure::Unknown { is_mixed: false, .. }, _) => 1.0,
            _ => factor(&amount, unit, is_converted)?,
        };
        Ok(expression.times(factor))
    }

    fn formula(&mut self, ast: &Ast) -> Result<Measured> {
        self.arithmetic.begin_formula();
        self.lower(ast)
    }

    fn lower(&mut self, ast: &Ast) -> Result<Measured> {
        match ast {
            Ast::Number(value) => Ok(Measured::number(*value)),
            Ast::Symbol(_) | Ast::Concentration(_) | Ast::Time | Ast::Apply(Operator::RateOf, _) => {
                self.read(&ast.to_string())
            }
            Ast::Call(name, _) if is_selection_function(name) => self.read(&ast.to_string()),
            Ast::Call(..) | Ast::Apply(Operator::Delay, _) => {
                let name = if let Ast::Call(name, _) = ast { name } else { "delay" };
                let hint = nearest(name, ["rateOf", "value"]);
                Err(Error::definition(format!("`{name}` is not known here; use PEtab's functions{hint}")))
            }
            Ast::Apply(operator, arguments) => {
                let mut operands = Vec::with_capacity(arguments.len());
                for argument in arguments {
                    operands.push(self.lower(argument)?);
                }
                let applied = self.arithmetic.apply(*operator, operands);
                applied.map_err(|error| Error::definition(format!("in `{ast}`, {error}")))
            }
        }
    }

    fn read(&self, name: &str) -> Result<Measured> {
        Ok(Measured::selection(name, self.vocabulary.unit_of(name)?, self.time_shift))
    }
}

/// What converts `measure` to `unit`. A value without any unit is in it already, and so is one with a
/// partly known unit unless `is_strict`.
fn factor(measure: &Measure, unit: Option<&Unit>, is_strict: bool) -> Result<f64> {
    match (measure, unit) {
        (Measure::Known(own), Some(unit)) => own.convert(1.0, unit).map_err(|_| {
            let remedy = if needs_molar_mass(own, unit) {
                "multiply or divide by the molar mass"
            } else {
                "correct its formula or the `unit` of the balance"
            };
            Error::definition(format!("it is in {own}, which is of another dimension than {unit}; {remedy}"))
        }),
        (Measure::Unknown { cause, is_mixed: true }, Some(unit)) if is_strict => {
            Err(Error::definition(format!(
                "it cannot be converted to {unit}, since {cause}; declare that unit, or leave out `unit` and \
                 write the factor into the formula"
            )))
        }
        _ => Ok(1.0),
    }
}
