//! The command line, shared by the cargo binary and the script of the Python package.

mod balance;
mod compare;
mod console;
mod demo;
mod export;
mod fit;
mod folder;
mod info;
mod moieties;
mod options;
mod report;
mod run;
mod scan;
mod simulate;
mod writable;

use std::ffi::OsString;
use std::path::Path;

use clap::{Parser, Subcommand};

use crate::{Error, ErrorKind, Interrupt, Model, Result};
pub use compare::{Comparer, ComparisonOutcome, ComparisonRequest};

const SUCCESS: u8 = 0;
const FAILED_RUN: u8 = 1;
const WRONG_USAGE: u8 = 2;
const CHECK_FAILED: u8 = 3;
/// The exit status after Ctrl-C.
pub const INTERRUPTED: u8 = 130;

/// A fast, exact simulator for SBML models
#[derive(Parser)]
#[command(name = "kinetra", bin_name = "kinetra", version)]
#[command(after_help = "New here? Try `kinetra demo`.")]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate a model and write a table or a plot
    Simulate(Box<simulate::Simulate>),
    /// Simulate a model for many values or subjects
    Scan(Box<scan::Scan>),
    /// Fit the parameters of a PEtab problem to its data, or evaluate it
    Fit(Box<fit::Fit>),
    /// Run a SED-ML file or a COMBINE archive and write its reports and plots
    Run(Box<run::Run>),
    /// Check that a run, or a table from any simulator, conserves what it should
    Balance(Box<balance::CheckBalances>),
    /// Run a simulation on several engines and print where they differ
    Compare(Box<compare::Compare>),
    /// List what can be set and selected in a model, with values and units
    Info(info::Info),
    /// Give repeated tablets to an example model and leave a table and a plot
    Demo(demo::Demo),
}

/// Runs the command line and returns its exit status. The first argument is the name of the program.
/// Only the Python package has a `comparer`, which `kinetra compare` needs.
pub fn main(
    arguments: impl IntoIterator<Item = OsString>,
    interrupt: &dyn Interrupt,
    comparer: Option<&Comparer>,
) -> u8 {
    let command = match CommandLine::try_parse_from(arguments) {
        Ok(line) => line.command,
        Err(usage_or_help) => {
            let _ = usage_or_help.print();
            return if usage_or_help.use_stderr() { WRONG_USAGE } else { SUCCESS };
        }
    };
    let mut status = SUCCESS;
    let outcome = match command {
        Command::Simulate(simulate) => simulate.run(interrupt),
        Command::Scan(scan) => scan.run(interrupt),
        Command::Fit(fit) => fit.run(interrupt),
        Command::Run(run) => run.run(interrupt).map(|found| status = found),
        Command::Balance(balance) => balance.run(interrupt).map(|found| status = found),
        Command::Compare(compare) => compare.run(comparer).map(|found| status = found),
        Command::Info(info) => info.run(),
        Command::Demo(demo) => demo.run(interrupt),
    };
    match outcome.and_then(|()| stop_if_requested(interrupt)) {
        Ok(()) => status,
        Err(error) => {
            console::error(&error);
            match error.kind() {
                ErrorKind::Definition => WRONG_USAGE,
                ErrorKind::Interrupted => INTERRUPTED,
                _ => FAILED_RUN,
            }
        }
    }
}

fn stop_if_requested(interrupt: &dyn Interrupt) -> Result<()> {
    if interrupt.requested() { Err(Error::new(ErrorKind::Interrupted, "interrupted")) } else { Ok(()) }
}

/// Counts an input that cannot be read as wrong usage, not as a failed run.
fn wrong_usage(cause: impl ToString) -> Error {
    Error::definition(cause.to_string())
}

fn load_model(path: &Path) -> Result<Model> {
    let model = Model::load(path).map_err(wrong_usage)?;
    model.warnings().iter().for_each(console::warn);
    Ok(model)
}
