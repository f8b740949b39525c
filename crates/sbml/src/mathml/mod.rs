//! MathML to syntax trees.

mod chains;
mod leaves;

use kinetra_expr::{Ast, Operator};

pub use leaves::AVOGADRO;
pub(crate) use leaves::constant;

use crate::Math;
use crate::element::Element;
use crate::error::{ReadError, Result};
use chains::{chain, chain_family};
use leaves::{identifier, leaf, symbol_name, text};

/// The formula in the `<math>` child of `parent`.
pub fn read(parent: Element) -> Result<Option<Math>> {
    let Some(root) = content(parent)? else { return Ok(None) };
    Ok(Some(Math { ast: expression(root, 1)?, position: root.position() }))
}

/// The arguments and the body of a function definition.
pub(crate) fn read_lambda(definition: Element) -> Result<(Vec<String>, Option<Math>)> {
    let Some(lambda) = content(definition)? else { return Ok((Vec::new(), None)) };
    if lambda.name() != "lambda" {
        return Err(lambda.error("the math of a function definition must be a <lambda>"));
    }
    let mut arguments = Vec::new();
    let mut body = None;
    for child in lambda.children() {
        if body.is_some() {
            return Err(child.error("a <lambda> ends with its body; remove what follows it"));
        } else if child.name() == "bvar" {
            arguments.push(identifier(only_child(child)?)?);
        } else {
            body = Some(Math { ast: expression(child, 1)?, position: child.position() });
        }
    }
    Ok((arguments, body))
}

fn content(parent: Element) -> Result<Option<Element>> {
    let math =
        parent.child("math")?.filter(|&math| operands(math).next().is_some() || !text(math).is_empty());
    math.map(only_child).transpose()
}

/// The children, with `<semantics>` wrappers taken off.
fn operands(parent: Element<'_>) -> impl DoubleEndedIterator<Item = Element<'_>> + Clone {
    parent.children().map(|mut child| {
        while child.name() == "semantics" {
            let Some(inner) = child.children().next() else { break };
            child = inner;
        }
        child
    })
}

fn only_child(parent: Element) -> Result<Element> {
    let mut children = operands(parent);
    match (children.next(), children.next()) {
        (Some(child), None) => Ok(child),
        _ => Err(parent.error(format!("<{}> must hold exactly one MathML element", parent.name()))),
    }
}

fn expression(element: Element, depth: usize) -> Result<Ast> {
    // One level is kept free for what is added without an element, such as the 2 of a square root.
    if depth >= Ast::MAX_DEPTH {
        return Err(too_deep(element));
    }
    match element.name() {
        "apply" => application(element, depth + 1),
        "piecewise" => piecewise(element, depth + 1),
        _ => leaf(element),
    }
}

#[inline(never)]
fn too_deep(element: Element) -> ReadError {
    element.error(format!(
        "the math is nested more than {} deep; split it with assignment rules",
        Ast::MAX_DEPTH
    ))
}

/// What the first child of an `<apply>` stands for.
enum Head {
    Operator(Operator),
    Function(String),
}

// The functions that do not recurse are kept out of line, so that deep math needs little stack.
#[inline(never)]
fn head(apply: Element) -> Result<Head> {
    let head = operands(apply).next().ok_or_else(|| apply.error("<apply> is empty; add its operator"))?;
    match head.name() {
        "ci" => Ok(Head::Function(identifier(head)?)),
        "csymbol" => match symbol_name(head)? {
            "delay" => Ok(Head::Operator(Operator::Delay)),
            "rateOf" => Ok(Head::Operator(Operator::RateOf)),
            name if head.level() == 0 => Ok(Head::Function(name.to_owned())),
            name => Err(head.error(format!("the csymbol `{name}` is not a function of SBML"))),
        },
        name @ ("sum" | "product") if head.level() == 0 => Ok(Head::Function(name.to_owned())),
        name => Operator::from_name(name)
            .filter(|operator| !matches!(operator, Operator::Piecewise | Operator::Delay | Operator::RateOf))
            .map(Head::Operator)
            .ok_or_else(|| {
                head.error(format!("<{name}> is not an operator of SBML's MathML; rewrite the formula"))
            }),
    }
}

fn application(apply: Element, depth: usize) -> Result<Ast> {
    if let Some(family) = chain_family(apply) {
        return chain(apply, family, depth);
    }
    if let Some(inner) = parenthesized(apply) {
        return expression(inner, depth);
    }
    let head = head(apply)?;
    let mut arguments = Vec::new();
    for operand in arguments_of(apply, &head, &mut arguments)? {
        arguments.push(expression(operand, depth)?);
    }
    Ok(match head {
        Head::Operator(operator) => Ast::Apply(operator, arguments),
        Head::Function(id) => Ast::Call(id, arguments),
    })
}

/// Published models have an `<apply>` that holds only another one, which libSBML reads as parentheses.
#[inline(never)]
fn parenthesized(apply: Element) -> Option<Element> {
    let mut children = operands(apply);
    children.next().filter(|first| first.name() == "apply" && children.next().is_none())
}

/// The elements of the arguments. A degree or base that is left out goes to `defaults`.
#[inline(never)]
fn arguments_of<'a>(apply: Element<'a>, head: &Head, defaults: &mut Vec<Ast>) -> Result<Vec<Element<'a>>> {
    let mut elements: Vec<Element> = operands(apply).skip(1).collect();
    let &Head::Operator(operator) = head else { return Ok(elements) };
    let qualifier = match operator {
        Operator::Root => Some(("degree", 2.0)),
        Operator::Log => Some(("logbase", 10.0)),
        _ => None,
    };
    if let Some((name, default)) = qualifier {
        let given = elements.iter().position(|element| element.name() == name).map(|i| elements.remove(i));
        if elements.len() != 1 {
            return Err(
                apply.error(format!("<{}> takes 1 argument and an optional <{name}>", operator.name()))
            );
        }
        match given {
            Some(qualifier) => elements.insert(0, only_child(qualifier)?),
            None => defaults.push(Ast::Number(default)),
        }
    } else if !operator.arity().contains(&elements.len()) {
        let (name, expected) = (operator.name(), operator.arity_in_words());
        return Err(apply.error(format!("<{name}> takes {expected}, but has {}", elements.len())));
    }
    Ok(elements)
}

fn piecewise(element: Element, depth: usize) -> Result<Ast> {
    let mut arguments = Vec::new();
    for operand in pieces(element)? {
        arguments.push(expression(operand, depth)?);
    }
    Ok(Ast::Apply(Operator::Piecewise, arguments))
}

/// Values and conditions in turn. A `<piecewise>` in the `<otherwise>` continues the list.
#[inline(never)]
fn pieces(mut piecewise: Element) -> Result<Vec<Element>> {
    let mut elements = Vec::new();
    loop {
        for child in piecewise.children().filter(|child| child.name() != "otherwise") {
            if child.name() != "piece" || operands(child).count() != 2 {
                return Err(child.error("expected <otherwise>, or a <piece> with a value and a condition"));
            }
            elements.extend(operands(child));
        }
        match piecewise.child("otherwise")?.map(only_child).transpose()? {
            Some(inner) if inner.name() == "piecewise" => piecewise = inner,
            otherwise => {
                elements.extend(otherwise);
                return Ok(elements);
            }
        }
    }
}
