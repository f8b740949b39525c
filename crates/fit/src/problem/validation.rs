//! What makes a problem invalid, whatever the values of its parameters.

use kinetra_expr::{Ast, Operator};
use kinetra_sim::{EntityKind, Error, Model, Result, Value, is_selection_function, nearest};
use rustc_hash::FxHashSet;

use super::formula::{parse, rewrite};
use super::{Experiment, FitObservable, FitParameter, Loss, Measurement, Override, Problem};

pub(super) fn require(holds: bool, message: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::definition(message())) }
}

fn require_unique<'a>(kind: &str, ids: impl IntoIterator<Item = &'a String>) -> Result<()> {
    let mut seen = FxHashSet::default();
    ids.into_iter().try_for_each(|id| {
        require(!id.trim().is_empty(), || format!("one of the {kind} has no id; give it one"))?;
        require(seen.insert(id), || format!("two {kind} have the id `{id}`; rename or remove one"))
    })
}

fn require_index(kind: &str, index: usize, count: usize) -> Result<()> {
    require(index < count, || format!("there is no {kind} with the index {index}; the problem has {count}"))
}

impl Problem {
    /// Checks the ids, indices, numbers and formulas. The error names the part that is at fault.
    pub fn validate(&self) -> Result<()> {
        require(!self.models.is_empty(), || "the problem has no model; add one".into())?;
        require(!self.measurements.is_empty(), || "the problem has no measurements; add some".into())?;
        require_unique("models", self.models.iter().map(|it| &it.id))?;
        require_unique("parameters", self.parameters.iter().map(|it| &it.id))?;
        require_unique("experiments", self.experiments.iter().map(|it| &it.id))?;
        require_unique("observables", self.observables.iter().map(|it| &it.id))?;
        self.validate_settings()?;
        for parameter in &self.parameters {
            let checked = parameter.validate().and_then(|()| self.validate_role(parameter));
            checked.map_err(|error| error.within(format_args!("the parameter `{}`", parameter.id)))?;
        }
        for experiment in &self.experiments {
            self.validate_experiment(experiment)
                .map_err(|error| error.within(format_args!("the experiment `{}`", experiment.id)))?;
        }
        let mut checked = FxHashSet::default();
        for (index, measurement) in self.measurements.iter().enumerate() {
            self.validate_measurement(measurement)
                .map_err(|error| error.within(format_args!("measurements[{index}]")))?;
            let model = self.experiments[measurement.experiment].model;
            if checked.insert((measurement.observable, model)) {
                let observable = &self.observables[measurement.observable];
                self.validate_observable(observable, &self.models[model].model)
                    .map_err(|error| error.within(format_args!("the observable `{}`", observable.id)))?;
            }
        }
        Ok(())
    }

    fn validate_settings(&self) -> Result<()> {
        if let Loss::SoftL1(scale) | Loss::Huber(scale) | Loss::Cauchy(scale) = self.loss {
            require(scale > 0.0 && scale.is_finite(), || {
                format!("the scale of the loss is {scale}; give a positive number of standard deviations")
            })?;
        }
        self.settings.applied_to(Default::default()).validate()
    }

    /// A parameter that a model has but cannot set would be estimated without any effect.
    fn validate_role(&self, parameter: &FitParameter) -> Result<()> {
        let mut owners = self.models.iter().filter(|it| it.model.has_selection(&parameter.id));
        owners.try_for_each(|owner| owner.model.check_settable(&parameter.id))
    }

    fn validate_experiment(&self, experiment: &Experiment) -> Result<()> {
        require_index("model", experiment.model, self.models.len())?;
        let model = &self.models[experiment.model].model;
        let mut seen = FxHashSet::default();
        let fixed = experiment.simulation.preinit_changes.iter().map(|entry| &entry.0);
        for target in fixed.chain(experiment.initial_values.iter().map(|entry| &entry.0)) {
            model.check_settable(target)?;
            require(seen.insert(target.trim_matches(['[', ']'])), || {
                format!("`{target}` gets two initial values; keep one")
            })?;
        }
        for (target, formula) in &experiment.initial_values {
            self.validate_formula(formula, &[], None)
                .map_err(|error| error.within(format_args!("the initial value of `{target}`")))?;
        }
        for (target, value) in experiment.simulation.changes.iter().flat_map(|change| &change.values) {
            model.check_settable(target)?;
            if let Value::Formula(formula) = value {
                self.validate_formula(formula, &[], Some(model))
                    .map_err(|error| error.within(format_args!("the formula for `{target}`")))?;
            }
        }
        Ok(())
    }

    fn validate_observable(&self, observable: &FitObservable, model: &Model) -> Result<()> {
        let mut own: Vec<&String> = observable.placeholders.iter().collect();
        require_unique("placeholders", own.iter().copied().chain(&observable.noise_placeholders))?;
        self.validate_formula(&observable.formula, &own, Some(model))?;
        own.extend(observable.noise_placeholders.iter().chain([&observable.id]));
        self.validate_formula(&observable.noise, &own, Some(model)).map_err(|error| error.within("its noise"))
    }

    /// The formula may read the parameters, its `own` names and the selections of `model`.
    fn validate_formula(&self, text: &str, own: &[&String], model: Option<&Model>) -> Result<()> {
        let names = || own.iter().copied().chain(self.parameters.iter().map(|it| &it.id));
        let mut check = |part: &Ast| {
            let name = match part {
                Ast::Call(name, _) if !is_selection_function(name) => {
                    return Err(Error::definition(format!("`{name}` is no function; use those of PEtab")));
                }
                Ast::Number(_) => return Ok(None),
                Ast::Apply(operator, _) if !matches!(operator, Operator::RateOf | Operator::Delay) => {
                    return Ok(None);
                }
                _ => part.to_string(),
            };
            if names().any(|id| *id == name) || model.is_some_and(|model| model.has_selection(&name)) {
                return Ok(Some(Ast::Time));
            }
            let Some(model) = model else {
                let hint = nearest(&name, names());
                let remedy = if hint.is_empty() { "; add it to them, or write its value" } else { &hint };
                return Err(Error::definition(format!(
                    "`{name}` is none of the problem's parameters{remedy}"
                )));
            };
            Err(unknown_name(&name, names().cloned(), model))
        };
        rewrite(&parse(text)?, &mut check).map(drop)
    }

    fn validate_measurement(&self, measurement: &Measurement) -> Result<()> {
        require_index("observable", measurement.observable, self.observables.len())?;
        require_index("experiment", measurement.experiment, self.experiments.len())?;
        let Measurement { time, value, weight, .. } = *measurement;
        let observable = &self.observables[measurement.observable];
        require(time > f64::NEG_INFINITY, || {
            format!("the time is {time}; give a number, or infinity for the steady state")
        })?;
        observable.validate_value(value)?;
        require(weight >= 0.0 && weight.is_finite(), || {
            format!("the weight is {weight}; give a finite number that is not negative")
        })?;
        self.validate_overrides(&measurement.overrides, &observable.placeholders)?;
        self.validate_overrides(&measurement.noise_overrides, &observable.noise_placeholders)
    }

    pub(crate) fn validate_overrides(&self, overrides: &[Override], placeholders: &[String]) -> Result<()> {
        require(overrides.len() == placeholders.len(), || match placeholders {
            [] => "the observable has no placeholder for these values; remove them".to_owned(),
            _ => format!(
                "each of the placeholders `{}` needs one value, but the number of values is {}",
                placeholders.join("`, `"),
                overrides.len()
            ),
        })?;
        overrides.iter().zip(placeholders).try_for_each(|(value, name)| match *value {
            Override::Parameter(index) => require_index("parameter", index, self.parameters.len()),
            Override::Number(number) => {
                require(number.is_finite(), || format!("`{name}` is {number}; give a finite number"))
            }
        })
    }
}

/// The error for a name that neither `model` nor the `others` have.
pub(crate) fn unknown_name(name: &str, others: impl Iterator<Item = String>, model: &Model) -> Error {
    let ids = model.entities().into_iter().filter(|it| it.kind != EntityKind::LocalParameter).map(|it| it.id);
    let candidates: std::collections::BTreeSet<String> = others.chain(ids).collect();
    let hint = nearest(name, candidates);
    let remedy = if hint.is_empty() { "; add it to the parameters" } else { &hint };
    Error::definition(format!("`{name}` is neither in the model nor a parameter of the problem{remedy}"))
}
