//! `--method ssa` and `langevin` on `gene.xml`, with seeds and replicates.

use crate::shell::{Shell, rows};

const DAY: &str = "gene.xml --end 24h --steps 4 -s protein";

#[test]
fn a_drawn_seed_is_printed_and_repeats_the_run() {
    let shell = Shell::with_models();
    for options in ["--method ssa", "--method langevin --replicates 3"] {
        let [first, second] = [(); 2].map(|()| shell.run(&format!("simulate {DAY} {options}")));
        assert_ne!(first.stderr, second.stderr);
        let seed = first.stderr.split('`').nth(1).unwrap();
        assert_eq!(shell.ok(&format!("simulate {DAY} {options} {seed}")), first.stdout);
    }
}

#[test]
fn replicates_have_a_column_and_the_first_is_the_single_run() {
    let shell = Shell::with_models();
    let run = |command: &str, more: &str| shell.ok(&format!("{command} {DAY} --method ssa --seed 1 {more}"));
    let (one, three) = (run("simulate", ""), run("simulate", "--replicates 3"));
    assert!(three.starts_with("replicate,time (hr),protein (count)\n"), "{three}");
    let first: Vec<_> = three.lines().filter_map(|line| line.strip_prefix("0,")).collect();
    assert_eq!(first, one.lines().skip(1).collect::<Vec<_>>());
    assert_ne!(rows(&three)[4][2], rows(&three)[9][2]);
    assert!(run("scan", "--replicates 20 --workers 2").starts_with(&three));
}

#[test]
fn a_plot_pools_the_replicates_before_a_longer_dimension() {
    let shell = Shell::with_models();
    let scan = "scan gene.xml --end 9h --method ssa --seed 1 --vary k_m=10..50:5 --replicates 4 --format svg";
    let courses = shell.ok(&format!("{scan} -s protein"));
    assert_eq!(courses.matches("(median and 5 to 95 %)").count(), 5);
    assert!(shell.ok(&format!("{scan} --observe 'peak=max(protein)'")).contains("k_m (1/hr)"));
}

#[test]
fn what_has_no_meaning_is_said() {
    let shell = Shell::with_models();
    let idle = shell.run(&format!("simulate {DAY} --replicates 2"));
    assert!(idle.status == Some(0) && idle.stderr.contains("are all the same"), "{}", idle.stderr);
    let reduced = shell.run(&format!("simulate {DAY} --method ssa --seed 1 --reduced"));
    assert_eq!(reduced.stderr, "warning: the method `ssa` ignores --reduced\n");
    shell.fails(&format!("simulate {DAY} --method ssa --replicates 0"), 2, "--replicates");
    shell.fails("balance gene.xml --end 1 --method ssa", 2, "does not take the stochastic method `ssa`");
    shell.fails("compare gene.xml --end 1 --method langevin", 2, "the stochastic method `langevin`");
}
