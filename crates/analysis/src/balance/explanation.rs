//! The findings for a balance in plain words.

use super::report::{BalanceResult, Control, Jump, JumpEffect, Leak, StructuralTest, Verdict};
use super::text;

/// How many leaks or targets a sentence names.
const LISTED: usize = 5;
const DIGITS: usize = 3;

pub fn explain(result: &BalanceResult) -> String {
    let mut sentences = vec![verdict(result), residual(result)];
    sentences.extend(ledger(result));
    sentences.extend(refinement(result));
    sentences.join(" ")
}

fn number(value: f64) -> String {
    text::rounded(value, DIGITS)
}

fn amount(value: f64, result: &BalanceResult) -> String {
    text::amount(value, DIGITS, result)
}

fn list(mut items: Vec<String>, separator: &str) -> String {
    if items.len() > LISTED + 1 {
        let more = items.split_off(LISTED).len();
        items.push(format!("and {more} more"));
    }
    items.join(separator)
}

fn verdict(result: &BalanceResult) -> String {
    let equations = match result.test {
        StructuralTest::Symbolic => "The equations balance exactly".to_owned(),
        StructuralTest::Sampled(count) => format!("The equations balance at all {count} sampled states"),
        StructuralTest::Skipped => "No equations were tested".to_owned(),
    };
    let threshold = number(result.threshold);
    match (result.verdict, result.test) {
        (Verdict::Conserved, _) => {
            format!("{equations}, and the residual is within the threshold of {threshold}.")
        }
        (Verdict::Undecided, _) | (Verdict::Numerical, StructuralTest::Skipped) => {
            format!("{equations}, and the residual is over the threshold of {threshold}.")
        }
        (Verdict::Numerical, _) => format!(
            "{equations}, but the residual is over the threshold of {threshold}. That is error of the \
             integration; tighten the tolerances."
        ),
        (Verdict::Structural, _) => format!(
            "The equations do not balance, so no tolerance will help: {}. Add what is missing to the terms, the \
             inflow or the outflow, or correct the model.",
            list(result.leaks.iter().map(|leak| describe(leak, result)).collect(), "; ")
        ),
    }
}

fn describe(Leak { source, amount: size }: &Leak, result: &BalanceResult) -> String {
    match *size {
        None => format!("{source} changes the total"),
        Some(0.0) => format!("{source} changes the total at other states, though not in this run"),
        Some(size) if size > 0.0 => format!("{source} leaves {} too much", amount(size, result)),
        Some(size) => format!("{source} leaves {} too little", amount(-size, result)),
    }
}

fn residual(result: &BalanceResult) -> String {
    let (largest, scale) = (amount(result.max_abs, result), amount(result.scale, result));
    let share = number(result.max_scaled);
    format!("The largest residual is {largest}, or {share} of {scale}, which is {}.", result.scale_origin)
}

/// What the jumps did that nobody asked for.
fn ledger(result: &BalanceResult) -> Vec<String> {
    let of_effect = |effect: JumpEffect| {
        // Emptying a term is meant to remove what it held.
        let counts =
            |jump: &&Jump| jump.effect == effect && (effect != JumpEffect::Replaced || jump.set != 0.0);
        let surprises = result
            .jumps
            .iter()
            .filter(counts)
            .filter(|jump| (jump.added - jump.set).abs() > result.threshold * result.scale);
        let (mut targets, mut difference) = (Vec::new(), 0.0);
        for jump in surprises {
            let target = format!("`{}`", jump.target);
            targets.extend((!targets.contains(&target)).then_some(target));
            difference += jump.added - jump.set;
        }
        let (size, verb) =
            (amount(difference.abs(), result), if difference > 0.0 { "created" } else { "removed" });
        let targets = (!targets.is_empty()).then(|| list(targets, ", "))?;
        Some(match effect {
            JumpEffect::Replaced => {
                format!("Setting {targets} overwrote {size} that was still there; a `Dose` adds instead.")
            }
            JumpEffect::Resized => {
                format!("Resizing {targets} {verb} {size}, since concentrations were kept.")
            }
            JumpEffect::Reweighted => format!("A jump of a weight, through {targets}, {verb} {size}."),
            JumpEffect::Indirect | JumpEffect::Added | JumpEffect::Unknown => {
                format!("A jump of {targets} {verb} {size} through rules.")
            }
        })
    };
    let effects = [JumpEffect::Replaced, JumpEffect::Resized, JumpEffect::Reweighted, JumpEffect::Indirect];
    effects.into_iter().filter_map(of_effect).collect()
}

fn refinement(result: &BalanceResult) -> Option<String> {
    let finest = |control: Control| result.refinement.iter().rfind(|run| run.control == control);
    let outcomes = [(Control::Tolerance, "tighter tolerances"), (Control::MaximumStep, "shorter steps")]
        .into_iter()
        .filter_map(|(control, means)| {
            Some(format!("{} with {means}", amount(finest(control)?.max_abs, result)))
        });
    let outcomes: Vec<String> = outcomes.collect();
    (!outcomes.is_empty()).then(|| format!("The largest residual becomes {}.", outcomes.join(", and ")))
}
