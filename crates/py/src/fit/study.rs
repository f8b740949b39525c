//! The arguments of a problem that is stated in Python.

use kinetra::observables::Formula;
use kinetra_fit::study::{self, Noise, NoiseSize, Row, StudyParameter, StudyPrior};
use kinetra_fit::{AtChange, Loss, ProblemModel, Scale};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::definition::Simulation;
use crate::error::exception;
use crate::model::Model;
use crate::quantity::{Quantity, Unit};

const SCALES: [Scale; 3] = [Scale::Linear, Scale::Log, Scale::Log10];

/// The label, the experiment, the observable, the time, the value, its sd and its weight.
type DataRow = (String, String, String, Quantity, Quantity, f64, f64);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Study<'py> {
    id: String,
    model: Bound<'py, Model>,
    sbml: Vec<u8>,
    simulations: Vec<(String, Bound<'py, Simulation>)>,
    formulas: Vec<(String, String, Option<Unit>)>,
    /// By observable: the additive, the proportional and the log-normal part.
    noise: Vec<(String, [Option<Size>; 3])>,
    parameters: Vec<Parameter>,
    rows: Vec<DataRow>,
    loss: (String, f64),
    is_before_changes: bool,
}

#[derive(FromPyObject)]
enum Size {
    Estimated(String),
    Given(Quantity),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Parameter {
    id: String,
    start: Option<Quantity>,
    bounds: (Quantity, Quantity),
    scale: Option<String>,
    /// Whether it is log-normal, its centre, and its sd or else its cv.
    prior: Option<(bool, Option<Quantity>, Option<Quantity>, f64)>,
    per: Option<(String, Vec<String>)>,
}

impl From<Parameter> for StudyParameter {
    fn from(parameter: Parameter) -> Self {
        let Parameter { id, start, bounds: (lower, upper), scale, prior, per } = parameter;
        let prior = prior.map(|(is_log_normal, centre, sd, cv)| {
            let centre = centre.map(Into::into);
            match sd {
                Some(sd) => StudyPrior::Normal { mean: centre, sd: sd.into() },
                None if is_log_normal => StudyPrior::LogNormal { median: centre, cv },
                None => StudyPrior::RelativeNormal { mean: centre, cv },
            }
        });
        let scale = SCALES.into_iter().find(|known| Some(known.to_string()) == scale);
        Self { id, start: start.map(Into::into), lower: lower.into(), upper: upper.into(), scale, prior, per }
    }
}

fn noise_of(parts: [Option<Size>; 3]) -> Noise {
    let size = |size| match size {
        Size::Estimated(id) => NoiseSize::Estimated(id),
        Size::Given(quantity) => NoiseSize::Given(quantity.into()),
    };
    let [additive, proportional, log_normal] = parts.map(|part| part.map(size));
    log_normal.map_or(Noise::Normal { additive, proportional }, Noise::LogNormal)
}

fn loss_of(name: &str, scale: f64) -> PyResult<Loss> {
    match name {
        "likelihood" => Ok(Loss::Likelihood),
        "least_squares" => Ok(Loss::LeastSquares),
        "soft_l1" => Ok(Loss::SoftL1(scale)),
        "huber" => Ok(Loss::Huber(scale)),
        "cauchy" => Ok(Loss::Cauchy(scale)),
        other => Err(PyValueError::new_err(format!("there is no loss `{other}`"))),
    }
}

impl Study<'_> {
    /// The study, and the problem that it fills.
    pub fn into_parts(self) -> PyResult<(study::Study, kinetra_fit::Problem)> {
        let model = self.model.get().0.clone();
        let formula = |(id, formula, unit): (String, String, Option<Unit>)| {
            Formula::new(id, formula).with_unit(unit.map(|unit| unit.0))
        };
        let row = |(label, experiment, observable, time, value, sd, weight): DataRow| Row {
            label,
            experiment,
            observable,
            time: time.into(),
            value: value.into(),
            sd,
            weight,
        };
        let study = study::Study {
            model: ProblemModel::of_content(model, self.sbml).map_err(exception)?,
            simulations: self.simulations.into_iter().map(|(name, it)| (name, it.get().0.clone())).collect(),
            formulas: self.formulas.into_iter().map(formula).collect(),
            noise: self.noise.into_iter().map(|(name, parts)| (name, noise_of(parts))).collect(),
            parameters: self.parameters.into_iter().map(Into::into).collect(),
            rows: self.rows.into_iter().map(row).collect(),
        };
        let mut problem = kinetra_fit::Problem::default();
        (problem.id, problem.loss) = (self.id, loss_of(&self.loss.0, self.loss.1)?);
        problem.at_change = if self.is_before_changes { AtChange::Before } else { AtChange::After };
        Ok((study, problem))
    }
}
