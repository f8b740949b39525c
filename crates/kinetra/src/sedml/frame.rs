//! The axes, the title and the legend of a plot.

use std::sync::Arc;

use kinetra_sedml::{Curve, CurveKind, Plot, PlotAxis};
use kuva::render::layout::{Layout, TickFormat};
use kuva::render::render::{Scene, render_multiple, render_twin_y};

use super::marks::{Pen, Shape, shapes_of};
use crate::axis::{Axis, Scale};
use crate::text::shortened;

const SIZE: [f64; 2] = [700.0, 450.0];
const SIZES: (f64, f64) = (300.0, 3000.0);
const TITLE_CHARACTERS: usize = 70;
const LABEL_CHARACTERS: usize = 40;
const LEGEND_FRAME_WIDTH: f64 = 60.0;
const LEGEND_CHARACTER_WIDTH: f64 = 7.5;
const LEGEND_ROW_HEIGHT: f64 = 19.0;
const LEGEND_HEADROOM: f64 = 110.0;

/// An axis that may run backward. The plotting library sees only its coordinates, which ascend.
#[derive(Clone, Copy)]
pub(super) struct Ruler {
    axis: Axis,
    scale: Scale,
    sign: f64,
}

impl Ruler {
    fn new(stated: &PlotAxis, values: Vec<f64>, fit: fn(std::vec::IntoIter<f64>, Scale) -> Axis) -> Self {
        let scale = if stated.is_logarithmic { Scale::Logarithmic } else { Scale::Linear };
        let axis = fit(values.into_iter(), scale).with_limits(stated.limits);
        Self { axis, scale, sign: if stated.is_reversed { -1.0 } else { 1.0 } }
    }

    /// `None` for a value that has no place on the axis.
    pub fn place(&self, value: f64) -> Option<f64> {
        Some(self.sign * self.axis.coordinate(value)?)
    }

    /// An area, a bar or an error bar may reach below a logarithmic axis.
    pub fn place_or_end(&self, value: f64) -> Option<f64> {
        self.place(value).or(value.is_finite().then_some(self.sign * self.axis.range.0))
    }

    pub fn range(&self) -> (f64, f64) {
        let (low, high) = self.axis.range;
        if self.sign > 0.0 { (low, high) } else { (-high, -low) }
    }

    fn ticks(self) -> TickFormat {
        TickFormat::Custom(Arc::new(move |coordinate| match self.scale {
            Scale::Logarithmic if (coordinate - coordinate.round()).abs() > 1e-6 => String::new(),
            _ => self.axis.tick_text(self.sign * coordinate),
        }))
    }

    /// Without a label of its own, it has the name that all of its data share.
    fn label<'a>(&self, stated: &PlotAxis, mut names: impl Iterator<Item = &'a String>) -> String {
        let shared = names.next().filter(|first| names.all(|name| name == *first));
        let name = if stated.label.is_empty() { shared.map_or("", String::as_str) } else { &stated.label };
        self.axis.label(&text(name, TITLE_CHARACTERS), None)
    }
}

pub(super) fn text(text: &str, characters: usize) -> String {
    shortened(text, characters).replace(char::is_control, " ")
}

pub(super) fn draw(plot: &Plot) -> Scene {
    let shapes = shapes_of(&plot.curves);
    let on_side =
        |is_right: bool| plot.curves.iter().zip(&shapes).filter(move |it| it.0.is_right == is_right);
    let values = |(_, shapes): (&Curve, &Vec<Shape>), axis| {
        Vec::from_iter(shapes.iter().flat_map(|it| it.values(axis)))
    };
    let has_marks = plot.curves.iter().any(|curve| Pen::new(curve, 0).needs_room());
    let xs = plot.curves.iter().zip(&shapes).flat_map(|it| values(it, 0)).collect();
    let is_tight = !has_marks && !plot.axes[0].is_logarithmic;
    let x = Ruler::new(
        &plot.axes[0],
        xs,
        if is_tight { |values, _| Axis::of_time(values) } else { Axis::of_marks },
    );
    let [left, right] = [false, true].map(|is_right| {
        let ys = on_side(is_right).flat_map(|it| values(it, 1)).collect();
        let stated = &plot.axes[1 + usize::from(is_right)];
        Ruler::new(stated, ys, if stated.is_logarithmic { Axis::of_values } else { Axis::of_marks })
    });

    let (mut sides, mut legend) = ([Vec::new(), Vec::new()], Vec::new());
    for (index, (curve, shapes)) in plot.curves.iter().zip(&shapes).enumerate() {
        let (pen, y) = (Pen::new(curve, index), if curve.is_right { &right } else { &left });
        sides[usize::from(curve.is_right)].extend(shapes.iter().flat_map(|shape| pen.draw(shape, &x, y)));
        legend.extend(plot.has_legend.then(|| pen.legend_entry(text(&curve.name, LABEL_CHARACTERS))));
    }

    let name = |curve: &'_ Curve, axis: usize| {
        axis ^ usize::from(matches!(curve.kind, CurveKind::Bars { is_horizontal: true, .. }))
    };
    let names_on = |is_right| on_side(is_right).map(|(curve, _)| &curve.data_names[name(curve, 1)]);
    let longest = legend.iter().map(|entry| entry.label.chars().count()).max();
    let legend_width = longest.map_or(0.0, |it| LEGEND_FRAME_WIDTH + LEGEND_CHARACTER_WIDTH * it as f64);
    let usual =
        [SIZE[0] + legend_width, SIZE[1].max(LEGEND_HEADROOM + LEGEND_ROW_HEIGHT * legend.len() as f64)];
    let [width, height] = [0, 1]
        .map(|it| plot.size[it].filter(|it| it.is_finite()).unwrap_or(usual[it]).clamp(SIZES.0, SIZES.1));
    let mut layout = Layout::new(x.range(), left.range())
        .with_width(width)
        .with_height(height)
        .with_title(text(&plot.title, TITLE_CHARACTERS))
        .with_title_size(16)
        .with_show_grid(plot.axes.iter().any(|axis| axis.has_grid))
        .with_x_label(
            x.label(&plot.axes[0], plot.curves.iter().map(|curve| &curve.data_names[name(curve, 0)])),
        )
        .with_x_axis_min(x.range().0)
        .with_x_axis_max(x.range().1)
        .with_x_tick_step(x.axis.tick_step)
        .with_x_tick_format(x.ticks())
        .with_y_label(left.label(&plot.axes[1], names_on(false)))
        .with_y_axis_min(left.range().0)
        .with_y_axis_max(left.range().1)
        .with_y_tick_step(left.axis.tick_step)
        .with_y_tick_format(left.ticks());
    if !legend.is_empty() {
        layout = layout.with_legend_entries(legend).with_legend_box(false);
    }
    let [on_left, on_right] = sides;
    if on_side(true).next().is_none() {
        return render_multiple(on_left, layout);
    }
    let layout = layout
        .with_y2_range(right.range().0, right.range().1)
        .with_y2_axis_min(right.range().0)
        .with_y2_axis_max(right.range().1)
        .with_y2_label(right.label(&plot.axes[2], names_on(true)))
        .with_y2_tick_format(right.ticks());
    render_twin_y(on_left, on_right, layout)
}
