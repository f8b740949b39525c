//! Ensembles against closed forms, with each selector.

use kinetra_sim::{Plan, Simulation};

use super::*;

fn check(text: &str, end: f64, weights: impl Iterator<Item = f64>) {
    let weights: Vec<f64> = weights.collect();
    for text in small_and_large(text) {
        assert_distribution(&finals(model(&text), &Simulation::new(end), "X", 4000), weights.iter().copied());
    }
}

#[test]
fn arrivals_and_decay_give_a_poisson_distribution_at_any_time() {
    check(TURNOVER, 0.7, poisson(10.0 * (1.0 - (-0.7_f64).exp())));
}

#[test]
fn a_reversible_binding_of_concentrations_is_in_detailed_balance() {
    let text = "compartment V = 2; species A in V = 10; species B in V = 6; species X in V = 0; \
                A + B -> X @ V * (0.4 * A * B - X)";
    check(text, 10.0, stationary(|n| 0.2 * (20.0 - n) * (12.0 - n).max(0.0), |n| n));
}

#[test]
fn laws_that_are_no_products_are_taken_as_written() {
    let text = "compartment V = 1; amount X in V = 0; -> X @ 12 / (1 + (X / 6)^2.5); X -> @ 9 * X / (2 + X)";
    check(text, 20.0, stationary(|n| 12.0 / (1.0 + (n / 6.0).powf(2.5)), |n| 9.0 * n / (2.0 + n)));
    let text = "compartment V = 1; amount P in V = 21; amount X in V = 0; \
                P + P -> X @ 0.1 * P * (P - 1) / 2; X -> P + P @ X";
    check(text, 10.0, stationary(|n| 0.05 * (21.0 - 2.0 * n) * (20.0 - 2.0 * n), |n| n));
}

#[test]
fn a_channel_waits_while_it_lacks_its_particles() {
    check("compartment V = 1; amount X in V = 0; -> X @ 1; X -> @ 2", 40.0, stationary(|_| 1.0, |_| 2.0));
    for text in small_and_large(
        "compartment V = 1; amount X in V = 7; X + X -> @ X^2; amount Y in V = 3; Y -> @ Y / Y",
    ) {
        let course = run(&text, &Simulation::new(100.0).with_times([100.0]));
        assert_eq!(["X", "Y"].map(|id| course.column(id).unwrap()[0]), [1.0, 0.0]);
    }
}

#[test]
fn a_piecewise_of_a_count_is_followed_however_often_it_turns() {
    let text = "compartment V = 1; amount X in V = 0; -> X @ piecewise(8, X < 4, 2); X -> @ X";
    check(text, 8.0, stationary(|n| if n < 4.0 { 8.0 } else { 2.0 }, |n| n));
    // All of its turns come in a tiny part of the run.
    let burst = "compartment V = 1; amount X in V = 30000; X -> @ 1e9 * (1 + floor(X / 2))";
    assert_eq!(finals(model(burst), &Simulation::new(1e6), "X", 1), [0.0]);
}

#[test]
fn moles_are_counted_by_avogadro() {
    let text = format!("compartment V = 1e-15; species X in V = 0; -> X @ 10 / {AVOGADRO:e}; X -> @ V * X");
    let amounts = finals(in_moles(&text), &Simulation::new(20.0), "X", 4000);
    assert!(amounts.iter().all(|amount| (amount * AVOGADRO).round() / AVOGADRO == *amount));
    assert_distribution(&amounts.iter().map(|it| (it * AVOGADRO).round()).collect::<Vec<_>>(), poisson(10.0));
}

#[test]
fn particles_pass_a_long_chain_independently() {
    let step = |it: usize| format!("; amount S{} in V = 0; S{it} -> S{} @ 100 * S{it}", it + 1, it + 1);
    let text = format!("compartment V = 1; amount S0 in V = 40{}", (0..600).map(step).collect::<String>());
    // Each has taken a Poisson number of steps.
    let share = (1..=100).fold((-100.0_f64).exp(), |share, it| share * 100.0 / f64::from(it));
    let draws = finals(model(&text), &Simulation::new(1.0), "S100", 1000);
    assert_moments(&draws, 40.0 * share, 40.0 * share * (1.0 - share));
}

#[test]
fn laws_may_share_a_sum_of_many_species() {
    let ids: Vec<String> = (0..40).map(|it| format!("S{it}")).collect();
    let of = |id: &String| format!("; amount {id} in V = 0; -> {id} @ 1 / (1 + X); {id} -> @ {id}");
    let text = format!(
        "compartment V = 1; X = ?; X := {}{}",
        ids.join(" + "),
        ids.iter().map(of).collect::<String>()
    );
    check(&text, 10.0, stationary(|n| 40.0 / (1.0 + n), |n| n));
}

#[test]
fn a_course_depends_on_the_seed_and_the_point_alone() {
    let text = format!("{TURNOVER}; amount Y in V = 0; X -> Y @ X^1.5 / (3 + X); at X > 9: X = 2");
    for text in small_and_large(&text) {
        let mut model = model(&text);
        model.set_selections(&["X", "Y"]).unwrap();
        let plan = Plan::new(&model, &Simulation::new(20.0)).unwrap();
        let of = |settings: &Settings| plan.run(settings, &|| false).unwrap().into_values();
        let (all, mut on_tape) = (replicates(&plan, 4), ssa(1));
        on_tape.compiled = false;
        assert_eq!(of(&ssa(1)), all[0].clone().into_values());
        assert_eq!(of(&ssa(1)), of(&on_tape));
        assert_eq!(run_points(&plan, 3..4, || None)[0].time(), all[3].time());
        assert_ne!(all[0].time(), all[1].time());
        assert_ne!(of(&ssa(2)).0, all[0].time());
        assert_ne!(of(&ssa(2)).0, all[1].time());
    }
}
