use kinetra_expr::{Ast, Operator};
use kinetra_sbml::read_text;

use crate::xml::{assert_refused, level3, list};

fn with_rule(content: &str) -> String {
    level3(&list("Rules", &format!("<algebraicRule><math>{content}</math></algebraicRule>")), "")
}

fn ast(content: &str) -> Ast {
    read_text(&with_rule(content)).unwrap().algebraic_rules.remove(0).ast
}

#[test]
fn every_form_of_mathml_is_read() {
    for (content, expected) in [
        ("<cn type='e-notation'> 1.1 <sep/> -7 </cn>", "1.1e-7"),
        ("<cn type='rational'>1<sep/>4</cn>", "0.25"),
        ("<cn><!-- measured --> -INF </cn>", "-inf"),
        ("<csymbol definitionURL='http://www.sbml.org/sbml/symbols/avogadro'/>", "6.02214179e23"),
        ("<semantics><notanumber/><annotation-xml><x/></annotation-xml></semantics>", "nan"),
        ("<apply><log/><ci>x</ci></apply>", "log10(x)"),
        ("<apply><log/><logbase><cn>3</cn></logbase><ci>x</ci></apply>", "log(x, 3)"),
        ("<apply><root/><ci>x</ci></apply>", "sqrt(x)"),
        ("<apply><root/><degree><ci>n</ci></degree><ci>x</ci></apply>", "root(n, x)"),
        ("<apply><apply><ci>f</ci><true/></apply></apply>", "f(1)"),
        ("<apply><plus/><ci>a</ci><apply><minus/><ci>b</ci><ci>c</ci></apply></apply>", "a + (b - c)"),
        ("<apply><plus/><apply><minus/><ci>a</ci><ci>b</ci></apply><ci>c</ci></apply>", "a - b + c"),
        (
            "<piecewise><piece><cn>1</cn><ci>a</ci></piece><otherwise><piecewise><piece><cn>2</cn><ci>b</ci>\
             </piece><otherwise><cn>3</cn></otherwise></piecewise></otherwise></piecewise>",
            "piecewise(1, a, 2, b, 3)",
        ),
    ] {
        assert_eq!(ast(content).to_string(), expected);
    }
}

#[test]
fn faulty_math_is_refused_with_its_place() {
    assert_refused(&with_rule("\n <apply><divide/><cn>1</cn></apply>"), "line 3, column 2: <divide> takes 2");
    assert_refused(&with_rule("<apply><diff/><ci>x</ci></apply>"), "<diff> is not an operator");
    assert_refused(&with_rule("<cn>1,5</cn>"), "`1,5` is not a number");
    assert_refused(&with_rule("k * S"), "exactly one MathML element");
    let draw = "<apply><csymbol definitionURL='http://www.sbml.org/sbml/symbols/distrib/normal'/></apply>";
    assert_refused(&with_rule(draw), "package `distrib`");
}

fn evaluate_sum(ast: &Ast) -> f64 {
    match ast {
        Ast::Number(value) => *value,
        Ast::Apply(Operator::Plus, terms) => terms.iter().map(evaluate_sum).sum(),
        Ast::Apply(Operator::Minus, terms) if terms.len() == 1 => -evaluate_sum(&terms[0]),
        Ast::Apply(Operator::Minus, terms) => {
            evaluate_sum(&terms[0]) - terms[1..].iter().map(evaluate_sum).sum::<f64>()
        }
        _ => panic!("'{ast}' is not a sum"),
    }
}

/// Test threads have a stack of 2 MiB.
#[test]
fn long_chains_need_no_stack() {
    for (open, close, expected) in [
        ("<apply><plus/>", "<cn>1</cn></apply>", 50_000.0),
        ("<apply><plus/><cn>1</cn>", "</apply>", 50_000.0),
        ("<apply><minus/><apply><plus/>", "<cn>3</cn></apply><cn>1</cn></apply>", 100_000.0),
        ("<apply><minus/><cn>3</cn><apply><minus/><cn>1</cn>", "</apply></apply>", 100_000.0),
    ] {
        let sum = ast(&format!("{}<cn>0</cn>{}", open.repeat(50_000), close.repeat(50_000)));
        assert_eq!(evaluate_sum(&sum), expected);
    }
}

#[test]
fn other_nesting_is_limited() {
    let nested = |depth| format!("{}<cn>0</cn>{}", "<apply><sin/>".repeat(depth), "</apply>".repeat(depth));
    assert_eq!(ast(&nested(990)).to_string().len(), 990 * "sin()".len() + 1);
    assert_refused(&with_rule(&nested(100_000)), "nested more than 1000 deep");
}
