//! The changes and doses of a run as SBML events.

use std::collections::BTreeMap;

use kinetra_expr::{Ast, Operator};
use kinetra_sbml::{Assignment, Event, Position, Reaction, SpeciesReference};
use kinetra_sim::formats::{Addition, Moment, Setting};
use kinetra_sim::{EntityKind, Error, Result};

use super::dependence::Definitions;
use super::draft::{Draft, apply, assignment, math, symbol};

/// Above any priority that a model is likely to use, since its own events follow a change.
const PRIORITY: f64 = 1e15;

/// The parameter that is the rate of one infusion at a time. Setting it back to 0 leaves no rounding error,
/// as subtracting from a sum would.
struct Pump {
    target: String,
    rate: String,
    busy_until: f64,
}

struct Protocol<'a> {
    draft: &'a mut Draft,
    pumps: Vec<Pump>,
    /// For a species, the parameter that holds its value while its compartment is resized.
    stores: BTreeMap<String, String>,
    start: f64,
}

/// Adds the `moments` of a run to the model, ahead of its own events.
pub(super) fn add_events(draft: &mut Draft, moments: &[Moment], (start, end): (f64, f64)) -> Result<()> {
    let own_events = std::mem::take(&mut draft.document.events);
    let mut protocol = Protocol { draft, pumps: Vec::new(), stores: BTreeMap::new(), start };
    let has_rivals = !own_events.is_empty();
    for moment in with_ends_of_infusions(moments, start, end) {
        let mut stages = protocol.changes(&moment.settings)?;
        stages.push(protocol.doses(&moment)?);
        stages.retain(|stage| !stage.is_empty());
        protocol.add(moment.time, stages, has_rivals);
    }
    protocol.pumps.iter().for_each(|pump| connect(protocol.draft, pump));
    draft.document.events.extend(own_events);
    Ok(())
}

/// Times that differ by this much are one, as in a plan.
fn rounding(time: f64, start: f64) -> f64 {
    8.0 * f64::EPSILON * time.abs().max(-start)
}

fn with_ends_of_infusions(moments: &[Moment], start: f64, end: f64) -> Vec<Moment> {
    let ends = moments
        .iter()
        .flat_map(|moment| moment.doses.iter().filter_map(|it| Some(moment.time + it.duration?)));
    let stops = ends.filter(|&time| time < end).map(|time| Moment { time, ..Moment::default() });
    let mut all: Vec<Moment> = moments.iter().cloned().chain(stops).collect();
    all.sort_by(|a, b| a.time.total_cmp(&b.time));
    all.dedup_by(|later, earlier| {
        let is_same = later.time - earlier.time <= rounding(later.time, start);
        if is_same && earlier.settings.is_empty() && earlier.doses.is_empty() {
            std::mem::swap(later, earlier);
        }
        is_same && later.settings.is_empty() && later.doses.is_empty()
    });
    all
}

impl Protocol<'_> {
    /// Each stage sees what the one before has assigned.
    fn add(&mut self, time: f64, stages: Vec<Vec<Assignment>>, has_rivals: bool) {
        let is_ordered = has_rivals || stages.len() > 1;
        for (stage, assignments) in stages.into_iter().enumerate() {
            assignments.iter().for_each(|assignment| self.draft.release(&assignment.target));
            let event = Event {
                id: Some(self.draft.ids.fresh("protocol")),
                trigger: math(apply(Operator::Geq, Ast::Time, Ast::Number(time))),
                initial_value: false,
                persistent: true,
                use_values_from_trigger_time: stage == 0,
                delay: None,
                priority: is_ordered.then(|| math(Ast::Number(PRIORITY / (1 << stage) as f64))),
                assignments,
                position: Position::default(),
            };
            self.draft.edit().events.push(event);
        }
    }

    /// An event that resizes a compartment keeps the amounts in it, and a change the concentrations. So the first
    /// stage stores those, and the second assigns them in the new size.
    fn changes(&mut self, settings: &[Setting]) -> Result<Vec<Vec<Assignment>>> {
        let mut values = Vec::new();
        for Setting { id, is_concentration, value } in settings {
            values.push((self.draft.global(id), *is_concentration, self.draft.translate(value)?));
        }
        let resized = self.resized_by(values.iter().map(|value| value.0.as_str()).collect())?;
        let is_in_resized = |draft: &Draft, id: &str| {
            draft.entity(id).and_then(|it| it.compartment.as_ref()).is_some_and(|it| resized.contains(it))
        };
        for id in self.draft.document.species.iter().map(|species| &species.id) {
            let keeps_concentration =
                self.draft.entity(id).is_some_and(|it| it.settable && it.is_concentration);
            if keeps_concentration && is_in_resized(self.draft, id) && values.iter().all(|it| it.0 != *id) {
                values.push((id.clone(), true, symbol(id)));
            }
        }
        let (mut first, mut second) = (Vec::new(), Vec::new());
        for (id, is_concentration, value) in values {
            if is_in_resized(self.draft, &id) {
                let store = (self.stores.entry(id.clone()))
                    .or_insert_with(|| self.draft.add_parameter(&format!("next_{id}"), Some(0.0), false));
                first.push(assignment(store, value));
                second.push(assignment(&id, self.draft.in_own_form(&id, is_concentration, symbol(store))));
            } else {
                first.push(assignment(&id, self.draft.in_own_form(&id, is_concentration, value)));
            }
        }
        Ok(vec![first, second])
    }

    /// The compartments whose size may follow one of `targets`.
    fn resized_by(&self, targets: Vec<&str>) -> Result<Vec<String>> {
        let mut resized = Vec::new();
        if targets.is_empty() {
            return Ok(resized);
        }
        let definitions = Definitions::of(&self.draft.document);
        let is_algebraic =
            |id: &str| definitions.get(id).is_none() && self.draft.entity(id).is_some_and(|it| !it.settable);
        for compartment in self.draft.document.compartments.iter().map(|it| it.id.as_str()) {
            let read = definitions.reach([compartment]);
            if !targets.iter().any(|id| read.contains(id)) && !read.iter().any(|id| is_algebraic(id)) {
                continue;
            }
            if let Some(species) =
                read.iter().filter(|id| self.draft.kind_of(id) == EntityKind::Species).min()
            {
                return Err(Error::definition(format!(
                    "a change resizes `{compartment}`, whose size follows the species `{species}`, and no event \
                     keeps the concentrations in it; use a dose, or set the value before the initialization"
                )));
            }
            resized.push(compartment.to_owned());
        }
        Ok(resized)
    }

    /// Adds the boluses, and starts and stops the infusions.
    fn doses(&mut self, moment: &Moment) -> Result<Vec<Assignment>> {
        let now = moment.time + rounding(moment.time, self.start);
        let mut values = BTreeMap::new();
        for pump in self.pumps.iter_mut().filter(|pump| pump.busy_until.is_finite() && pump.busy_until <= now)
        {
            pump.busy_until = f64::NEG_INFINITY;
            values.insert(pump.rate.clone(), Ast::Number(0.0));
        }
        for Addition { id, amount, duration } in &moment.doses {
            let (target, amount) = (self.draft.global(id), self.draft.translate(amount)?);
            match duration.map(|duration| moment.time + duration).filter(|&end| end > now) {
                Some(end) => {
                    let rate = apply(Operator::Divide, amount, Ast::Number(end - moment.time));
                    values.insert(self.occupy_pump(target, end), rate);
                }
                None => {
                    let held = values.remove(&target).unwrap_or_else(|| symbol(&target));
                    let sum = apply(Operator::Plus, held, self.draft.in_own_form(&target, false, amount));
                    values.insert(target, sum);
                }
            }
        }
        Ok(values.into_iter().map(|(target, value)| assignment(&target, value)).collect())
    }

    /// The rate of a pump into `target` that is idle, or else of a new one.
    fn occupy_pump(&mut self, target: String, busy_until: f64) -> String {
        if let Some(pump) =
            self.pumps.iter_mut().find(|it| it.target == target && it.busy_until == f64::NEG_INFINITY)
        {
            pump.busy_until = busy_until;
            return pump.rate.clone();
        }
        let rate = self.draft.add_parameter(&format!("infusion_rate_of_{target}"), Some(0.0), false);
        self.pumps.push(Pump { target, rate: rate.clone(), busy_until });
        rate
    }
}

/// Adds the rate of `pump` to the rate rule of its target, or else as a reaction.
fn connect(draft: &mut Draft, Pump { target, rate, .. }: &Pump) {
    let inflow = draft.in_own_form(target, false, symbol(rate));
    if let Some(rule) = draft.edit().rate_rules.iter_mut().find(|rule| rule.target == *target) {
        rule.math.ast = apply(Operator::Plus, rule.math.ast.clone(), inflow);
        return;
    }
    let species = draft.document.species.iter().find(|species| species.id == *target);
    let factor = species.and_then(|species| species.conversion_factor.as_deref());
    let law =
        factor.into_iter().fold(symbol(rate), |law, factor| apply(Operator::Divide, law, symbol(factor)));
    let product = SpeciesReference {
        species: target.clone(),
        stoichiometry: Some(1.0),
        constant: true,
        ..Default::default()
    };
    let id = draft.ids.fresh(&format!("infusion_of_{target}"));
    let reaction =
        Reaction { id, products: vec![product], kinetic_law: Some(math(law)), ..Reaction::default() };
    draft.edit().reactions.push(reaction);
}
