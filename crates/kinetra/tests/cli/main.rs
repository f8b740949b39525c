//! The `kinetra` command, run as a user runs it.

mod balance;
mod compare;
mod demo;
mod dosing;
mod failures;
mod fit;
mod info;
mod manual;
mod outputs;
mod run;
mod scan;
mod shell;
mod simulate;
mod stochastic;
