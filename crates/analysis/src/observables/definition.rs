//! Observables as the user states them, independent of any model.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use kinetra_expr::parse_formula;
use kinetra_sim::{Error, Quantity, Result};
use kinetra_units::Unit;

/// Names that a formula or a result has another use for.
const RESERVED: [&str; 8] = ["time", "status", "statistic", "_point", "true", "false", "inf", "nan"];

/// Something that is computed from the full solution of each run. It may read the observables before it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Observable {
    Formula(Formula),
    Pk(Pk),
    Custom(Custom),
}

/// PEtab's math over selections and earlier observables, with reductions over time such as `max(x)`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Formula {
    /// Its name in the result and in later observables.
    pub id: String,
    /// The text.
    pub formula: String,
    /// The unit to convert to. If nothing in the formula has a unit, the one that it is given.
    pub unit: Option<Unit>,
}

/// The non-compartmental parameters of a concentration, named `<id>.cmax` and so on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pk {
    /// The first part of the names of its parameters.
    pub id: String,
    /// A selection or an earlier observable.
    pub selection: String,
    /// Without it, the parameters that need a dose are left out.
    pub dose: Option<PkDose>,
    /// Decides between `cl` and `cl_f`.
    pub route: Route,
    /// The parameters to compute, if not all.
    pub parameters: Option<Vec<String>>,
}

/// How a [`Pk`] learns of the doses.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PkDose {
    /// They are what the run gives to this id.
    Target(String),
    /// There is one, at the start.
    Fixed(Quantity),
}

/// The way of a dose into the body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Route {
    /// Any route on which an unknown share is lost.
    #[default]
    Oral,
    IvBolus,
    IvInfusion,
}

/// A function of the dense output of one run.
#[derive(Clone)]
#[non_exhaustive]
pub struct Custom {
    /// Its name in the result and in later observables.
    pub id: String,
    /// The selections and earlier observables that it reads.
    pub symbols: Vec<String>,
    /// The unit of what it returns.
    pub unit: Option<Unit>,
    /// Whether it has a value at each time, and not one for the run.
    pub is_series: bool,
    /// An error of it fails the run.
    pub function: Arc<CustomFunction>,
}

/// Takes the times, in which a jump is there twice, and the values of each symbol.
pub type CustomFunction = dyn Fn(Vec<f64>, Vec<Values>) -> Result<Values> + Send + Sync;

/// What a [`Custom`] reads and returns.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// One value for the run.
    Scalar(f64),
    /// One value for each time.
    Series(Vec<f64>),
}

impl Formula {
    /// One that is in the unit that follows from its parts.
    pub fn new(id: impl Into<String>, formula: impl Into<String>) -> Self {
        Self { id: id.into(), formula: formula.into(), unit: None }
    }

    /// Sets [`unit`](Self::unit).
    pub fn with_unit(self, unit: impl Into<Option<Unit>>) -> Self {
        Self { unit: unit.into(), ..self }
    }
}

impl Pk {
    /// All parameters of `selection` that need no dose.
    pub fn new(id: impl Into<String>, selection: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            selection: selection.into(),
            dose: None,
            route: Route::default(),
            parameters: None,
        }
    }

    /// Sets [`dose`](Self::dose) and [`route`](Self::route).
    pub fn with_dose(self, dose: PkDose, route: Route) -> Self {
        Self { dose: Some(dose), route, ..self }
    }
}

impl Custom {
    /// One that has one value for the run, without a unit.
    pub fn new(
        id: impl Into<String>,
        symbols: impl IntoIterator<Item = impl Into<String>>,
        function: impl Fn(Vec<f64>, Vec<Values>) -> Result<Values> + Send + Sync + 'static,
    ) -> Self {
        let symbols = symbols.into_iter().map(Into::into).collect();
        Self { id: id.into(), symbols, unit: None, is_series: false, function: Arc::new(function) }
    }
}

impl From<Formula> for Observable {
    fn from(formula: Formula) -> Self {
        Self::Formula(formula)
    }
}

impl From<Pk> for Observable {
    fn from(pk: Pk) -> Self {
        Self::Pk(pk)
    }
}

impl From<Custom> for Observable {
    fn from(custom: Custom) -> Self {
        Self::Custom(custom)
    }
}

impl Observable {
    /// Its name.
    pub fn id(&self) -> &str {
        match self {
            Observable::Formula(Formula { id, .. })
            | Observable::Pk(Pk { id, .. })
            | Observable::Custom(Custom { id, .. }) => id,
        }
    }

    /// Checks all that needs no model.
    pub fn validate(&self) -> Result<()> {
        self.check_id().and_then(|()| self.check_content()).map_err(|error| self.blame(error))
    }

    fn check_id(&self) -> Result<()> {
        let id = self.id();
        let is_word = id.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        if !is_word || id.chars().next().is_none_or(|first| first.is_ascii_digit()) {
            return Err(Error::definition("an id is made of letters, digits and `_`, with no digit first"));
        }
        if RESERVED.contains(&id) {
            return Err(Error::definition("formulas or results have another use for this id; rename it"));
        }
        Ok(())
    }

    fn check_content(&self) -> Result<()> {
        match self {
            Observable::Formula(Formula { formula, .. }) => {
                parse_formula(formula).map(drop).map_err(|error| Error::definition(error.to_string()))
            }
            Observable::Pk(pk) => super::pk::parameters_of(pk).map(drop),
            Observable::Custom(_) => Ok(()),
        }
    }

    pub(super) fn blame(&self, error: Error) -> Error {
        blame(self.id(), error)
    }
}

/// `error` as one of the observable `id`.
pub(super) fn blame(id: &str, error: Error) -> Error {
    error.within(format_args!("the observable `{id}`"))
}

impl FromStr for Route {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "oral" => Ok(Route::Oral),
            "iv_bolus" => Ok(Route::IvBolus),
            "iv_infusion" => Ok(Route::IvInfusion),
            _ => Err(Error::definition(format!(
                "there is no route `{name}`; choose from `oral`, `iv_bolus` and `iv_infusion`"
            ))),
        }
    }
}

impl fmt::Debug for Custom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Custom").field("id", &self.id).field("symbols", &self.symbols).finish_non_exhaustive()
    }
}

impl PartialEq for Custom {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.function, &other.function)
            && (&self.id, &self.symbols, &self.unit, self.is_series)
                == (&other.id, &other.symbols, &other.unit, other.is_series)
    }
}
