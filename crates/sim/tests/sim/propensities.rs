//! How laws are split and counted in particles, seen through propensities and noise terms.

use kinetra_sim::{Model, Simulation};

use crate::selections::check;
use crate::shorthand::{assert_close, model, sbml};

const AVOGADRO: f64 = 6.022_141_79e23;
const POOL: &str =
    "compartment V = 2; amount A in V = 5; amount B in V = 3; amount I in V = 1; k = 7; f = 0.25";

fn propensities(model: &Model) -> Vec<f64> {
    let names = ["propensity(r0)", "propensity(r0.backward)"];
    names.iter().filter_map(|name| model.loaded_value(name).ok()).collect()
}

#[test]
fn a_reversible_law_is_split_between_its_directions() {
    for (reaction, expected) in [
        ("A -> B @ V * (k * A - B) / (1 + A)", [70.0 / 6.0, 1.0]),
        ("A -> B @ -k * (B - A)", [35.0, 21.0]),
        ("A -> B @ -2 * (B - A)", [10.0, 6.0]),
        ("A -> B @ A + -2 * B", [5.0, 6.0]),
        ("A -> B @ k * (A - B) + 2 * (A - B) + 1", [46.0, 27.0]),
        ("A -> B @ k * A * (1 - B / A / 2)", [35.0, 10.5]),
        ("A -> B @ (1 - B / (1 + B)) * (A - B)", [1.25, 0.75]),
        ("A -> B @ (A - B) * (1 - B / (1 + B))", [1.25, 0.75]),
        ("A + A -> B @ A * (A - 1) / 2 - k * B", [10.0, 21.0]),
        ("A -> B @ A - k * (6 - A)", [5.0, 7.0]),
        ("A -> @ k * (A - 2)", [35.0, 14.0]),
        ("A -> B @ piecewise(A - B, I > 0, 0)", [5.0, 3.0]),
        ("A -> B @ piecewise(A, I > 2, -B)", [0.0, 3.0]),
        ("A -> B @ net; net = ?; net := g(A, B); function g(x, y) = 2 * x - y", [10.0, 3.0]),
    ] {
        assert_eq!(propensities(&model(&format!("{POOL}; {reaction}"))), expected, "{reaction}");
    }
}

#[test]
fn a_difference_that_is_no_way_back_stays_whole() {
    for (reaction, expected) in [
        ("A + A -> B @ A * (A - 1) / 2", 10.0),
        ("A + A + A -> @ A * (A - 1) * (A - 2)", 60.0),
        ("A -> B @ (1 - f) * A", 3.75),
        ("A -> @ A * (1 - I / (1 + I))", 2.5),
        ("-> B @ k * (1 - I / (1 + I))", 3.5),
        ("A -> B @ max(0, A - B)", 2.0),
    ] {
        assert_eq!(propensities(&model(&format!("{POOL}; {reaction}"))), [expected], "{reaction}");
    }
    let irreversible =
        sbml(&format!("{POOL}; A -> B @ A - B")).replace("reversible='true'", "reversible='false'");
    assert_eq!(propensities(&Model::from_sbml(&irreversible).unwrap()), [2.0]);
}

#[test]
fn a_product_on_the_boundary_still_marks_the_way_back() {
    let with_pool = |reaction| {
        let text = sbml(&format!("{POOL}; {reaction}"));
        let (head, tail) = text.split_once("id='B'").unwrap();
        let tail = tail.replacen("boundaryCondition='false'", "boundaryCondition='true'", 1);
        propensities(&Model::from_sbml(&format!("{head}id='B'{tail}")).unwrap())
    };
    assert_eq!(with_pool("A -> B @ A * (1 - B / 4)"), [5.0, 3.75]);
    assert_eq!(with_pool("A + B -> B @ A * (1 - B / 4)"), [1.25]);
}

#[test]
fn a_law_that_doubles_at_each_rule_is_given_up() {
    let rules: String = (1..80).map(|n| format!("x{n} = ?; x{n} := (x{0} + x{0}) / 2; ", n - 1)).collect();
    let text = format!("{POOL}; x0 = ?; x0 := A * B; {rules} A -> B @ x79");
    assert_eq!(propensities(&model(&text)), [15.0]);
}

#[test]
fn noise_adds_the_variances_of_both_directions_and_of_all_reactions() {
    let text = format!("{POOL}; A + A -> B @ A - B; B -> @ 2 * B; x = 0; x' = A");
    let model = model(&text);
    let names =
        ["noise(r0)", "particleNoise(r0)", "noise(A)", "noise([A])", "noise(B)", "noise(I)", "noise(x)"];
    let variances = names.map(|name| model.loaded_value(name).unwrap().powi(2));
    assert_close(&variances, &[8.0, 8.0, 32.0, 8.0, 14.0, 0.0, 0.0]);
}

#[test]
fn they_follow_a_deterministic_run_also_of_the_reduced_model() {
    let (a, b) = (4.0 + (-2.0f64).exp(), 4.0 - (-2.0f64).exp());
    check(
        &format!("{POOL}; A -> B @ A - B"),
        &Simulation::new(1.0).with_times([1.0]),
        &[
            ("propensity(r0)", &[a]),
            ("propensity(r0.backward)", &[b]),
            ("initial(propensity(r0))", &[5.0]),
            ("noise(B)", &[8f64.sqrt()]),
        ],
    );
}

/// `A -> B` at the rate 5, with attributes on the model and on `B`.
fn with_units(of_model: &str, of_product: &str) -> Model {
    let millimole = "<listOfUnitDefinitions><unitDefinition id='mmol'><listOfUnits>\
                     <unit kind='mole' scale='-3' exponent='1' multiplier='1'/>\
                     </listOfUnits></unitDefinition></listOfUnitDefinitions>";
    let text = sbml(&format!("{POOL}; A -> B @ A"))
        .replace("<model id='test'>", &format!("<model timeUnits='second' {of_model}>{millimole}"))
        .replace("id='B'", &format!("id='B' {of_product}"));
    Model::from_sbml(&text).unwrap()
}

#[test]
fn units_give_the_number_of_firings() {
    for (of_model, of_product, firings) in [
        ("", "", 1.0),
        ("substanceUnits='item'", "", 1.0),
        ("substanceUnits='dimensionless'", "", 1.0),
        ("substanceUnits='avogadro'", "", AVOGADRO),
        ("substanceUnits='mmol'", "", 1e-3 * AVOGADRO),
        ("extentUnits='mmol'", "", 1e-3 * AVOGADRO),
        ("substanceUnits='item' extentUnits='mole'", "", 1.0),
        ("substanceUnits='mole' extentUnits='mole'", "substanceUnits='mmol' conversionFactor='k'", AVOGADRO),
        ("substanceUnits='mole' extentUnits='mmol' conversionFactor='k'", "", 1e-3 * AVOGADRO),
    ] {
        assert_close(&propensities(&with_units(of_model, of_product)), &[5.0 * firings]);
    }
    let model = with_units("substanceUnits='mmol' extentUnits='mmol'", "conversionFactor='k'");
    let noise = model.loaded_value("noise(B)").unwrap();
    assert_close(&[noise * (1e-3 * AVOGADRO).sqrt()], &[7.0 * 5f64.sqrt()]);
    let units =
        ["propensity(r0)", "particleNoise(r0)", "noise(r0)"].map(|it| model.unit_of(it).unwrap().unwrap());
    assert_eq!(units.map(|unit| unit.to_string()), ["count/s", "count/s^0.5", "mmol/s^0.5"]);
}

#[test]
fn what_has_no_propensity_says_why() {
    let (in_grams, fast) =
        (with_units("", "substanceUnits='gram'"), model(&format!("{POOL}; fast A -> B @ A - B")));
    for (model, selection, part) in [
        (&in_grams, "propensity(r0)", "the amount of `B` is in `g`, which gives no number of particles"),
        (&in_grams, "noise([A])", "declare it in moles or as `item`"),
        (&fast, "particleNoise(r0)", "the fast reaction `r0` has no propensity"),
        (&fast, "noise(A)", "no meaning under a fast reaction"),
        (&in_grams, "propensity(r0.backward)", "the model has no `propensity(r0.backward)`"),
    ] {
        let message = model.loaded_value(selection).unwrap_err().to_string();
        assert!(message.contains(part), "{message}");
    }
}
