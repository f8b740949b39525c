//! SED-ML experiments and COMBINE archives.

mod export;
mod run;

pub use export::Export;
pub use run::run_sedml;
