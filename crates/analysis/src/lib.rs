//! Scans, the observables that they compute, sensitivities, the audit of balances, and what fits share with them.

pub mod balance;
pub mod differences;
pub mod observables;
pub mod scan;
pub mod sensitivities;
pub mod threads;
