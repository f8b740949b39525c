//! A scan as plans inside nested loops, for writing it in another format.

use kinetra_sim::{Plan, Result};

use super::case::Case;
use super::definition::Scan;
use super::plan::ScanPlan;

/// The points of a scan that share a simulation.
pub struct Part<'a> {
    /// Its variables are the targets of the sweeps, in their order.
    pub plan: &'a Plan,
    /// The label of the simulation, if a dimension lists several.
    pub label: Option<String>,
    /// The slowest first.
    pub sweeps: Vec<Sweep<'a>>,
}

/// What one dimension varies within a [`Part`].
pub struct Sweep<'a> {
    /// 1 for the dimension that chooses the simulation.
    pub size: usize,
    /// Each target as it was written, with its values in the unit of its variable.
    pub targets: Vec<(&'a str, &'a [f64])>,
}

#[doc(hidden)]
impl Scan {
    pub fn has_observables(&self) -> bool {
        !self.observables.is_empty()
    }
}

#[doc(hidden)]
impl ScanPlan {
    /// Refuses a scan of several models.
    pub fn parts(&self) -> Result<Vec<Part<'_>>> {
        match self.dimensions.iter().find(|dimension| dimension.models.is_some()) {
            Some(dimension) => Err(dimension.fault("it lists models; export each to an archive of its own")),
            None => Ok(self.cases.iter().map(|case| self.part(case)).collect()),
        }
    }

    fn part<'a>(&'a self, case: &'a Case) -> Part<'a> {
        let mut part = Part { plan: &case.plan, label: None, sweeps: Vec::new() };
        for ((index, dimension), position) in
            self.dimensions.iter().enumerate().zip(self.positions(case.point(0)))
        {
            let mut points = 0..dimension.size();
            if dimension.simulations.is_some() {
                (points, part.label) = (position..position + 1, Some(dimension.label(position)));
            }
            let inputs = case.inputs.iter().filter(|input| input.source.0 == index);
            let targets = (dimension.values.iter().zip(inputs))
                .map(|(values, input)| (values.target.as_str(), &input.numbers[points.clone()]));
            part.sweeps.push(Sweep { targets: targets.collect(), size: points.len() });
        }
        part
    }
}
