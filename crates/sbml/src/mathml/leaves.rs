//! The elements that have no operands: numbers, identifiers and constants.

use std::borrow::Cow;
use std::f64::consts;

use kinetra_expr::Ast;

use crate::element::Element;
use crate::error::Result;

/// The value of the Avogadro constant that SBML Level 3 fixes, which is older than today's.
pub const AVOGADRO: f64 = 6.02214179e23;

#[inline(never)]
pub(super) fn leaf(element: Element) -> Result<Ast> {
    Ok(Ast::Number(match element.name() {
        "ci" => return identifier(element).map(Ast::Symbol),
        "cn" => number(element)?,
        "csymbol" => match symbol_name(element)? {
            "time" => return Ok(Ast::Time),
            "avogadro" => AVOGADRO,
            name => return Err(element.error(format!("the csymbol `{name}` is not a value of SBML"))),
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

pub(super) fn symbol_name(csymbol: Element<'_>) -> Result<&str> {
    let url = csymbol.required("definitionURL")?;
    let name = url.strip_prefix("http://www.sbml.org/sbml/symbols/").unwrap_or(url);
    match name.strip_prefix("distrib/") {
        Some(distribution) => Err(csymbol.error(format!(
            "the math draws from `{distribution}` of the SBML package `distrib`, which is not supported; \
             use a parameter instead"
        ))),
        None => Ok(name),
    }
}

/// The text of a token, joined across comments, with `;` for each child element such as `<sep/>`.
pub(super) fn text(element: Element<'_>) -> Cow<'_, str> {
    let mut parts = element.node.children().filter_map(|node| match node.is_element() {
        true => Some(";"),
        false => node.text().filter(|_| node.is_text()).map(str::trim),
    });
    let first = Cow::Borrowed(parts.next().unwrap_or_default());
    parts.fold(first, |text, part| text + part)
}

pub(super) fn identifier(ci: Element) -> Result<String> {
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
        cn.error(format!("`{}` is not a number; write one like 0.5 or 1e-3", text.replace(';', "<sep/>")))
    })
}
