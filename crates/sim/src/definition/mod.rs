//! What to simulate, as the user states it: with units, and independent of any model.

mod change;
mod checks;
mod course_table;
mod data_table;
mod dose;
pub(crate) mod json;
mod nonmem;
mod population;
mod presimulation;
mod quantity;
mod simulation;
mod table;
pub(crate) mod text_file;
mod validation;

pub use change::{Change, Value};
pub use course_table::CourseTable;
pub use data_table::{DataColumn, DataTable};
pub use dose::Dose;
pub(crate) use dose::MAX_DOSES;
pub use nonmem::{Covariate, NonmemFormat, VaryingCovariates};
pub use population::{Population, PopulationFormat};
pub use presimulation::{PeriodicSteadyState, Presimulation, SteadyState};
pub use quantity::Quantity;
pub use simulation::{Output, Simulation};
