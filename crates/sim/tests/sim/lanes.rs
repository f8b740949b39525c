//! Points in SIMD lanes, and their observers.

use kinetra_expr::parse_formula;
use kinetra_sim::{
    Change, Method, Observer, Plan, Points, Quintic, Result, Settings, Simulation, TimeCourse,
};

use crate::shorthand::{METHODS, assert_close, model, try_run, with_method};

/// Integrates the first formula, and checks that the pieces tile the run.
#[derive(Default)]
pub struct Integral {
    sum: f64,
    reached: f64,
}

impl Observer for Integral {
    fn instant(&mut self, time: f64, _: &[f64]) {
        assert!((time - self.reached).abs() <= 1e-13 * time);
    }

    fn piece(&mut self, from: f64, to: f64, polynomials: &[Quintic<f64>]) {
        assert!((from - std::mem::replace(&mut self.reached, to)).abs() <= 1e-13 * from);
        self.sum +=
            (to - from) * polynomials[0].0.iter().zip(1..).map(|(term, k)| term / f64::from(k)).sum::<f64>();
    }

    fn finish(&mut self) -> Vec<f64> {
        vec![self.sum]
    }
}

struct Values<'a> {
    values: &'a [f64],
    is_observed: bool,
    started: usize,
    outcomes: Vec<(usize, Result<TimeCourse>)>,
}

impl Points for Values<'_> {
    fn next(&mut self, variables: &mut [f64]) -> Option<(usize, Option<Box<dyn Observer>>)> {
        variables[0] = *self.values.get(self.started)?;
        self.started += 1;
        Some((self.started - 1, self.is_observed.then(|| Box::new(Integral::default()) as Box<dyn Observer>)))
    }

    fn finish(&mut self, index: usize, outcome: Result<TimeCourse>) {
        self.outcomes.push((index, outcome));
    }
}

pub fn scan(plan: &Plan, settings: &Settings, values: &[f64], is_observed: bool) -> Vec<Result<TimeCourse>> {
    let mut points = Values { values, is_observed, started: 0, outcomes: Vec::new() };
    plan.run_points(settings, &|| false, &mut points).unwrap();
    points.outcomes.sort_by_key(|outcome| outcome.0);
    points.outcomes.into_iter().map(|outcome| outcome.1).collect()
}

#[test]
fn a_point_has_the_bits_of_a_single_run_whatever_its_neighbours_do() {
    let models = [
        "k = 1; x = 1; y = 0; n = 0; x' = y; y' = -k * x * abs(x)^0.3; at x < 0 after 0.1: n = n + 1 & y = 0.9 * y",
        "k = 1; x = 1; x' = k * sin(time)^2 - piecewise(1.5, x > 0, 0)",
        "k = 1; x = 1; y = 1; x' = -y; 0 = y^3 + k * y - x",
        "k = 1; x = 1; x' = (k - 1.5) * x^2",
    ];
    let values: Vec<f64> = (1..=19).map(|index| 0.13 * f64::from(index)).collect();
    let steps = Simulation::new(10.0).with_change(Change::at_each([3.0, 6.0]).set("x", 0.7));
    for (text, simulation) in
        models.into_iter().flat_map(|text| [(text, steps.clone()), (text, steps.clone().with_steps(40))])
    {
        let model = model(text);
        let mut plan = Plan::new(&model, &simulation).unwrap();
        plan.vary("k", None).unwrap();
        let is_algebraic = text.contains("; 0 = ");
        for method in METHODS.into_iter().filter(|&method| method != Method::Radau || !is_algebraic) {
            for (outcome, &value) in
                scan(&plan, &with_method(method), &values, false).into_iter().zip(&values)
            {
                let alone = try_run(
                    &model,
                    &simulation.clone().with_preinit_change("k", value),
                    &with_method(method),
                );
                assert!(
                    outcome.map(TimeCourse::into_values) == alone.map(TimeCourse::into_values),
                    "{text} at {value}, {method}"
                );
            }
        }
    }
}

#[test]
fn an_observer_sees_the_whole_solution() {
    let rates = [0.5, 1.0, 2.0];
    let decay = |k: f64| (1.0 - (-10.0 * k).exp()) / k;
    let cases: [(&str, &dyn Fn(f64) -> f64); 4] = [
        ("x", &|k| decay(k)),
        ("x^20", &|k| decay(20.0 * k)),
        ("x > 0.5", &|k| 2f64.ln() / k),
        ("sin(40 * k * time)", &|k| (1.0 - (400.0 * k).cos()) / (40.0 * k)),
    ];
    for (formula, exact) in cases {
        let mut plan =
            Plan::new(&model("k = 1; x = 1; n = 0; x' = -k * x; at x < 0.3: n = 1"), &Simulation::new(10.0))
                .unwrap();
        plan.vary("k", None).unwrap();
        plan.without_rows();
        plan.observe(&[parse_formula(formula).unwrap()]).unwrap();
        for method in METHODS {
            let integrals: Vec<f64> = scan(&plan, &with_method(method), &rates, true)
                .into_iter()
                .map(|it| it.unwrap().observed()[0])
                .collect();
            assert_close(&integrals, &rates.map(exact));
        }
    }
}
