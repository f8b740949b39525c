//! What a plot shows, for whoever draws it.

#![allow(missing_docs)]

use std::path::PathBuf;

use kinetra_sim::Result;

use super::Generators;
use crate::array::Array;
use crate::read::outputs::CurveDefinition;

/// Red, green, blue and opacity.
pub type Color = [u8; 4];

#[derive(Clone, Debug)]
pub struct Plot {
    pub file: PathBuf,
    pub id: String,
    pub title: String,
    /// Horizontal, left and right.
    pub axes: [PlotAxis; 3],
    pub has_legend: bool,
    /// The width and the height.
    pub size: [Option<f64>; 2],
    /// From the back to the front.
    pub curves: Vec<Curve>,
}

#[derive(Clone, Debug, Default)]
pub struct PlotAxis {
    /// Empty if the file has none.
    pub label: String,
    pub is_logarithmic: bool,
    pub limits: [Option<f64>; 2],
    pub is_reversed: bool,
    pub has_grid: bool,
}

#[derive(Clone, Debug)]
pub struct Curve {
    pub name: String,
    /// Of the data generators.
    pub data_names: [String; 2],
    pub kind: CurveKind,
    pub is_right: bool,
    pub style: Style,
    /// One for each run of a repeated task.
    pub lines: Vec<Vec<Point>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CurveKind {
    Points,
    Area,
    Bars { is_stacked: bool, is_horizontal: bool },
}

#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// Where an area or a bar begins.
    pub base: f64,
    /// How far the error bars reach left, right, down and up.
    pub errors: [f64; 4],
}

/// The kinds of line and marker have the names of SED-ML.
#[derive(Clone, Debug, Default)]
pub struct Style {
    pub line: Option<String>,
    pub line_color: Option<Color>,
    pub line_width: Option<f64>,
    pub marker: Option<String>,
    pub marker_color: Option<Color>,
    pub marker_size: Option<f64>,
    pub fill: Option<Color>,
}

impl CurveDefinition {
    /// The data generators for y, x, the base and the errors.
    pub(super) fn data(&self) -> impl Iterator<Item = Option<&str>> {
        let optional = [&self.x, &self.base].into_iter().chain(&self.errors).map(Option::as_deref);
        [Some(self.y.as_str())].into_iter().chain(optional)
    }

    pub(super) fn evaluate(&self, generators: &Generators) -> Result<Curve> {
        let given = self.data().flatten().map(|id| generators.get(id)).collect::<Result<Vec<_>>>()?;
        let given = Array::broadcast(&given)?;
        let mut next = given.iter();
        let data: Vec<Option<&Array>> = self.data().map(|id| id.and_then(|_| next.next())).collect();
        // Runs of one row, such as steady states, make one line together.
        let length = given[0].squeezed().last().copied().unwrap_or(1).max(1);
        let point = |index: usize| {
            let value =
                |part: usize, default: f64| data[part].map_or(Some(default), |array| array.cells[index]);
            let errors = [3, 4, 5, 6].map(|part| value(part, 0.0).unwrap_or(0.0));
            Some(Point {
                y: value(0, 0.0)?,
                x: value(1, (index % length) as f64)?,
                base: value(2, 0.0)?,
                errors,
            })
        };
        let line = |first: usize| (first..first + length).filter_map(point).collect::<Vec<_>>();
        let lines = (0..given[0].cells.len()).step_by(length).map(line).filter(|line| !line.is_empty());
        let name_of = |id: &str| generators.document.generators.get(id).map(|it| it.name.clone());
        let data_names = [self.x.as_deref().map(name_of).transpose()?.unwrap_or_default(), name_of(&self.y)?];
        let style = self.style.as_deref().map(|id| generators.document.styles.resolve(id));
        Ok(Curve {
            name: self.name.clone().unwrap_or_else(|| data_names[1].clone()),
            data_names,
            kind: self.kind,
            is_right: self.is_right,
            style: style.transpose()?.unwrap_or_default(),
            lines: lines.collect(),
        })
    }
}
