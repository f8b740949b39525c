//! Formulas as MathML.

use kinetra_expr::{Ast, Operator};

use super::xml::{Element, element, escape, number};

pub(super) fn math(ast: &Ast) -> Element {
    written(|out| value(ast, out))
}

/// For a trigger or a constraint.
pub(super) fn logical_math(ast: &Ast) -> Element {
    written(|out| condition(ast, out))
}

pub(super) fn lambda(arguments: &[String], body: &Ast) -> Element {
    written(|out| {
        enclose("lambda", out, |out| {
            arguments.iter().for_each(|name| enclose("bvar", out, |out| identifier(name, out)));
            value(body, out);
        })
    })
}

fn written(fill: impl FnOnce(&mut String)) -> Element {
    let mut out = String::new();
    fill(&mut out);
    element("math").attribute("xmlns", "http://www.w3.org/1998/Math/MathML").markup(out)
}

fn enclose(tag: &str, out: &mut String, fill: impl FnOnce(&mut String)) {
    *out += &format!("<{tag}>");
    fill(out);
    *out += &format!("</{tag}>");
}

fn identifier(id: &str, out: &mut String) {
    *out += &format!("<ci>{}</ci>", escape(id));
}

fn csymbol(name: &str, out: &mut String) {
    let url = format!("http://www.sbml.org/sbml/symbols/{name}");
    *out += &format!(r#"<csymbol encoding="text" definitionURL="{url}">{name}</csymbol>"#);
}

fn literal(value: f64, out: &mut String) {
    let text = number(value);
    *out += &match (text.as_str(), text.split_once('e')) {
        ("NaN", _) => "<notanumber/>".to_owned(),
        ("INF", _) => "<infinity/>".to_owned(),
        ("-INF", _) => "<apply><minus/><infinity/></apply>".to_owned(),
        (_, Some((mantissa, exponent))) => {
            format!(r#"<cn type="e-notation">{mantissa}<sep/>{exponent}</cn>"#)
        }
        _ => format!("<cn>{text}</cn>"),
    };
}

/// The readers turn `true` into 1, which not every tool takes as a condition.
fn condition(ast: &Ast, out: &mut String) {
    match ast {
        Ast::Number(0.0) => *out += "<false/>",
        Ast::Number(1.0) => *out += "<true/>",
        _ => value(ast, out),
    }
}

fn value(ast: &Ast, out: &mut String) {
    match ast {
        Ast::Number(number) => literal(*number, out),
        Ast::Symbol(id) => identifier(id, out),
        Ast::Concentration(_) => unreachable!("a draft turns selections into the model's own terms"),
        Ast::Time => csymbol("time", out),
        Ast::Call(function, arguments) => enclose("apply", out, |out| {
            identifier(function, out);
            arguments.iter().for_each(|argument| value(argument, out));
        }),
        Ast::Apply(Operator::Piecewise, arguments) => piecewise(arguments, out),
        Ast::Apply(Operator::Sign, of) => {
            let is = |relation| Ast::Apply(relation, vec![of[0].clone(), Ast::Number(0.0)]);
            piecewise(
                &[Ast::Number(1.0), is(Operator::Gt), Ast::Number(-1.0), is(Operator::Lt), of[0].clone()],
                out,
            );
        }
        Ast::Apply(Operator::Minus, terms) if terms.len() > 2 => {
            *out += &"<apply><minus/>".repeat(terms.len() - 1);
            value(&terms[0], out);
            for term in &terms[1..] {
                value(term, out);
                *out += "</apply>";
            }
        }
        Ast::Apply(operator, arguments) => {
            enclose("apply", out, |out| application(*operator, arguments, out))
        }
    }
}

fn application(operator: Operator, arguments: &[Ast], out: &mut String) {
    use Operator::*;
    match operator {
        Delay | RateOf => csymbol(operator.name(), out),
        _ => *out += &format!("<{}/>", operator.name()),
    }
    for (index, argument) in arguments.iter().enumerate() {
        match (operator, index) {
            (Root, 0) => enclose("degree", out, |out| value(argument, out)),
            (Log, 0) => enclose("logbase", out, |out| value(argument, out)),
            (And | Or | Xor | Not | Implies, _) => condition(argument, out),
            _ => value(argument, out),
        }
    }
}

fn piecewise(arguments: &[Ast], out: &mut String) {
    enclose("piecewise", out, |out| {
        for piece in arguments.chunks(2) {
            enclose(if piece.len() == 2 { "piece" } else { "otherwise" }, out, |out| {
                value(&piece[0], out);
                piece[1..].iter().for_each(|it| condition(it, out));
            });
        }
    });
}
