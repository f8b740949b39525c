//! Which points of a scan share a colour in a plot, and what stands for many of them.

use super::design::SUBJECT;
use super::results::Results;
use crate::Quantity;
use crate::cli::console::one_line;
use crate::cli::report::MOST_CURVES;

/// The lower end of a band, its line and its upper end.
const LEVELS: [f64; 3] = [0.05, 0.5, 0.95];
pub(super) const MEANING_OF_A_BAND: &str = "median and 5 to 95 %";
/// Of coupled targets, a legend names this many.
const MOST_NAMED_TARGETS: usize = 2;

/// The points of one colour, ascending.
pub(super) struct Group {
    pub name: String,
    pub points: Vec<usize>,
}

/// A group for each combination of the dimensions but `along`. While those are too many, the replicates
/// are pooled, and then the longest dimension.
pub(super) fn groups(results: &Results, along: Option<usize>) -> Vec<Group> {
    let size = |dimension: &usize| results.axes[*dimension].size;
    let mut apart: Vec<usize> =
        (0..results.axes.len()).filter(|&dimension| Some(dimension) != along).collect();
    while apart.iter().map(size).product::<usize>() > MOST_CURVES {
        let longest = apart.iter().copied().max_by_key(|it| (results.axes[*it].is_of_replicates(), size(it)));
        apart.retain(|&dimension| Some(dimension) != longest);
    }
    let mut groups: Vec<Group> = Vec::new();
    for point in 0..results.plan.size() {
        let positions: Vec<usize> = results.plan.positions(point).collect();
        let index = apart.iter().fold(0, |index, dimension| index * size(dimension) + positions[*dimension]);
        if index == groups.len() {
            let names: Vec<_> =
                apart.iter().map(|&dimension| name_of(results, dimension, positions[dimension])).collect();
            groups.push(Group { name: names.join(", "), points: Vec::new() });
        }
        groups[index].points.push(point);
    }
    groups
}

fn name_of(results: &Results, dimension: usize, position: usize) -> String {
    if let Some(ids) = &results.axes[dimension].ids {
        return format!("{SUBJECT} {}", one_line(&ids[position]));
    }
    let columns =
        results.inputs.iter().filter(|input| input.dimension == dimension).map(|input| &input.column);
    let names = columns.take(MOST_NAMED_TARGETS).map(|column| {
        let value = column.values[position];
        let unit = column.unit.clone().filter(|unit| unit.to_string() != "dimensionless");
        let short = Quantity::new(format!("{value:.3e}").parse().unwrap_or(value), unit);
        format!("{} = {short}", column.name.trim_start_matches("scan."))
    });
    names.collect::<Vec<_>>().join(", ")
}

/// The quantiles at `LEVELS` of those values that are numbers.
pub(super) fn band(values: impl Iterator<Item = f64>) -> [f64; 3] {
    let mut sorted: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let Some(last) = sorted.len().checked_sub(1) else { return [f64::NAN; 3] };
    LEVELS.map(|level| {
        let rank = level * last as f64;
        let (below, above) = (sorted[rank.floor() as usize], sorted[rank.ceil() as usize]);
        below + rank.fract() * (above - below)
    })
}

/// A course at `time`, on straight lines between its rows; NaN outside it.
pub(super) fn interpolate(times: &[f64], values: &[f64], time: f64, is_before_jump: bool) -> f64 {
    let next = times.partition_point(|&own| own < time || own == time && !is_before_jump);
    let previous = next.checked_sub(1);
    let exact =
        if is_before_jump { Some(next) } else { previous }.filter(|&row| times.get(row) == Some(&time));
    match (exact, previous) {
        (Some(row), _) => values[row],
        (None, Some(row)) if next < times.len() => {
            values[row] + (time - times[row]) / (times[next] - times[row]) * (values[next] - values[row])
        }
        _ => f64::NAN,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_band_skips_failed_points() {
        assert_eq!(band((0..=100).rev().map(f64::from).chain([f64::NAN])), [5.0, 50.0, 95.0]);
        assert_eq!(band([0.0, 20.0].into_iter()), [1.0, 10.0, 19.0]);
        assert!(band([f64::NAN].into_iter())[1].is_nan());
    }

    #[test]
    fn no_line_crosses_a_jump_or_leaves_the_run() {
        let at = |time, is_before| interpolate(&[0.0, 2.0, 2.0, 4.0], &[0.0, 1.0, 5.0, 3.0], time, is_before);
        assert_eq!([0.0, 1.0, 2.0, 3.0, 4.0].map(|time| at(time, false)), [0.0, 0.5, 5.0, 4.0, 3.0]);
        assert_eq!([0.0, 1.0, 2.0, 4.0].map(|time| at(time, true)), [0.0, 0.5, 1.0, 3.0]);
        assert!(at(-1.0, false).is_nan() && at(5.0, true).is_nan());
    }
}
