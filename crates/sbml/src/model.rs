//! The elements of one `<model>`, with the defaults of its level.

use kinetra_expr::parse_level1_formula;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::element::Element;
use crate::error::Result;
use crate::units::Units;
use crate::{
    Assignment, Compartment, Constraint, Document, Event, Function, InitialValue, Math, Parameter, Reaction,
    Species, SpeciesReference, level1, mathml,
};

const LISTS: [&str; 12] = [
    "listOfFunctionDefinitions",
    "listOfUnitDefinitions",
    "listOfCompartmentTypes",
    "listOfSpeciesTypes",
    "listOfCompartments",
    "listOfSpecies",
    "listOfParameters",
    "listOfInitialAssignments",
    "listOfRules",
    "listOfConstraints",
    "listOfReactions",
    "listOfEvents",
];

pub(crate) fn read<'a>(model: Element<'a>, mut units: Units<'a>) -> Result<Document> {
    model.check_children(&LISTS)?;
    let mut document = Document {
        id: model.attribute(model.id_attribute()).unwrap_or_default().to_owned(),
        name: name(model),
        level: model.level(),
        time_unit: units.get(None, Some("time")),
        extent_unit: units.get(None, Some("extent")),
        ..Document::default()
    };
    let mut reader = Reader { model, units, ids: Ids::default() };
    document.functions =
        model.list("listOfFunctionDefinitions", &["functionDefinition"], |e| reader.function(e))?;
    document.compartments = model.list("listOfCompartments", &["compartment"], |e| reader.compartment(e))?;
    document.species = model.list("listOfSpecies", &["species", "specie"], |e| reader.species(e))?;
    document.parameters = model
        .list("listOfParameters", &["parameter"], |e| parameter(e, &mut reader.ids, &mut reader.units))?;
    document.initial_assignments =
        present(model.list("listOfInitialAssignments", &["initialAssignment"], |e| assignment(e, "symbol"))?);
    read_rules(model, &mut document)?;
    document.constraints = present(model.list("listOfConstraints", &["constraint"], constraint)?);
    document.reactions = model.list("listOfReactions", &["reaction"], |e| reader.reaction(e))?;
    document.events = present(model.list("listOfEvents", &["event"], |e| reader.event(e))?);
    document.warnings = reader.units.warnings;
    if model.level() == 1 {
        level1::complete(&mut document);
    }
    Ok(document)
}

/// In Level 3 a compartment without dimensions may still have a size, and then it is like any other.
pub(crate) fn keep_sized_compartments(document: &mut Document) {
    if document.level < 3 || !document.compartments.iter().any(|compartment| compartment.is_point) {
        return;
    }
    let assignments = document.initial_assignments.iter().chain(&document.assignment_rules);
    let assigned: FxHashSet<&String> = assignments.map(|assignment| &assignment.target).collect();
    for compartment in &mut document.compartments {
        compartment.is_point &= compartment.size.is_none() && !assigned.contains(&compartment.id);
    }
}

fn present<T>(items: Vec<Option<T>>) -> Vec<T> {
    items.into_iter().flatten().collect()
}

/// The ids of one scope.
#[derive(Default)]
struct Ids<'a>(FxHashMap<&'a str, Element<'a>>);

impl<'a> Ids<'a> {
    fn declare(&mut self, element: Element<'a>) -> Result<String> {
        let id = element.required(element.id_attribute())?;
        match self.0.insert(id, element) {
            Some(first) => Err(element.error(format!(
                "the id `{id}` is already used by the <{}> at {}; rename one of them",
                first.name(),
                first.position()
            ))),
            None => Ok(id.to_owned()),
        }
    }

    fn declare_optional(&mut self, element: Element<'a>) -> Result<Option<String>> {
        element.attribute(element.id_attribute()).map(|_| self.declare(element)).transpose()
    }
}

struct Reader<'a> {
    model: Element<'a>,
    units: Units<'a>,
    ids: Ids<'a>,
}

impl<'a> Reader<'a> {
    fn function(&mut self, element: Element<'a>) -> Result<Function> {
        let (arguments, body) = mathml::read_lambda(element)?;
        Ok(Function { id: self.ids.declare(element)?, arguments, body })
    }

    fn compartment(&mut self, element: Element<'a>) -> Result<Compartment> {
        let dimensions = element.number("spatialDimensions")?.or((element.level() < 3).then_some(3.0));
        let quantity = match dimensions {
            Some(3.0) => Some("volume"),
            Some(2.0) => Some("area"),
            Some(1.0) => Some("length"),
            _ => None,
        };
        Ok(Compartment {
            id: self.ids.declare(element)?,
            name: name(element),
            size: if element.level() == 1 {
                element.number("volume")?.or(Some(1.0))
            } else {
                element.number("size")?
            },
            is_point: dimensions == Some(0.0),
            constant: element.flag("constant", true)?,
            unit: self.units.get(element.attribute("units"), quantity),
            position: element.position(),
        })
    }

    fn species(&mut self, element: Element<'a>) -> Result<Species> {
        let id = self.ids.declare(element)?;
        let initial = match (element.number("initialAmount")?, element.number("initialConcentration")?) {
            (Some(_), Some(_)) => {
                return Err(element.error(format!(
                    "the species `{id}` has both an initialAmount and an initialConcentration; remove one"
                )));
            }
            (amount, concentration) => {
                amount.map(InitialValue::Amount).or(concentration.map(InitialValue::Concentration))
            }
        };
        let conversion_factor =
            element.attribute("conversionFactor").or(self.model.attribute("conversionFactor"));
        let unit = element.attribute(if element.level() == 1 { "units" } else { "substanceUnits" });
        Ok(Species {
            id,
            name: name(element),
            compartment: element.required("compartment")?.to_owned(),
            initial,
            has_only_substance_units: element.flag("hasOnlySubstanceUnits", false)?,
            boundary_condition: element.flag("boundaryCondition", false)?,
            constant: element.flag("constant", false)?,
            conversion_factor: conversion_factor.map(str::to_owned),
            substance_unit: self.units.get(unit, Some("substance")),
            position: element.position(),
        })
    }

    fn reaction(&mut self, element: Element<'a>) -> Result<Reaction> {
        element.check_children(&["listOfReactants", "listOfProducts", "listOfModifiers", "kineticLaw"])?;
        let kinds = ["speciesReference", "specieReference"];
        let mut reaction = Reaction {
            id: self.ids.declare(element)?,
            name: name(element),
            reactants: element.list("listOfReactants", &kinds, |e| self.species_reference(e))?,
            products: element.list("listOfProducts", &kinds, |e| self.species_reference(e))?,
            reversible: element.flag("reversible", true)?,
            fast: element.flag("fast", false)?,
            position: element.position(),
            ..Reaction::default()
        };
        if let Some(law) = element.child("kineticLaw")? {
            law.check_children(&["math", "listOfLocalParameters", "listOfParameters"])?;
            reaction.kinetic_law = math(law)?;
            let mut ids = Ids::default();
            for list in ["listOfLocalParameters", "listOfParameters"] {
                let locals = law.list(list, &["localParameter", "parameter"], |e| {
                    parameter(e, &mut ids, &mut self.units)
                })?;
                reaction
                    .local_parameters
                    .extend(locals.into_iter().map(|local| Parameter { constant: true, ..local }));
            }
        }
        Ok(reaction)
    }

    fn species_reference(&mut self, element: Element<'a>) -> Result<SpeciesReference> {
        let stoichiometry = element.number("stoichiometry")?.or((element.level() < 3).then_some(1.0));
        let denominator = element.number("denominator")?.unwrap_or(1.0);
        let stoichiometry_math = child_math(element, "stoichiometryMath")?;
        Ok(SpeciesReference {
            id: self.ids.declare_optional(element)?,
            species: element.required(level1::species_attribute(element))?.to_owned(),
            stoichiometry: stoichiometry.map(|numerator| numerator / denominator),
            constant: element.flag("constant", stoichiometry_math.is_none())?,
            stoichiometry_math,
            position: element.position(),
        })
    }

    fn event(&mut self, element: Element<'a>) -> Result<Option<Event>> {
        element.check_children(&["trigger", "delay", "priority", "listOfEventAssignments"])?;
        let id = self.ids.declare_optional(element)?;
        let Some(trigger) = element.child("trigger")? else { return Ok(None) };
        let Some(condition) = math(trigger)? else { return Ok(None) };
        Ok(Some(Event {
            id,
            trigger: condition,
            initial_value: trigger.flag("initialValue", true)?,
            persistent: trigger.flag("persistent", true)?,
            use_values_from_trigger_time: element.flag("useValuesFromTriggerTime", true)?,
            delay: child_math(element, "delay")?,
            priority: child_math(element, "priority")?,
            assignments: present(
                element
                    .list("listOfEventAssignments", &["eventAssignment"], |e| assignment(e, "variable"))?,
            ),
            position: element.position(),
        }))
    }
}

fn name(element: Element) -> Option<String> {
    element.attribute("name").filter(|_| element.level() > 1).map(str::to_owned)
}

fn math(element: Element) -> Result<Option<Math>> {
    let Some(formula) = element.attribute("formula").filter(|_| element.level() == 1) else {
        return mathml::read(element);
    };
    let ast = parse_level1_formula(formula).map_err(|cause| element.error(cause.to_string()))?;
    Ok(Some(Math { ast, position: element.position() }))
}

fn child_math(parent: Element, name: &str) -> Result<Option<Math>> {
    parent.child(name)?.map_or(Ok(None), math)
}

fn parameter<'a>(element: Element<'a>, ids: &mut Ids<'a>, units: &mut Units<'a>) -> Result<Parameter> {
    Ok(Parameter {
        id: ids.declare(element)?,
        name: name(element),
        value: element.number("value")?,
        constant: element.flag("constant", true)?,
        unit: units.get(element.attribute("units"), None),
        position: element.position(),
    })
}

fn assignment(element: Element, target_attribute: &str) -> Result<Option<Assignment>> {
    let target = element.required(target_attribute)?.to_owned();
    Ok(math(element)?.map(|math| Assignment { target, math }))
}

fn read_rules(model: Element, document: &mut Document) -> Result<()> {
    let kinds: &[&str] = match model.level() {
        1 => &level1::RULES,
        _ => &["assignmentRule", "rateRule", "algebraicRule"],
    };
    let read = |rule: Element| {
        match rule.name() {
            "algebraicRule" => document.algebraic_rules.extend(math(rule)?),
            "assignmentRule" => document.assignment_rules.extend(assignment(rule, "variable")?),
            "rateRule" => document.rate_rules.extend(assignment(rule, "variable")?),
            _ => {
                let rules = if level1::is_rate_rule(rule)? {
                    &mut document.rate_rules
                } else {
                    &mut document.assignment_rules
                };
                rules.extend(assignment(rule, level1::target_attribute(rule))?);
            }
        }
        Ok(())
    };
    model.list("listOfRules", kinds, read).map(drop)
}

fn constraint(element: Element) -> Result<Option<Constraint>> {
    let message = element.child("message")?.map(|message| {
        let texts = message.node.descendants().filter(|node| node.is_text()).filter_map(|node| node.text());
        texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    });
    Ok(math(element)?.map(|math| Constraint { math, message: message.filter(|text| !text.is_empty()) }))
}
