//! The time courses of the SBML Test Suite, in every level and version.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use kinetra_sim::{Model, Plan, Settings, Simulation};

use super::{Outcome, check_all, data, expect_close, files_in, read_columns, simulate};
use crate::ssa::{replicates, scores};

#[test]
fn every_time_course_in_every_encoding() {
    let Some(suite) = data("sbml-test-suite/semantic") else { return };
    let index = std::fs::read_to_string(suite.join("index.tsv")).unwrap();
    let cases = index.lines().filter_map(|line| line.split_once("\tTimeCourse\t"));
    let encodings = |(case, tags): (&str, &str)| {
        let mut paths = files_in(&suite.join(case), |name| {
            name.starts_with(&format!("{case}-sbml-l")) && name.ends_with(".xml")
        });
        // An encoding that has lost the attribute is another model than the one that the results are of.
        let is_fast = |path: &PathBuf| std::fs::read_to_string(path).unwrap().contains(r#"fast="true""#);
        paths.retain(|path| !tags.contains("FastReaction") || is_fast(path));
        paths
    };
    check_all(&cases.flat_map(encodings).collect::<Vec<_>>(), check);
}

#[test]
fn every_stochastic_time_course() {
    let Some(suite) = data("sbml-test-suite/stochastic") else { return };
    let index = std::fs::read_to_string(suite.join("index.tsv")).unwrap();
    let cases = index.lines().filter_map(|line| line.split_once("\tStochasticTimeCourse"));
    let newest = |(case, _): (&str, &str)| files_in(&suite.join(case), |name| name.ends_with(".xml")).pop();
    check_all(&cases.filter_map(newest).collect::<Vec<_>>(), check_moments);
}

/// What the folder of a model says of it.
struct Case {
    variables: Vec<String>,
    selections: Vec<String>,
    simulation: Simulation,
    /// The relative and the absolute one, in a deterministic case.
    tolerances: [Option<f64>; 2],
    results: Vec<(String, Vec<f64>)>,
}

impl Case {
    fn of(path: &Path) -> Self {
        let folder = path.parent().unwrap();
        let file = |suffix: &str| folder.join(format!("{}-{suffix}", folder.file_name().unwrap().display()));
        let text = std::fs::read_to_string(file("settings.txt")).unwrap();
        let stated: HashMap<&str, &str> = text.lines().filter_map(|line| line.split_once(':')).collect();
        let number = |key| stated[key].trim().parse::<f64>().ok();
        let ids = |key| stated[key].split(',').map(str::trim).filter(|id| !id.is_empty());
        let select = |id| {
            if ids("concentration").any(|other| other == id) {
                format!("[{id}]")
            } else {
                format!("value({id})")
            }
        };
        Self {
            variables: ids("variables").map(str::to_owned).collect(),
            selections: ids("variables").map(select).collect(),
            simulation: Simulation::new(number("duration").unwrap())
                .with_steps(number("steps").unwrap() as usize),
            tolerances: ["relative", "absolute"].map(number),
            results: read_columns(&file("results.csv")),
        }
    }
}

fn check(path: &Path) -> Outcome {
    let case = Case::of(path);
    let selections: Vec<&str> = case.selections.iter().map(String::as_str).collect();
    let mut settings = Settings::default();
    settings.absolute_tolerance = 1e-12.into();
    let results = simulate(path, &selections, &case.simulation, settings)?;
    let [relative, absolute] = case.tolerances.map(Option::unwrap);
    let mut columns = selections.iter().zip(&case.results[1..]);
    columns.try_for_each(|(name, (_, column))| expect_close(&results, name, column, relative, absolute))
}

/// The mean and the variance at each time, within five of their standard errors.
fn check_moments(path: &Path) -> Outcome {
    const FIRINGS: usize = 20_000_000;
    let (case, mut model) = (Case::of(path), Model::load(path).unwrap());
    model.set_selections(&case.selections).unwrap();
    let plan = Plan::new(&model, &case.simulation).unwrap();
    let firings = replicates(&plan, 1)[0].statistics().steps as usize;
    let courses = replicates(&plan, (FIRINGS / firings.max(1)).clamp(200, 10_000));
    for (column, id) in case.variables.iter().enumerate() {
        let stated = |what| &case.results.iter().find(|it| it.0 == format!("{id}-{what}")).unwrap().1;
        for (row, (&mean, &deviation)) in stated("mean").iter().zip(stated("sd")).enumerate() {
            let draws: Vec<f64> =
                courses.iter().map(|it| it.values()[row * case.variables.len() + column]).collect();
            let scores = scores(&draws, mean, deviation.powi(2));
            let is_right = match deviation {
                0.0 => draws.iter().all(|&draw| draw == mean),
                _ => scores.iter().all(|score| score.abs() < 5.0),
            };
            if !is_right {
                return Err(format!("`{id}` has the scores {scores:?} in the row {row}"));
            }
        }
    }
    Ok(())
}
