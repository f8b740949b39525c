//! The audit of balances: whether a run conserves what it should, and if not, why.
//!
//! The derivative of each total is split by reaction and rule, and what cancels exactly is dropped (`strands`).
//! One run then integrates the flows, books the jumps and collects states (`bookkeeper`). At those and around
//! them, what is left of the derivative is tested (`sampling`).

mod bookkeeper;
mod columns;
mod definition;
mod expansion;
mod explanation;
mod journal;
mod jumps;
mod labels;
mod patterns;
mod refinement;
mod report;
mod residual;
mod sampling;
mod strands;
mod table;
mod terms;
mod text;

use kinetra_sim::{
    Error, ErrorKind, Interrupt, Model, Moiety, Plan, Presimulation, Reduced, Result, Settings, Simulation,
    Watch,
};

pub use definition::{Audit, Balance, Weight};
pub use report::{
    BalanceReport, BalanceResult, Control, Jump, JumpCause, JumpEffect, Leak, LeakSource, Refinement,
    ScaleOrigin, StructuralTest, Verdict,
};
pub use table::{TableAudit, check_table};

use columns::Columns;
use expansion::Expansions;
use terms::Resolved;

/// Runs `simulation` and checks `balances`, or without them the moieties of the model.
///
/// The run is that of the full model, and no state is ever moved onto a balance.
pub fn check_balances(
    model: &Model,
    simulation: &Simulation,
    balances: Option<&[Balance]>,
    settings: &Settings,
    audit: &Audit,
    interrupt: &dyn Interrupt,
) -> Result<BalanceReport> {
    audit.validate()?;
    settings.validate()?;
    settings.method.require_deterministic("the check of a balance")?;
    // The reduced model conserves its moieties whatever the solver does.
    let mut settings = settings.clone();
    settings.reduced = Reduced::Never;
    let settings = &settings;
    let mut plan = Plan::new(model, simulation)?;
    let resolved: Vec<Resolved> = match balances {
        Some(balances) => {
            definition::validate_all(balances)?;
            balances.iter().map(|it| terms::resolve(it, model, plan.time_shift())).collect::<Result<_>>()?
        }
        None => {
            let moieties = moieties_at_start(model, simulation)?;
            moieties.into_iter().map(|it| terms::of_moiety(it, model)).collect::<Result<_>>()?
        }
    };
    let mut report = BalanceReport { time_unit: model.time_unit().cloned(), ..BalanceReport::default() };
    if resolved.is_empty() {
        let cause =
            if balances.is_some() { "no balance is given" } else { "the model has no conserved moieties" };
        report.warnings.push(format!("{cause}, so nothing was checked; state a balance with its flows"));
        return Ok(report);
    }

    let (mut calculus, mut expansions) = (model.calculus(), Expansions::default());
    let mut watch = Watch::new(model, &mut calculus);
    let (mut columns, mut strands) = (Vec::new(), Vec::new());
    for balance in &resolved {
        check(interrupt)?;
        let blame = |error| definition::blame(&balance.heading.id, error);
        let total = columns::express(balance, model, &mut calculus).map_err(blame)?;
        let left = strands::of_total(&total, &mut calculus, &mut expansions).map_err(blame)?;
        columns.push(Columns::new(balance, &total, &left, &plan, &mut calculus, &mut watch).map_err(blame)?);
        strands.push((left, total.has_switching_flow(&calculus)));
    }
    watch.apply_to(&mut plan);
    let grid = plan.output_times();
    plan.without_rows();

    let run = bookkeeper::Run::new(&plan, columns, &calculus);
    let books = run.keep_books(grid, settings, interrupt)?;
    report.warnings = books.warnings;
    for ((balance, (strands, has_switching_flow)), journal) in
        resolved.into_iter().zip(strands).zip(books.journals)
    {
        let (test, leaks) = sampling::find_leaks(&strands, &journal, &calculus, settings, interrupt)
            .map_err(|error| definition::blame(&balance.heading.id, error))?;
        let result = journal.account.close(balance.heading, audit.threshold, test, leaks);
        if has_switching_flow && result.verdict == Verdict::Numerical {
            report.warnings.push(format!(
                "a flow of the balance `{}` switches on a state, so it is wrong where the run slides along that \
                 threshold; write it with the id of a reaction or with `rateOf`",
                result.id
            ));
        }
        report.balances.push(result);
    }
    if audit.refine {
        refinement::study(&mut report, &run, books.mean_step, settings, interrupt)?;
    }
    Ok(report)
}

/// Those of the model, unless the simulation starts with another conversion factor or stoichiometry.
fn moieties_at_start(model: &Model, simulation: &Simulation) -> Result<Vec<Moiety>> {
    let mut changes = model.changes().to_vec();
    let of_presimulation = simulation.presimulation.iter().flat_map(Presimulation::preinit_changes);
    for change in simulation.preinit_changes.iter().chain(of_presimulation) {
        changes.retain(|earlier| earlier.0.trim_matches(['[', ']']) != change.0.trim_matches(['[', ']']));
        changes.push(change.clone());
    }
    let mut started = model.clone();
    started.set_changes(changes)?;
    let (loaded, started) = (model.moieties(), started.moieties());
    let is_known = |moiety: &Moiety| loaded.iter().any(|it| it.coefficients == moiety.coefficients);
    // Other amounts alone would only rename them.
    Ok(if started.len() == loaded.len() && started.iter().all(is_known) { loaded } else { started })
}

fn check(interrupt: &dyn Interrupt) -> Result<()> {
    if interrupt.requested() {
        return Err(Error::new(ErrorKind::Interrupted, "the audit was interrupted"));
    }
    Ok(())
}
