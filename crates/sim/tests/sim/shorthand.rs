//! Small models in a line each, and checks against closed forms.
//!
//! Statements are separated by `;`:
//!
//! | statement | SBML |
//! | --- | --- |
//! | `k = 2`, `k = ?` | a parameter, with or without a value |
//! | `x' = f`, `y := f`, `init x = f`, `0 = f` | a rate rule, an assignment rule, an initial assignment, an algebraic rule |
//! | `compartment V = 2` | a compartment |
//! | `species S in V = 1`, `amount S in V = 1` | a species that math reads as a concentration, or as an amount |
//! | `A + B -> C @ f`, `fast A -> B @ f` | a reaction, named `r0`, `r1` and so on |
//! | `at c after d priority p once: x = f & y = g` | an event; `once` makes it not persistent |
//! | `require c` | a constraint |
//! | `function f(x, y) = g` | a function definition |

use std::collections::BTreeMap;

use kinetra_expr::{Operator, parse_formula};
use kinetra_sim::{Ast, Method, Model, Plan, Result, Settings, Simulation, TimeCourse};

fn mathml(ast: &Ast) -> String {
    let symbol = |name: &str| {
        format!("<csymbol definitionURL='http://www.sbml.org/sbml/symbols/{name}'>{name}</csymbol>")
    };
    let all = |arguments: &[Ast]| arguments.iter().map(mathml).collect::<String>();
    match ast {
        Ast::Number(value) if value.is_nan() => "<notanumber/>".to_owned(),
        Ast::Number(value) => format!("<cn>{value:e}</cn>"),
        Ast::Symbol(id) | Ast::Concentration(id) => format!("<ci>{id}</ci>"),
        Ast::Time => symbol("time"),
        Ast::Call(name, arguments) => format!("<apply><ci>{name}</ci>{}</apply>", all(arguments)),
        Ast::Apply(Operator::Piecewise, arguments) => {
            let piece =
                |part: &[Ast]| format!("<{0}>{1}</{0}>", ["otherwise", "piece"][part.len() - 1], all(part));
            format!("<piecewise>{}</piecewise>", arguments.chunks(2).map(piece).collect::<String>())
        }
        Ast::Apply(Operator::Root, of) => {
            format!("<apply><root/><degree>{}</degree>{}</apply>", all(&of[..1]), all(&of[1..]))
        }
        Ast::Apply(operator @ (Operator::Delay | Operator::RateOf), of) => {
            format!("<apply>{}{}</apply>", symbol(operator.name()), all(of))
        }
        Ast::Apply(operator, arguments) => format!("<apply><{}/>{}</apply>", operator.name(), all(arguments)),
    }
}

fn wrap(content: &str) -> String {
    format!("<math xmlns='http://www.w3.org/1998/Math/MathML'>{content}</math>")
}

fn math(formula: &str) -> String {
    wrap(&mathml(&parse_formula(formula).unwrap()))
}

fn event(text: &str) -> String {
    let (head, assignments) = text.split_once(": ").unwrap();
    let (head, persistent) = head.strip_suffix(" once").map_or((head, true), |head| (head, false));
    let mut parts = String::new();
    let mut trigger = head;
    for (word, tag) in [(" priority ", "priority"), (" after ", "delay")] {
        if let Some((rest, formula)) = trigger.split_once(word) {
            (trigger, parts) = (rest, format!("{parts}<{tag}>{}</{tag}>", math(formula)));
        }
    }
    let assign =
        |(id, formula)| format!("<eventAssignment variable='{id}'>{}</eventAssignment>", math(formula));
    let assignments: String =
        assignments.split(" & ").filter_map(|it| it.split_once(" = ")).map(assign).collect();
    format!(
        "<event useValuesFromTriggerTime='true'><trigger initialValue='true' persistent='{persistent}'>{}</trigger>\
         {parts}<listOfEventAssignments>{assignments}</listOfEventAssignments></event>",
        math(trigger)
    )
}

fn reaction(index: usize, scheme: &str, law: &str) -> String {
    let (fast, scheme) = scheme.strip_prefix("fast ").map_or((false, scheme), |scheme| (true, scheme));
    let reference =
        |id: &str| format!("<speciesReference species='{id}' stoichiometry='1' constant='true'/>");
    let side = |side: &str| {
        side.split('+').map(str::trim).filter(|id| !id.is_empty()).map(reference).collect::<String>()
    };
    let (reactants, products) = scheme.split_once("->").unwrap();
    format!(
        "<reaction id='r{index}' reversible='true' fast='{fast}'><listOfReactants>{}</listOfReactants>\
         <listOfProducts>{}</listOfProducts><kineticLaw>{}</kineticLaw></reaction>",
        side(reactants),
        side(products),
        math(law)
    )
}

/// The name of the list that a statement belongs in, and its element.
fn element(statement: &str, reactions: &mut std::ops::RangeFrom<usize>) -> (&'static str, String) {
    if let Some(text) = statement.strip_prefix("at ") {
        return ("Events", event(text));
    } else if let Some(condition) = statement.strip_prefix("require ") {
        return ("Constraints", format!("<constraint>{}</constraint>", math(condition)));
    } else if let Some((scheme, law)) = statement.split_once(" @ ") {
        return ("Reactions", reaction(reactions.next().unwrap(), scheme, law));
    } else if let Some((id, formula)) = statement.split_once(" := ") {
        return ("Rules", format!("<assignmentRule variable='{id}'>{}</assignmentRule>", math(formula)));
    }
    let (left, right) = statement.split_once(" = ").unwrap();
    let stated =
        |attribute: &str| if right == "?" { String::new() } else { format!("{attribute}='{right}'") };
    match left.split([' ', '(', ')', ',']).filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
        ["0"] => ("Rules", format!("<algebraicRule>{}</algebraicRule>", math(right))),
        [id] if let Some(id) = id.strip_suffix('\'') => {
            ("Rules", format!("<rateRule variable='{id}'>{}</rateRule>", math(right)))
        }
        [id] => ("Parameters", format!("<parameter id='{id}' {} constant='false'/>", stated("value"))),
        ["init", id] => (
            "InitialAssignments",
            format!("<initialAssignment symbol='{id}'>{}</initialAssignment>", math(right)),
        ),
        ["compartment", id] => {
            ("Compartments", format!("<compartment id='{id}' {} constant='false'/>", stated("size")))
        }
        ["function", id, ref arguments @ ..] => {
            let arguments: String =
                arguments.iter().map(|name| format!("<bvar><ci>{name}</ci></bvar>")).collect();
            let lambda =
                wrap(&format!("<lambda>{arguments}{}</lambda>", mathml(&parse_formula(right).unwrap())));
            ("FunctionDefinitions", format!("<functionDefinition id='{id}'>{lambda}</functionDefinition>"))
        }
        [kind, id, "in", compartment] => {
            let (is_amount, flags) = (kind == "amount", "boundaryCondition='false' constant='false'");
            let initial = stated(if is_amount { "initialAmount" } else { "initialConcentration" });
            (
                "Species",
                format!(
                    "<species id='{id}' compartment='{compartment}' {initial} hasOnlySubstanceUnits='{is_amount}' {flags}/>"
                ),
            )
        }
        _ => panic!("cannot read `{statement}`"),
    }
}

pub fn sbml(text: &str) -> String {
    let (mut lists, mut reactions) = (BTreeMap::<_, String>::new(), 0..);
    for statement in text.split(';').map(str::trim).filter(|statement| !statement.is_empty()) {
        let (list, element) = element(statement, &mut reactions);
        lists.entry(list).or_default().push_str(&element);
    }
    let lists: String =
        lists.iter().map(|(name, elements)| format!("<listOf{name}>{elements}</listOf{name}>\n")).collect();
    let namespace = "http://www.sbml.org/sbml/level3/version1/core";
    format!("<sbml xmlns='{namespace}' level='3' version='1'><model id='test'>\n{lists}</model></sbml>")
}

pub fn try_model(text: &str) -> Result<Model> {
    Model::from_sbml(&sbml(text))
}

pub fn model(text: &str) -> Model {
    try_model(text).unwrap()
}

pub fn with_method(method: Method) -> Settings {
    let mut settings = Settings::default();
    settings.method = method;
    settings
}

pub fn try_run(model: &Model, simulation: &Simulation, settings: &Settings) -> Result<TimeCourse> {
    Plan::new(model, simulation)?.run(settings, &|| false)
}

pub const METHODS: [Method; 3] = [Method::Bdf, Method::Rosenbrock, Method::Radau];

/// The results of each method that takes the model, at default tolerances.
pub fn run_all(text: &str, simulation: &Simulation) -> Vec<TimeCourse> {
    let run = |method| match try_run(&model(text), simulation, &with_method(method)) {
        Err(error) if error.to_string().contains("does not take a model with") => None,
        outcome => Some(outcome.unwrap_or_else(|error| panic!("{method}: {error}"))),
    };
    METHODS.into_iter().filter_map(run).collect()
}

#[track_caller]
pub fn assert_close(actual: &[f64], expected: &[f64]) {
    let is_close =
        |(actual, expected): (&f64, &f64)| (actual - expected).abs() <= 1e-8 + 1e-6 * expected.abs();
    assert!(
        actual.len() == expected.len() && actual.iter().zip(expected).all(is_close),
        "{actual:?}, expected {expected:?}"
    );
}

/// Checks columns of `simulation`, with each method.
#[track_caller]
pub fn check(text: &str, simulation: &Simulation, expected: &[(&str, &[f64])]) {
    for course in run_all(text, simulation) {
        for (name, column) in expected {
            assert_close(&course.column(name).unwrap(), column);
        }
    }
}

/// Checks the values at the time `end`, with each method.
#[track_caller]
pub fn check_end(text: &str, end: f64, expected: &[(&str, f64)]) {
    let expected: Vec<_> =
        expected.iter().map(|(name, value)| (*name, std::slice::from_ref(value))).collect();
    check(text, &Simulation::new(end).with_times([end]), &expected);
}

/// Checks that each method fails, with a message that has all `parts`.
#[track_caller]
pub fn check_failure(text: &str, simulation: &Simulation, parts: &[&str]) {
    for method in [Method::Bdf, Method::Auto] {
        let outcome = try_model(text).and_then(|model| try_run(&model, simulation, &with_method(method)));
        let message = outcome.map(|_| "it ran").unwrap_err().to_string();
        assert!(parts.iter().all(|part| message.contains(part)), "{method}: {message}");
    }
}
