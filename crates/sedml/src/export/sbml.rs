//! A flat document as SBML Level 3.

use kinetra_sbml::{
    Assignment, Document, Event, InitialValue, Parameter, Reaction, Species, SpeciesReference,
};
use kinetra_units::Unit;
use rustc_hash::FxHashSet;

use super::dependence::symbols_in;
use super::mathml::{lambda, logical_math, math};
use super::xml::{Element, element, number, paragraph};

/// In the order of [`Unit::exponents`].
const BASE_UNITS: [&str; 8] = ["metre", "kilogram", "second", "ampere", "kelvin", "mole", "candela", "item"];

/// Version 2 has no fast reactions.
fn version(document: &Document) -> u32 {
    if document.reactions.iter().any(|reaction| reaction.fast) { 1 } else { 2 }
}

pub(super) fn namespace(document: &Document) -> String {
    format!("http://www.sbml.org/sbml/level3/version{}/core", version(document))
}

/// `document` must have no `stoichiometry_math`.
pub(super) fn write(document: &Document) -> String {
    let species_ids = document.species.iter().map(|species| species.id.as_str()).collect();
    let model = Writer { document, species_ids, units: Vec::new() }.model();
    let root = element("sbml").attribute("xmlns", namespace(document));
    root.attribute("level", 3).attribute("version", version(document)).with(model).into_file()
}

struct Writer<'a> {
    document: &'a Document,
    species_ids: FxHashSet<&'a str>,
    /// Those that are named so far.
    units: Vec<&'a Unit>,
}

impl<'a> Writer<'a> {
    fn model(mut self) -> Element {
        let document = self.document;
        let sizes = document.compartments.iter().filter(|it| !it.is_point).map(|it| &it.unit);
        let volume = shared(sizes).filter(|unit| unit.exponents()[0] == 3.0);
        let model = element("model")
            .optional("id", Some(&document.id).filter(|id| !id.is_empty()))
            .optional("name", document.name.as_ref())
            .optional(
                "substanceUnits",
                self.unit(shared(document.species.iter().map(|it| &it.substance_unit))),
            )
            .optional("timeUnits", self.unit(document.time_unit.as_ref()))
            .optional("volumeUnits", self.unit(volume))
            .optional("extentUnits", self.unit(document.extent_unit.as_ref()));

        let compartments: Vec<_> = document.compartments.iter().map(|it| self.compartment(it)).collect();
        let species: Vec<_> = document.species.iter().map(|it| self.species(it)).collect();
        let global = |it: &'a Parameter| self.parameter("parameter", it).attribute("constant", it.constant);
        let parameters: Vec<_> = document.parameters.iter().map(global).collect();
        let reactions: Vec<_> = document.reactions.iter().map(|it| self.reaction(it)).collect();

        let functions = document.functions.iter().map(|function| {
            let body = function.body.as_ref().map(|body| lambda(&function.arguments, &body.ast));
            element("functionDefinition").attribute("id", &function.id).with_all(body)
        });
        let rules = assignments("assignmentRule", "variable", &document.assignment_rules)
            .chain(assignments("rateRule", "variable", &document.rate_rules))
            .chain(
                document.algebraic_rules.iter().map(|rule| element("algebraicRule").with(math(&rule.ast))),
            );
        let constraints = document.constraints.iter().map(|constraint| {
            let message = constraint.message.as_ref().map(|text| element("message").with(paragraph(text)));
            element("constraint").with(logical_math(&constraint.math.ast)).with_all(message)
        });
        let initial = assignments("initialAssignment", "symbol", &document.initial_assignments);
        model
            .with_list("listOfFunctionDefinitions", functions)
            .with_list("listOfUnitDefinitions", self.units.iter().copied().enumerate().map(unit_definition))
            .with_list("listOfCompartments", compartments)
            .with_list("listOfSpecies", species)
            .with_list("listOfParameters", parameters)
            .with_list("listOfInitialAssignments", initial)
            .with_list("listOfRules", rules)
            .with_list("listOfConstraints", constraints)
            .with_list("listOfReactions", reactions)
            .with_list("listOfEvents", document.events.iter().map(event))
    }

    fn unit(&mut self, unit: Option<&'a Unit>) -> Option<String> {
        let unit = unit?;
        let index = self.units.iter().position(|known| *known == unit).unwrap_or_else(|| {
            self.units.push(unit);
            self.units.len() - 1
        });
        Some(unit_id(index))
    }

    fn compartment(&mut self, compartment: &'a kinetra_sbml::Compartment) -> Element {
        let lengths = compartment.unit.as_ref().map(|unit| unit.exponents()[0]).filter(|&count| count > 0.0);
        named("compartment", &compartment.id, &compartment.name)
            .attribute("spatialDimensions", if compartment.is_point { 0.0 } else { lengths.unwrap_or(3.0) })
            .optional("size", compartment.size.map(number))
            .optional("units", self.unit(compartment.unit.as_ref()))
            .attribute("constant", compartment.constant)
    }

    fn species(&mut self, species: &'a Species) -> Element {
        let start =
            named("species", &species.id, &species.name).attribute("compartment", &species.compartment);
        let valued = match species.initial {
            Some(InitialValue::Amount(value)) => start.attribute("initialAmount", number(value)),
            Some(InitialValue::Concentration(value)) => {
                start.attribute("initialConcentration", number(value))
            }
            None => start,
        };
        let is_in_point =
            self.document.compartments.iter().any(|it| it.is_point && it.id == species.compartment);
        valued
            .optional("substanceUnits", self.unit(species.substance_unit.as_ref()))
            .attribute("hasOnlySubstanceUnits", species.has_only_substance_units || is_in_point)
            .attribute("boundaryCondition", species.boundary_condition || species.constant)
            .attribute("constant", species.constant)
            .optional("conversionFactor", species.conversion_factor.as_ref())
    }

    fn parameter(&mut self, tag: &'static str, parameter: &'a Parameter) -> Element {
        named(tag, &parameter.id, &parameter.name)
            .optional("value", parameter.value.map(number))
            .optional("units", self.unit(parameter.unit.as_ref()))
    }

    fn reaction(&mut self, reaction: &'a Reaction) -> Element {
        let Reaction { reactants, products, local_parameters, .. } = reaction;
        let mut seen: FxHashSet<&str> =
            reactants.iter().chain(products).map(|it| it.species.as_str()).collect();
        seen.extend(local_parameters.iter().map(|local| local.id.as_str()));
        let mut modifiers: Vec<_> =
            reaction.kinetic_law.iter().flat_map(|law| symbols_in(&law.ast)).collect();
        modifiers.retain(|id| self.species_ids.contains(id) && seen.insert(id));
        let modifier = |id| element("modifierSpeciesReference").attribute("species", id);

        let locals: Vec<_> = local_parameters.iter().map(|it| self.parameter("localParameter", it)).collect();
        let law = (reaction.kinetic_law.as_ref())
            .map(|law| element("kineticLaw").with(math(&law.ast)).with_list("listOfLocalParameters", locals));
        named("reaction", &reaction.id, &reaction.name)
            .attribute("reversible", reaction.reversible)
            .optional("fast", Some(reaction.fast).filter(|_| version(self.document) == 1))
            .with_list("listOfReactants", reactants.iter().map(reference))
            .with_list("listOfProducts", products.iter().map(reference))
            .with_list("listOfModifiers", modifiers.into_iter().map(modifier))
            .with_all(law)
    }
}

fn named(tag: &'static str, id: &str, name: &Option<String>) -> Element {
    element(tag).attribute("id", id).optional("name", name.as_ref())
}

fn assignments(tag: &'static str, key: &'static str, all: &[Assignment]) -> impl Iterator<Item = Element> {
    all.iter().map(move |it| element(tag).attribute(key, &it.target).with(math(&it.math.ast)))
}

fn reference(reference: &SpeciesReference) -> Element {
    element("speciesReference")
        .optional("id", reference.id.as_ref())
        .attribute("species", &reference.species)
        .optional("stoichiometry", reference.stoichiometry.map(number))
        .attribute("constant", reference.constant)
}

fn event(event: &Event) -> Element {
    let trigger = element("trigger")
        .attribute("initialValue", event.initial_value)
        .attribute("persistent", event.persistent)
        .with(logical_math(&event.trigger.ast));
    element("event")
        .optional("id", event.id.as_ref())
        .attribute("useValuesFromTriggerTime", event.use_values_from_trigger_time)
        .with(trigger)
        .with_all(event.priority.as_ref().map(|it| element("priority").with(math(&it.ast))))
        .with_all(event.delay.as_ref().map(|it| element("delay").with(math(&it.ast))))
        .with_list("listOfEventAssignments", assignments("eventAssignment", "variable", &event.assignments))
}

/// The unit that all have. Some tools read only the model's defaults.
fn shared<'a>(mut units: impl Iterator<Item = &'a Option<Unit>>) -> Option<&'a Unit> {
    let first = units.next()?;
    first.as_ref().filter(|_| units.all(|unit| unit == first))
}

fn unit_id(index: usize) -> String {
    format!("unit_{}", index + 1)
}

fn unit_definition((index, unit): (usize, &Unit)) -> Element {
    let mut bases: Vec<_> =
        BASE_UNITS.into_iter().zip(unit.exponents()).filter(|base| base.1 != 0.0).collect();
    if bases.is_empty() {
        bases.push(("dimensionless", 1.0));
    }
    // The factor goes where it needs no root, if there is such a place.
    bases.sort_by_key(|base| base.1 != 1.0);
    let parts = bases.into_iter().enumerate().map(|(position, (kind, exponent))| {
        let multiplier = if position == 0 { unit.factor().powf(exponent.recip()) } else { 1.0 };
        let part = element("unit").attribute("kind", kind).attribute("exponent", exponent);
        part.attribute("scale", 0).attribute("multiplier", number(multiplier))
    });
    named("unitDefinition", &unit_id(index), &Some(unit.to_string())).with_list("listOfUnits", parts)
}
