use std::path::PathBuf;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::functions::OPERATORS;
use crate::{Ast, Graph, Node, Operator, parse_formula, parse_level1_formula};

fn value(ast: &Ast) -> f64 {
    fn build(graph: &mut Graph, ast: &Ast) -> Node {
        match ast {
            Ast::Number(value) => graph.number(*value),
            Ast::Apply(operator, arguments) => {
                let arguments: Vec<Node> = arguments.iter().map(|argument| build(graph, argument)).collect();
                graph.apply(*operator, &arguments)
            }
            _ => panic!("`{ast}` is not a constant"),
        }
    }
    let mut graph = Graph::default();
    let node = build(&mut graph, ast);
    graph.as_number(node).unwrap()
}

#[test]
fn petab_math_tests_pass() {
    let beside_checkout = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    let data = std::env::var_os("KINETRA_TEST_DATA").map_or_else(beside_checkout, PathBuf::from);
    let Ok(yaml) = std::fs::read_to_string(data.join("petab-test-suite/math_tests.yaml")) else {
        assert!(std::env::var_os("CI").is_none(), "no test data in {}", data.display());
        return eprintln!("skipped: no test data in {}", data.display());
    };
    let field = |key: &'static str| {
        let lines = yaml.lines().filter(|line| !line.trim_start().starts_with('#'));
        lines.filter_map(move |line| Some(line.split_once(key)?.1.trim().trim_matches('"')))
    };
    assert!(field("expression:").count() > 50);
    for (expression, expected) in field("expression:").zip(field("expected:")) {
        let ast = parse_formula(expression).unwrap();
        match expected.parse::<f64>() {
            Ok(expected) => {
                let actual = value(&ast);
                assert!(
                    actual == expected || (actual / expected - 1.0).abs() < 1e-13,
                    "{expression} is {actual}"
                );
            }
            Err(_) => assert_eq!(ast.to_string(), expected),
        }
    }
}

#[test]
fn extensions_of_petab_are_read() {
    let symbol = |id: &str| Ast::Symbol(id.to_owned());
    for (text, expected) in [
        ("[ S ]", Ast::Concentration("S".to_owned())),
        ("pk.cmax", symbol("pk.cmax")),
        ("time", Ast::Time),
        ("rateOf(x)", Ast::Apply(Operator::RateOf, vec![symbol("x")])),
        ("x ** .5", Ast::Apply(Operator::Power, vec![symbol("x"), Ast::Number(0.5)])),
        ("max(x)", Ast::Call("max".to_owned(), vec![symbol("x")])),
        ("at(x, 2)", Ast::Call("at".to_owned(), vec![symbol("x"), Ast::Number(2.0)])),
    ] {
        assert_eq!(parse_formula(text), Ok(expected));
    }
}

#[test]
fn level1_has_a_precedence_of_its_own() {
    for (text, expected) in [("-2^2", 4.0), ("2^3^2", 64.0), ("sqr(3)", 9.0), ("LOG10(100) + acos(1)", 2.0)] {
        assert_eq!(value(&parse_level1_formula(text).unwrap()), expected, "{text}");
    }
    assert_eq!(parse_level1_formula("time"), Ok(Ast::Symbol("time".to_owned())));
}

#[test]
fn errors_give_the_cause_and_the_column() {
    for (text, cause, column) in [
        ("", "found the end", 1),
        ("2 x", "expected an operator, but found `x`", 3),
        ("(a + b", "expected `)`", 7),
        ("a = 1", "write `==`", 3),
        ("1 + exp(1, 2)", "`exp` takes 1 argument, but has 2", 5),
        ("piecewise(1, a)", "odd number", 1),
        ("1.2.3", "not a number", 1),
        ("2 * µ", "unexpected character", 5),
    ] {
        let error = parse_formula(text).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(error.column, column, "{error}");
    }
}

#[test]
fn long_chains_are_read_and_deep_nesting_is_refused() {
    assert_eq!(value(&parse_formula(&format!("0{}", " + 3 - 1".repeat(50_000))).unwrap()), 100_000.0);
    for unit in ["(", "-", "exp(", "2^", "1/", "1 + 2 * f("] {
        let error = parse_formula(&format!("{}1", unit.repeat(100_000))).unwrap_err().to_string();
        assert!(error.contains("too deep") && error.len() < 300, "{error}");
    }
}

fn trees() -> impl Strategy<Value = Ast> {
    let leaves = prop_oneof![
        (prop::num::f64::POSITIVE | prop::num::f64::ZERO).prop_map(|value| Ast::Number(value.abs())),
        "[a-e](\\.k)?".prop_map(Ast::Symbol),
        "[a-e]".prop_map(Ast::Concentration),
        Just(Ast::Time),
    ];
    let infix = [
        Operator::Plus,
        Operator::Minus,
        Operator::Times,
        Operator::Divide,
        Operator::Power,
        Operator::Lt,
        Operator::And,
        Operator::Or,
        Operator::Not,
    ];
    leaves.prop_recursive(5, 40, 3, move |inner| {
        let operators = prop_oneof![prop::sample::select(infix.to_vec()), prop::sample::select(OPERATORS)];
        (operators, prop::collection::vec(inner, 1..4)).prop_map(|(operator, mut arguments)| {
            // These forms print as another formula of the same value.
            let count = match operator {
                Operator::Min | Operator::Max => arguments.len().max(2),
                Operator::Piecewise => 3,
                _ => arguments.len().clamp(*operator.arity().start(), *operator.arity().end()),
            };
            arguments.resize(count, Ast::Time);
            Ast::Apply(operator, arguments)
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_printed_tree_is_read_back(tree in trees()) {
        prop_assert_eq!(parse_formula(&tree.to_string()), Ok(tree));
    }
}
