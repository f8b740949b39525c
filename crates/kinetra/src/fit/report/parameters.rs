//! The table of the parameters.

use super::{Case, Estimate, percent};
use crate::fit::{FitParameter, Prior};
use crate::html::{Markup, Table, element, gauge, note};
use crate::text::rounded;

pub(super) fn section(case: &Case) -> Markup {
    let rows = || case.estimates.iter();
    let level = rows().find_map(|it| it.profile).map(|profile| percent(profile.level)).unwrap_or_default();
    let remark = |it: &Estimate| match it.remark() {
        none if none.is_empty() => Markup::default(),
        remark => element("strong").with(remark).into(),
    };
    let table = Table::new("parameter", rows().map(|it| label(it.parameter)))
        .numbers(
            if case.result.is_some() { "estimate" } else { "value" },
            rows().map(|it| rounded(it.value, 5)),
        )
        .numbers("standard error", rows().map(Estimate::error_text))
        .numbers(&format!("{level} profile interval"), rows().map(Estimate::interval_text))
        .texts("unit", rows().map(|it| unit(it.parameter)))
        .texts("", rows().map(remark))
        .numbers("lower bound", rows().map(|it| rounded(it.parameter.lower, 4)))
        .texts("", rows().map(position))
        .numbers("upper bound", rows().map(|it| rounded(it.parameter.upper, 4)))
        .texts("scale", rows().map(|it| it.parameter.scale.to_string()))
        .texts("prior", rows().map(|it| it.parameter.prior.map(prior).unwrap_or_default()));

    let mut section = Markup::default();
    if case.uncertainty().is_some() {
        section.push(note(
            "All numbers are on the linear scale. A standard error comes from the Fisher information, with any \
             parameter at a bound held there. Where it is not small beside its estimate, trust only a profile.",
        ));
    }
    section.push(table);
    section.push(fixed(case));
    section
}

fn fixed(case: &Case) -> Markup {
    let fixed: Vec<_> = case.problem.parameters.iter().filter(|parameter| !parameter.estimate).collect();
    if fixed.is_empty() {
        return Markup::default();
    }
    let table = Table::new("parameter", fixed.iter().copied().map(label))
        .numbers("value", fixed.iter().map(|it| rounded(it.nominal, 7)))
        .texts("unit", fixed.iter().copied().map(unit));
    [element("h3").with("Fixed").into(), Markup::from(table)].into_iter().collect()
}

/// The id, with the name below it if that says more.
fn label(parameter: &FitParameter) -> Markup {
    let name = parameter.name.as_deref().filter(|name| *name != parameter.id);
    let mut label = Markup::from(parameter.id.as_str());
    label.push(name.map(|name| element("small").with(name)).into_iter().collect::<Markup>());
    label
}

fn unit(parameter: &FitParameter) -> String {
    parameter.unit.as_ref().map(ToString::to_string).unwrap_or_default()
}

fn position(estimate: &Estimate) -> Markup {
    let stretch = estimate
        .profile
        .and_then(|it| Some([estimate.share(it.lower.value)?, estimate.share(it.upper.value)?]));
    estimate.share(estimate.value).map(|share| gauge(share, stretch)).unwrap_or_default()
}

fn prior(Prior { family, parameters: [first, second], on_parameter_scale, .. }: Prior) -> String {
    let parameters = [first, second].map(|value| rounded(value, 4))[..family.parameter_count()].join(", ");
    format!("{family:?}({parameters}){}", if on_parameter_scale { " on its scale" } else { "" })
}
