//! The method and the settings as terms of KiSAO.

use kinetra_sim::{Method, Model, Reduced, Settings};

use super::xml::{Element, element, number};

pub(super) struct Algorithm {
    pub absolute_tolerance: f64,
    settings: Settings,
    pub is_random: bool,
}

impl Algorithm {
    pub fn new(settings: &Settings, model: &Model, warnings: &mut Vec<String>) -> Self {
        let tolerance = &settings.absolute_tolerance;
        let all = [tolerance.amount, tolerance.concentration, tolerance.other];
        let all = all.into_iter().chain(tolerance.ids.iter().map(|entry| entry.1));
        let absolute_tolerance = all.clone().fold(f64::INFINITY, f64::min);
        if !tolerance.ids.is_empty() || all.into_iter().any(|it| it != absolute_tolerance) {
            let smallest = number(absolute_tolerance);
            warnings.push(format!(
                "SED-ML has one absolute tolerance, so all states get the smallest, {smallest}"
            ));
        }
        if !matches!(settings.reduced, Reduced::Never) {
            warnings.push(
                "the setting `reduced` is left out, so the archive integrates the full model".to_owned(),
            );
        }
        if settings.engine.is_some() {
            warnings.push(
                "an archive names a method and no engine, so the choice of the engine is left out".to_owned(),
            );
        }
        let is_random = settings.method.is_stochastic() || model.may_order_events_at_random();
        Self { absolute_tolerance, settings: settings.clone(), is_random }
    }

    pub fn element(&self) -> Element {
        let settings = &self.settings;
        let (term, name) = match settings.method {
            Method::Bdf => (288, "backward differentiation formula"),
            Method::Rosenbrock => (33, "Rosenbrock method"),
            Method::Ssa => (29, "Gillespie direct algorithm"),
            Method::Langevin => (697, "SDE solver"),
            _ => (694, "ODE solver"),
        };
        let integrates = settings.method != Method::Ssa;
        let parameters = [
            (209, "relative tolerance", integrates.then(|| number(settings.relative_tolerance))),
            (211, "absolute tolerance", integrates.then(|| number(self.absolute_tolerance))),
            (559, "initial step size", settings.initial_time_step.map(number)),
            (485, "minimum step size", settings.minimum_time_step.map(number)),
            (467, "maximum step size", settings.maximum_time_step.map(number)),
            (415, "maximum number of steps", settings.maximum_num_steps.map(|count| count.to_string())),
            (
                220,
                "maximum BDF order",
                (settings.maximum_bdf_order < 5).then(|| settings.maximum_bdf_order.to_string()),
            ),
            (488, "seed", self.is_random.then(|| settings.seed.to_string())),
        ];
        let parameters = (parameters.into_iter()).filter_map(|(term, name, value)| {
            Some(described("algorithmParameter", term, name).attribute("value", value?))
        });
        described("algorithm", term, name).with_list("listOfAlgorithmParameters", parameters)
    }
}

fn described(tag: &'static str, term: u32, name: &str) -> Element {
    element(tag).attribute("name", name).attribute("kisaoID", kisao(term))
}

pub(super) fn kisao(term: u32) -> String {
    format!("KISAO:{term:07}")
}
