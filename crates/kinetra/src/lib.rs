//! A fast, exact simulator for SBML models.
//!
//! Load a [`Model`], state a [`Simulation`] and [`simulate`] it:
//!
//! ```
//! use kinetra::{Dose, Model, Quantity, Simulation};
//!
//! let model = Model::from_sbml(kinetra::resources::PBPK)?;
//! let tablet = Dose::new("oral_dose", "100 mg".parse::<Quantity>()?);
//! let simulation = Simulation::new(24.0).with_dose(tablet).with_times([1.0, 24.0]);
//!
//! let plasma = kinetra::simulate(&model, &simulation)?.column("[plasma_drug]").unwrap();
//! assert_eq!(format!("{plasma:.4?}"), "[0.7410, 0.0746]");
//! # Ok::<(), kinetra::Error>(())
//! ```
//!
//! A [`Plan`] runs with [`Settings`] of your own, repeatedly, and with an [`Interrupt`] that stops it. A
//! [`ScanPlan`] runs many points.

mod axis;
#[doc(hidden)]
pub mod cli;
pub mod fit;
#[doc(hidden)]
pub mod html;
mod image;
pub mod sedml;
mod text;

pub use kinetra_analysis::scan::{
    Dimension, Execution, OnError, PointWarning, Scan, ScanPlan, ScanTable, ScannedTarget,
};
pub use kinetra_analysis::sensitivities::{Sensitivities, sensitivities};
pub use kinetra_sim::{
    AbsoluteTolerance, Change, CourseTable, Covariate, Dose, Entity, EntityKind, Error, ErrorKind, Interrupt,
    LayoutEntry, Method, Model, Moiety, NonmemFormat, Output, PeriodicSteadyState, Plan, Population,
    PopulationFormat, Presimulation, Quantity, Reduced, Result, Settings, Simulation, SimulationType,
    StateKind, StateTolerance, Statistics, SteadyState, TimeCourse, Value, ValueType, VaryingCovariates,
};
#[doc(hidden)]
pub use kinetra_sim::{DataColumn, DataTable, foreign};
pub use kinetra_units::{Unit, UnitError};

/// Whether a run, or a table from any simulator, conserves what it should, and if not, why.
pub mod balance {
    pub use kinetra_analysis::balance::{
        Audit, Balance, BalanceReport, BalanceResult, Control, Jump, JumpCause, JumpEffect, Leak, LeakSource,
        Refinement, ScaleOrigin, StructuralTest, TableAudit, Verdict, Weight, check_balances, check_table,
    };
}

/// What a [`Scan`] computes from the full solution of each run.
pub mod observables {
    pub use kinetra_analysis::observables::{
        Custom, CustomFunction, Formula, Observable, Pk, PkDose, Route, Values,
    };
}

/// The SBML of the example models, for [`Model::from_sbml`].
pub mod resources {
    /// A whole-body model of an invented drug, dosed through `oral_dose`, `iv_dose` and `infusion_rate`.
    pub const PBPK: &str = include_str!("../../../python/kinetra/resources/pbpk.xml");
    /// A gene that represses itself and oscillates with a period of about a day.
    pub const OSCILLATOR: &str = include_str!("../../../python/kinetra/resources/oscillator.xml");
    /// An enzyme that binds its substrate and releases a product.
    pub const ENZYME: &str = include_str!("../../../python/kinetra/resources/enzyme.xml");
    /// A gene that is transcribed in bursts, with amounts in molecules, for stochastic simulation.
    pub const GENE: &str = include_str!("../../../python/kinetra/resources/gene.xml");
}

/// Runs a simulation with the default [`Settings`] and records the selections of the model.
pub fn simulate(model: &Model, simulation: &Simulation) -> Result<TimeCourse> {
    Plan::new(model, simulation)?.run(&Settings::default(), &|| false)
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
