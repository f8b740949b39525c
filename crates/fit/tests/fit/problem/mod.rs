//! Checking and storing a problem.

mod json;
mod validation;

use kinetra_fit::{AtChange, Problem, ProblemModel};

use crate::objective::{changed, problem};

/// The parameter `k`, and measurements of `formula` at the times 1 and 2.
pub fn small(model: &str, formula: &str) -> Problem {
    changed(problem(model, &[("k", 2.0)], formula, &[1.0, 2.0]), |it| it.at_change = AtChange::After)
}

/// The same for a model with units, whose parameter is `ka`.
pub fn pbpk() -> Problem {
    let model = ProblemModel::from_sbml(include_str!("../../../../../python/kinetra/resources/pbpk.xml"));
    changed(problem("", &[("ka", 2.0)], "[plasma_drug] + ka", &[1.0, 2.0]), |it| {
        it.models = vec![model.unwrap()]
    })
}
