//! SED-ML experiments and COMBINE archives.
//!
//! [`run`] gives the reports of a file, and [`save`] writes them with its plots. An [`Export`] writes an archive.

mod files;
mod frame;
mod marks;

pub use files::save;
pub use kinetra_sedml::{DataSet, Export, Options, Outcome, Report, run};

pub use crate::image::ImageFormat;
