//! The extension module `kinetra._core`: bindings only, wrapped by the classes in `python/kinetra`.
//!
//! Every class but `Export` is immutable, so Python threads share them without locks.

mod balance;
mod command;
mod definition;
mod dosing;
mod engine;
mod error;
mod experiment;
mod fit;
mod model;
mod observable;
mod plan;
mod quantity;
mod scan;
mod sedml;
mod sensitivities;
mod settings;
mod signals;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::balance::{Balance, check_balances, check_table};
    #[pymodule_export]
    use crate::command::main;
    #[pymodule_export]
    use crate::definition::{Change, Simulation, SteadyState};
    #[pymodule_export]
    use crate::dosing::{Dose, PeriodicSteadyState, read_nonmem};
    #[pymodule_export]
    use crate::experiment::{Markup, read_data, split_heading};
    #[pymodule_export]
    use crate::fit::{FitResult, Objective, Problem};
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::observable::Observable;
    #[pymodule_export]
    use crate::plan::Plan;
    #[pymodule_export]
    use crate::quantity::Unit;
    #[pymodule_export]
    use crate::scan::{Dimension, Scan, ScanPlan};
    #[pymodule_export]
    use crate::sedml::{Export, run_sedml};
    #[pymodule_export]
    use crate::sensitivities::sensitivities;
    #[pymodule_export]
    use crate::settings::{AbsoluteTolerance, Settings};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
