//! The inputs and outputs of a scan, named and in the units of the report.

use kinetra_analysis::scan::{ScanPlan, ScanTable};

use super::design::{Axis, Design, REPLICATE};
use crate::cli::options::ColumnOptions;
use crate::cli::report::{Conversion, Scale};
use crate::{Error, Method, Result, Unit};

/// The names and units of the time, the scanned targets, the series and the scalars, in this order.
pub(super) struct Columns {
    names: Vec<String>,
    units: Vec<Option<Unit>>,
    conversions: Vec<Conversion>,
}

impl Columns {
    /// Made before the run, so that none is lost to a mistyped unit.
    pub fn new(design: &Design, plan: &ScanPlan, options: &ColumnOptions) -> Result<Self> {
        let outputs = || plan.series().iter().chain(plan.scalars());
        let given = design.axes.iter().flat_map(|axis| axis.targets.iter().map(move |values| (axis, values)));
        let inputs = given.zip(plan.targets()).map(|((axis, values), in_model)| {
            let name = match &axis.at {
                Some(time) => format!("{}@{}", values.target, time.to_string().replace(' ', "")),
                None if outputs().any(|(name, _)| *name == values.target) => {
                    format!("scan.{}", values.target)
                }
                None => values.target.clone(),
            };
            (name, values.unit.clone().or(in_model.unit))
        });
        let time = ("time".to_owned(), plan.time_unit().cloned());
        let (names, units): (Vec<_>, Vec<_>) =
            [time].into_iter().chain(inputs).chain(outputs().cloned()).unzip();
        let conversions = options.conversions(&names, &units, design.time_unit.as_ref())?;
        Ok(Self { names, units, conversions })
    }
}

pub(super) struct Column {
    pub name: String,
    pub unit: Option<Unit>,
    pub values: Vec<f64>,
}

/// A scanned target or the number of the replicate, with a value for each position along its dimension.
pub(super) struct Input {
    pub dimension: usize,
    pub scale: Scale,
    pub column: Column,
}

pub(super) struct Results<'s> {
    pub plan: &'s ScanPlan,
    pub axes: &'s [Axis],
    pub inputs: Vec<Input>,
    /// Of all points, or of one if they share their times.
    pub time: Column,
    /// By point, then row.
    pub series: Vec<Column>,
    /// By point.
    pub scalars: Vec<Column>,
    pub failures: Vec<(usize, Error)>,
    /// Whether each value of a series holds until the next row.
    pub is_stepped: bool,
    rows: usize,
}

impl<'s> Results<'s> {
    pub fn new(
        design: &'s Design,
        plan: &'s ScanPlan,
        columns: Columns,
        table: ScanTable,
        method: Method,
    ) -> Result<Self> {
        let given = design
            .axes
            .iter()
            .enumerate()
            .flat_map(|(index, axis)| axis.targets.iter().map(move |it| (index, it)));
        let values = [plan.times().map_or(table.time, <[f64]>::to_vec)]
            .into_iter()
            .chain(given.clone().map(|(_, values)| values.numbers.clone()))
            .chain(split_evenly(table.series, plan.series().len()))
            .chain(split_evenly(table.scalars, plan.scalars().len()));
        let labels = columns.names.into_iter().zip(columns.units);
        let mut all: Vec<Column> =
            labels.zip(values).map(|((name, unit), values)| Column { name, unit, values }).collect();
        for conversion in &columns.conversions {
            let column = &mut all[conversion.column];
            column.unit = Some(conversion.apply(column.values.iter_mut())?);
        }
        let mut all = all.into_iter();
        let replicates = design.axes.iter().position(Axis::is_of_replicates).map(|dimension| {
            let values = (0..design.axes[dimension].size).map(|number| number as f64).collect();
            let column = Column { name: REPLICATE.to_owned(), unit: None, values };
            Input { dimension, scale: Scale::Linear, column }
        });
        Ok(Self {
            plan,
            axes: &design.axes,
            time: all.next().expect("the time is the first column"),
            inputs: given
                .zip(&mut all)
                .map(|((dimension, given), column)| Input { dimension, scale: given.scale, column })
                .chain(replicates)
                .collect(),
            series: all.by_ref().take(plan.series().len()).collect(),
            scalars: all.collect(),
            failures: table.failures,
            is_stepped: method == Method::Ssa && plan.times().is_some(),
            rows: table.rows,
        })
    }

    /// The output times of a point. One that failed has none, unless all share them.
    pub fn times(&self, point: usize) -> &[f64] {
        if self.plan.times().is_some() {
            return &self.time.values[..self.rows];
        }
        let padded = &self.time.values[point * self.rows..][..self.rows];
        &padded[..padded.partition_point(|time| !time.is_nan())]
    }

    /// The values of one of the series at those times.
    pub fn course<'c>(&self, series: &'c Column, point: usize) -> &'c [f64] {
        &series.values[point * self.rows..][..self.times(point).len()]
    }
}

/// From the end, so that the memory never holds more than one part twice.
fn split_evenly(mut values: Vec<f64>, count: usize) -> Vec<Vec<f64>> {
    let length = values.len() / count.max(1);
    let take_last = |index: usize| {
        let part = values.split_off(index * length);
        values.shrink_to_fit();
        part
    };
    let mut parts: Vec<_> = (0..count).rev().map(take_last).collect();
    parts.reverse();
    parts
}
