//! Curated models of BioModels.

use std::path::Path;

use kinetra_sim::{Model, Settings, Simulation, SteadyState};

use super::{Outcome, check_all, data, expect_close, files_in, plan, read_columns, simulate};

#[test]
fn trajectories_agree_with_two_other_simulators() {
    let Some(folder) = data("biomodels") else { return };
    check_all(&files_in(&folder, |name| name.ends_with(".xml.gz")), check);
}

/// Some of the models are nanomolar in mol/l, with columns that peak far below the default absolute tolerance.
#[test]
fn trajectories_agree_at_the_default_settings() {
    let Some(folder) = data("biomodels") else { return };
    check_all(&files_in(&folder, |name| name.ends_with(".xml.gz")), |path| {
        let (simulation, columns) = reference(path);
        let selections: Vec<&str> = columns.iter().map(|(name, _)| name.as_str()).collect();
        let (_, plan) = plan(path, &selections, &simulation)?;
        let course = plan.run(&Settings::default(), &|| false).map_err(|error| error.to_string())?;
        let results = [("auto".to_owned(), course)];
        columns
            .iter()
            .try_for_each(|(name, column)| expect_close(&results, name, column, 0.0, 1e-3 * peak(column)))
    });
}

fn reference(path: &Path) -> (Simulation, Vec<(String, Vec<f64>)>) {
    let mut columns = read_columns(&path.with_extension("").with_extension("csv"));
    let (_, times) = columns.remove(0);
    (Simulation::new(times[times.len() - 1]).with_steps(times.len() - 1), columns)
}

fn peak(column: &[f64]) -> f64 {
    column.iter().fold(0.0, |peak, value| value.abs().max(peak))
}

fn check(path: &Path) -> Outcome {
    let (simulation, columns) = reference(path);
    let mut settings = Settings::default();
    settings.absolute_tolerance =
        columns.iter().map(|(_, column)| 1e-8 * peak(column)).fold(1e-12, f64::min).into();
    let selections: Vec<&str> = columns.iter().map(|(name, _)| name.as_str()).collect();
    let results = simulate(path, &selections, &simulation, settings)?;
    let of_bdf: Vec<_> = results.iter().filter(|result| result.0.starts_with("bdf")).cloned().collect();
    columns.iter().try_for_each(|(name, column)| {
        expect_close(&results, name, column, 0.0, 1e-3 * peak(column))?;
        // The reduced model is closer to the full one than the reference is known.
        expect_close(&of_bdf, name, &of_bdf[0].1.column(name).unwrap(), 0.0, 1e-6 * peak(column))
    })
}

/// These have no reference, so the two methods are held against each other.
#[test]
fn models_that_other_simulators_refuse_run_or_get_a_reason() {
    let Some(folder) = data("biomodels-no-reference") else { return };
    check_all(&files_in(&folder, |name| name.ends_with(".xml.gz")), |path| {
        let states = Model::load(path).map_err(|error| error.to_string())?.state_ids();
        let selections: Vec<&str> = states.iter().map(String::as_str).collect();
        let results =
            match simulate(path, &selections, &Simulation::new(100.0).with_steps(50), Settings::default()) {
                Err(reason) if reason.contains("the fast reactions reach no equilibrium for `") => {
                    return Ok(());
                }
                outcome => outcome?,
            };
        selections.iter().try_for_each(|name| {
            let column = results[0].1.column(name).unwrap();
            if column.iter().any(|value| !value.is_finite()) {
                return Err(format!("{name} is not finite"));
            }
            expect_close(&results, name, &column, 1e-3, 1e-6)
        })
    });
}

/// The rates of 80 and 92 pass the test for a steady state long before their slowest states have settled.
#[test]
fn steady_states_are_those_of_a_long_integration() {
    let Some(folder) = data("biomodels") else { return };
    let paths = [20, 62, 80, 92, 198, 222, 380, 454].map(|it| folder.join(format!("BIOMD{it:010}.xml.gz")));
    check_all(&paths, |path| {
        let states = Model::load(path).map_err(|error| error.to_string())?.state_ids();
        let selections: Vec<&str> = states.iter().map(String::as_str).collect();
        let run = |simulation| simulate(path, &selections, &simulation, Settings::default());
        let long = run(Simulation::new(1e8).with_times([1e8]))?;
        let steady = run(Simulation::new(1.0).with_times([0.0]).with_presimulation(SteadyState::default()))?;
        selections
            .iter()
            .try_for_each(|it| expect_close(&steady, it, &long[0].1.column(it).unwrap(), 1e-6, 2e-8))
    });
}
