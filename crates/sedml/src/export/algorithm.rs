//! The method and the settings as terms of KiSAO.

use kinetra_sim::{Method, Model, Reduced, Settings};

use super::xml::{Element, element, number};
use crate::kisao::{Family, PARAMETERS, id_of};

pub(super) struct Algorithm {
    /// The smallest of the settings.
    pub absolute_tolerance: f64,
    settings: Settings,
    /// Whether the seed matters.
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
        let family = Family::of_method(self.settings.method);
        let parameters = PARAMETERS.into_iter().filter_map(|(term, name, setting)| {
            Some(described("algorithmParameter", term, name).attribute("value", self.value_of(setting)?))
        });
        described("algorithm", family.same[0], family.name).with_list("listOfAlgorithmParameters", parameters)
    }

    /// `None` for a setting that is left open, or has no effect.
    fn value_of(&self, setting: &str) -> Option<String> {
        let (settings, integrates) = (&self.settings, self.settings.method != Method::Ssa);
        match setting {
            "relative_tolerance" => integrates.then(|| number(settings.relative_tolerance)),
            "absolute_tolerance" => integrates.then(|| number(self.absolute_tolerance)),
            "initial_time_step" => settings.initial_time_step.map(number),
            "minimum_time_step" => settings.minimum_time_step.map(number),
            "maximum_time_step" => settings.maximum_time_step.map(number),
            "maximum_num_steps" => settings.maximum_num_steps.map(|count| count.to_string()),
            "maximum_bdf_order" => {
                (settings.maximum_bdf_order < 5).then(|| settings.maximum_bdf_order.to_string())
            }
            "seed" => self.is_random.then(|| settings.seed.to_string()),
            _ => None,
        }
    }
}

fn described(tag: &'static str, term: u32, name: &str) -> Element {
    element(tag).attribute("name", name).attribute("kisaoID", id_of(term))
}
