//! Panels of curves, as an image.

use std::io;
use std::sync::Arc;

use kuva::render::figure::Figure;
use kuva::render::layout::{Layout, TickFormat};
use kuva::render::palette::Palette;
use kuva::render::plots::Plot;

use super::curve::Curve;
use crate::Unit;
use crate::axis::{Axis, Scale};
use crate::image::ImageFormat;
use crate::text::shortened;

/// As many as the palette has colours.
pub(in crate::cli) const MOST_CURVES: usize = 10;
pub(in crate::cli) const MOST_PANELS: usize = 12;

/// Keeps a curve along the top of a panel from being cut in half.
const HEADROOM: f64 = 0.01;
/// The share of the time in which a curve may rise from nothing without stretching a logarithmic axis.
const ONSET: f64 = 0.01;

const PLOT_WIDTH: f64 = 620.0;
const PANEL_HEIGHT: f64 = 290.0;
const PANEL_SPACING: f64 = 12.0;
const LEFT_MARGIN: f64 = 85.0;
const LEGEND_FRAME_WIDTH: f64 = 70.0;
const LEGEND_CHARACTER_WIDTH: f64 = 7.5;
const TITLE_CHARACTERS: usize = 85;

pub(in crate::cli) struct Panel {
    pub curves: Vec<Curve>,
    /// Horizontal, then vertical.
    pub axes: [Axis; 2],
    pub labels: [String; 2],
}

pub(in crate::cli) fn render(title: &str, panels: Vec<Panel>, image: ImageFormat) -> io::Result<Vec<u8>> {
    let names = panels.iter().flat_map(|panel| &panel.curves).map(|curve| curve.name.len());
    let right_margin = LEGEND_FRAME_WIDTH + LEGEND_CHARACTER_WIDTH * names.max().unwrap_or(0) as f64;
    let (plots, layouts) = panels
        .iter()
        .map(Panel::lay_out)
        .map(|(plots, layout)| (plots, layout.with_force_margins(LEFT_MARGIN, right_margin)))
        .unzip();
    let scene = Figure::new(panels.len(), 1)
        .with_title(shortened(title, TITLE_CHARACTERS))
        .with_title_size(16)
        .with_cell_size(LEFT_MARGIN + PLOT_WIDTH + right_margin, PANEL_HEIGHT)
        .with_spacing(PANEL_SPACING)
        .with_plots(plots)
        .with_layouts(layouts)
        .render();
    image.encode(&scene)
}

fn tick_format(axis: Axis) -> TickFormat {
    TickFormat::Custom(Arc::new(move |coordinate| axis.tick_text(coordinate)))
}

impl Panel {
    /// Time courses of the `quantity`, which is a name and a unit.
    pub fn over_time(
        curves: Vec<Curve>,
        time_unit: Option<&Unit>,
        quantity: (&str, Option<&Unit>),
        scale: Scale,
    ) -> Self {
        let x = Axis::of_time(curves.iter().flat_map(|curve| &curve.points).map(|point| point.0));
        let y = Axis::of_values(curves.iter().flat_map(|curve| values_in_view(curve, &x, scale)), scale);
        let labels = [x.label("time", time_unit), y.label(quantity.0, quantity.1)];
        Self { curves, axes: [x, y], labels }
    }

    fn lay_out(&self) -> (Vec<Plot>, Layout) {
        let Self { curves, axes: axes @ [x, y], labels: [x_label, y_label] } = self;
        let palette = Palette::category10();
        let colored = curves.iter().zip(palette.colors());
        let plots: Vec<Plot> = colored.flat_map(|(curve, color)| curve.plots(color, axes)).collect();
        let layout = Layout::auto_from_plots(&plots)
            .with_legend_box(false)
            .with_x_label(x_label)
            .with_x_axis_min(x.range.0)
            .with_x_axis_max(x.range.1)
            .with_x_tick_step(x.tick_step)
            .with_x_tick_format(tick_format(*x))
            .with_y_label(y_label)
            .with_y_axis_min(y.range.0)
            .with_y_axis_max(y.range.1 + HEADROOM * (y.range.1 - y.range.0))
            .with_y_tick_step(y.tick_step)
            .with_y_tick_format(tick_format(*y));
        (plots, layout)
    }
}

/// The values that the axis has to span.
fn values_in_view(curve: &Curve, x: &Axis, scale: Scale) -> impl Iterator<Item = f64> {
    let end_of_onset = x.range.0 + ONSET * (x.range.1 - x.range.0);
    let onset_rows = match scale {
        Scale::Linear => 0,
        Scale::Logarithmic => {
            curve.points.iter().take_while(|point| x.coordinate(point.0) < Some(end_of_onset)).count()
        }
    };
    let after_onset = curve.points.get(onset_rows).map_or(0.0, |point| point.1);
    let band = curve.band().iter().enumerate().flat_map(|(row, &(low, high))| [(row, low), (row, high)]);
    let rows = curve.points.iter().map(|point| point.1).enumerate().chain(band);
    rows.filter(move |&(row, value)| row >= onset_rows || value >= after_onset).map(|(_, value)| value)
}
