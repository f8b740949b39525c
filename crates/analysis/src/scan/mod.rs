//! One model, run at many points.
//!
//! A [`Scan`] is what the user wrote. A [`ScanPlan`] has one plan for each pair of a model and a simulation, in
//! which the scanned targets are variables. Its points are numbered, the last dimension fastest, and the result
//! of a point depends on nothing but its values and the key of its random numbers.

mod case;
mod definition;
mod execution;
mod memory;
mod parts;
mod plan;
mod queue;
mod streams;
mod table;
#[cfg(test)]
mod tests;
mod warnings;
mod worker;

pub use definition::{Dimension, Scan};
pub use execution::{Execution, OnError};
#[doc(hidden)]
pub use parts::{Part, Sweep};
pub use plan::{ScanPlan, ScannedTarget};
pub use table::ScanTable;
pub use warnings::PointWarning;
