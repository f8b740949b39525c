//! `kinetra fit`.

use std::f64::consts::TAU;
use std::fs;

use kinetra::fit::{Ending, FitResult, Problem};

use crate::shell::Shell;

const TIMES: [f64; 5] = [0.0, 20.0, 40.0, 80.0, 160.0];
const INDEX: &str = "\
format_version: 2.0.0
model_files: {decay: {language: sbml, location: decay.xml}}
parameter_files: [parameters.tsv]
observable_files: [observables.tsv]
measurement_files: [measurements.tsv]
";

fn concentration(k: f64, time: f64) -> f64 {
    50.0 * (-k * time).exp()
}

/// With `decay.yaml`, whose data lie one standard deviation above and below the curve of `k = 0.02`.
fn shell() -> Shell {
    let shell = Shell::with_models();
    shell.write("decay.yaml", INDEX);
    write_parameter(&shell, "k\trate\t0.001\t0.1\t0.01");
    shell.write("observables.tsv", "observableId\tobservableFormula\tnoiseFormula\nlevel\tS\t1\n");
    let pair =
        |time| [-1.0, 1.0].map(|noise| format!("level\t{time}\t{}\n", concentration(0.02, time) + noise));
    shell.write(
        "measurements.tsv",
        &format!("observableId\ttime\tmeasurement\n{}", TIMES.map(pair).concat().concat()),
    );
    shell
}

fn write_parameter(shell: &Shell, row: &str) {
    let header = "parameterId\tparameterName\tlowerBound\tupperBound\tnominalValue\testimate";
    shell.write("parameters.tsv", &format!("{header}\n{row}\ttrue\n"));
}

/// The first number after `name`, at the start of a line.
fn printed(text: &str, name: &str) -> f64 {
    let rest = text.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    rest.split_whitespace().next().unwrap().parse().unwrap()
}

fn column(csv: &str, name: &str) -> Vec<f64> {
    let index = csv.lines().next().unwrap().split(',').position(|heading| heading == name).unwrap();
    csv.lines().skip(1).map(|line| line.split(',').nth(index).unwrap().parse().unwrap()).collect()
}

fn result(shell: &Shell, folder: &str) -> FitResult {
    FitResult::read(shell.path(folder).join("result.json")).unwrap()
}

#[track_caller]
fn assert_close(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance * expected.abs(), "{actual} is not {expected}");
}

#[test]
fn a_fit_finds_the_rate_with_its_error_and_its_interval() {
    let shell = shell();
    let said = shell.ok("fit decay.yaml --starts 4 --profiles");
    assert!(said.contains("4 of 4 starts") && said.contains("report.html"), "{said}");
    assert_close(printed(&said, "log-likelihood"), -5.0 * (TAU.ln() + 1.0), 1e-6);

    let information: f64 = TIMES.iter().map(|&time| 2.0 * (time * concentration(0.02, time)).powi(2)).sum();
    let table = shell.read("kinetra-fit/parameters.csv");
    let [value, error, lower, upper] =
        ["value", "standard_error", "profile_lower", "profile_upper"].map(|name| column(&table, name)[0]);
    assert_close(value, 0.02, 1e-4);
    assert_close(error, information.powf(-0.5), 1e-3);
    assert_close(upper - lower, 2.0 * 1.96 * error, 0.02);

    let page = shell.read("kinetra-fit/report.html");
    for part in ["id=\"starts\"", "id=\"profiles\"", "class=\"band\"", "<dd>native 0.", "<dd>1e-8</dd>"] {
        assert!(page.contains(part), "{part}");
    }
    let again = shell.ok("fit decay.yaml --evaluate=kinetra-fit/result.json");
    assert_close(printed(&again, "chi2"), 10.0, 1e-6);
}

#[test]
fn an_evaluation_has_the_closed_form_and_writes_only_on_request() {
    let (shell, miss) = (shell(), |time| concentration(0.02, time) - concentration(0.01, time));
    let files = shell.file_count();
    let said = shell.ok("fit decay.yaml --evaluate --gradient");
    assert_eq!(shell.file_count(), files);
    assert_close(
        printed(&said, "chi2"),
        TIMES.map(|time| 2.0 * (miss(time).powi(2) + 1.0)).iter().sum(),
        1e-6,
    );
    let slope = TIMES.map(|time| -2.0 * miss(time) * time * concentration(0.01, time)).iter().sum();
    assert_close(said.split_whitespace().last().unwrap().parse().unwrap(), slope, 1e-5);

    let outcome = shell.run("fit decay.yaml --evaluate -o nominal");
    assert!(outcome.status == Some(0) && outcome.stderr.contains("The model misses the data"));
    let table = shell.read("nominal/simulations.csv");
    for (time, simulation) in column(&table, "time").into_iter().zip(column(&table, "simulation")) {
        assert_close(simulation, concentration(0.01, time), 1e-6);
    }
    assert!(shell.read("nominal/report.html").contains("<h1>Evaluation"));
}

#[test]
fn a_resumed_fit_is_the_fit_in_one_piece() {
    let shell = shell();
    let flags =
        "--seed 7 --from-nominal --rtol 1e-9 --atol 1e-7 --maximum-num-steps 5000 --maximum-time-step 9";
    shell.ok(&format!("fit decay.yaml --starts 5 {flags} -o whole"));
    shell.ok(&format!("fit decay.yaml --starts 2 {flags} --workers 1 -o parts"));
    shell.ok("fit decay.yaml --starts 5 --resume parts");
    let ends =
        |folder| Vec::from_iter(result(&shell, folder).starts.into_iter().map(|it| (it.initial, it.values)));
    assert_eq!(ends("parts"), ends("whole"));
    assert_close(ends("whole")[0].0[0], 0.01, 1e-12);

    let page = shell.read("parts/report.html");
    assert!(["1e-7", "5000", "9"].iter().all(|setting| page.contains(&format!("<dd>{setting}</dd>"))));

    let stored = shell.read("parts/result.json");
    shell.fails("fit decay.yaml --resume parts --atol 1e-6", 2, "another `absolute_tolerance`");
    shell.fails("fit decay.yaml --resume parts --seed 8", 2, "the seed 7, not 8");
    shell.fails("fit decay.yaml -o parts", 2, "is in use");
    assert_eq!(shell.read("parts/result.json"), stored);
}

#[test]
fn a_time_limit_keeps_the_finished_starts() {
    let shell = shell();
    let outcome = shell.run("fit decay.yaml --starts 1000000 --time-limit 500ms -o brief");
    assert!(
        outcome.status == Some(0) && outcome.stderr.contains("The time limit ended"),
        "{}",
        outcome.stderr
    );
    assert_eq!(result(&shell, "brief").ending, Ending::TimeLimit);
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_the_finished_starts_and_reports_them() {
    use std::process::{Command, Stdio};
    use std::time::Duration;

    let shell = shell();
    let mut command = shell.command("fit decay.yaml --starts 1000000 -o endless");
    let child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    // The folder is made just before the first start.
    while !shell.path("endless").exists() {
        std::thread::sleep(Duration::from_millis(10));
    }
    std::thread::sleep(Duration::from_millis(500));
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(130));
    assert_eq!(result(&shell, "endless").ending, Ending::Interrupted);
    assert!(shell.read("endless/report.html").contains("The optimization was interrupted"));
}

#[test]
fn a_parameter_at_a_bound_is_marked_and_its_name_stays_text() {
    let shell = shell();
    write_parameter(&shell, "k\t=HYPERLINK(1)\t0.001\t0.0199\t0.01");
    let outcome = shell.run("fit decay.yaml --starts 2 -o tight");
    assert!(outcome.stderr.contains("sets the value of `k`"), "{}", outcome.stderr);
    let table = shell.read("tight/parameters.csv");
    assert!(table.contains("k,'=HYPERLINK(1),0.0199") && table.contains("at the upper bound"), "{table}");
    assert!(shell.read("tight/report.html").contains("<strong>at the upper bound"));
}

#[test]
fn a_problem_of_another_engine_runs_only_on_request() {
    let shell = shell();
    let mut problem = Problem::from_petab(shell.path("decay.yaml")).unwrap();
    problem.engine = "copasi".into();
    problem.write(shell.path("decay.json")).unwrap();
    shell.fails("fit decay.json --evaluate", 2, "stored with the engine `copasi`");
    assert_eq!(shell.ok("fit decay.json --evaluate --engine native"), shell.ok("fit decay.yaml --evaluate"));
}

#[test]
fn written_petab_has_the_same_value() {
    let shell = shell();
    let index = shell.ok("fit decay.yaml --write-petab copy");
    fs::remove_file(shell.path("decay.xml")).unwrap();
    let said = shell.ok(&format!("fit {} --evaluate", shlex::try_quote(index.trim()).unwrap()));
    assert_eq!(said, self::shell().ok("fit decay.yaml --evaluate"));
}

#[test]
fn wrong_usage_names_the_fault_and_leaves_nothing() {
    let shell = shell();
    let files = shell.file_count();
    for (arguments, message) in [
        ("missing.yaml", "missing.yaml"),
        ("decay.yaml --starts 0", "--starts"),
        ("decay.yaml --optimizer cmaes", "did you mean `cma-es`"),
        ("decay.yaml --time-limit 3mg", "a positive time"),
        ("decay.yaml --time-limit -1", "a positive time"),
        ("decay.yaml --level 95", "between 0 and 1"),
        ("decay.yaml --profiles=K", "did you mean `k`"),
        ("decay.yaml --rtol 2", "relative_tolerance"),
        ("decay.yaml --gradient", "--evaluate"),
        ("decay.yaml --evaluate --starts 3", "cannot be used with"),
        ("decay.yaml --evaluate=decay.xml", "decay.xml: invalid result"),
        ("decay.yaml --resume nowhere", "result.json"),
        ("decay.yaml --write-petab .", "is in use"),
    ] {
        shell.fails(&format!("fit {arguments}"), 2, message);
    }
    assert_eq!(shell.file_count(), files);
}

#[test]
fn a_fit_without_a_simulation_has_status_1() {
    shell().fails(
        "fit decay.yaml --starts 2 --maximum-time-step 1e-3 --maximum-num-steps 2",
        1,
        "no start could be",
    );
}
