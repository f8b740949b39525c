//! The JSON of a result.

use kinetra_fit::{
    EndKind, Ending, FitResult, Optimizer, Profiling, StartStatus, fisher_uncertainty, prediction_bands,
    profile_likelihoods,
};

use super::{decay, fit};
use crate::objective::objective;

const VERSION_1: &str = include_str!("version1.json");

#[test]
fn a_file_restores_every_bit() {
    let (objective, mut result) = (objective(&decay()), fit(&decay(), 3, |it| it.search.seed = u64::MAX));
    let best = result.best().unwrap().values.clone();
    result.uncertainty = Some(fisher_uncertainty(&objective, &best, &|| false).unwrap());
    result.profiles = profile_likelihoods(&objective, &best, &Profiling::default(), &|| false).unwrap();
    result.bands = Some(prediction_bands(&objective, &best, 0.9, 5, &|| false).unwrap());
    let file = tempfile::NamedTempFile::new().unwrap();
    result.write(file.path()).unwrap();
    assert_eq!(FitResult::read(file.path()).unwrap(), result);
}

#[test]
fn reads_version_1_and_writes_it_again() {
    let result = FitResult::from_json(VERSION_1).unwrap();
    assert_eq!((result.search.method, result.ending), (Optimizer::CmaEs, Ending::TimeLimit));
    assert_eq!(result.settings.absolute_tolerance.ids, [("x".to_owned(), 1e-15)]);
    assert_eq!((result.settings.maximum_num_steps, result.maximum_time_step), (Some(100_000), Some(0.5)));
    assert_eq!((result.best().unwrap().llh, result.missing(3)), (-1.5, vec![2]));
    assert!(result.starts[0].status == StartStatus::Failed && result.starts[0].cost.is_nan());
    assert_eq!(result.uncertainty.as_ref().unwrap().standard_errors, [f64::INFINITY]);
    assert_eq!(result.profiles[0].upper.kind, EndKind::StepLimit);
    assert_eq!(result.bands.as_ref().unwrap().curves[0].lower, [2.0, f64::NEG_INFINITY]);
    let tree = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(tree(&result.to_json()), tree(VERSION_1));
}

#[test]
fn says_what_is_wrong_with_a_file() {
    for (old, new, expected) in [
        (r#""version": 1,"#, r#""version": 2,"#, "it has the version 2"),
        ("kinetra-fit-result", "other", "its `format` is not"),
        (r#""size""#, r#""sise""#, "unknown field `sise`"),
        (r#""amount""#, r#""amounts""#, "at `absolute_tolerance`: unknown key `amounts`"),
        (r#""llh": -1.5"#, r#""llh": "low""#, r#""low" is no number"#),
        (r#""values": [0.5]}"#, r#""values": []}"#, "one of the `profiles` does not fit"),
        (r#"["k"]"#, r#"["k", "a"]"#, "one of the `starts` does not have one value"),
        (r#""index": 1"#, r#""index": 0"#, "not in the order"),
        (r#""at_bound": []"#, r#""at_bound": [1]"#, "the `uncertainty` does not fit"),
        (r#""times": [0.0, 1.0]"#, r#""times": [0.0]"#, "one of the `bands`"),
    ] {
        let message = FitResult::from_json(&VERSION_1.replace(old, new)).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn what_was_computed_at_the_best_point_goes_with_it() {
    let mut result = FitResult::from_json(VERSION_1).unwrap();
    let mut later = result.clone();
    later.starts[1].index = 2;
    result.merge(later.clone()).unwrap();
    assert!(result.ending == Ending::Finished && result.uncertainty.is_some());
    (later.starts[1].index, later.starts[1].cost, later.starts[1].values[0]) = (3, 1.0, 0.25);
    result.merge(later).unwrap();
    assert!(result.uncertainty.is_none() && result.profiles.is_empty() && result.bands.is_none());
}
