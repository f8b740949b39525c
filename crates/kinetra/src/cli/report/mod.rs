//! The results of a run as tables and plots.

mod curve;
mod panels;
mod plot;
mod table;

use std::io::{self, Write};
use std::path::PathBuf;

use kinetra_sim::write_atomically;

pub(super) use crate::axis::{Axis, Scale};
pub(super) use crate::image::ImageFormat;
pub(super) use curve::{Curve, Style};
pub(super) use plot::{MOST_CURVES, MOST_PANELS, Panel, render};
pub(super) use table::{Conversion, Table, TableStyle};

use super::{console, stop_if_requested};
use crate::{Interrupt, Result, Simulation};

/// What to write, and where.
pub(super) struct Destination {
    /// `None` for standard output.
    pub file: Option<PathBuf>,
    pub content: Content,
}

pub(super) enum Content {
    Table(TableStyle),
    Plot(ImageFormat, Scale),
    Simulation,
}

impl Destination {
    pub fn write(
        &self,
        interrupt: &dyn Interrupt,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        stop_if_requested(interrupt)?;
        let written = match &self.file {
            Some(path) => write_atomically(path, fill),
            None => console::print(fill),
        };
        stop_if_requested(interrupt).and(written)
    }
}

/// All that can be written of one run.
pub(super) struct Report<'a> {
    pub title: String,
    pub simulation: &'a Simulation,
    pub table: &'a Table,
    pub plotted: Vec<String>,
    /// Whether each value holds until the next row.
    pub is_stepped: bool,
}

impl Report<'_> {
    pub fn write(&self, destination: &Destination, interrupt: &dyn Interrupt) -> Result<()> {
        destination.write(interrupt, |out| match &destination.content {
            Content::Table(style) => self.table.write(out, style, interrupt),
            Content::Plot(image, scale) => out.write_all(&self.draw(*image, *scale)?),
            Content::Simulation => writeln!(out, "{}", self.simulation.to_json()),
        })
    }

    fn draw(&self, image: ImageFormat, scale: Scale) -> io::Result<Vec<u8>> {
        let mut panels = panels::of(self.table, &self.plotted, scale);
        if self.is_stepped {
            panels.iter_mut().flat_map(|panel| &mut panel.curves).for_each(Curve::hold_values);
        }
        if panels.is_empty() {
            return Err(io::Error::other(
                "there is nothing to plot but the time; name columns with --select",
            ));
        }
        render(&self.title, panels, image)
    }
}
