//! From a JSON tree to a problem.

use kinetra_sim::formats::{Node, Place, simulation_from_json};
use kinetra_sim::{AbsoluteTolerance, Error, Result, nearest};
use kinetra_units::Unit;
use rustc_hash::FxHashMap;

use super::FORMAT_VERSION;
use crate::problem::names::{Named, choose};
use crate::{
    Experiment, FitObservable, FitParameter, FitSettings, Loss, Measurement, Override, Prior, PriorFamily,
    Problem, ProblemModel,
};

const PROBLEM_KEYS: &str = "type version id engine settings has_start_values at_change loss loss_scale \
                            parameters experiments observables measurements models";

pub(super) fn problem(root: Place) -> Result<Problem> {
    // First, since they explain any unknown key.
    root.required("type", |place| parsed(place, |word| choose(word, &[("Problem", ())])))?;
    root.required("version", require_known_version)?;
    allow_keys(&root, PROBLEM_KEYS)?;
    let models = root.required("models", |list| list.list(model))?;
    let parameters = root.required("parameters", |list| list.list(parameter))?;
    let observables = root.required("observables", |list| list.list(observable))?;
    let model_ids = Ids::new("model", models.iter().map(|it| &it.id));
    let experiments = root.required("experiments", |list| list.list(|it| experiment(it, &model_ids)))?;
    let ids = [
        Ids::new("observable", observables.iter().map(|it| &it.id)),
        Ids::new("experiment", experiments.iter().map(|it| &it.id)),
        Ids::new("parameter", parameters.iter().map(|it| &it.id)),
    ];
    Ok(Problem {
        id: root.nullable("id", text)?.unwrap_or_default(),
        engine: root.nullable("engine", text)?.unwrap_or_default(),
        settings: root.nullable("settings", settings)?.unwrap_or_default(),
        has_start_values: root.optional("has_start_values", flag)?.unwrap_or_default(),
        at_change: root.optional("at_change", named)?.unwrap_or_default(),
        loss: loss(&root)?,
        measurements: root.required("measurements", |list| list.list(|it| measurement(it, &ids)))?,
        models,
        parameters,
        experiments,
        observables,
    })
}

/// The index of each part of one kind.
struct Ids<'a> {
    kind: &'static str,
    indices: FxHashMap<&'a str, usize>,
}

impl<'a> Ids<'a> {
    fn new(kind: &'static str, ids: impl Iterator<Item = &'a String>) -> Self {
        Self { kind, indices: ids.map(String::as_str).zip(0..).collect() }
    }

    fn find(&self, place: Place) -> Result<usize> {
        parsed(place, |id| {
            self.indices.get(id).copied().ok_or_else(|| {
                let hint = nearest(id, self.indices.keys());
                Error::definition(format!("the problem has no {} `{id}`{hint}", self.kind))
            })
        })
    }
}

fn allow_keys(object: &Place, keys: &str) -> Result<()> {
    object.allow_keys(&keys.split_whitespace().collect::<Vec<_>>())
}

fn require_known_version(place: Place) -> Result<()> {
    match whole_number(place.clone())? {
        version if (1..=u64::from(FORMAT_VERSION)).contains(&version) => Ok(()),
        version => Err(place.error(format!(
            "this Kinetra reads version {FORMAT_VERSION} of the format, and not {version}; update it"
        ))),
    }
}

fn parsed<T>(place: Place, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let Node::Text(text) = place.node else { return Err(place.expected("text in quotes")) };
    parse(text).map_err(|error| place.error(error.to_string()))
}

fn text(place: Place) -> Result<String> {
    parsed(place, |text| Ok(text.to_owned()))
}

fn named<T: Named>(place: Place) -> Result<T> {
    parsed(place, T::from_word)
}

fn unit(place: Place) -> Result<Unit> {
    parsed(place, |label| Unit::parse(label).map_err(|error| Error::definition(error.to_string())))
}

fn flag(place: Place) -> Result<bool> {
    if let Node::Boolean(value) = place.node { Ok(*value) } else { Err(place.expected("true or false")) }
}

fn number(place: Place) -> Result<f64> {
    match place.node {
        Node::Text(word) if word == "inf" => Ok(f64::INFINITY),
        Node::Text(word) if word == "-inf" => Ok(f64::NEG_INFINITY),
        Node::Text(word) if word == "nan" => Ok(f64::NAN),
        _ => place.number(),
    }
}

fn whole_number(place: Place) -> Result<u64> {
    match *place.node {
        Node::Number(value) if value >= 0.0 && value.fract() == 0.0 => Ok(value as u64),
        _ => Err(place.expected("a whole number")),
    }
}

fn loss(root: &Place) -> Result<Loss> {
    let scale = root.nullable("loss_scale", Place::number)?.unwrap_or(1.0);
    let choices = [
        ("likelihood", Loss::Likelihood),
        ("least_squares", Loss::LeastSquares),
        ("soft_l1", Loss::SoftL1(scale)),
        ("huber", Loss::Huber(scale)),
        ("cauchy", Loss::Cauchy(scale)),
    ];
    Ok(root.optional("loss", |place| parsed(place, |word| choose(word, &choices)))?.unwrap_or_default())
}

pub(super) fn settings(object: Place) -> Result<FitSettings> {
    allow_keys(&object, "relative_tolerance absolute_tolerance maximum_num_steps")?;
    Ok(FitSettings {
        relative_tolerance: object.required("relative_tolerance", Place::number)?,
        absolute_tolerance: object.required("absolute_tolerance", absolute_tolerance)?,
        maximum_num_steps: object.nullable("maximum_num_steps", whole_number)?,
    })
}

fn absolute_tolerance(object: Place) -> Result<AbsoluteTolerance> {
    allow_keys(&object, "amount concentration other ids")?;
    let mut tolerance = AbsoluteTolerance::default();
    tolerance.amount = object.required("amount", Place::number)?;
    tolerance.concentration = object.required("concentration", Place::number)?;
    tolerance.other = object.required("other", Place::number)?;
    tolerance.ids = object.nullable("ids", |ids| ids.dictionary(Place::number))?.unwrap_or_default();
    Ok(tolerance)
}

fn model(object: Place) -> Result<ProblemModel> {
    allow_keys(&object, "id changes sbml")?;
    let mut model = object.required("sbml", |place| parsed(place, |sbml| ProblemModel::from_sbml(sbml)))?;
    model.id = object.required("id", text)?;
    object.nullable("changes", |place| {
        let changes = place.clone().dictionary(|value| parsed(value, str::parse))?;
        model.model.set_changes(changes).map_err(|error| place.error(error.to_string()))
    })?;
    Ok(model)
}

fn parameter(object: Place) -> Result<FitParameter> {
    allow_keys(&object, "id name nominal lower upper scale estimate unit prior start_prior")?;
    Ok(FitParameter {
        id: object.required("id", text)?,
        name: object.nullable("name", text)?,
        nominal: object.required("nominal", number)?,
        lower: object.required("lower", number)?,
        upper: object.required("upper", number)?,
        scale: object.optional("scale", named)?.unwrap_or_default(),
        estimate: object.required("estimate", flag)?,
        unit: object.nullable("unit", unit)?,
        prior: object.nullable("prior", prior)?,
        start_prior: object.nullable("start_prior", prior)?,
    })
}

fn prior(object: Place) -> Result<Prior> {
    allow_keys(&object, "family parameters on_parameter_scale is_truncated")?;
    let family: PriorFamily = object.required("family", named)?;
    let parameters = |place: Place| {
        family.parameters_from(&place.clone().list(number)?).map_err(|error| place.error(error.to_string()))
    };
    Ok(Prior {
        family,
        parameters: object.required("parameters", parameters)?,
        on_parameter_scale: object.required("on_parameter_scale", flag)?,
        is_truncated: object.required("is_truncated", flag)?,
    })
}

fn experiment(object: Place, models: &Ids) -> Result<Experiment> {
    allow_keys(&object, "id model initial_values simulation")?;
    Ok(Experiment {
        id: object.required("id", text)?,
        model: object.required("model", |id| models.find(id))?,
        simulation: object.required("simulation", simulation_from_json)?,
        initial_values: object.nullable("initial_values", |it| it.dictionary(text))?.unwrap_or_default(),
    })
}

fn observable(object: Place) -> Result<FitObservable> {
    allow_keys(&object, "id name formula noise distribution scale placeholders noise_placeholders unit")?;
    let names = |key| object.nullable(key, |list| list.list(text)).map(Option::unwrap_or_default);
    Ok(FitObservable {
        id: object.required("id", text)?,
        name: object.nullable("name", text)?,
        formula: object.required("formula", text)?,
        noise: object.required("noise", text)?,
        distribution: object.optional("distribution", named)?.unwrap_or_default(),
        scale: object.optional("scale", named)?.unwrap_or_default(),
        placeholders: names("placeholders")?,
        noise_placeholders: names("noise_placeholders")?,
        unit: object.nullable("unit", unit)?,
    })
}

fn measurement(object: Place, [observables, experiments, parameters]: &[Ids; 3]) -> Result<Measurement> {
    allow_keys(&object, "observable experiment time value weight overrides noise_overrides")?;
    let value = |place: Place| match place.node {
        Node::Text(_) => parameters.find(place).map(Override::Parameter),
        _ => place.number().map(Override::Number),
    };
    let values = |key| object.nullable(key, |list| list.list(value)).map(Option::unwrap_or_default);
    Ok(Measurement {
        observable: object.required("observable", |id| observables.find(id))?,
        experiment: object.required("experiment", |id| experiments.find(id))?,
        time: object.required("time", number)?,
        value: object.required("value", Place::number)?,
        weight: object.optional("weight", Place::number)?.unwrap_or(1.0),
        overrides: values("overrides")?,
        noise_overrides: values("noise_overrides")?,
    })
}
