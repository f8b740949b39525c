//! From the records of each subject to a simulation.

use rustc_hash::FxHashSet;

use super::covariates::apply_covariates;
use super::event::{Event, Interpreter};
use super::records::{Record, Table};
use super::{NonmemFormat, at_line};
use crate::definition::table::lenient;
use crate::{Dose, Output, PeriodicSteadyState, Result, Simulation};

/// A run has no row before its start. For a sample that precedes the first bolus at the same time, it starts
/// earlier by this share of its extent, which is just more than the resolution of the time.
const LEAD: f64 = 4e-9;
/// The share of an interval by which rounding may move a dose past the end.
const ROUNDING: f64 = 1e-9;

pub(super) fn simulations(table: &Table, format: &NonmemFormat) -> Result<Vec<(String, Simulation)>> {
    let subjects: Vec<&[Record]> = table.records.chunk_by(|a, b| key(&a.id) == key(&b.id)).collect();
    check_ids(&subjects)?;
    let last_time = |record: &Record| record.time + (record.addl + 1.0) * record.ii;
    let open_end = format.end.unwrap_or_else(|| table.records.iter().map(last_time).fold(f64::MIN, f64::max));
    let mut interpreter = Interpreter::new(table, format);
    let mut convert = |records: &[Record]| {
        let mut simulation = simulation(records, open_end, &mut interpreter)?;
        simulation.time_unit = table.time_unit.clone();
        apply_covariates(&mut simulation, records, table, format)?;
        let Record { id, line, .. } = &records[0];
        simulation.validate().map_err(|error| error.within(format_args!("ID {id}, from line {line}")))?;
        Ok((id.clone(), simulation))
    };
    subjects.into_iter().map(&mut convert).collect()
}

/// To NONMEM, `007` and `7` are one ID.
fn key(id: &str) -> &str {
    id.trim_start_matches('0')
}

fn check_ids(subjects: &[&[Record]]) -> Result<()> {
    let has_numbers = subjects.iter().any(|records| lenient(&records[0].id).is_some());
    let mut seen = FxHashSet::default();
    for Record { id, line, .. } in subjects.iter().map(|records| &records[0]) {
        if let Some(mark) = id.chars().next().filter(|first| has_numbers && first.is_alphabetic()) {
            let remedy =
                format!("if `{mark}` marks a line to skip, put it into `ignore`; else use one kind of ID");
            return Err(at_line(*line, format!("the ID `{id}` is among IDs that are numbers; {remedy}")));
        }
        if !seen.insert(key(id)) {
            let remedy = "sort the table by ID and TIME, or give each subject an ID of its own";
            return Err(at_line(*line, format!("the ID {id} returns after another one; {remedy}")));
        }
    }
    Ok(())
}

fn simulation(records: &[Record], open_end: f64, interpreter: &mut Interpreter) -> Result<Simulation> {
    let (first, last) = (&records[0], &records[records.len() - 1]);
    let (mut doses, mut regimen, mut times, mut has_early_sample) = (Vec::new(), None, Vec::new(), false);
    for (index, record) in records.iter().enumerate() {
        let event = interpreter.event(record, index == 0)?;
        if let Some(earlier) = records[..index].last().filter(|earlier| earlier.time > record.time) {
            let (from, to) = (earlier.time, record.time);
            return Err(at_line(
                record.line,
                format!("TIME falls from {from} to {to}; sort the table by ID and TIME"),
            ));
        }
        match event {
            Event::Nothing => {}
            Event::Observation => times.push(record.time),
            Event::Dose { given, before } => {
                has_early_sample |=
                    record.time == first.time && !times.is_empty() && given.duration.is_none();
                doses.push(given);
                regimen = regimen.or(before);
            }
            Event::EndOfConstantInfusion(infusion) => regimen = Some(infusion),
        }
    }
    let end = if times.is_empty() || last.time == first.time { open_end } else { last.time };
    if end <= first.time {
        let message =
            format!("nothing says how long ID {} runs; add a later observation, or give `end`", first.id);
        return Err(at_line(first.line, message));
    }
    let lead =
        if has_early_sample { LEAD * (end - first.time).max(end.abs()).max(first.time.abs()) } else { 0.0 };
    let mut simulation = Simulation::new(end).with_start(first.time - lead);
    simulation.doses = doses.into_iter().filter_map(|dose| until(end, dose)).collect();
    simulation.presimulation = regimen.map(|dose| PeriodicSteadyState::new([dose]).into());
    times.dedup();
    if !times.is_empty() {
        simulation.output = Output::Times(times.into_iter().map(Into::into).collect());
    }
    Ok(simulation)
}

/// Without the doses that start after `end`.
fn until(end: f64, mut dose: Dose) -> Option<Dose> {
    let remaining = end - dose.time.value;
    if let Some(every) = &dose.every {
        dose.count = dose.count.min((remaining / every.value + ROUNDING + 1.0) as usize);
    }
    (remaining >= 0.0).then_some(dose)
}
