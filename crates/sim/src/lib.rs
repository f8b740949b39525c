//! Simulations, their plans, the executor and the native engine.
//!
//! A [`Simulation`] is what the user wrote. With a [`Model`] it becomes a [`Plan`], which has no names and no
//! units left. The executor gives a plan its meaning, on an engine that integrates between the jumps.

mod atomic_write;
mod audit;
mod chebyshev;
mod definition;
mod dual;
mod engine;
mod error;
mod executor;
#[doc(hidden)]
pub mod foreign;
mod handover;
mod interrupt;
mod layout;
mod model;
mod native;
mod observer;
mod plan;
mod points;
mod recording;
mod reduced;
mod rules;
mod selection;
mod settings;
mod suggestion;
mod time_course;
mod tiny_values;
mod tolerances;

/// What the formats of other crates share with those of a simulation.
#[doc(hidden)]
pub mod formats {
    pub use kinetra_sbml::{read_file_text as read_sbml_text, unpack_text as unpack_sbml_text};

    pub use crate::definition::json::node::{Node, Place, parse as parse_json};
    pub use crate::definition::json::read::simulation as simulation_from_json;
    pub use crate::definition::json::write::simulation as simulation_to_json;
    pub use crate::definition::text_file::{decode, read_bytes};
    pub use crate::model::InitialValue;
    pub use crate::plan::{Addition, Moment, Outline, Setting};
}

pub use atomic_write::write_atomically;
pub use audit::Watch;
pub use definition::{
    Change, CourseTable, Covariate, DataColumn, DataTable, Dose, NonmemFormat, Output, PeriodicSteadyState,
    Population, PopulationFormat, Presimulation, Quantity, Simulation, SteadyState, Value, VaryingCovariates,
};
pub use error::{Error, ErrorKind, Result};
#[doc(hidden)]
pub use handover::Handover;
pub use interrupt::Interrupt;
pub use kinetra_expr::Ast;
pub use kinetra_solve::{Quintic, Statistics};
pub use layout::{EntityKind, LayoutEntry, SimulationType, ValueType};
pub use model::{Entity, Model, Moiety};
#[doc(hidden)]
pub use native::compile_formulas;
pub use observer::{Administration, Agent, Assigned, Booking, Ledger, Observer};
#[doc(hidden)]
pub use plan::{NamedVariables, Sample};
pub use plan::{Plan, Variable};
pub use points::Points;
pub use reduced::Reduced;
pub use selection::is_selection_function;
pub use settings::{Method, Settings};
pub use suggestion::nearest;
pub use time_course::TimeCourse;
pub use tolerances::{AbsoluteTolerance, StateKind, StateTolerance};
