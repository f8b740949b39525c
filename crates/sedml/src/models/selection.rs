//! From the address of a variable to a selection of a model.

use kinetra_sbml::AVOGADRO;
use kinetra_sim::{Entity, EntityKind, Error, Model, Result};
use roxmltree::{Document, Node};
use rustc_hash::FxHashMap;

use super::edit::value_attributes;
use super::xpath::XPath;
use crate::read::calculation::{Address, Measure};

#[derive(Clone)]
pub(crate) struct Selection {
    /// The id of what is selected; empty for the time.
    pub entity: String,
    pub text: String,
    /// Times the selected value, it gives that of the address.
    pub factor: f64,
    /// Whether it is a concentration by preference alone, where math reads an amount of another size.
    pub is_converted: bool,
}

/// A model with its XML.
pub(super) struct Selector<'a> {
    pub xml: &'a Document<'a>,
    pub model: &'a Model,
    pub entities: &'a FxHashMap<String, Entity>,
    /// Whether a species that has a concentration means that, whatever math reads.
    pub prefers_concentrations: bool,
}

/// The selection of the value of `id`, which may be called `time`.
pub(crate) fn spell(id: &str, is_concentration: bool) -> String {
    match id {
        _ if is_concentration => format!("[{id}]"),
        "time" => "value(time)".to_owned(),
        _ => id.to_owned(),
    }
}

impl Selector<'_> {
    pub fn select(&self, address: &Address) -> Result<Selection> {
        let rate = |text: String| if address.is_rate { format!("rateOf({text})") } else { text };
        let Some(target) = &address.target else {
            return Ok(Selection {
                entity: String::new(),
                text: rate("time".to_owned()),
                factor: 1.0,
                is_converted: false,
            });
        };
        if target.starts_with('#') {
            let remedy = "data files are not read, and a range is known only to the changes of its task";
            return Err(Error::definition(format!("the target `{target}` is not supported here: {remedy}")));
        }
        let path = XPath::parse(target)?;
        let entity = self.entity(&path)?;
        let measure = address.measure.or(match path.attribute {
            Some("initialAmount") => Some(Measure::Amount),
            Some("initialConcentration") => Some(Measure::Concentration),
            _ => None,
        });
        let size = entity.compartment.as_ref().and_then(|it| self.model.loaded_value(&spell(it, false)).ok());
        let is_preferred = self.prefers_concentrations && measure.is_none() && size > Some(0.0);
        let is_converted = is_preferred && !entity.is_concentration && size != Some(1.0);
        let is_concentration =
            is_preferred || measure.map_or(entity.is_concentration, |it| it == Measure::Concentration);
        let value = spell(&entity.id, is_concentration);
        let factor = if measure == Some(Measure::Particles) { self.particles_per_unit(&value)? } else { 1.0 };
        // The rate of a reaction is its value.
        let text = if entity.kind == EntityKind::Reaction { value } else { rate(value) };
        self.model.unit_of(&text)?;
        Ok(Selection { entity: entity.id.clone(), text, factor, is_converted })
    }

    fn entity(&self, path: &XPath) -> Result<&Entity> {
        // The parts of submodels are not in the XML, and files leave out steps of a path.
        if let Some(id) = path.plain_id().filter(|_| path.elements(self.xml).is_empty()) {
            return self.entities.get(id).ok_or_else(|| path.selects_nothing());
        }
        let element = path.only_element(self.xml)?;
        let is_value = |name: &str| name == "value" || value_attributes(element).contains(&name);
        if path.attribute.is_some_and(|name| !is_value(name)) {
            return Err(path.fault("is an attribute that holds no value of the model; name the element"));
        }
        let entity = id_of(element).and_then(|id| self.entities.get(&id));
        let kind = element.tag_name().name();
        entity.ok_or_else(|| path.fault(format!("is a <{kind}> without a value in the model; correct it")))
    }

    fn particles_per_unit(&self, amount: &str) -> Result<f64> {
        let unit = self.model.unit_of(amount)?;
        let in_unit = |name: &str| unit.as_ref()?.convert(1.0, &name.parse().ok()?).ok();
        in_unit("mol").map(|moles| moles * AVOGADRO).or_else(|| in_unit("count")).ok_or_else(|| {
            Error::definition(format!(
                "`{amount}` is neither in moles nor in items, so it has no number of particles"
            ))
        })
    }
}

fn id_of(element: Node) -> Option<String> {
    let own = |node: Node| node.attribute("id").or(node.attribute("name")).map(str::to_owned);
    let ancestor = |name: &str| element.ancestors().find(|it| it.tag_name().name() == name);
    ancestor("model")?;
    match (element.tag_name().name(), ancestor("reaction")) {
        ("parameter" | "localParameter", Some(reaction)) => {
            Some(format!("{}.{}", own(reaction)?, own(element)?))
        }
        ("kineticLaw", Some(reaction)) => own(reaction),
        ("assignmentRule" | "rateRule", _) => element.attribute("variable").map(str::to_owned),
        _ => own(element),
    }
}
