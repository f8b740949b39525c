//! Means and variances of linear networks, against the closed equations that those obey.

use kinetra_sim::{Simulation, TimeCourse};

use super::{Sample, replicates};
use crate::shorthand::{model, try_run};

/// A network of first order. A reaction is its scheme and its rate constant, and has at most one reactant.
struct Linear<'a> {
    species: &'a [(&'a str, f64)],
    reactions: &'a [(&'a str, &'a str)],
}

impl Linear<'_> {
    fn text(&self) -> String {
        let species = self.species.iter().map(|(id, count)| format!("amount {id} in V = {count}"));
        let reactions = self.reactions.iter().map(|(scheme, k)| format!("{scheme} @ {}", law(scheme, k)));
        format!("compartment V = 1; {}", species.chain(reactions).collect::<Vec<_>>().join("; "))
    }

    /// The mean of `A` is `A`, and its covariance with `B` is `AB`.
    fn exact(&self, simulation: &Simulation) -> TimeCourse {
        let sum = |term: &dyn Fn(&str, &str) -> String| {
            self.reactions.iter().map(|(scheme, k)| term(scheme, k)).collect::<Vec<_>>().join(" + ")
        };
        let mut text = String::new();
        for (a, count) in self.species {
            let rate = sum(&|scheme, k| format!("{} * {}", jump(scheme, a), law(scheme, k)));
            text += &format!("{a} = {count}; {a}' = {rate};");
            for (b, _) in self.species {
                let rate = sum(&|scheme, k| {
                    let (of_a, of_b) = (jump(scheme, a), jump(scheme, b));
                    let noise = format!("{} * {}", of_a * of_b, law(scheme, k));
                    match reactant(scheme) {
                        "" => noise,
                        x => format!("{noise} + ({k}) * ({of_a} * {x}{b} + {of_b} * {a}{x})"),
                    }
                });
                text += &format!("{a}{b} = 0; {a}{b}' = {rate};");
            }
        }
        try_run(&model(&text), simulation, &Default::default()).unwrap()
    }

    #[track_caller]
    fn check(&self, times: &[f64]) {
        let simulation = Simulation::new(times[times.len() - 1]).with_times(times.iter().copied());
        let (courses, exact) = (replicates(&self.text(), &simulation, super::MANY), self.exact(&simulation));
        for (id, _) in self.species {
            let (means, variances) = (exact.column(id).unwrap(), exact.column(&id.repeat(2)).unwrap());
            for (row, time) in times.iter().enumerate() {
                Sample::of(&courses, id, row).check(means[row], variances[row], &format!("{id} at {time}"));
            }
        }
    }
}

fn reactant(scheme: &str) -> &str {
    scheme.split_once("->").unwrap().0.trim()
}

fn law(scheme: &str, k: &str) -> String {
    if reactant(scheme).is_empty() { format!("({k})") } else { format!("({k}) * {}", reactant(scheme)) }
}

fn jump(scheme: &str, id: &str) -> i32 {
    let (reactants, products) = scheme.split_once("->").unwrap();
    products.matches(id).count() as i32 - reactants.matches(id).count() as i32
}

#[test]
fn immigration_and_death_from_nothing_to_the_stationary_state() {
    let network = Linear { species: &[("A", 0.0)], reactions: &[("-> A", "100"), ("A ->", "1")] };
    network.check(&[1e-3, 0.02, 0.3, 1.0, 3.0, 30.0]);
    network.check(&[1e3]);
    Linear { reactions: &[("-> A", "3"), ("A ->", "1")], ..network }.check(&[0.1, 1.0, 50.0]);
}

#[test]
fn a_chain_whose_members_start_empty() {
    let species = &[("A", 1000.0), ("B", 0.0), ("C", 0.0)];
    Linear { species, reactions: &[("A -> B", "1"), ("B -> C", "2"), ("C ->", "0.5")] }
        .check(&[0.05, 0.2, 1.0, 6.0]);
}

#[test]
fn a_population_that_grows_or_dies_out() {
    let species = &[("A", 20.0)];
    Linear { species, reactions: &[("A -> A + A", "1"), ("A ->", "0.5")] }.check(&[0.1, 4.0]);
    Linear { species, reactions: &[("A -> A + A", "1"), ("A ->", "1.5")] }.check(&[1.0, 4.0, 8.0]);
    Linear { species, reactions: &[("A ->", "1")] }.check(&[0.5, 3.0, 6.0]);
}

#[test]
fn bursts_of_protein_from_few_transcripts() {
    let reactions = &[("-> M", "10"), ("M ->", "2"), ("M -> M + P", "20"), ("P ->", "0.2")];
    Linear { species: &[("M", 0.0), ("P", 0.0)], reactions }.check(&[0.5, 3.0, 40.0]);
}

#[test]
fn a_fast_pair_follows_a_slow_decay() {
    let reactions = &[("A -> B", "1e5"), ("B -> A", "2e5"), ("B ->", "1")];
    let network = Linear { species: &[("A", 3000.0), ("B", 0.0)], reactions };
    network.check(&[3e-6, 1e-3, 1.0, 10.0, 20.0]);
    Linear { species: &[("A", 2000.0), ("B", 1000.0)], ..network }.check(&[8.0]);
}

#[test]
fn a_scarce_and_fast_intermediate() {
    let reactions = &[("-> A", "2000"), ("A -> B", "1000"), ("B ->", "2")];
    Linear { species: &[("A", 0.0), ("B", 0.0)], reactions }.check(&[0.01, 0.5, 5.0]);
}

#[test]
fn a_million_particles() {
    let reactions = &[("A -> B", "1"), ("B -> A", "0.5")];
    Linear { species: &[("A", 1e6), ("B", 0.0)], reactions }.check(&[1e-3, 1.0]);
}

#[test]
fn rates_that_follow_the_time() {
    let reactions = &[("-> A", "200 * (1 + sin(3 * time))"), ("A ->", "1 + time")];
    Linear { species: &[("A", 50.0)], reactions }.check(&[0.7, 4.0]);
    let reactions = &[("-> A", "1000 * exp(-(10 * (time - 30))^2)")];
    Linear { species: &[("A", 0.0)], reactions }.check(&[100.0]);
}
