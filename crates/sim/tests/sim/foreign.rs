//! The executor on another engine: a session that knows the closed form of one model.

use std::sync::Arc;

use kinetra_expr::parse_formula;
use kinetra_sim::foreign::{ConstraintRule, EventMath, EventRule, Kept, Opener, Segment, Session};
use kinetra_sim::{
    Change, Dose, Error, ErrorKind, Model, Observer, Plan, Points, Quintic, Result, Settings, Simulation,
    SteadyState, TimeCourse, Value,
};

use crate::shorthand::{assert_close, model, try_run};

/// The session has an event that this lacks: where `x` falls to `low`, it is set to 1.
const MODEL: &str = "x = 1; k = 1; low = -1; x' = -k * x";
const STEP: f64 = 0.125;

#[derive(Clone, Copy, Default)]
struct State {
    time: f64,
    x: f64,
    k: f64,
    low: f64,
    inflow: f64,
}

impl State {
    fn at(self, time: f64) -> Self {
        let limit = self.inflow / self.k;
        Self { time, x: limit + (self.x - limit) * (self.k * (self.time - time)).exp(), ..self }
    }

    fn value(self, name: &str) -> f64 {
        match name {
            "x" => self.x,
            "k" => self.k,
            "low" => self.low,
            "rateOf(x)" => self.inflow - self.k * self.x,
            _ => panic!("`{name}` is asked for"),
        }
    }
}

#[derive(Default)]
struct Decay {
    now: State,
    segment_start: State,
}

impl Opener for Decay {
    fn name(&self) -> &str {
        "decay"
    }

    fn open(&self, _: &Model, _: &Settings, _: &[String], _: &[String]) -> Result<Box<dyn Session>> {
        Ok(Box::new(Self::default()))
    }
}

impl Session for Decay {
    fn rules(&self) -> Result<(Vec<EventRule<String>>, Vec<ConstraintRule>)> {
        let refill = EventRule {
            label: "`refill`".to_owned(),
            initial_value: true,
            persistent: true,
            use_values_from_trigger_time: true,
            has_delay: false,
            has_priority: false,
            targets: vec!["x".to_owned()],
        };
        Ok((vec![refill], Vec::new()))
    }

    fn initialize(&mut self, time: f64, overrides: &[(String, f64)]) -> Result<()> {
        self.now = State { time, x: 1.0, k: 1.0, low: -1.0, inflow: 0.0 };
        self.assign(overrides, Kept::Amount)
    }

    fn set_time(&mut self, time: f64) -> Result<()> {
        self.now.time = time;
        Ok(())
    }

    fn values(&mut self, names: &[String]) -> Result<Vec<f64>> {
        Ok(names.iter().map(|name| self.now.value(name)).collect())
    }

    fn conditions(&mut self) -> Result<Vec<f64>> {
        Ok(vec![f64::from(self.now.x <= self.now.low)])
    }

    fn event_math(&mut self, _: usize, _: EventMath) -> Result<Vec<f64>> {
        Ok(vec![1.0])
    }

    fn motion(&mut self) -> Result<Vec<(String, f64, f64)>> {
        Ok(vec![("x".to_owned(), self.now.x, self.now.value("rateOf(x)"))])
    }

    fn assign(&mut self, values: &[(String, f64)], _: Kept) -> Result<()> {
        for (name, value) in values {
            match name.as_str() {
                "x" => self.now.x = *value,
                "k" if *value > 0.0 => self.now.k = *value,
                "low" => self.now.low = *value,
                _ => return Err(Error::definition("no decay")),
            }
        }
        Ok(())
    }

    fn set_inflow(&mut self, _: &str, rate: f64) -> Result<()> {
        self.now.inflow = rate;
        Ok(())
    }

    fn arrive(&mut self) -> Result<()> {
        Ok(())
    }

    fn depart(&mut self) -> Result<bool> {
        Ok(false)
    }

    fn is_caught(&self) -> Result<bool> {
        Ok(false)
    }

    fn describe_roots(&self) -> Result<String> {
        Ok("`x`".to_owned())
    }

    fn advance(&mut self, until: f64, times: Option<&[f64]>, names: &[String]) -> Result<Segment> {
        let State { time, x, k, low, .. } = self.now;
        let root = if low > 0.0 { time + (x / low).ln() / k } else { f64::INFINITY };
        let reached = until.min(root);
        self.segment_start = self.now;
        self.now = if root <= until { State { time: root, x: low, ..self.now } } else { self.now.at(until) };
        let times: Vec<f64> = match times {
            Some(times) => times.iter().copied().take_while(|&it| it < reached).collect(),
            None => (1..).map(|step| time + STEP * f64::from(step)).take_while(|&it| it < reached).collect(),
        };
        Ok(Segment { reached, values: self.replay(&times, names)?, times })
    }

    fn replay(&mut self, times: &[f64], names: &[String]) -> Result<Vec<f64>> {
        let start = self.segment_start;
        Ok(times.iter().flat_map(|&time| names.iter().map(move |name| start.at(time).value(name))).collect())
    }
}

fn foreign() -> Settings {
    let mut settings = Settings::default();
    settings.engine = Some(Arc::new(Decay::default()));
    settings
}

#[test]
fn changes_doses_and_rows_mean_what_they_do_natively() {
    let mut model = model(MODEL);
    model.set_selections(&["time", "x", "k", "rateOf(x)", "initial(x)", "rateOf(time)"]).unwrap();
    let simulation = Simulation::new(4.0)
        .with_start(-1.0)
        .with_time_shift(10.0)
        .with_preinit_change("x", 3.0)
        .with_change(Change::at(1.0).set("k", Value::formula("k + x / initial(x) + time")))
        .with_dose(Dose::new("x", 2.0).at(2.0))
        .with_dose(Dose::new("x", 1.0).at(0.5).over(2.0))
        .with_times([-1.0, 0.7, 1.0, 2.0, 3.0, 4.0]);
    for simulation in [simulation.clone(), simulation.with_presimulation(SteadyState::default())] {
        let plan = Plan::new(&model, &simulation).unwrap();
        let on_grid = plan.clone().on_grid(&[10.2, 10.2, 11.0, 11.0, 12.0].map(Into::into)).unwrap();
        for plan in [plan, on_grid] {
            let [other, native] =
                [foreign(), Settings::default()].map(|it| plan.run(&it, &|| false).unwrap());
            assert_eq!(other.time(), native.time());
            assert_close(other.values(), native.values());
        }
    }
}

#[test]
fn an_event_of_the_engine_is_two_rows_among_its_steps() {
    let simulation = Simulation::new(0.3).with_preinit_change("low", (-0.2_f64).exp());
    let course = try_run(&model(MODEL), &simulation, &foreign()).unwrap();
    assert_close(course.time(), &[0.0, STEP, 0.2, 0.2, 0.3]);
    assert_close(&course.column("x").unwrap(), &[0.0, STEP, 0.2, 0.0, 0.1].map(|age: f64| (-age).exp()));
}

struct Integrals(Vec<f64>);

impl Observer for Integrals {
    fn instant(&mut self, _: f64, _: &[f64]) {}

    fn piece(&mut self, from: f64, to: f64, polynomials: &[Quintic<f64>]) {
        for (integral, polynomial) in self.0.iter_mut().zip(polynomials) {
            let terms = polynomial.0.iter().zip(1..).map(|(term, power)| term / f64::from(power));
            *integral += (to - from) * terms.sum::<f64>();
        }
    }

    fn finish(&mut self) -> Vec<f64> {
        self.0.clone()
    }
}

/// A point for each value of `k`.
struct Constants(Vec<f64>, Vec<Result<TimeCourse>>);

impl Points for Constants {
    fn next(&mut self, variables: &mut [f64]) -> Option<(usize, Option<Box<dyn Observer>>)> {
        variables[0] = *self.0.get(self.1.len())?;
        Some((self.1.len(), Some(Box::new(Integrals(vec![0.0; 3])))))
    }

    fn finish(&mut self, _: usize, outcome: Result<TimeCourse>) {
        self.1.push(outcome);
    }
}

#[test]
fn observers_see_jumps_and_noise_and_a_failure_is_that_of_one_point() {
    let mut plan = Plan::new(&model(MODEL), &Simulation::new(2.0).with_times([1.0, 2.0])).unwrap();
    plan.vary("k", Some(&0.0.into())).unwrap();
    let formulas = ["x^8", "piecewise(1, x > 0.5, 0)", "exp(ln(x + 3)) - 3 - x"];
    plan.observe(&formulas.map(|formula| parse_formula(formula).unwrap())).unwrap();
    let mut points = Constants(vec![-1.0, 2.0], Vec::new());
    plan.run_points(&foreign(), &|| false, &mut points).unwrap();

    let [Err(failure), Ok(course)] = &points.1[..] else { panic!("{:?}", points.1) };
    assert_eq!(failure.kind(), ErrorKind::Integration);
    assert_eq!(failure.to_string(), "from the time 0: the decay engine failed: no decay");
    assert_close(&course.column("x").unwrap(), &[(-2.0_f64).exp(), (-4.0_f64).exp()]);
    for (integral, exact) in course.observed().iter().zip([1.0 / 16.0, 2.0_f64.ln() / 2.0, 0.0]) {
        assert!((integral - exact).abs() < 1e-9, "{integral} is not {exact}");
    }
}

#[test]
fn a_derived_selection_is_refused_and_an_interrupt_is_heard() {
    let mut model = model(&format!("{MODEL}; at time > 1: k = 2"));
    let plan = Plan::new(&model, &Simulation::new(1.0)).unwrap();
    assert_eq!(plan.run(&foreign(), &|| true).unwrap_err().kind(), ErrorKind::Interrupted);

    let trigger = model.layout().into_iter().map(|it| it.selection).find(|it| it.contains("rigger")).unwrap();
    model.set_selections(&[&trigger]).unwrap();
    let error = Plan::new(&model, &Simulation::new(1.0)).unwrap().check_engine(&foreign()).unwrap_err();
    assert!(error.to_string().starts_with(&format!("the decay engine cannot give `{trigger}`")), "{error}");
}
