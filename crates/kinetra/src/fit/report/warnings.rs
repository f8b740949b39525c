//! Reasons to doubt a fit, each with what to do about it.

use super::{Case, Estimate, listed};
use crate::fit::{Ending, FitResult, StartStatus};
use crate::text::{counted, rounded};

/// A mean squared residual beyond this factor from 1 says that the noise is not what the problem states.
const MISFIT: f64 = 4.0;
/// Fewer residuals than this scatter too widely for their mean to be too small.
const ENOUGH_RESIDUALS: usize = 30;

pub(super) fn of(case: &Case) -> Vec<String> {
    let mut warnings = Vec::new();
    if let Some(result) = case.result {
        warnings.extend(of_search(result).into_iter().chain(of_best(case, result)).flatten());
    }
    warnings.extend(of_parameters(case).into_iter().chain([of_noise(case)]).flatten());
    warnings
}

fn of_search(result: &FitResult) -> [Option<String>; 3] {
    let finished = result.size - result.missing(result.size).len();
    let cause = match result.ending {
        Ending::Finished => None,
        Ending::TimeLimit => Some("The time limit ended the optimization"),
        _ => Some("The optimization was interrupted"),
    };
    let failed: Vec<_> = result.starts.iter().filter(|start| start.status == StartStatus::Failed).collect();
    [
        cause.map(|cause| {
            format!("{cause} after {finished} of {}. It can be resumed.", counted(result.size, "start"))
        }),
        (result.reached_best() == 1).then(|| {
            "Only one start reached the best value, so a better one may exist. Run more starts.".to_owned()
        }),
        failed.first().map(|first| {
            let example = first.message.as_ref().map(|it| format!(" At the first, {it}")).unwrap_or_default();
            format!("{} found no point that could be simulated.{example}", counted(failed.len(), "start"))
        }),
    ]
}

fn of_best(case: &Case, result: &FitResult) -> [Option<String>; 3] {
    let cost = result.best().map_or(f64::NAN, |best| best.cost);
    let mut best = result.ranked().into_iter().take(result.reached_best());
    let better =
        case.estimates.iter().filter_map(|it| Some((it.parameter, it.profile?.better.as_ref()?.cost)));
    [
        (!best.any(|start| start.status == StartStatus::Converged)).then(|| {
            "The best start did not converge, so its end may be no optimum and its uncertainty wrong.".to_owned()
        }),
        better.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(parameter, cost)| {
            let (id, cost) = (&parameter.id, rounded(cost, 7));
            format!("The profile of `{id}` found the better value {cost}. So the fit has missed the optimum: run more starts.")
        }),
        ((case.evaluation.cost - cost).abs() > result.cost_tolerance()).then(|| {
            let [before, now] = [cost, case.evaluation.cost].map(|cost| rounded(cost, 7));
            format!(
                "The best parameters had the value {before} in the fit, and have {now} now. Compare the engines \
                 and the tolerances."
            )
        }),
    ]
}

fn of_parameters(case: &Case) -> [Option<String>; 4] {
    let naming = |applies: &dyn Fn(&Estimate) -> bool, before: &str, after: &str| {
        let ids = listed(case.estimates.iter().filter(|it| applies(it)).map(|it| it.parameter.id.as_str()));
        (!ids.is_empty()).then(|| format!("{before} {ids}. {after}"))
    };
    [
        naming(
            &|it| it.is_out_of_bounds() && it.bound().is_none(),
            "The bounds do not hold for",
            "No optimization would get there.",
        ),
        naming(
            &|it| case.result.is_some() && it.bound().is_some(),
            "A bound, and not the data, sets the value of",
            "Widen the bounds, or simplify the model.",
        ),
        naming(
            &|it| it.is_undetermined(),
            "The data do not determine",
            "Other values fit as well: fix some of them, or add data.",
        ),
        naming(
            &|it| it.interval().is_some_and(|ends| ends.iter().any(|end| end.is_infinite())),
            "The profile interval is open for",
            "The data limit such a parameter on one side at most.",
        ),
    ]
}

fn of_noise(case: &Case) -> Option<String> {
    let count = case.counted_measurements();
    let mean = case.evaluation.chi2 / count as f64;
    let size = format!("The residuals are {} times as large as the noise.", rounded(mean.sqrt(), 2));
    if !case.is_likelihood() {
        None
    } else if mean > MISFIT {
        Some(format!("{size} The model misses the data, or the noise is stated too small."))
    } else {
        let is_small = mean < 1.0 / MISFIT && count >= case.estimates.len() + ENOUGH_RESIDUALS;
        is_small.then(|| format!("{size} The noise is probably stated too large."))
    }
}
