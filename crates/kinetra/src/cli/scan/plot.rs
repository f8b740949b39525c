//! A panel for each output of a scan: a series over the time, and a scalar over the scanned value.

use std::io;

use super::groups::{Group, MEANING_OF_A_BAND, band, groups, interpolate};
use super::results::{Column, Results};
use crate::cli::console;
use crate::cli::report::{Axis, Curve, ImageFormat, MOST_PANELS, Panel, Scale, Style, render};

/// A band over runs with times of their own has at least this many.
const EVEN_TIMES: u32 = 300;
/// More would only make a cloud darker and its file larger.
const MOST_DOTS: usize = 5000;

/// `preferred` names the series to draw, if not all.
pub(super) fn draw(
    results: &Results,
    title: &str,
    preferred: Option<&[String]>,
    image: ImageFormat,
    scale: Scale,
) -> io::Result<Vec<u8>> {
    let series =
        results.series.iter().filter(|series| preferred.is_none_or(|names| names.contains(&series.name)));
    let scalars = results.scalars.iter().filter(|scalar| scalar.values.iter().any(|value| value.is_finite()));
    let count = series.clone().count() + scalars.clone().count();
    if count == 0 {
        return Err(io::Error::other("there is no value to plot; name columns with --select"));
    } else if count > MOST_PANELS {
        console::warn(format_args!(
            "the plot has no room for {} of the columns; choose with --select",
            count - MOST_PANELS
        ));
    }
    let over_time = series.map(|series| over_time(results, series, scale));
    let panels = over_time.chain(scalars.map(|scalar| over_input(results, scalar, scale)));
    render(title, panels.take(MOST_PANELS).collect(), image)
}

fn over_time(results: &Results, series: &Column, scale: Scale) -> Panel {
    let curve = |Group { name, points }| match points[..] {
        [point] => Curve::line(
            name,
            results.times(point).iter().copied().zip(results.course(series, point).iter().copied()),
        ),
        _ => {
            let times = times_of_band(results, &points);
            let rows = times.iter().enumerate().map(|(row, &time)| {
                let is_before_jump = times.get(row + 1) == Some(&time);
                let at = |&point: &usize| {
                    interpolate(results.times(point), results.course(series, point), time, is_before_jump)
                };
                (time, band(points.iter().map(at)))
            });
            banded(name, rows.collect())
        }
    };
    let mut curves: Vec<Curve> = groups(results, None).into_iter().map(curve).collect();
    if results.is_stepped {
        curves.iter_mut().for_each(Curve::hold_values);
    }
    Panel::over_time(curves, results.time.unit.as_ref(), (&series.name, series.unit.as_ref()), scale)
}

/// The times of the run with the most rows, which show its peaks and jumps, and even ones for the other runs.
fn times_of_band(results: &Results, points: &[usize]) -> Vec<f64> {
    let runs = points.iter().map(|&point| results.times(point));
    let mut times = runs.clone().max_by_key(|times| times.len()).unwrap_or_default().to_vec();
    if results.plan.times().is_none() && !times.is_empty() {
        let first = runs.clone().filter_map(<[f64]>::first).fold(times[0], |a, &b| a.min(b));
        let last = runs.filter_map(<[f64]>::last).fold(first, |a, &b| a.max(b));
        let even =
            (0..=EVEN_TIMES).map(|step| first + (last - first) * f64::from(step) / f64::from(EVEN_TIMES));
        let missing: Vec<f64> = even.filter(|time| *time <= last && !times.contains(time)).collect();
        times.extend(missing);
        times.sort_by(f64::total_cmp);
    }
    times
}

/// Over the first target of the longest `--vary`, or else as a dot for each subject or replicate.
fn over_input(results: &Results, scalar: &Column, scale: Scale) -> Panel {
    let rank = |dimension: &usize| {
        let axis = &results.axes[*dimension];
        (
            axis.size > 1,
            !axis.is_of_replicates(),
            axis.ids.is_none(),
            axis.size,
            std::cmp::Reverse(*dimension),
        )
    };
    let along = (0..results.axes.len()).max_by_key(rank).expect("a scan has a dimension");
    let size = results.axes[along].size;
    let is_numbered = results.axes[along].ids.is_some() || results.axes[along].is_of_replicates();
    let numbered = Column {
        name: "subject".into(),
        unit: None,
        values: (1..=size).map(|number| number as f64).collect(),
    };
    let input = results.inputs.iter().find(|input| input.dimension == along);
    let (x, x_scale) = input.map_or((&numbered, Scale::Linear), |input| (&input.column, input.scale));

    let curve = |Group { name, points }| {
        let x_of =
            |point: usize| x.values[results.plan.positions(point).nth(along).expect("it is a dimension")];
        let mut pairs: Vec<(f64, f64)> =
            points.iter().map(|&point| (x_of(point), scalar.values[point])).collect();
        if is_numbered {
            let stride = pairs.len().div_ceil(MOST_DOTS);
            let name = if stride > 1 { joined(name, &format!("1 in {stride}")) } else { name };
            return Curve { style: Style::Dots, ..Curve::line(name, pairs.into_iter().step_by(stride)) };
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        if points.len() == size {
            return Curve { style: Style::MarkedLine, ..Curve::line(name, pairs.into_iter()) };
        }
        let at_each_value = pairs.chunk_by(|a, b| a.0 == b.0);
        banded(name, at_each_value.map(|pairs| (pairs[0].0, band(pairs.iter().map(|pair| pair.1)))).collect())
    };
    let curves: Vec<Curve> = groups(results, Some(along)).into_iter().map(curve).collect();
    let mut x_axis = Axis::of_marks(x.values.iter().copied(), x_scale);
    if input.is_none() || results.axes[along].is_of_replicates() {
        x_axis.tick_step = x_axis.tick_step.ceil();
    }
    let y_axis = Axis::of_values(curves.iter().flat_map(Curve::values), scale);
    let labels = [x_axis.label(&x.name, x.unit.as_ref()), y_axis.label(&scalar.name, scalar.unit.as_ref())];
    Panel { curves, axes: [x_axis, y_axis], labels }
}

fn banded(name: String, rows: Vec<(f64, [f64; 3])>) -> Curve {
    let style = Style::Band(rows.iter().map(|&(_, [low, _, high])| (low, high)).collect());
    Curve {
        style,
        ..Curve::line(joined(name, MEANING_OF_A_BAND), rows.iter().map(|&(x, [_, median, _])| (x, median)))
    }
}

fn joined(name: String, remark: &str) -> String {
    if name.is_empty() { remark.to_owned() } else { format!("{name} ({remark})") }
}
