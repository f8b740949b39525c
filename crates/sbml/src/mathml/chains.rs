//! Reads nested sums, products and logic as one level, so that their length does not count as depth.

use kinetra_expr::{Ast, Operator};

use super::{expression, operands};
use crate::element::Element;
use crate::error::Result;

/// Up to this depth `a + (b + c)` keeps its grouping, which matters for rounding. Below it, the nesting
/// is that of a program writing out a long chain.
const GROUPING_DEPTH: usize = 32;

/// The operator of the chain that `element` can be a link of. Subtraction is part of a sum.
#[inline(never)]
pub(super) fn chain_family(element: Element) -> Option<Operator> {
    if element.name() != "apply" {
        return None;
    }
    let mut children = operands(element);
    let family = match children.next()?.name() {
        "plus" | "minus" => Operator::Plus,
        "times" => Operator::Times,
        "and" => Operator::And,
        "or" => Operator::Or,
        _ => return None,
    };
    children.nth(1).map(|_| family)
}

pub(super) fn chain(apply: Element, family: Operator, depth: usize) -> Result<Ast> {
    let links = chain_operands(apply, family, depth > GROUPING_DEPTH);
    let mut terms = Vec::with_capacity(links.len());
    for (element, is_subtracted) in links {
        terms.push((expression(element, depth + usize::from(is_subtracted))?, is_subtracted));
    }
    Ok(match family {
        Operator::Plus => Ast::signed_sum(terms.remove(0).0, terms),
        _ => Ast::Apply(family, terms.into_iter().map(|term| term.0).collect()),
    })
}

/// The operands of a chain from left to right, each with whether it is subtracted. Nesting in the first
/// operand is always undone, since that changes no result; in the others only if `regroup` is set.
#[inline(never)]
fn chain_operands(apply: Element<'_>, family: Operator, regroup: bool) -> Vec<(Element<'_>, bool)> {
    let mut links = Vec::new();
    let mut pending = vec![(apply, false)];
    while let Some((element, is_subtracted)) = pending.pop() {
        if !((regroup || links.is_empty()) && chain_family(element) == Some(family)) {
            links.push((element, is_subtracted));
            continue;
        }
        let mut children = operands(element);
        let subtracts = children.next().is_some_and(|head| head.name() == "minus");
        let first = children.next();
        pending.extend(children.rev().map(|child| (child, is_subtracted != subtracts)));
        pending.extend(first.map(|child| (child, is_subtracted)));
    }
    links
}
