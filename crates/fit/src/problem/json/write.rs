//! From a problem to a JSON tree. Its parts refer to each other by their ids.

use kinetra_sim::formats::simulation_to_json;
use kinetra_units::Unit;
use serde_json::{Value as Json, json};

use super::FORMAT_VERSION;
use crate::problem::names::Named;
use crate::{
    Experiment, FitObservable, FitParameter, FitSettings, Loss, Measurement, Override, Prior, Problem,
    ProblemModel,
};

pub(super) fn problem(problem: &Problem) -> Json {
    let head = json!({
        "type": "Problem",
        "version": FORMAT_VERSION,
        "id": problem.id,
        "engine": problem.engine,
        "settings": settings(&problem.settings),
        "has_start_values": problem.has_start_values,
    });
    let entries = |part| if let Json::Object(entries) = part { Some(entries) } else { None };
    [head, content(problem)].into_iter().filter_map(entries).flatten().collect()
}

/// What the objective follows from.
pub(super) fn content(problem: &Problem) -> Json {
    let (loss, loss_scale) = match problem.loss {
        Loss::Likelihood => ("likelihood", None),
        Loss::LeastSquares => ("least_squares", None),
        Loss::SoftL1(scale) => ("soft_l1", Some(scale)),
        Loss::Huber(scale) => ("huber", Some(scale)),
        Loss::Cauchy(scale) => ("cauchy", Some(scale)),
    };
    json!({
        "at_change": problem.at_change.word(),
        "loss": loss,
        "loss_scale": loss_scale,
        "parameters": problem.parameters.iter().map(parameter).collect::<Json>(),
        "experiments": problem.experiments.iter().map(|it| experiment(it, problem)).collect::<Json>(),
        "observables": problem.observables.iter().map(observable).collect::<Json>(),
        "measurements": problem.measurements.iter().map(|it| measurement(it, problem)).collect::<Json>(),
        "models": problem.models.iter().map(model).collect::<Json>(),
    })
}

/// JSON has no number that is not finite, so these are text.
fn number(value: f64) -> Json {
    if value.is_finite() { json!(value) } else { json!(value.to_string().to_lowercase()) }
}

pub(super) fn settings(settings: &FitSettings) -> Json {
    let absolute = &settings.absolute_tolerance;
    json!({
        "relative_tolerance": settings.relative_tolerance,
        "absolute_tolerance": {
            "amount": absolute.amount,
            "concentration": absolute.concentration,
            "other": absolute.other,
            "ids": absolute.ids.iter().cloned().collect::<Json>(),
        },
        "maximum_num_steps": settings.maximum_num_steps,
    })
}

fn model(model: &ProblemModel) -> Json {
    let changes = model.model.changes().iter().map(|(target, value)| (target, value.to_string()));
    json!({ "id": model.id, "changes": changes.collect::<Json>(), "sbml": model.sbml })
}

fn parameter(parameter: &FitParameter) -> Json {
    json!({
        "id": parameter.id,
        "name": parameter.name,
        "nominal": number(parameter.nominal),
        "lower": number(parameter.lower),
        "upper": number(parameter.upper),
        "scale": parameter.scale.word(),
        "estimate": parameter.estimate,
        "unit": parameter.unit.as_ref().map(Unit::to_string),
        "prior": parameter.prior.as_ref().map(prior),
        "start_prior": parameter.start_prior.as_ref().map(prior),
    })
}

fn prior(prior: &Prior) -> Json {
    let used = &prior.parameters[..prior.family.parameter_count()];
    json!({
        "family": prior.family.word(),
        "parameters": used.iter().copied().map(number).collect::<Json>(),
        "on_parameter_scale": prior.on_parameter_scale,
        "is_truncated": prior.is_truncated,
    })
}

fn experiment(experiment: &Experiment, problem: &Problem) -> Json {
    json!({
        "id": experiment.id,
        "model": problem.models.get(experiment.model).map(|it| &it.id),
        "initial_values": experiment.initial_values.iter().cloned().collect::<Json>(),
        "simulation": simulation_to_json(&experiment.simulation),
    })
}

fn observable(observable: &FitObservable) -> Json {
    json!({
        "id": observable.id,
        "name": observable.name,
        "formula": observable.formula,
        "noise": observable.noise,
        "distribution": observable.distribution.word(),
        "scale": observable.scale.word(),
        "placeholders": observable.placeholders,
        "noise_placeholders": observable.noise_placeholders,
        "unit": observable.unit.as_ref().map(Unit::to_string),
    })
}

fn measurement(measurement: &Measurement, problem: &Problem) -> Json {
    let value = |value: &Override| match *value {
        Override::Number(number) => json!(number),
        Override::Parameter(index) => json!(problem.parameters.get(index).map(|it| &it.id)),
    };
    json!({
        "observable": problem.observables.get(measurement.observable).map(|it| &it.id),
        "experiment": problem.experiments.get(measurement.experiment).map(|it| &it.id),
        "time": number(measurement.time),
        "value": measurement.value,
        "weight": measurement.weight,
        "overrides": measurement.overrides.iter().map(value).collect::<Json>(),
        "noise_overrides": measurement.noise_overrides.iter().map(value).collect::<Json>(),
    })
}
