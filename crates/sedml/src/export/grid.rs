//! The evenly spaced output times, which are all that SED-ML has.

use kinetra_sim::{Error, Plan, Result};

use crate::read::simulations::grid_point;

/// In place of the steps of the integrator.
const DEFAULT_STEPS: usize = 1000;
/// The finest grid that is laid over uneven times.
const MOST_STEPS: usize = 100_000;
/// A time is on a grid within this share of the resolution, so that it stays on its side of a jump.
const TOLERANCE: f64 = 1e-3;

/// In the time of the model, without the shift.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Grid {
    pub first: f64,
    pub last: f64,
    pub steps: usize,
}

impl Grid {
    /// The coarsest grid with all output times of `plan`.
    pub fn of(plan: &Plan, warnings: &mut Vec<String>) -> Result<Self> {
        let (start, end) = plan.span();
        let Some(mut times) = plan.output_times() else {
            warnings.push(format!(
                "SED-ML cannot ask for the steps of the integrator, so the report has {DEFAULT_STEPS} equal \
                 steps; choose their number with `steps`"
            ));
            return Ok(Self { first: start, last: end, steps: DEFAULT_STEPS });
        };
        let rows = times.len();
        times.dedup_by(|later, earlier| *later - *earlier <= plan.time_resolution());
        if times.len() < rows {
            warnings.push(
                "SED-ML has one row for each time, so at a change or a bolus the report has only the row after it"
                    .to_owned(),
            );
        }
        let tolerance = TOLERANCE * plan.time_resolution() + f64::EPSILON * plan.time_shift().abs();
        for time in &mut times {
            let unshifted = *time - plan.time_shift();
            *time =
                [start, end].into_iter().find(|it| (it - unshifted).abs() <= tolerance).unwrap_or(unshifted);
        }
        let grid = match times[..] {
            [only] if only > start => Self { first: start, last: only, steps: 1 },
            [] | [_] => Self { first: start, last: end, steps: 1 },
            _ => Self::through(&times, tolerance)?,
        };
        if grid.steps + 1 > times.len() {
            let (wanted, given) = (times.len(), grid.steps + 1);
            warnings.push(format!(
                "SED-ML has only evenly spaced output times, so the report has {given}, which include the {wanted} \
                 that were asked for"
            ));
        }
        Ok(grid)
    }

    fn through(times: &[f64], tolerance: f64) -> Result<Self> {
        let (first, last) = (times[0], times[times.len() - 1]);
        let mut grids =
            (times.len() - 1..=MOST_STEPS.max(times.len() - 1)).map(|steps| Self { first, last, steps });
        grids.find(|grid| times.iter().all(|&time| grid.distance_to(time) <= tolerance)).ok_or_else(|| {
            Error::definition(format!(
                "SED-ML has only evenly spaced output times, and no grid of up to {MOST_STEPS} steps has all of \
                 these; round them, or use `steps`"
            ))
        })
    }

    fn distance_to(&self, time: f64) -> f64 {
        let index = ((time - self.first) / (self.last - self.first) * self.steps as f64).round();
        (self.time(index as usize) - time).abs()
    }

    fn time(&self, index: usize) -> f64 {
        grid_point(self.first, self.last, self.steps, index)
    }

    pub fn times(&self) -> Vec<f64> {
        (0..=self.steps).map(|index| self.time(index)).collect()
    }
}
