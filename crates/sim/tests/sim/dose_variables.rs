//! A scan of a dosed target varies the amount of its doses.

use kinetra_sim::{
    Change, Dose, Model, Observer, PeriodicSteadyState, Plan, Points, Quantity, Result, Settings, Simulation,
    TimeCourse,
};

const PBPK: &str = include_str!("../../../../python/kinetra/resources/pbpk.xml");

struct OnePoint<'a>(Option<&'a [f64]>, Option<Result<TimeCourse>>);

impl Points for OnePoint<'_> {
    fn next(&mut self, variables: &mut [f64]) -> Option<(usize, Option<Box<dyn Observer>>)> {
        variables.copy_from_slice(self.0.take()?);
        Some((0, None))
    }

    fn finish(&mut self, _: usize, outcome: Result<TimeCourse>) {
        self.1 = Some(outcome);
    }
}

fn q(text: &str) -> Quantity {
    text.parse().unwrap()
}

fn oral(amount: &str) -> Dose {
    Dose::new("oral_dose", q(amount))
}

fn plan_of(simulation: Simulation) -> Plan {
    let mut model = Model::from_sbml(PBPK).unwrap();
    model.set_selections(&["total_drug"]).unwrap();
    Plan::new(&model, &simulation.with_times([24.0])).unwrap()
}

/// All drug at the end, eliminated or not.
fn total(plan: &Plan, variables: &[f64]) -> Result<f64> {
    let mut point = OnePoint(Some(variables), None);
    plan.run_points(&Settings::default(), &|| false, &mut point)?;
    Ok(point.1.unwrap()?.values()[0])
}

#[track_caller]
fn assert_total(plan: &Plan, variables: &[f64], expected: f64) {
    let total = total(plan, variables).unwrap();
    assert!((total / expected - 1.0).abs() < 1e-8, "{total} is not {expected}");
}

#[test]
fn the_variable_is_the_amount_of_each_dose_and_leaves_changes_alone() {
    let tablets = Simulation::new(24.0).with_dose(oral("0.1 g").repeated(1.0, 3));
    let mut plan = plan_of(tablets.with_change(Change::at(0.0).set("oral_dose", 5.0)));
    assert_eq!(plan.nominal_value("oral_dose"), Ok(100.0));
    let variable = plan.vary("oral_dose", None).unwrap();
    assert_eq!((variable.unit, variable.warning), (q("1 mg").unit, None));
    assert_total(&plan, &[20.0], 65.0);
    assert!(total(&plan, &[-1.0]).unwrap_err().to_string().contains("is -1; give a finite amount"));
    assert!(plan.vary("oral_dose", None).unwrap_err().to_string().contains("scanned twice"));
}

#[test]
fn a_dose_per_weight_is_scanned_per_weight_and_follows_a_scanned_weight() {
    let per_weight = |amount| oral(amount).with_body_weight("BW");
    let mut plan = plan_of(
        Simulation::new(24.0).with_dose(per_weight("2 mg/kg")).with_dose(per_weight("2000 ug/kg").at(1.0)),
    );
    assert_eq!(plan.nominal_value("oral_dose"), Ok(2.0));
    let variable = plan.vary("oral_dose", None).unwrap();
    assert_eq!((variable.unit, variable.warning), (q("1 mg/kg").unit, None));
    plan.vary("BW", None).unwrap();
    assert_total(&plan, &[3.0, 50.0], 300.0);

    let mut mixed = plan_of(Simulation::new(24.0).with_dose(per_weight("2 mg/kg")).with_dose(oral("5 mg")));
    assert!(mixed.vary("oral_dose", None).unwrap_err().to_string().contains("state them alike"));
}

#[test]
fn at_a_time_only_the_dose_that_starts_then_is_replaced() {
    let mut plan = plan_of(Simulation::new(24.0).with_dose(oral("10 mg").repeated(6.0, 3)));
    plan.vary("oral_dose", Some(&q("6"))).unwrap();
    assert_total(&plan, &[100.0], 120.0);
}

#[test]
fn different_doses_are_replaced_with_a_warning() {
    let mut plan =
        plan_of(Simulation::new(24.0).with_dose(oral("200 mg")).with_dose(oral("100 mg").at(12.0)));
    assert!(plan.vary("oral_dose", None).unwrap().warning.unwrap().contains("200 and 100"));
}

#[test]
fn the_doses_of_a_periodic_steady_state_are_scanned_too() {
    let after = |amount| {
        plan_of(
            Simulation::new(24.0)
                .with_presimulation(PeriodicSteadyState::new([oral(amount).repeated(12.0, 1)])),
        )
    };
    let mut plan = after("100 mg");
    assert_eq!(plan.nominal_value("oral_dose"), Ok(100.0));
    plan.vary("oral_dose", None).unwrap();
    assert_total(&plan, &[40.0], total(&after("40 mg"), &[]).unwrap());
}
