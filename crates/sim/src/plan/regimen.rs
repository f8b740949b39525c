//! One cycle of the doses that lead to a periodic steady state.

use super::accumulation::Dependence;
use super::clock::Clock;
use super::dosage::Dosage;
use crate::definition::{Dose, MAX_DOSES, PeriodicSteadyState};
use crate::error::{Error, Result};
use crate::model::Model;
use crate::selection::parse_settable;

/// A common period is at most this many of the longest interval.
const MAX_INTERVALS_IN_PERIOD: usize = 100;
/// The share of an interval that is taken for the rounding of a unit conversion.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Debug)]
pub(crate) struct Regimen {
    pub period: f64,
    /// The time from the start of a cycle and the index of the dosage, by ascending time.
    pub doses: Vec<(f64, usize)>,
    /// The symbols that must become periodic.
    pub settling: Vec<usize>,
    /// The symbols that have no effect on those, and so may grow from cycle to cycle.
    pub passive: Vec<usize>,
    pub absolute_tolerance: f64,
    pub relative_tolerance: f64,
    pub max_cycles: usize,
}

impl Regimen {
    /// `dosages` are those of `run_doses`; the regimen's own are appended.
    pub(super) fn new(
        definition: &PeriodicSteadyState,
        run_doses: &[Dose],
        dosages: &mut Vec<Dosage>,
        model: &Model,
        clock: &Clock,
    ) -> Result<Self> {
        if model.has_delays() {
            return Err(Error::definition(
                "a model with delays would lose its history at the start; start earlier and repeat the doses instead",
            ));
        }
        let is_own = !definition.doses.is_empty();
        let (doses, first) = if is_own { (&definition.doses[..], dosages.len()) } else { (run_doses, 0) };
        let mut series = Vec::new();
        for (index, dose) in (first..).zip(doses) {
            if is_own {
                dosages.push(Dosage::new(dose, model, clock).map_err(|error| error.within(dose))?);
            }
            let offset = clock.convert(&dose.time).map_err(|error| error.within(dose))? - clock.start;
            let every = dosages[index].every.filter(|every| is_own || offset < every * (1.0 - ROUNDING));
            series.extend(every.map(|every| Series { dosage: index, every, phase: phase(offset, every) }));
        }
        let period = common_period(&series, clock)?;
        let accumulating =
            definition.accumulating.iter().map(|id| Ok(parse_settable(id, model.symbols())?.symbol));
        let accumulating: Vec<usize> = accumulating.collect::<Result<_>>()?;
        let dosed: Vec<usize> = series.iter().map(|series| dosages[series.dosage].target.symbol).collect();
        let factors = series.iter().flat_map(|series| &dosages[series.dosage].factors);
        let (settling, passive) =
            Dependence::new(model).partition(&dosed, factors.map(|factor| factor.source), &accumulating);
        Ok(Self {
            period,
            doses: one_cycle(&series, period)?,
            settling,
            passive,
            absolute_tolerance: definition.absolute_tolerance,
            relative_tolerance: definition.relative_tolerance,
            max_cycles: definition.max_cycles,
        })
    }
}

/// The doses of one dosage, without a first or a last.
struct Series {
    dosage: usize,
    every: f64,
    phase: f64,
}

/// A dose that rounding puts just before the start belongs to the run, and not to the last cycle.
fn phase(offset: f64, every: f64) -> f64 {
    let phase = offset.rem_euclid(every);
    if phase.min(every - phase) <= ROUNDING * every { 0.0 } else { phase }
}

fn common_period(series: &[Series], clock: &Clock) -> Result<f64> {
    let longest = series.iter().map(|series| series.every).reduce(f64::max).ok_or_else(|| {
        Error::definition(
            "there is no regimen; give it doses, or give the simulation a dose with `every` that begins \
             less than that after the start",
        )
    })?;
    let divides = |every: f64, period: f64| phase(period, every) == 0.0;
    let mut multiples = (1..=MAX_INTERVALS_IN_PERIOD).map(|count| count as f64 * longest);
    multiples.find(|&period| series.iter().all(|series| divides(series.every, period))).ok_or_else(|| {
        let odd = series.iter().find(|series| !divides(series.every, longest)).map_or(longest, |odd| odd.every);
        let [longest, odd] = [longest, odd].map(|every| clock.describe(every));
        Error::definition(format!(
            "the doses every {longest} and every {odd} have no common period within {MAX_INTERVALS_IN_PERIOD} \
             intervals; choose intervals that divide one period, such as a day or a week"
        ))
    })
}

fn one_cycle(series: &[Series], period: f64) -> Result<Vec<(f64, usize)>> {
    let count = |series: &Series| (period / series.every).round();
    if series.iter().map(count).sum::<f64>() > MAX_DOSES as f64 {
        return Err(Error::definition(format!(
            "one period has more than {MAX_DOSES} doses; lengthen `every`"
        )));
    }
    let mut doses = Vec::new();
    for series in series {
        let offsets = (0..count(series) as usize).map(|index| series.phase + index as f64 * series.every);
        doses.extend(offsets.map(|offset| (offset, series.dosage)));
    }
    doses.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(doses)
}
