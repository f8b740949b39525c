//! The dimensions of a scan, as the user wrote them.

use std::num::NonZeroUsize;

use kinetra_analysis::scan::{Dimension, Scan};

use crate::cli::options::{PopulationOptions, SimulationOptions, Values, Variation};
use crate::{Model, Quantity, Result, Simulation, Unit};

/// The name of the dimension of subjects, and of its column.
pub(super) const SUBJECT: &str = "ID";
/// The same for the replicates.
pub(super) const REPLICATE: &str = "replicate";

pub(super) struct Design {
    pub scan: Scan,
    /// One for each dimension, the slowest first.
    pub axes: Vec<Axis>,
    /// The unit in which to report the time.
    pub time_unit: Option<Unit>,
}

pub(super) struct Axis {
    pub size: usize,
    /// The names of the subjects, if it is their dimension.
    pub ids: Option<Vec<String>>,
    pub targets: Vec<Values>,
    pub at: Option<Quantity>,
}

impl Axis {
    /// Whether its points differ in their random numbers alone.
    pub fn is_of_replicates(&self) -> bool {
        self.ids.is_none() && self.targets.is_empty()
    }
}

impl Design {
    pub fn new(
        model: &Model,
        options: &SimulationOptions,
        population: &PopulationOptions,
        variations: &[Variation],
    ) -> Result<Self> {
        let mut design = match options.subjects(model)? {
            Some(subjects) => {
                let (ids, simulations): (Vec<_>, Vec<_>) = subjects.into_iter().unzip();
                let design = Self::of(simulations[0].clone());
                design.with(
                    Dimension::new(SUBJECT).with_simulations(simulations),
                    Some(ids),
                    Vec::new(),
                    None,
                )
            }
            None => Self::of(options.simulation(model)?),
        };
        if let Some((ids, targets)) = population.read(model, options)? {
            design = design.with(Dimension::new(SUBJECT), Some(ids), targets, None);
        }
        for (index, Variation { targets, at }) in variations.iter().enumerate() {
            design =
                design.with(Dimension::new(format!("vary{}", index + 1)), None, targets.clone(), at.clone());
        }
        Ok(design)
    }

    /// With replicates as the fastest dimension, if there is a `count`.
    pub fn repeated(self, count: Option<NonZeroUsize>) -> Self {
        let Some(count) = count else { return self };
        self.with(Dimension::replicates(REPLICATE, count.get()), None, Vec::new(), None)
    }

    fn of(simulation: Simulation) -> Self {
        Self { time_unit: simulation.time_unit.clone(), scan: Scan::new(simulation), axes: Vec::new() }
    }

    fn with(
        mut self,
        mut dimension: Dimension,
        ids: Option<Vec<String>>,
        targets: Vec<Values>,
        at: Option<Quantity>,
    ) -> Self {
        for Values { target, numbers, unit, .. } in &targets {
            dimension = dimension.with_values(target, numbers.as_slice(), unit.clone());
        }
        if let Some(ids) = &ids {
            dimension = dimension.with_labels(ids);
        }
        if let Some(time) = &at {
            dimension = dimension.at(time.clone());
        }
        self.axes.push(Axis { size: dimension.size(), ids, targets, at });
        Self { scan: self.scan.with_dimension(dimension), ..self }
    }
}
