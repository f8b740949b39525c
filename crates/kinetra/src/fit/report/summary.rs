//! The top of a report.

use super::Case;
use crate::html::{Markup, facts, highlights, warnings};
use crate::text::{counted, rounded};

pub(super) fn title(case: &Case) -> String {
    let kind = if case.result.is_some() { "Fit" } else { "Evaluation" };
    if case.problem.id.is_empty() { kind.to_owned() } else { format!("{kind} of {}", case.problem.id) }
}

pub(super) fn subtitle(case: &Case) -> String {
    let problem = case.problem;
    format!(
        "{} of {} in {}; {}",
        counted(problem.measurements.len(), "measurement"),
        counted(problem.observables.len(), "observable"),
        counted(problem.experiments.len(), "experiment"),
        counted(case.estimates.len(), "estimated parameter"),
    )
}

pub(super) fn section(case: &Case, doubts: &[String]) -> Markup {
    let evaluation = &case.evaluation;
    let mut numbers = vec![(case.cost_name(), rounded(evaluation.cost, 7))];
    if let Some(result) = case.result {
        numbers.push((
            "starts that reached it",
            format!("{} of {}", result.reached_best(), result.starts.len()),
        ));
    }
    let [measurements, parameters] = [case.counted_measurements(), case.estimates.len()].map(|n| n as f64);
    numbers.push(("χ² per measurement", rounded(evaluation.chi2 / measurements, 3)));

    let mut details = vec![("χ²", rounded(evaluation.chi2, 7))];
    if case.is_likelihood() {
        details.push(("log-likelihood", rounded(evaluation.llh, 7)));
    }
    if case.has_priors() {
        details.push(("log-prior", rounded(evaluation.log_prior, 7)));
    } else if case.is_likelihood() && case.result.is_some() {
        // Both criteria are defined at the maximum of the likelihood only.
        let criterion = |penalty: f64| rounded(penalty * parameters - 2.0 * evaluation.llh, 7);
        details.extend([("AIC", criterion(2.0)), ("BIC", criterion(measurements.ln()))]);
    }
    [highlights(numbers), warnings(doubts), facts(details)].into_iter().collect()
}
