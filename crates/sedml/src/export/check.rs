//! Compares the runs of a copy with those of the original, where reasoning cannot show that they agree.

use kinetra_expr::{Ast, Operator};
use kinetra_sbml::Document;
use kinetra_sim::formats::Outline;
use kinetra_sim::{Error, Interrupt, Method, Model, Plan, Quantity, Result, Settings, Simulation};

use super::column::Column;
use super::dependence::parts_of;
use super::draft::{Draft, plain_selection};
use super::loops::Loops;
use super::task::Task;

/// Two runs that restart at other times differ by up to this many tolerances.
const TOLERANCES: f64 = 1e4;
/// However loose those are, a column may not differ by more than this share of its peak.
const LARGEST_SHARE: f64 = 0.01;

/// A formula of a change may read a switch of the model at its threshold, where an event sees the other side.
pub(super) fn is_needed(draft: &Draft, outline: &Outline) -> bool {
    let mut values =
        outline.moments.iter().flat_map(|moment| &moment.settings).flat_map(|it| parts_of(&it.value));
    let is_defined = |(id, _)| draft.entity(id).is_some_and(|entity| !entity.settable);
    values.any(|part| {
        matches!(part, Ast::Apply(Operator::RateOf, _)) || plain_selection(part).is_some_and(is_defined)
    }) || (is_delicate(&draft.document) && (outline.starts_settled || !outline.moments.is_empty()))
}

/// Whether the model has what an added event or a restated start can disturb: events of its own, which may coincide
/// or be pending, the history of a delay, or the branch of an algebraic rule.
fn is_delicate(document: &Document) -> bool {
    let rules = document.assignment_rules.iter().chain(&document.rate_rules).map(|rule| &rule.math);
    let laws = document.reactions.iter().filter_map(|reaction| reaction.kinetic_law.as_ref());
    let mut formulas = rules.chain(laws).chain(document.functions.iter().filter_map(|it| it.body.as_ref()));
    !document.events.is_empty()
        || !document.algebraic_rules.is_empty()
        || document.reactions.iter().any(|reaction| reaction.fast)
        || formulas.any(|math| parts_of(&math.ast).any(|part| matches!(part, Ast::Apply(Operator::Delay, _))))
}

/// `plan` with one row of `selections` at each of the model's `times`.
pub(super) fn values_of(mut plan: Plan, selections: &[String], times: &[f64]) -> Result<Plan> {
    let columns: Vec<_> =
        selections.iter().map(|name| (name.clone(), Ast::Symbol(name.clone()), None)).collect();
    plan.record(&columns)?;
    let reported = |time| Quantity::new(time + plan.time_shift(), plan.model().time_unit().cloned());
    let grid: Vec<_> = times.iter().map(reported).collect();
    plan.on_grid(&grid)
}

/// Refuses a `task` whose `copy` of the model does not give what `plan` gives at the points of `scanned`.
pub(super) fn compare(
    task: &Task,
    copy: &str,
    (plan, scanned): (&Plan, &Loops),
    settings: &Settings,
    interrupt: &dyn Interrupt,
) -> Result<()> {
    let mut settings = settings.clone();
    if settings.method.is_stochastic() {
        settings.method = Method::Auto;
    }
    let (times, width) = (task.grid.times(), task.columns.len());
    let labels: Vec<_> = task.columns.iter().map(|column| column.label.clone()).collect();
    let wanted = values_of(plan.clone(), &labels, &times)?;

    let (start, end) = plan.span();
    let mut given = Plan::new(&Model::from_sbml(copy)?, &Simulation::new(end).with_start(start))?;
    for range in task.loops.ranges() {
        given.vary(&format!("value({})", range.parameter), None)?;
    }
    let given = values_of(given, &task.columns.iter().map(Column::selection).collect::<Vec<_>>(), &times)?;

    let mut previous = None;
    for point in 0..scanned.size() {
        let values = scanned.values_at(point);
        if previous.replace(values.clone()).as_ref() == Some(&values) {
            continue;
        }
        let wanted = wanted.run_at(&settings, interrupt, &values)?;
        let given = given.run_at(&settings, interrupt, &task.loops.values_at(point))?;
        for (column, label) in labels.iter().enumerate() {
            let [wanted, given] =
                [&wanted, &given].map(|it| it.values()[column..].iter().step_by(width).copied());
            let peak =
                wanted.clone().filter(|it| it.is_finite()).fold(0.0, |peak: f64, it| peak.max(it.abs()));
            let allowed =
                TOLERANCES * (settings.relative_tolerance * peak + task.algorithm.absolute_tolerance);
            let allowed = allowed.min(LARGEST_SHARE * peak + task.algorithm.absolute_tolerance);
            let differs = |(a, b): (f64, f64)| (a - b).abs() > allowed || a.is_nan() != b.is_nan();
            if let Some((time, (wanted, given))) =
                times.iter().zip(wanted.zip(given)).find(|it| differs(it.1))
            {
                let [time, wanted, given] = [*time, wanted, given].map(Quantity::from);
                return Err(Error::definition(format!(
                    "the archive would give {given} for `{label}` at the time {time} in place of {wanted}: SBML \
                     cannot say how this model's events, switches or delays meet a change or a steady state; move \
                     a change off the time of an event, resize no compartment, or start earlier in place of a \
                     steady state"
                )));
            }
        }
    }
    Ok(())
}
