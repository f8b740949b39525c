//! The `console` blocks of the manual run, and print what they show.

use crate::shell::{Shell, assert_rows};

const MANUAL: &str = include_str!("../../../../docs/cli.md");

#[test]
fn the_examples_print_what_they_show() {
    let shell = Shell::with_models();
    shell.ok("demo");
    std::fs::rename(shell.path("kinetra-demo/pbpk_fit"), shell.path("pbpk_fit")).unwrap();
    shell.write("pbpk.sedml", &shell.read("kinetra-demo/pbpk.sedml"));
    let manual = MANUAL.replace("\r\n", "\n").replace("\\\n", " ");
    for table in manual.split("```csv ").skip(1) {
        let (name, text) = table.split("```").next().unwrap().split_once('\n').unwrap();
        shell.write(name, text);
    }
    let blocks = manual.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let examples: Vec<&str> = blocks.flat_map(|block| block.split("$ kinetra ").skip(1)).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let (command, shown) = example.split_once('\n').unwrap();
        let outcome = shell.run(command);
        let printed = outcome.stderr + &outcome.stdout;
        let has_run = matches!(outcome.status, Some(0 | 3));
        assert_eq!(has_run, !shown.starts_with("error"), "kinetra {command}\n{printed}");
        let [shown, lines] = [shown, &printed].map(|text| text.lines().collect::<Vec<_>>());
        assert!(lines_match(&shown, &lines), "kinetra {command}\n{printed}");
    }
}

#[test]
fn the_simulation_file_runs() {
    let shell = Shell::with_models();
    shell.write("manual.json", MANUAL.split("```json").nth(1).unwrap().split("```").next().unwrap());
    let csv = shell.ok("simulate pbpk.xml --simulation manual.json --select BW");
    assert_rows(&csv, &[[12.0, 80.0], [12.0, 80.0], [13.0, 80.0], [14.0, 80.0]]);
}

#[test]
fn every_flag_is_in_the_manual() {
    let shell = Shell::with_models();
    let help = ["simulate", "scan", "fit", "run", "balance", "compare"]
        .map(|name| shell.ok(&format!("{name} --help")))
        .concat();
    let words = help.split(|c: char| !c.is_ascii_alphabetic() && c != '-');
    for flag in words.filter(|word| word.starts_with("--")) {
        assert!(MANUAL.contains(flag), "{flag}");
    }
}

/// A shown line `...` stands for any number of lines.
fn lines_match(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        ([], []) => true,
        (["...", rest @ ..], _) => (0..=printed.len()).any(|skipped| lines_match(rest, &printed[skipped..])),
        ([a, shown @ ..], [b, printed @ ..]) => words_match(a, b) && lines_match(shown, printed),
        _ => false,
    }
}

/// The last digits of a result depend on the integrator and the processor.
fn words_match(shown: &str, printed: &str) -> bool {
    let [shown, printed] = [shown, printed]
        .map(|line| line.split([',', ' ']).filter(|word| !word.is_empty()).collect::<Vec<_>>());
    let is_same = |(a, b): (&&str, &&str)| match (a.parse::<f64>(), b.parse::<f64>()) {
        (Ok(a), Ok(b)) => (a - b).abs() <= 1e-6 * a.abs(),
        _ => a == b,
    };
    shown.len() == printed.len() && shown.iter().zip(&printed).all(is_same)
}
