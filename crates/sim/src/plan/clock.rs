//! The times of a simulation, in the unit of the model.

use kinetra_units::Unit;

use crate::definition::{Quantity, Simulation};
use crate::error::{Error, Result};
use crate::model::Model;

/// The resolution of the time, as a share of the largest of the start, the end and the length.
const RESOLUTION: f64 = 1e-9;

#[derive(Clone, Debug)]
pub(crate) struct Clock {
    pub start: f64,
    pub end: f64,
    /// Added to the times that a result reports.
    pub shift: f64,
    /// The unit of the simulation's bare numbers.
    written_unit: Option<Unit>,
    model_unit: Option<Unit>,
}

impl Clock {
    /// The clock of a run that ends where it starts.
    pub fn of_start(model: &Model, simulation: &Simulation) -> Result<Self> {
        let (written_unit, model_unit) = (simulation.time_unit.clone(), model.time_unit().cloned());
        let clock = Self { start: 0.0, end: 0.0, shift: 0.0, written_unit, model_unit };
        clock.convert(&Quantity::from(1.0)).map_err(|error| error.within("time_unit"))?;
        let convert = |name, time| clock.convert(time).map_err(|error| error.within(name));
        let (start, shift) =
            (convert("start", &simulation.start)?, convert("time_shift", &simulation.time_shift)?);
        Ok(Self { start, end: start, shift, ..clock })
    }

    pub fn new(model: &Model, simulation: &Simulation) -> Result<Self> {
        let mut clock = Self::of_start(model, simulation)?;
        clock.end = clock.convert(&simulation.end).map_err(|error| error.within("end"))?;
        if clock.end <= clock.start || !(clock.end - clock.start).is_finite() {
            let (start, end) = (clock.describe(clock.start), clock.describe(clock.end));
            return Err(Error::definition(format!(
                "the run from {start} to {end} has no finite, positive length; move `end`"
            )));
        }
        Ok(clock)
    }

    pub fn convert(&self, time: &Quantity) -> Result<f64> {
        let converted = match (time.unit.as_ref().or(self.written_unit.as_ref()), &self.model_unit) {
            (None, _) => time.value,
            (Some(from), Some(to)) => from.convert(time.value, to)?,
            (Some(from), None) => {
                let remedy = "write the times as bare numbers, or declare `timeUnits` in the model";
                return Err(Error::definition(format!(
                    "the model declares no unit of time to convert `{from}` to; {remedy}"
                )));
            }
        };
        if converted.is_finite() {
            Ok(converted)
        } else {
            Err(Error::definition(format!("the time {time} is not finite")))
        }
    }

    pub fn resolution(&self) -> f64 {
        RESOLUTION * self.scale()
    }

    pub fn scale(&self) -> f64 {
        self.start.abs().max(self.end.abs()).max(self.end - self.start)
    }

    /// `time`, or the end of the run that it misses by less than the resolution.
    pub fn within_run(&self, time: f64, what: &str) -> Result<f64> {
        let inside = time.clamp(self.start, self.end);
        if (time - inside).abs() <= self.resolution() {
            return Ok(inside);
        }
        let [time, start, end] = [time, self.start, self.end].map(|time| self.describe(time));
        Err(Error::definition(format!(
            "{what} at {time} is outside the run from {start} to {end}; remove it or extend the run"
        )))
    }

    /// `time` as the user would write it.
    pub fn describe(&self, time: f64) -> String {
        let written = self.written_unit.as_ref().zip(self.model_unit.as_ref());
        let converted =
            written.and_then(|(unit, model_unit)| Some((model_unit.convert(time, unit).ok()?, Some(unit))));
        let (value, unit) = converted.unwrap_or((time, self.model_unit.as_ref()));
        // Ten digits hide the rounding of a root.
        let rounded = format!("{value:.9e}").parse().unwrap_or(value);
        Quantity::new(rounded, unit.cloned()).to_string()
    }
}
