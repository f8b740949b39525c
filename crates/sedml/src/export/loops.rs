//! The loops of a scan, which become nested repeated tasks.

use kinetra_analysis::scan::Sweep;

/// The values that a loop gives a parameter.
#[derive(Clone)]
pub(super) struct Range {
    pub parameter: String,
    pub values: Vec<f64>,
}

#[derive(Clone)]
pub(super) struct Loop {
    pub size: usize,
    /// None for replicates.
    pub ranges: Vec<Range>,
}

/// The slowest first.
#[derive(Clone)]
pub(super) struct Loops(pub Vec<Loop>);

impl Loops {
    /// Each range has the name of its target, until a parameter is chosen for it.
    pub fn of(sweeps: &[Sweep]) -> Self {
        let range = |&(target, values): &(&str, &[f64])| Range {
            parameter: target.to_owned(),
            values: values.to_vec(),
        };
        Self(
            sweeps
                .iter()
                .map(|it| Loop { size: it.size, ranges: it.targets.iter().map(range).collect() })
                .collect(),
        )
    }

    /// The number of points.
    pub fn size(&self) -> usize {
        self.0.iter().map(|it| it.size).product()
    }

    pub fn ranges(&self) -> impl Iterator<Item = &Range> {
        self.0.iter().flat_map(|it| &it.ranges)
    }

    pub fn ranges_mut(&mut self) -> impl Iterator<Item = &mut Range> {
        self.0.iter_mut().flat_map(|it| &mut it.ranges)
    }

    /// The value of each range at `point`.
    pub fn values_at(&self, point: usize) -> Vec<f64> {
        let (mut stride, mut values) = (self.size(), Vec::new());
        for Loop { size, ranges } in &self.0 {
            stride /= size;
            values.extend(ranges.iter().map(|range| range.values[point / stride % size]));
        }
        values
    }

    /// The same points as one loop, with more ranges that have a value for each.
    pub fn flattened_with(&self, more: Vec<Range>) -> Self {
        let mut ranges: Vec<_> =
            self.ranges().map(|it| Range { parameter: it.parameter.clone(), values: Vec::new() }).collect();
        for point in 0..self.size() {
            ranges.iter_mut().zip(self.values_at(point)).for_each(|(range, value)| range.values.push(value));
        }
        ranges.extend(more);
        Self(vec![Loop { size: self.size(), ranges }])
    }
}
