//! The checks that the parts of a simulation share.

use rustc_hash::FxHashMap;

use super::Quantity;
use crate::{Error, Result};

pub(super) fn require(holds: bool, message: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::definition(message())) }
}

pub(super) fn require_finite_value(target: &str, value: &Quantity) -> Result<()> {
    require(value.value.is_finite(), || format!("the value of `{target}` is {value}; give a finite number"))
}

pub(super) fn require_time(role: &str, time: &Quantity) -> Result<()> {
    require(time.value.is_finite(), || format!("{role} is {time}; give a finite number"))?;
    require(time.unit.as_ref().is_none_or(|unit| unit.is_time()), || {
        format!("{role} is {time}, which is not a time; use a unit such as s, min, hr or day")
    })
}

pub(super) fn require_positive_time(role: &str, time: &Quantity) -> Result<()> {
    require_time(role, time)?;
    require(time.value > 0.0, || format!("{role} is {time}; give a positive time"))
}

/// `S` and `[S]` are one target.
pub(super) fn require_distinct<'a, V: 'a>(
    values: impl IntoIterator<Item = &'a (String, V)>,
    by: &str,
) -> Result<()> {
    let mut seen = FxHashMap::default();
    for (target, _) in values {
        let id = target.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(target);
        if let Some(earlier) = seen.insert(id, target) {
            return Err(Error::definition(if earlier == target {
                format!("`{target}` is set twice {by}; keep one of the values")
            } else {
                format!("both `{id}` and `[{id}]` are set {by}; set the amount or the concentration")
            }));
        }
    }
    Ok(())
}

pub(super) fn validate_preinit_changes(changes: &[(String, Quantity)]) -> Result<()> {
    changes.iter().try_for_each(|(target, value)| require_finite_value(target, value))?;
    require_distinct(changes, "before the initialization")
}
