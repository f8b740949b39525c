//! Flags give the numbers that they ask for.

use crate::shell::{Shell, assert_rows, rows};

fn left_after(minutes: f64) -> f64 {
    (-0.01 * minutes).exp()
}

fn decay(flags: &str) -> String {
    Shell::with_models().ok(&format!("simulate decay.xml {flags}"))
}

#[test]
fn an_end_is_enough() {
    let csv = decay("--end 24h");
    let header: Vec<&str> = csv.lines().next().unwrap().split(',').collect();
    assert_eq!(header[0], "time (min)");
    let column = header.iter().position(|name| *name == "[S] (mg/l)").unwrap();
    let rows = rows(&csv);
    assert_eq!(rows.last().unwrap()[0], 1440.0);
    assert!(rows.iter().all(|row| (row[column] - 50.0 * left_after(row[0])).abs() < 1e-6));
}

#[test]
fn values_are_converted_to_the_units_of_the_model() {
    let csv = decay("--end 1h --set 'S=0.2 g' --set k=1.2/hr --steps 1 --select S");
    assert_rows(&csv, &[[0.0, 200.0], [60.0, 200.0 * left_after(120.0)]]);
}

#[test]
fn a_repeated_change_gives_two_rows_each_time() {
    let csv = decay("--start -1h --end 1h --change 'S=S+10@0..1h/1h' --times -1h,0,1h --select S");
    let first = 100.0 * left_after(60.0);
    let second = (first + 10.0) * left_after(60.0);
    assert_rows(
        &csv,
        &[[-60.0, 100.0], [0.0, first], [0.0, first + 10.0], [60.0, second], [60.0, second + 10.0]],
    );
}

#[test]
fn changes_at_one_time_are_evaluated_before_any_is_set() {
    let csv = decay("--end 1 --change S=1@0 --change k=S/1000@0 --times 0 --select S,k");
    assert_rows(&csv, &[[0.0, 1.0, 0.1]]);
}

#[test]
fn a_value_is_a_quantity_or_a_formula_and_never_a_guess() {
    let k = |value: &str| rows(&decay(&format!("--end 1 --times 0 --select k --change 'k={value}@0'")))[0][1];
    assert_eq!([k("30/hr"), k("30 1/h"), k("30/60"), k("(1/V)"), k("2 * k")], [0.5, 0.5, 0.5, 0.5, 0.02]);
    Shell::with_models().fails(
        "simulate decay.xml --end 1 --change k=30/h@0",
        2,
        "both a quantity and a formula",
    );
}

#[test]
fn columns_are_reported_in_the_units_asked_for() {
    let csv = decay("--time-unit hr --end 2 --times 2 --select 'S,[S],time,V' --unit g --unit '[S]=ng/ml'");
    assert!(csv.starts_with("time (hr),S (g),[S] (ng/ml),V (l)\n"), "{csv}");
    assert_rows(&csv, &[[2.0, 0.1 * left_after(120.0), 5e4 * left_after(120.0), 2.0]]);
}

#[test]
fn a_bare_time_beside_hours_gets_a_warning() {
    let outcome = Shell::with_models().run("simulate decay.xml --end 24hr --times 12 --select k");
    assert_rows(&outcome.stdout, &[[12.0, 0.01]]);
    assert!(outcome.stderr.contains("means 12 min") && outcome.stderr.contains("--time-unit hr"));
}

#[test]
fn tolerances_reach_the_integrator() {
    let error = |flags| {
        (rows(&decay(&format!("--end 300 --times 300 -s S {flags}")))[0][1] - 100.0 * left_after(300.0)).abs()
    };
    // Radau is exact at the end of this run with any of them.
    let tight = error("--method bdf");
    for loose in ["--rtol 1e-3", "--atol 1e-2 --method rosenbrock", "--atol S=1e-2 --method bdf"] {
        assert!(error(loose) > 100.0 * tight, "{loose}");
    }
}

#[test]
fn the_reduced_model_is_taken_always_or_in_windows() {
    let shell = Shell::with_models();
    let species = r#"<species id="P" compartment="V" initialAmount="0" hasOnlySubstanceUnits="false"
        boundaryCondition="false" constant="false"/></listOfSpecies>"#;
    let product = r#"<listOfProducts><speciesReference species="P" stoichiometry="1" constant="true"/>
        </listOfProducts><kineticLaw>"#;
    let conversion = shell.read("decay.xml").replace("</listOfSpecies>", species);
    shell.write("conversion.xml", &conversion.replace("<kineticLaw>", product));
    let table =
        |flag| rows(&shell.ok(&format!("simulate {flag} conversion.xml --end 4 --steps 40"))).concat();
    let [full, always, windows] = ["", "--reduced", "--reduced=1:2,3:inf"].map(table);
    for reduced in [&always, &windows] {
        assert!(reduced.iter().zip(&full).all(|(a, b)| (a - b).abs() <= 1e-8 + 1e-6 * b.abs()));
    }
    assert!(full != always && always != windows && windows != full);
    assert_eq!(table("--reduced=-1:4"), always);
}

#[test]
fn a_steady_state_comes_first() {
    let flags = "--end 1 --times 0 --select '[biomarker]' --set renal_function=0.3 --steady-state";
    let level = rows(&Shell::with_models().ok(&format!("simulate pbpk.xml {flags}")))[0][1];
    assert!((level - 9.0 / 0.3).abs() < 1e-3, "{level}");
}

#[test]
fn the_example_model_loses_no_drug() {
    let doses = "--change oral_dose=100mg@0 --change iv_dose=50mg@1 --change infusion_rate=5mg/hr@20";
    let command = format!("simulate pbpk.xml --end 24 --set BW=50kg {doses} --times 10,24 -s total_drug");
    assert_rows(&Shell::with_models().ok(&command), &[[10.0, 150.0], [24.0, 170.0]]);
}

#[test]
fn a_saved_simulation_gives_the_same_table() {
    let shell = Shell::with_models();
    let from_flags = shell.ok("simulate decay.xml --end 3h --set V=3l --change 'S=2*S@1h' -o - -o run.json");
    assert_eq!(shell.ok("simulate decay.xml --simulation run.json"), from_flags);
}
