//! What a scan varies and what it returns.

use std::sync::Arc;

use kinetra_sim::{Error, Model, Quantity, Result, Simulation};
use kinetra_units::Unit;

use crate::observables::Observable;

/// The names of the other axes of a result.
const RESERVED_IDS: [&str; 3] = ["time", "_point", "statistic"];

/// The values of one target along a dimension.
#[derive(Clone, Debug)]
pub(super) struct Values {
    pub target: String,
    pub numbers: Arc<[f64]>,
    pub unit: Option<Unit>,
}

/// One axis of a [`Scan`]. All that it lists is coupled: its point `i` takes entry `i` of each list.
#[derive(Clone, Debug)]
pub struct Dimension {
    pub(super) id: String,
    pub(super) values: Vec<Values>,
    pub(super) simulations: Option<Arc<[Simulation]>>,
    pub(super) models: Option<Arc<[Model]>>,
    pub(super) at: Option<Quantity>,
    labels: Option<Arc<[String]>>,
    pub(super) replicates: Option<usize>,
}

impl Dimension {
    /// A dimension that lists nothing yet.
    pub fn new(id: impl Into<String>) -> Self {
        let (values, simulations, models, at, labels, replicates) = Default::default();
        Self { id: id.into(), values, simulations, models, at, labels, replicates }
    }

    /// `count` points that differ in their random numbers alone. A larger `count` starts with the same points.
    pub fn replicates(id: impl Into<String>, count: usize) -> Self {
        Self { replicates: Some(count), ..Self::new(id) }
    }

    /// Adds a target with its values in `unit`, or else in the unit of the target.
    ///
    /// A value replaces the target wherever the simulation sets it. Otherwise it is set before the
    /// initialization.
    pub fn with_values(
        mut self,
        target: impl Into<String>,
        values: impl Into<Arc<[f64]>>,
        unit: impl Into<Option<Unit>>,
    ) -> Self {
        self.values.push(Values { target: target.into(), numbers: values.into(), unit: unit.into() });
        self
    }

    /// Makes the values a change at `time`.
    pub fn at(self, time: impl Into<Quantity>) -> Self {
        Self { at: Some(time.into()), ..self }
    }

    /// Lists the simulations that take the place of the scan's own.
    pub fn with_simulations(self, simulations: impl IntoIterator<Item = Simulation>) -> Self {
        Self { simulations: Some(simulations.into_iter().collect()), ..self }
    }

    /// Lists the models that take the place of the one that the scan is planned for.
    pub fn with_models(self, models: impl IntoIterator<Item = Model>) -> Self {
        Self { models: Some(models.into_iter().collect()), ..self }
    }

    /// Names the points, which are otherwise numbered from 0.
    pub fn with_labels(self, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { labels: Some(labels.into_iter().map(Into::into).collect()), ..self }
    }

    /// Its name.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The number of its points.
    pub fn size(&self) -> usize {
        self.lengths().next().map_or(0, |(_, length)| length)
    }

    /// The name of the point at `position`.
    pub fn label(&self, position: usize) -> String {
        let given = self.labels.as_ref().and_then(|labels| labels.get(position));
        given.cloned().unwrap_or_else(|| position.to_string())
    }

    fn lengths(&self) -> impl Iterator<Item = (&str, usize)> {
        let others = [
            self.simulations.as_ref().map(|list| ("simulations", list.len())),
            self.models.as_ref().map(|list| ("models", list.len())),
            self.replicates.map(|count| ("replicates", count)),
        ];
        let values = self.values.iter().map(|values| (values.target.as_str(), values.numbers.len()));
        values.chain(others.into_iter().flatten())
    }

    /// Checks all that does not depend on a model.
    pub fn validate(&self) -> Result<()> {
        let refuse = |cause: String| Err(self.fault(cause));
        if self.id.is_empty() || self.id.contains('/') || RESERVED_IDS.contains(&self.id.as_str()) {
            return refuse(
                "its id must not be empty, hold a `/`, or be `time`, `_point` or `statistic`".into(),
            );
        }
        let Some((first, size @ 1..)) = self.lengths().next() else {
            return refuse("it has no points; give it values, simulations or models".into());
        };
        let labels = self.labels.as_ref().map(|labels| ("labels", labels.len()));
        if let Some((other, length)) = self.lengths().chain(labels).find(|&(_, length)| length != size) {
            return refuse(format!(
                "`{first}` has {size} entries and `{other}` has {length}; make them equally long, \
                 or use two dimensions to run every combination"
            ));
        }
        for Values { target, numbers, .. } in &self.values {
            if let Some(position) = numbers.iter().position(|number| !number.is_finite()) {
                let value = numbers[position];
                return refuse(format!("entry {position} of `{target}` is {value}; give a finite number"));
            }
        }
        match &self.at {
            Some(_) if self.values.is_empty() => {
                refuse("`at` is when values are set, and it has none".into())
            }
            Some(time) if !time.value.is_finite() => refuse(format!("`at` is {time}; give a finite time")),
            _ => Ok(()),
        }
    }

    pub(super) fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::definition(format!("the dimension `{}`: {cause}", self.id))
    }

    /// The point at `position` as the user wrote it.
    pub(super) fn describe(&self, position: usize) -> String {
        const MOST_VALUES: usize = 12;
        let show = |values: &Values| {
            format!("{} = {}", values.target, Quantity::new(values.numbers[position], values.unit.clone()))
        };
        let shown = self.values.iter().take(MOST_VALUES).map(show);
        let values: Vec<_> = shown.chain((self.values.len() > MOST_VALUES).then(|| "...".into())).collect();
        let point = format!("{}={}", self.id, self.label(position));
        if values.is_empty() { point } else { format!("{point} ({})", values.join(", ")) }
    }
}

/// A simulation at every combination of the points of some dimensions.
#[derive(Clone, Debug)]
pub struct Scan {
    pub(super) simulation: Simulation,
    pub(super) dimensions: Vec<Dimension>,
    pub(super) observables: Vec<Observable>,
    pub(super) keep: Option<Vec<String>>,
    pub(super) grid: Option<Vec<Quantity>>,
}

impl Scan {
    /// A scan of one point, which returns the selections of the model.
    pub fn new(simulation: Simulation) -> Self {
        Self { simulation, dimensions: Vec::new(), observables: Vec::new(), keep: None, grid: None }
    }

    /// Adds a dimension, which changes faster than those before it.
    pub fn with_dimension(mut self, dimension: Dimension) -> Self {
        self.dimensions.push(dimension);
        self
    }

    /// Returns these observables in place of the selections.
    pub fn with_observables(self, observables: impl IntoIterator<Item = Observable>) -> Self {
        Self { observables: observables.into_iter().collect(), ..self }
    }

    /// Returns only the observables and selections of these names.
    pub fn keeping(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { keep: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Replaces the output of every simulation, as [`Plan::on_grid`](kinetra_sim::Plan::on_grid) does.
    pub fn on_grid(self, times: impl IntoIterator<Item = impl Into<Quantity>>) -> Self {
        Self { grid: Some(times.into_iter().map(Into::into).collect()), ..self }
    }

    /// The dimensions, the slowest first.
    pub fn dimensions(&self) -> &[Dimension] {
        &self.dimensions
    }

    /// Checks all that does not depend on a model.
    pub fn validate(&self) -> Result<()> {
        let mut points = 1_usize;
        for (index, dimension) in self.dimensions.iter().enumerate() {
            dimension.validate()?;
            for earlier in &self.dimensions[..index] {
                let lists = |what: &str| format!("`{}` lists {what} too; join the two lists", earlier.id);
                if earlier.id == dimension.id {
                    return Err(dimension.fault("another has the same id; rename one"));
                } else if earlier.simulations.is_some() && dimension.simulations.is_some() {
                    return Err(dimension.fault(lists("simulations")));
                } else if earlier.models.is_some() && dimension.models.is_some() {
                    return Err(dimension.fault(lists("models")));
                }
            }
            points = points.checked_mul(dimension.size()).filter(|&all| all <= usize::MAX / 4).ok_or_else(
                || {
                    dimension
                        .fault("the combinations are too many to count; couple the targets in one dimension")
                },
            )?;
        }
        self.refuse_repeated_targets(|time| Ok(time.clone()))
    }

    /// A target may be scanned more than once only as changes at different times.
    pub(super) fn refuse_repeated_targets<T: PartialEq>(
        &self,
        resolve: impl Fn(&Quantity) -> Result<T>,
    ) -> Result<()> {
        let mut seen: Vec<(&str, &Dimension, Option<T>)> = Vec::new();
        for dimension in &self.dimensions {
            for Values { target, .. } in &dimension.values {
                let time = dimension.at.as_ref().map(&resolve).transpose();
                let (entity, time) = (entity_of(target), time.map_err(|error| dimension.fault(error))?);
                let clash = seen.iter().find(|(other, _, other_time)| {
                    *other == entity && (time.is_none() || other_time.is_none() || time == *other_time)
                });
                if let Some((_, earlier, _)) = clash {
                    return Err(dimension.fault(format!(
                        "`{target}` is scanned twice, also by `{}`; keep one, or give each its own time `at`",
                        earlier.id
                    )));
                }
                seen.push((entity, dimension, time));
            }
        }
        Ok(())
    }
}

/// `S`, `[S]` and `value(S)` set the same thing.
fn entity_of(target: &str) -> &str {
    let target = target.trim();
    let within = |opening, closing| target.strip_prefix(opening)?.strip_suffix(closing);
    within("[", "]").or_else(|| within("value(", ")")).unwrap_or(target).trim()
}
