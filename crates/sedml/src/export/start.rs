//! The values that a run starts with.

use kinetra_expr::Ast;
use kinetra_sbml::{InitialValue, Species};
use kinetra_sim::formats::Setting;
use kinetra_sim::{Entity, EntityKind, Interrupt, Plan, Result, Settings};
use rustc_hash::FxHashSet;

use super::check::values_of;
use super::dependence::{Definitions, symbols_in};
use super::draft::{Draft, assignment, references};
use super::loops::Loops;

/// Makes a setting of the initial value of its entity. If that is merely another value for a parameter of the
/// original, which SED-ML can say, the draft stays as it is and the pair is returned.
pub(super) fn set_initial(draft: &mut Draft, setting: &Setting) -> Option<(String, f64)> {
    let id = draft.global(&setting.id);
    if draft.document.initial_assignments.iter().any(|it| it.target == id) {
        draft.edit().initial_assignments.retain(|it| it.target != id);
    }
    let Ast::Number(value) = setting.value else {
        let own = draft.in_own_form(&id, setting.is_concentration, setting.value.clone());
        draft.edit().initial_assignments.push(assignment(&id, own));
        return None;
    };
    if let Some(parameter) = draft.document.parameters.iter_mut().find(|it| it.id == id) {
        draft.is_edited |= parameter.value.replace(value).is_none();
        return Some((id, value));
    }
    let stated = if setting.is_concentration { InitialValue::Concentration } else { InitialValue::Amount };
    let document = draft.edit();
    document.species.iter_mut().filter(|it| it.id == id).for_each(|it| it.initial = Some(stated(value)));
    document.compartments.iter_mut().filter(|it| it.id == id).for_each(|it| it.size = Some(value));
    references(document)
        .filter(|it| it.id.as_ref() == Some(&id))
        .for_each(|it| it.stoichiometry = Some(value));
    None
}

/// What the presimulation of `plan` arrives at: each value that it can move, or that an initial assignment gives,
/// at each point.
pub(super) fn settled_values(
    draft: &Draft,
    plan: &Plan,
    loops: &Loops,
    settings: &Settings,
    interrupt: &dyn Interrupt,
) -> Result<Vec<(Entity, Vec<f64>)>> {
    let document = &draft.document;
    let assignments = (document.initial_assignments.iter().chain(&document.rate_rules))
        .chain(document.events.iter().flat_map(|event| &event.assignments));
    let assigned: FxHashSet<&str> = assignments.map(|it| it.target.as_str()).collect();
    let mut entities = plan.model().entities();
    entities
        .retain(|it| it.settable && (it.kind == EntityKind::Species || assigned.contains(it.id.as_str())));
    let own_form =
        |it: &Entity| if it.is_concentration { format!("[{}]", it.id) } else { format!("value({})", it.id) };

    let mut resting = plan.clone();
    resting.without_instants();
    let resting = values_of(resting, &entities.iter().map(own_form).collect::<Vec<_>>(), &[plan.span().0])?;
    let mut settled: Vec<_> = entities.into_iter().map(|entity| (entity, Vec::new())).collect();
    for point in 0..loops.size() {
        let course = resting.run_at(settings, interrupt, &loops.values_at(point))?;
        settled.iter_mut().zip(course.values()).for_each(|((_, values), &value)| values.push(value));
    }
    Ok(settled)
}

/// Where SED-ML resizes a compartment by setting one of `parameters`, COPASI keeps the amounts in it. An initial
/// assignment makes it keep a stated concentration.
pub(super) fn pin_concentrations(draft: &mut Draft, parameters: &[&str]) {
    let (document, definitions) = (&draft.document, Definitions::at_start(&draft.document));
    let mut resized: FxHashSet<&str> = document.compartments.iter().map(|it| it.id.as_str()).collect();
    resized.retain(|compartment| definitions.reach([*compartment]).iter().any(|id| parameters.contains(id)));
    let mut pins = Vec::new();
    for Species { id, compartment, initial, .. } in &document.species {
        if let Some(InitialValue::Concentration(value)) = *initial
            && value != 0.0
            && resized.contains(compartment.as_str())
            && definitions.get(id).is_none()
        {
            pins.push(assignment(id, draft.in_own_form(id, true, Ast::Number(value))));
        }
    }
    if !pins.is_empty() {
        draft.edit().initial_assignments.extend(pins);
    }
}

/// Whether an initial assignment or the size of a compartment reads `id`.
pub(super) fn shapes_the_start(draft: &Draft, id: &str) -> bool {
    let document = &draft.document;
    let read = document.initial_assignments.iter().flat_map(|it| symbols_in(&it.math.ast));
    Definitions::of(document)
        .reach(read.chain(document.compartments.iter().map(|it| it.id.as_str())))
        .contains(id)
}
