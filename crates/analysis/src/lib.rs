//! Scans, the observables that they compute, sensitivities, and the audit of balances.

pub mod balance;
pub mod differences;
pub mod observables;
pub mod scan;
pub mod sensitivities;
pub mod threads;
