//! What it takes to repeat a fit.

use super::Case;
use crate::AbsoluteTolerance;
use crate::fit::{AtChange, Loss};
use crate::html::{Markup, facts};
use crate::text::rounded;

pub(super) fn section(case: &Case) -> Markup {
    let (problem, settings) = (case.problem, case.objective.settings());
    let version = case.result.map_or(env!("CARGO_PKG_VERSION"), |result| &result.kinetra_version);
    let (fitted, longest_step) =
        case.result.map_or((&problem.settings, settings.maximum_time_step), |result| {
            (&result.settings, result.maximum_time_step)
        });
    let models: Vec<String> = problem.models.iter().map(|model| format!("`{}`", model.id)).collect();
    let mut all = vec![
        ("engine", format!("{} {}", case.engine.name, case.engine.version)),
        ("integrator", case.engine.integrator.clone()),
        ("relative tolerance", format!("{:e}", fitted.relative_tolerance)),
        ("absolute tolerance", absolute(&fitted.absolute_tolerance)),
    ];
    all.extend(fitted.maximum_num_steps.map(|count| ("most steps between two times", count.to_string())));
    all.extend(longest_step.map(|step| ("longest step", rounded(step, 7))));
    let drawn_by = settings.engine.as_ref().map_or("native", |engine| engine.name());
    if drawn_by != case.engine.name || *fitted != problem.settings {
        let (relative, absolute) = (settings.relative_tolerance, absolute(&settings.absolute_tolerance));
        all.push((
            "the curves of this page",
            format!(
                "{drawn_by}, with a relative tolerance of {relative:e} and an absolute one of {absolute}"
            ),
        ));
    }
    let state = if problem.at_change == AtChange::After { "after" } else { "before" };
    all.extend([("objective", objective(case)), ("data at a change", format!("see the state {state} it"))]);
    if let Some(result) = case.result {
        let search = &result.search;
        all.extend([
            (
                "gradients",
                result.gradient_note.clone().unwrap_or("exact, by forward sensitivities".to_owned()),
            ),
            ("optimizer", format!("{}, at most {} iterations", search.method, search.max_iterations)),
            ("starts", format!("{}, with the seed {}", result.size, search.seed)),
            ("wall time", format!("{} s", rounded(result.seconds, 3))),
        ]);
    }
    all.extend([
        (if models.len() == 1 { "model" } else { "models" }, models.join(", ")),
        ("fingerprint of the problem", format!("`{}`", problem.fingerprint())),
        ("Kinetra", version.to_owned()),
    ]);
    facts(all)
}

fn absolute(AbsoluteTolerance { amount, concentration, other, ids, .. }: &AbsoluteTolerance) -> String {
    let general = if amount == concentration && amount == other {
        format!("{amount:e}")
    } else {
        format!("{amount:e} for amounts, {concentration:e} for concentrations, {other:e} for other states")
    };
    ids.iter().fold(general, |text, (id, tolerance)| format!("{text}, {tolerance:e} for `{id}`"))
}

fn objective(case: &Case) -> String {
    let robust = |name: &str, scale: f64| format!("{name} loss with the scale {}", rounded(scale, 7));
    match case.problem.loss {
        Loss::LeastSquares => "weighted least squares".to_owned(),
        Loss::SoftL1(scale) => robust("soft L1", scale),
        Loss::Huber(scale) => robust("Huber", scale),
        Loss::Cauchy(scale) => robust("Cauchy", scale),
        _ => case.cost_name().to_owned(),
    }
}
