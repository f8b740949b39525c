//! All that the layouts of public models list.

use std::path::Path;

use kinetra_sim::{LayoutEntry, Method, Model, Plan, Reduced, Settings, Simulation, TimeCourse, ValueType};

use super::{Outcome, check_all, data, files_in, read_columns};

/// The distance between the times of a difference, as a share of the run.
const SPACING: f64 = 1e-5;
/// Where rates are compared, as shares of the run. No model has a jump at such odd times.
const PLACES: [f64; 3] = [0.137_113, 0.462_871, 0.891_337];

#[test]
fn every_entry_of_a_sample_of_the_test_suite_runs() {
    let Some(suite) = data("sbml-test-suite/semantic") else { return };
    let index = std::fs::read_to_string(suite.join("index.tsv")).unwrap();
    let cases = index.lines().filter_map(|line| line.split_once("\tTimeCourse\t")).enumerate();
    let is_implicit = |tags: &str| tags.contains("AlgebraicRule") || tags.contains("FastReaction");
    let sample = cases.filter(|(index, (_, tags))| index % 3 == 0 || is_implicit(tags));
    let encoding = |(_, (case, _)): (usize, (&str, &str))| {
        files_in(&suite.join(case), |name| name.contains("-sbml-l") && name.ends_with(".xml"))
            .into_iter()
            .next()
    };
    check_all(&sample.filter_map(encoding).collect::<Vec<_>>(), |path| {
        let case = path.parent().unwrap();
        let results = case.join(format!("{}-results.csv", case.file_name().unwrap().display()));
        check(path, &results, Method::Auto)
    });
}

#[test]
fn every_entry_of_a_sample_of_biomodels_runs() {
    let Some(folder) = data("biomodels") else { return };
    let sample: Vec<_> = files_in(&folder, |name| name.ends_with(".xml.gz")).into_iter().step_by(5).collect();
    // A rate magnifies the error of a stiff state, up to 1e22 times in these. This method leaves such a state the least.
    check_all(&sample, |path| {
        check(path, &path.with_extension("").with_extension("csv"), Method::Rosenbrock)
    });
}

/// Runs as long as the reference in `results` does.
fn check(path: &Path, results: &Path, method: Method) -> Outcome {
    let end = *read_columns(results)[0].1.last().unwrap();
    check_run(path, end, method, Reduced::Never)?;
    check_run(path, end, method, Reduced::Always).map_err(|fault| format!("reduced: {fault}"))
}

fn check_run(path: &Path, end: f64, method: Method, reduced: Reduced) -> Outcome {
    let run = || {
        let mut model = Model::load(path)?;
        let mut layout = model.layout();
        layout.retain(|entry| entry.unavailable.is_none());
        model.set_selections(&layout.iter().map(|entry| &entry.selection).collect::<Vec<_>>())?;
        let times =
            PLACES.into_iter().flat_map(|place| [-1.0, 0.0, 1.0].map(|side| (place + side * SPACING) * end));
        let mut settings = Settings::default();
        settings.absolute_tolerance = 1e-13.into();
        (settings.method, settings.reduced) = (method, reduced);
        let course = Plan::new(&model, &Simulation::new(end).with_times(times))?.run(&settings, &|| false)?;
        Ok((layout, course))
    };
    let (layout, course) = run().map_err(|error: kinetra_sim::Error| error.to_string())?;
    layout.iter().try_for_each(|entry| check_entry(entry, &course, end))
}

fn check_entry(entry: &LayoutEntry, course: &TimeCourse, end: f64) -> Outcome {
    let column = course.column(&entry.selection).unwrap();
    let fault = |expected| Err(format!("{} is {column:?}, expected {expected}", entry.selection));
    if entry.initial {
        let is_constant = column.iter().all(|value| value.total_cmp(&column[0]).is_eq());
        return if is_constant { Ok(()) } else { fault("a constant".to_owned()) };
    }
    if entry.value_type != ValueType::Rate {
        return Ok(());
    }
    let values = course.column(&entry.selection["rateOf(".len()..entry.selection.len() - 1]).unwrap();
    for (rates, values) in column.chunks(3).zip(values.chunks(3)) {
        let difference = (values[2] - values[0]) / (2.0 * SPACING * end);
        let mean = (rates[0] + 4.0 * rates[1] + rates[2]) / 6.0;
        // The difference magnifies the error of the integration.
        let noise = (1e-13 + 1e-9 * values[1].abs()) / (SPACING * end);
        let is_close = (mean - difference).abs() <= 1e-4 * difference.abs() + noise;
        if difference.is_finite() && !is_close {
            return fault(format!("{difference} from {values:?}"));
        }
    }
    Ok(())
}
