//! SED-ML experiments and COMBINE archives.

mod run;

pub use run::run_sedml;
