//! The lines, markers, areas and bars of a plot.

use std::collections::HashMap;

use kinetra_sedml::{Color, Curve, CurveKind, Point};
use kuva::plot::legend::{LegendEntry, LegendShape};
use kuva::plot::line::LineStyle;
use kuva::plot::scatter::MarkerShape;
use kuva::plot::{BandPlot, LinePlot, ScatterPlot};
use kuva::render::palette::Palette;
use kuva::render::plots::Plot;

use super::frame::Ruler;

const LINE_WIDTH: f64 = 1.8;
const MARKER_SIZE: f64 = 7.0;
const LARGEST: f64 = 50.0;
const AREA_OPACITY: f64 = 0.25;
/// The share of the space between two positions that their bars fill.
const BAR_SHARE: f64 = 0.8;

/// In the values of the data.
pub(super) enum Shape {
    Line(Vec<[f64; 2]>),
    ErrorBar([[f64; 2]; 2]),
    /// A position with its two edges.
    Area(Vec<[f64; 3]>),
}

impl Shape {
    /// What the horizontal `axis`, 0, or the vertical one has to span.
    pub fn values(&self, axis: usize) -> Vec<f64> {
        match self {
            Shape::Line(points) => points.iter().map(|point| point[axis]).collect(),
            Shape::ErrorBar(ends) => ends.iter().map(|end| end[axis]).collect(),
            Shape::Area(rows) => rows.iter().flat_map(|row| [row[axis], row[2 * axis]]).collect(),
        }
    }
}

/// By curve. Bars share the space at a position, or stand on each other.
pub(super) fn shapes_of(curves: &[Curve]) -> Vec<Vec<Shape>> {
    let bars = || curves.iter().filter(|curve| matches!(curve.kind, CurveKind::Bars { .. }));
    let is_stacked = |curve: &Curve| matches!(curve.kind, CurveKind::Bars { is_stacked: true, .. });
    let mut positions: Vec<f64> =
        bars().flat_map(|curve| curve.lines.iter().flatten()).map(|it| it.x).collect();
    positions.sort_by(f64::total_cmp);
    let gaps = positions.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0);
    let stacks = usize::from(bars().any(is_stacked));
    let slots = (stacks + bars().filter(|curve| !is_stacked(curve)).count()) as f64;
    let width = BAR_SHARE * gaps.reduce(f64::min).unwrap_or(1.0) / slots;
    let (mut next_slot, mut heights) = (stacks, HashMap::new());

    let shapes = |curve: &Curve| -> Vec<Shape> {
        let points = curve.lines.iter().flatten();
        match curve.kind {
            CurveKind::Points => {
                let line = |line: &Vec<Point>| Shape::Line(line.iter().map(|it| [it.x, it.y]).collect());
                curve
                    .lines
                    .iter()
                    .map(line)
                    .chain(points.flat_map(|it| error_bars(it, [it.x, it.y], false)))
                    .collect()
            }
            CurveKind::Area => {
                let area =
                    |line: &Vec<Point>| Shape::Area(line.iter().map(|it| [it.x, it.base, it.y]).collect());
                curve.lines.iter().map(area).collect()
            }
            CurveKind::Bars { is_stacked, is_horizontal } => {
                let slot = if is_stacked { 0 } else { next_slot };
                next_slot += usize::from(!is_stacked);
                let bar = |point: &Point| {
                    let (from, mut ground) = (point.x + (slot as f64 - slots / 2.0) * width, 0.0);
                    let top =
                        if is_stacked { heights.entry(point.x.to_bits()).or_default() } else { &mut ground };
                    let (base, to) = (std::mem::replace(top, *top + point.y), from + width);
                    let area = match is_horizontal {
                        true => vec![[base, from, to], [*top, from, to]],
                        false => vec![[from, base, *top], [to, base, *top]],
                    };
                    [Shape::Area(area)].into_iter().chain(error_bars(
                        point,
                        [from.midpoint(to), *top],
                        is_horizontal,
                    ))
                };
                points.flat_map(bar).collect()
            }
        }
    };
    curves.iter().map(shapes).collect()
}

fn error_bars(point: &Point, [x, y]: [f64; 2], is_turned: bool) -> Vec<Shape> {
    let [left, right, down, up] = point.errors;
    let bars = [[[x - left, y], [x + right, y]], [[x, y - down], [x, y + up]]];
    let turn = |ends: [[f64; 2]; 2]| if is_turned { ends.map(|[x, y]| [y, x]) } else { ends };
    bars.into_iter().filter(|[from, to]| from != to).map(turn).map(Shape::ErrorBar).collect()
}

/// The style of a curve, with defaults for all that its file leaves open.
pub(super) struct Pen {
    kind: CurveKind,
    line: Option<LineStyle>,
    line_width: f64,
    marker: Option<MarkerShape>,
    marker_radius: f64,
    line_color: String,
    marker_color: String,
    fill_color: String,
    opacity: f64,
}

impl Pen {
    pub fn new(curve: &Curve, index: usize) -> Self {
        let (style, palette) = (&curve.style, Palette::category10());
        let colors = palette.colors();
        // Once the colours are used up, they come again with other dashes.
        let usual_line = ["solid", "dash", "dot", "dashDot"][index / colors.len() % 4];
        let line = match style.line.as_deref().unwrap_or(usual_line) {
            "none" => None,
            "dash" => Some(LineStyle::Dashed),
            "dot" => Some(LineStyle::Dotted),
            "dashDot" => Some(LineStyle::DashDot),
            "dashDotDot" => Some(LineStyle::Custom("8 3 2 3 2 3".to_owned())),
            _ => Some(LineStyle::Solid),
        };
        let is_lone = curve.lines.iter().all(|line| line.len() == 1);
        let marker = match style.marker.as_deref().unwrap_or(if line.is_none() || is_lone {
            "circle"
        } else {
            "none"
        }) {
            "none" => None,
            "square" => Some(MarkerShape::Square),
            "diamond" => Some(MarkerShape::Diamond),
            "xCross" => Some(MarkerShape::Cross),
            "plus" | "hDash" | "vDash" => Some(MarkerShape::Plus),
            "star" => Some(MarkerShape::Star),
            "triangleDown" => Some(MarkerShape::TriangleDown),
            "triangleUp" | "triangleLeft" | "triangleRight" => Some(MarkerShape::Triangle),
            _ => Some(MarkerShape::Circle),
        };
        let color = |own: Option<Color>| match own.or(style.line_color).or(style.marker_color) {
            Some([red, green, blue, _]) => format!("#{red:02x}{green:02x}{blue:02x}"),
            None => colors[index % colors.len()].clone(),
        };
        let size =
            |own: Option<f64>, usual: f64| own.filter(|&size| size > 0.0).unwrap_or(usual).min(LARGEST);
        let usual_opacity = if curve.kind == CurveKind::Area { AREA_OPACITY } else { 1.0 };
        Self {
            kind: curve.kind,
            line,
            line_width: size(style.line_width, LINE_WIDTH),
            marker,
            marker_radius: size(style.marker_size, MARKER_SIZE) / 2.0,
            line_color: color(None),
            marker_color: color(style.marker_color),
            fill_color: color(style.fill),
            opacity: style.fill.map_or(usual_opacity, |fill| f64::from(fill[3]) / 255.0),
        }
    }

    /// Whether the ends of the horizontal axis would cut something in half.
    pub fn needs_room(&self) -> bool {
        self.marker.is_some() || matches!(self.kind, CurveKind::Bars { .. })
    }

    pub fn legend_entry(&self, label: String) -> LegendEntry {
        let (shape, color) = match (self.kind, self.marker) {
            (CurveKind::Points, Some(marker)) => (LegendShape::Marker(marker), &self.marker_color),
            (CurveKind::Points, None) => (LegendShape::Line, &self.line_color),
            _ => (LegendShape::Rect, &self.fill_color),
        };
        LegendEntry {
            label,
            color: color.clone(),
            shape,
            dasharray: self.line.as_ref().and_then(LineStyle::dasharray),
        }
    }

    /// What the axes cannot show, such as a NaN, leaves a gap.
    pub fn draw(&self, shape: &Shape, x: &Ruler, y: &Ruler) -> Vec<Plot> {
        let line = || LinePlot::new().with_color(&self.line_color);
        match shape {
            Shape::Line(points) => {
                let points: Vec<_> =
                    points.iter().map(|point| x.place(point[0]).zip(y.place(point[1]))).collect();
                let stretches = points.split(Option::is_none).filter(|stretch| stretch.len() > 1);
                let lines = stretches.filter_map(|stretch| {
                    let styled =
                        line().with_stroke_width(self.line_width).with_line_style(self.line.clone()?);
                    Some(Plot::Line(styled.with_data(stretch.iter().flatten().copied())))
                });
                let markers = self.marker.map(|marker| {
                    let styled =
                        ScatterPlot::new().with_color(&self.marker_color).with_size(self.marker_radius);
                    Plot::Scatter(styled.with_marker(marker).with_data(points.iter().flatten().copied()))
                });
                lines.chain(markers).collect()
            }
            Shape::ErrorBar(ends) => {
                let ends = ends.iter().filter_map(|end| x.place_or_end(end[0]).zip(y.place_or_end(end[1])));
                vec![Plot::Line(line().with_stroke_width(1.0).with_data(ends))]
            }
            Shape::Area(rows) => {
                let place = |row: &[f64; 3]| {
                    Some([x.place_or_end(row[0])?, y.place_or_end(row[1])?, y.place_or_end(row[2])?])
                };
                let rows: Vec<_> = rows.iter().map(place).collect();
                let band = |stretch: &[Option<[f64; 3]>]| {
                    let [at, from, to] =
                        [0, 1, 2].map(|part| stretch.iter().flatten().map(move |row| row[part]));
                    Plot::Band(
                        BandPlot::new(at, from, to).with_color(&self.fill_color).with_opacity(self.opacity),
                    )
                };
                rows.split(Option::is_none).filter(|stretch| stretch.len() > 1).map(band).collect()
            }
        }
    }
}
