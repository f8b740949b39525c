use super::*;
use crate::fit::{
    EngineInfo, Experiment, FitObservable, FitParameter, Measurement, Optimization, Problem, ProblemModel,
    Profiling, Scale, fisher_uncertainty, optimize, prediction_bands, profile_likelihoods,
};
use crate::{Dose, Settings, Simulation, resources};

const MARKUP: &str = "</svg><x-y a=\"'>&$b$";
const ESCAPED: &str = "&lt;/svg&gt;&lt;x-y a=&quot;&#39;&gt;&amp;$b$";

/// An experiment for each of `doses`, in which the plasma is measured at `times`.
fn problem(doses: impl IntoIterator<Item = f64>, times: &[f64]) -> Problem {
    let experiment = |(index, dose)| {
        Experiment::new(format!("e{index}"), 0, Simulation::new(24.0).with_dose(Dose::new("oral_dose", dose)))
    };
    let experiments: Vec<_> = doses.into_iter().enumerate().map(experiment).collect();
    let measurement = |experiment, time: f64| {
        Measurement::new(0, experiment, time, 0.8 * (-0.1 * time).exp() + 0.05 * (1e3 * time).sin())
    };
    let mut problem = Problem::default();
    problem.models = vec![ProblemModel::from_sbml(resources::PBPK).unwrap()];
    problem.parameters =
        ["ka", "Kp_rest"].map(|id| FitParameter::new(id, 1.5, 0.1..=10.0).with_scale(Scale::Log10)).into();
    problem.observables = vec![FitObservable::new("plasma", "[plasma_drug]", "0.1")];
    problem.measurements =
        (0..experiments.len()).flat_map(|it| times.iter().map(move |&at| measurement(it, at))).collect();
    problem.experiments = experiments;
    problem
}

fn objective(problem: &Problem) -> Objective {
    Objective::new(problem, &Settings::default()).unwrap()
}

fn fitted(objective: &Objective) -> FitResult {
    let mut optimization = Optimization::default();
    optimization.size = 2;
    let mut result = optimize(objective, &optimization, &|| false).unwrap();
    let best = result.best().unwrap().values.clone();
    result.uncertainty = Some(fisher_uncertainty(objective, &best, &|| false).unwrap());
    result.bands = Some(prediction_bands(objective, &best, 0.9, 20, &|| false).unwrap());
    result.profiles = profile_likelihoods(objective, &best, &Profiling::default(), &|| false).unwrap();
    result
}

/// The section of the fits, at the nominal values.
fn fits(problem: &Problem) -> String {
    let objective = objective(problem);
    let subject = Subject::Evaluation(&objective.nominal_values());
    let page = report(&objective, subject, &|| false).unwrap().html;
    page.split("<section id=\"fits\">").nth(1).unwrap().split("</section>").next().unwrap().to_owned()
}

#[test]
fn markup_in_names_stays_text() {
    let mut problem = problem([100.0; 3], &[0.5, 1.0, 2.0, 8.0]);
    problem.measurements.truncate(9);
    (problem.id, problem.models[0].id) = (MARKUP.into(), MARKUP.into());
    problem.experiments.iter_mut().for_each(|experiment| experiment.id += MARKUP);
    (problem.parameters[0].name, problem.observables[0].name) = (Some(MARKUP.into()), Some(MARKUP.into()));
    let objective = objective(&problem);
    let mut result = fitted(&objective);
    result.engine = EngineInfo::new(MARKUP.into(), MARKUP.into(), MARKUP.into());
    (result.gradient_note, result.kinetra_version) = (Some(MARKUP.into()), MARKUP.into());

    let page = report(&objective, Subject::Fit(&result), &|| false).unwrap().html;
    assert!(!page.contains("<x-y") && !page.contains("<script") && !page.contains("://"));
    assert_eq!(page.matches("<svg").count(), page.matches("</svg>").count());
    for place in ["<title>Fit of ", "<small>", "aria-label=\"", "</i>e0", "<dd>", "<b>"] {
        assert!(page.contains(&format!("{place}{ESCAPED}")), "{place}");
    }
}

#[test]
fn a_hundred_doses_at_one_time_are_one_curve_over_the_dose() {
    let fits = fits(&problem((0..100).map(|step| f64::from(step * step)), &[4.0]));
    assert_eq!(fits.matches("<figure").count(), 1);
    assert!(fits.contains(">oral_dose</text>") && fits.contains("t = 4 hr") && fits.contains(">1000</text>"));
}

#[test]
fn steady_states_get_rows() {
    let mut problem = problem([10.0, 20.0], &[1.0]);
    problem.measurements.iter_mut().for_each(|measurement| measurement.time = f64::INFINITY);
    let fits = fits(&problem);
    assert!(
        fits.contains("steady state") && fits.contains(">e1</text>") && fits.contains("class=\"dashes\"")
    );
}

#[test]
fn many_measurements_and_many_experiments_take_bounded_room() {
    let times: Vec<f64> = (1..=30_000).map(|step| f64::from(step) / 2000.0).collect();
    assert!(fits(&problem([100.0], &times)).len() < 60_000);
    let fits = fits(&problem([100.0; 1000], &[1.0, 2.0]));
    assert!(fits.contains("Of 167 charts, these 150") && fits.matches("<figure").count() == 150);
}

#[test]
fn parameters_that_act_only_as_a_product_are_named() {
    let mut problem = problem([100.0], &[1.0, 2.0, 4.0]);
    (problem.parameters[0].id, problem.parameters[1].id) = ("a".into(), "b".into());
    problem.observables[0].formula = "a * b * [plasma_drug]".into();
    let objective = objective(&problem);
    let report = report(&objective, Subject::Fit(&fitted(&objective)), &|| false).unwrap();
    assert!(report.warnings().iter().any(|it| it.starts_with("The data do not determine `a` and `b`.")));
    assert!(report.html().contains("Flat directions") && report.html().contains("no limit found"));
}

#[test]
fn the_result_of_another_problem_is_refused() {
    let result = fitted(&objective(&problem([100.0], &[1.0, 2.0, 4.0])));
    let other = objective(&problem([100.0], &[1.0, 2.0]));
    let message = report(&other, Subject::Fit(&result), &|| false).unwrap_err().to_string();
    assert!(message.contains("this problem differs"), "{message}");
}

#[test]
fn a_measurement_without_a_weight_changes_no_criterion() {
    let summary = |problem: &Problem| {
        let objective = objective(problem);
        let page = report(&objective, Subject::Fit(&fitted(&objective)), &|| false).unwrap().html;
        page.split("<section").nth(1).unwrap().to_owned()
    };
    let mut padded = problem([100.0], &[1.0, 2.0, 4.0, 4.0]);
    padded.measurements[3].weight = 0.0;
    let expected = summary(&problem([100.0], &[1.0, 2.0, 4.0]));
    assert!(expected.contains("BIC"));
    assert_eq!(summary(&padded), expected);
}
