//! MathML to syntax trees.

use std::borrow::Cow;
use std::f64::consts;

use kinetra_expr::{Ast, Operator};

use crate::Math;
use crate::element::Element;
use crate::error::{ReadError, Result};

/// The value of the Avogadro constant that SBML Level 3 fixes, which is older than today's.
pub const AVOGADRO: f64 = 6.02214179e23;

/// Up to this depth `a + (b + c)` keeps its grouping, which matters for rounding. Below it, the nesting
/// is that of a program writing out a long chain.
const GROUPING_DEPTH: usize = 32;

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
            name => Err(head.error(format!("the csymbol '{name}' is not a function of SBML"))),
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

/// The operator of the chain that `element` can be a link of. Subtraction is part of a sum.
#[inline(never)]
fn chain_family(element: Element) -> Option<Operator> {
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

fn chain(apply: Element, family: Operator, depth: usize) -> Result<Ast> {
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

#[inline(never)]
fn leaf(element: Element) -> Result<Ast> {
    Ok(Ast::Number(match element.name() {
        "ci" => return identifier(element).map(Ast::Symbol),
        "cn" => number(element)?,
        "csymbol" => match symbol_name(element)? {
            "time" => return Ok(Ast::Time),
            "avogadro" => AVOGADRO,
            name => return Err(element.error(format!("the csymbol '{name}' is not a value of SBML"))),
        },
        name => constant(name).ok_or_else(|| {
            element.error(format!("<{name}> is not a value in SBML's MathML; expected <ci>, <cn> or <apply>"))
        })?,
    }))
}

pub(crate) fn constant(name: &str) -> Option<f64> {
    match name {
        "true" => Some(1.0),
        "false" => Some(0.0),
        "pi" => Some(consts::PI),
        "exponentiale" => Some(consts::E),
        "infinity" => Some(f64::INFINITY),
        "notanumber" => Some(f64::NAN),
        _ => None,
    }
}

fn symbol_name(csymbol: Element<'_>) -> Result<&str> {
    let url = csymbol.required("definitionURL")?;
    let name = url.strip_prefix("http://www.sbml.org/sbml/symbols/").unwrap_or(url);
    match name.strip_prefix("distrib/") {
        Some(distribution) => Err(csymbol.error(format!(
            "the math draws from '{distribution}' of the SBML package 'distrib', which is not supported; \
             use a parameter instead"
        ))),
        None => Ok(name),
    }
}

/// The text of a token, joined across comments, with `;` for each child element such as `<sep/>`.
fn text(element: Element<'_>) -> Cow<'_, str> {
    let mut parts = element.node.children().filter_map(|node| match node.is_element() {
        true => Some(";"),
        false => node.text().filter(|_| node.is_text()).map(str::trim),
    });
    let first = Cow::Borrowed(parts.next().unwrap_or_default());
    parts.fold(first, |text, part| text + part)
}

fn identifier(ci: Element) -> Result<String> {
    match text(ci) {
        id if id.is_empty() => Err(ci.error(format!("<{}> is empty; write an id in it", ci.name()))),
        id => Ok(id.into_owned()),
    }
}

fn number(cn: Element) -> Result<f64> {
    let text = text(cn);
    let parse = |text: &str| text.parse::<f64>().ok();
    let value = match (cn.attribute("type").unwrap_or("real"), text.split_once(';')) {
        (kind, None) if cn.attribute("base").is_some_and(|base| base != "10") => {
            let radix =
                cn.attribute("base").and_then(|base| base.parse().ok()).filter(|r| (2..=36).contains(r));
            let whole = radix.filter(|_| kind == "integer").and_then(|r| i64::from_str_radix(&text, r).ok());
            whole.map(|whole| whole as f64)
        }
        (_, None) => parse(&text),
        ("rational", Some((top, bottom))) => parse(top).zip(parse(bottom)).map(|(top, bottom)| top / bottom),
        // As one literal it is rounded once. The mantissa may have an exponent of its own, though.
        ("e-notation", Some((mantissa, exponent))) => parse(&format!("{mantissa}e{exponent}"))
            .or_else(|| Some(parse(mantissa)? * 10f64.powf(parse(exponent)?))),
        _ => None,
    };
    value.ok_or_else(|| {
        cn.error(format!("'{}' is not a number; write one like 0.5 or 1e-3", text.replace(';', "<sep/>")))
    })
}
