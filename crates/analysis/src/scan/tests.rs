use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};

use kinetra_sim::{Change, ErrorKind, Model, Plan, Quantity, Settings, Simulation};
use kinetra_units::Unit;

use super::*;

/// `x' = k x^2` from `x = 1`, so `x = 1 / (1 - k t)`, which has a pole for a positive `k`.
const POLE: &str = r#"<sbml xmlns="http://www.sbml.org/sbml/level3/version2/core" level="3" version="2">
<model id="pole" timeUnits="second"><listOfParameters>
<parameter id="x" value="1" constant="false"/><parameter id="k" value="-1" units="hertz" constant="true"/>
</listOfParameters><listOfRules><rateRule variable="x"><math xmlns="http://www.w3.org/1998/Math/MathML">
<apply><times/><ci>k</ci><ci>x</ci><ci>x</ci></apply></math></rateRule></listOfRules></model></sbml>"#;

fn model() -> Model {
    let mut model = Model::from_sbml(POLE).unwrap();
    model.set_selections(&["time", "x", "k"]).unwrap();
    model
}

fn rates(values: impl IntoIterator<Item = f64>) -> Dimension {
    Dimension::new("rate").with_values("k", values.into_iter().collect::<Vec<_>>(), None)
}

fn on(threads: usize) -> Execution<'static> {
    Execution { threads: NonZeroUsize::new(threads), ..Execution::default() }
}

fn bits(values: &[f64]) -> Vec<u64> {
    values.iter().map(|value| value.to_bits()).collect()
}

/// Values, simulations, values again and models: the cases are scattered over the points.
fn interleaved(output: impl Fn(Simulation) -> Simulation) -> ScanPlan {
    let plain = output(Simulation::new(2.0));
    let reset = plain.clone().with_change(Change::at(0.7).set("x", Quantity::from(3.0)));
    let mut halved = model();
    halved.set_changes(vec![("x".to_owned(), 0.5.into())]).unwrap();
    let scan = Scan::new(plain.clone())
        .with_dimension(rates((1..=5).map(|k| -f64::from(k))))
        .with_dimension(Dimension::new("protocol").with_simulations([plain.clone(), reset, plain]))
        .with_dimension(Dimension::replicates("replicate", 2))
        .with_dimension(Dimension::new("variant").with_models([model(), halved]));
    ScanPlan::new(&model(), &scan).unwrap()
}

#[test]
fn points_are_ordered_with_the_last_dimension_fastest() {
    let plan = interleaved(|simulation| simulation.with_times([2.0]));
    let table = plan.run(&Settings::default(), &on(2), &|| false).unwrap();
    assert_eq!((plan.times(), table.points, table.rows), (Some(&[2.0][..]), 60, 1));
    for point in 0..60 {
        let positions: Vec<_> = plan.positions(point).collect();
        assert_eq!(positions, [point / 12, point / 4 % 3, point / 2 % 2, point % 2]);
        let k = positions[0] as f64 + 1.0;
        let (x, span) = if positions[1] == 1 { (3.0, 1.3) } else { ([1.0, 0.5][positions[3]], 2.0) };
        assert!((table.series[point] - x / (1.0 + k * x * span)).abs() < 1e-8, "{point}");
        assert_eq!(table.series[60 + point], -k);
    }
}

#[test]
fn every_part_on_any_threads_has_the_bits_of_the_whole() {
    let plan = interleaved(|simulation| simulation.with_steps(3));
    let whole = plan.run(&Settings::default(), &on(1), &|| false).unwrap();
    for start in (0..=60).step_by(7) {
        for (end, threads) in (start..=60).step_by(5).zip([1, 2, 3].into_iter().cycle()) {
            let part = plan.run_part(start..end, &Settings::default(), &on(threads), &|| false).unwrap();
            assert_eq!(bits(&part.series[..4 * (end - start)]), bits(&whole.series[4 * start..4 * end]));
        }
    }
    assert!(plan.run_part(0..61, &Settings::default(), &on(1), &|| false).is_err());
}

#[test]
fn a_ragged_point_is_its_single_run_and_then_padding() {
    let values = [0.0, -1.0, -100.0];
    let scan = Scan::new(Simulation::new(1.0)).with_dimension(rates(values));
    let table = ScanPlan::new(&model(), &scan).unwrap().run(&Settings::default(), &on(1), &|| false).unwrap();
    for (point, k) in values.into_iter().enumerate() {
        let plan = Plan::new(&model(), &Simulation::new(1.0).with_preinit_change("k", k)).unwrap();
        let single = plan.run(&Settings::default(), &|| false).unwrap();
        for (all, expected) in
            [(&table.time, single.time().to_vec()), (&table.series, single.column("x").unwrap())]
        {
            let (rows, padding) = all[point * table.rows..][..table.rows].split_at(expected.len());
            assert_eq!(bits(rows), bits(&expected));
            assert!(padding.iter().all(|value| value.is_nan()));
            assert_eq!(padding.is_empty(), point == 2);
        }
    }
}

#[test]
fn the_lowest_failure_is_raised_and_all_are_flagged() {
    // The later poles come earlier in time, and so are met first.
    let values = (0..200).map(|point| if point % 50 == 37 { f64::from(point) } else { -1.0 });
    let scan = Scan::new(Simulation::new(1.0).with_steps(2)).with_dimension(rates(values));
    let plan = ScanPlan::new(&model(), &scan).unwrap();
    for threads in [1, 2, 5] {
        let error = plan.run(&Settings::default(), &on(threads), &|| false).unwrap_err();
        assert!(error.to_string().starts_with("the point rate=37 (k = 37) failed: at the time"), "{error}");

        let table = plan
            .run(&Settings::default(), &Execution { on_error: OnError::Flag, ..on(threads) }, &|| false)
            .unwrap();
        assert_eq!(table.failures.iter().map(|failure| failure.0).collect::<Vec<_>>(), [37, 87, 137, 187]);
        assert_eq!(table.failures[0].1, error);
        for (point, rows) in table.series[..600].chunks(3).enumerate() {
            assert!(rows.iter().all(|value| value.is_nan() == (point % 50 == 37)));
        }
    }
}

#[test]
fn an_interrupt_on_the_calling_thread_stops_all_threads() {
    let scan = Scan::new(Simulation::new(1.0).with_times([1.0]))
        .with_dimension(Dimension::replicates("n", 3_000_000));
    let (caller, finished) = (std::thread::current().id(), AtomicUsize::new(0));
    let progress = |count| finished.store(count, Ordering::Relaxed);
    let interrupt = || {
        assert_eq!(std::thread::current().id(), caller);
        finished.load(Ordering::Relaxed) > 0
    };
    let execution = Execution { progress: Some(&progress), ..on(2) };
    let error = ScanPlan::new(&model(), &scan)
        .unwrap()
        .run(&Settings::default(), &execution, &interrupt)
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Interrupted);
}

#[test]
fn bad_scans_are_refused_before_they_run() {
    let scan = |dimensions: Vec<Dimension>| {
        dimensions.into_iter().fold(Scan::new(Simulation::new(120.0).with_steps(1000)), Scan::with_dimension)
    };
    let x = |id: &str| Dimension::new(id).with_values("x", [1.0], None);
    let minute = "1 min".parse::<Quantity>().unwrap();
    for (dimensions, cause) in [
        (vec![rates([1.0, f64::NAN])], "entry 1 of `k` is NaN"),
        (vec![rates([])], "no points"),
        (vec![rates([1.0, 2.0]).with_values("x", [1.0], None)], "`k` has 2 entries and `x` has 1"),
        (vec![x("a"), x("a")], "same id"),
        (vec![x("a"), x("b").at(1.0)], "`x` is scanned twice, also by `a`"),
        (vec![x("a").at(60.0), x("b").at(minute)], "`x` is scanned twice, also by `a`"),
        (vec![Dimension::new("a").with_values("k", [1.0], Unit::parse("mg").unwrap())], "dimensions differ"),
        (vec![Dimension::new("a").with_values("x", [1.0], Unit::parse("mg").unwrap())], "declares no unit"),
        (vec![Dimension::replicates("a", 1 << 31), Dimension::replicates("b", 1 << 31)], "too many to count"),
        (vec![Dimension::replicates("a", 1 << 40)], "GB of memory"),
    ] {
        let outcome = ScanPlan::new(&model(), &scan(dimensions))
            .and_then(|plan| plan.run(&Settings::default(), &on(1), &|| false));
        let error = outcome.unwrap_err();
        assert!(error.kind() == ErrorKind::Definition && error.to_string().contains(cause), "{error}");
    }
}
