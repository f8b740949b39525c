//! Groups of flags that subcommands share.

mod assignment;
mod columns;
mod dose;
mod integrator;
mod nonmem;
mod observables;
mod output;
mod population;
mod simulation;
mod times;
mod values;

pub(super) use columns::ColumnOptions;
pub(super) use integrator::IntegratorOptions;
pub(super) use observables::ObservableOptions;
pub(super) use output::OutputOptions;
pub(super) use population::PopulationOptions;
pub(super) use simulation::SimulationOptions;
pub(super) use values::{Values, Variation};
