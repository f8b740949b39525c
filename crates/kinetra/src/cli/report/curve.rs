//! What has one colour and one entry in the legend of a plot.

use kuva::plot::{BandPlot, LinePlot, ScatterPlot};
use kuva::render::plots::Plot;

use crate::axis::Axis;

/// More marks would merge into a thick line.
const MOST_MARKS: usize = 50;
const BAND_OPACITY: f64 = 0.2;

pub(in crate::cli) struct Curve {
    /// Without a name, it is not in the legend.
    pub name: String,
    pub points: Vec<(f64, f64)>,
    pub style: Style,
}

pub(in crate::cli) enum Style {
    Line,
    MarkedLine,
    Dots,
    /// A line, with a lower and an upper value around each of its points.
    Band(Vec<(f64, f64)>),
}

impl Curve {
    pub fn line(name: String, points: impl Iterator<Item = (f64, f64)>) -> Self {
        Self { name, points: points.collect(), style: Style::Line }
    }

    /// Makes a plain line keep each value until the next point.
    pub fn hold_values(&mut self) {
        if let Style::Line = self.style {
            let steps = self.points.windows(2).flat_map(|pair| [pair[0], (pair[1].0, pair[0].1)]);
            self.points = steps.chain(self.points.last().copied()).collect();
        }
    }

    /// All values that are drawn.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        let ends = self.band().iter().flat_map(|&(low, high)| [low, high]);
        self.points.iter().map(|point| point.1).chain(ends)
    }

    pub(super) fn band(&self) -> &[(f64, f64)] {
        if let Style::Band(ends) = &self.style { ends } else { &[] }
    }

    /// A line for each stretch of values that the axes can show, so that a NaN leaves a gap.
    pub(super) fn plots(&self, color: &str, [x, y]: &[Axis; 2]) -> Vec<Plot> {
        let points: Vec<_> = self.points.iter().map(|&(a, b)| x.coordinate(a).zip(y.coordinate(b))).collect();
        let line = || LinePlot::new().with_color(color).with_stroke_width(1.8);
        let dots = || ScatterPlot::new().with_color(color).with_data(points.iter().flatten().copied());
        let mut plots = self.band_plots(color, x, y);
        if matches!(self.style, Style::Dots) {
            let dots = dots().with_marker_opacity(if points.len() > MOST_MARKS { 0.5 } else { 1.0 });
            return vec![Plot::Scatter(if self.name.is_empty() {
                dots
            } else {
                dots.with_legend(&self.name)
            })];
        }
        let stretches = points.split(Option::is_none).filter(|stretch| !stretch.is_empty());
        plots
            .extend(stretches.map(|stretch| Plot::Line(line().with_data(stretch.iter().flatten().copied()))));
        if points.len() == 1 || matches!(self.style, Style::MarkedLine) && points.len() <= MOST_MARKS {
            plots.push(Plot::Scatter(dots()));
        }
        if !self.name.is_empty() {
            plots.push(Plot::Line(line().with_data([(x.range.0, y.range.0)]).with_legend(&self.name)));
        }
        plots
    }

    fn band_plots(&self, color: &str, x: &Axis, y: &Axis) -> Vec<Plot> {
        let row = |(&(at, _), &(low, high)): (&(f64, f64), &(f64, f64))| {
            // A band may reach below a logarithmic axis.
            Some([x.coordinate(at)?, y.coordinate(low).unwrap_or(y.range.0), y.coordinate(high)?])
        };
        let rows: Vec<Option<[f64; 3]>> = self.points.iter().zip(self.band()).map(row).collect();
        let band = |stretch: &[Option<[f64; 3]>]| {
            let [at, low, high] = [0, 1, 2].map(|part| stretch.iter().flatten().map(move |row| row[part]));
            Plot::Band(BandPlot::new(at, low, high).with_color(color).with_opacity(BAND_OPACITY))
        };
        rows.split(Option::is_none).filter(|stretch| stretch.len() > 1).map(band).collect()
    }
}
