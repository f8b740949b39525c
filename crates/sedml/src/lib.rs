//! Runs and writes SED-ML experiments and COMBINE archives.

mod array;
mod context;
mod export;
mod kisao;
mod manifest;
mod math;
mod models;
mod outputs;
mod read;
mod run;
mod statistic;
mod tasks;

pub use context::Options;
pub use export::Export;
pub use outputs::plot::{Color, Curve, CurveKind, Plot, PlotAxis, Point, Style};
pub use outputs::report::{DataSet, Report};
pub use run::{Outcome, run, run_bytes};
