//! A problem as JSON, and its fingerprint.

use std::fs;

use kinetra_fit::{Problem, ProblemModel};
use serde_json::Value as Json;

use crate::objective::changed;
use crate::petab::{assert_fails, evaluate};
use crate::shorthand::{assert_close, sbml};

const SAMPLE: &str = include_str!("version1.json");

#[test]
fn version_1_is_read_and_written_back() {
    let mut problem = Problem::from_json(SAMPLE).unwrap();
    let tree = |text: &str| text.parse::<Json>().unwrap();
    assert_eq!(tree(&problem.to_json().unwrap()), tree(SAMPLE));
    problem.parameters[1].nominal = 4.0;
    assert_close(&evaluate(&problem).simulations, &[22.0]);
}

#[test]
fn the_fingerprint_is_stable_and_follows_the_data_but_not_the_engine() {
    let fingerprint = |old, new| Problem::from_json(&SAMPLE.replace(old, new)).unwrap().fingerprint();
    let original = fingerprint("roadrunner", "native");
    assert_eq!(original, "f07929a4037920fb1b867e9636972060");
    assert_eq!(fingerprint("1e-9", "1e-6"), original);
    for (old, new) in [("7.0", "7.000000001"), ("k / 2", "k / 3"), ("value='1'", "value='2'")] {
        assert_ne!(fingerprint(old, new), original);
    }
}

#[test]
fn faults_are_named_with_their_places() {
    for (old, new, parts) in [
        ("\"version\": 1,\n", "\"version\": 2,\n", &["at `version`", "update it"][..]),
        ("\"weight\"", "\"wieght\"", &["at `measurements[0]`", "did you mean `weight`?"]),
        ("[\"gain\"]", "[\"gains\"]", &["at `measurements[0].overrides[0]`", "did you mean `gain`?"]),
        ("\"upper\": 9.0", "\"upper\": null", &["at `parameters[1].upper`", "expected a number"]),
        ("[3.0]", "[]", &["at `parameters[0].start_prior.parameters`", "takes 1"]),
        ("</sbml>", "", &["at `models[0].sbml`"]),
        ("\"end\": 2.0", "\"end\": true", &["at `experiments[0].simulation.end`"]),
        ("factor * x", "factor * z", &["the observable `seen`", "`z`"]),
    ] {
        assert_fails(Problem::from_json(&SAMPLE.replace(old, new)), parts);
    }
}

#[test]
fn a_model_in_several_files_is_used_but_not_stored() {
    let top = "<sbml xmlns='http://www.sbml.org/sbml/level3/version1/core' level='3' version='1' \
        xmlns:comp='http://www.sbml.org/sbml/level3/version1/comp/version1' comp:required='true'>\
        <model id='top'><comp:listOfSubmodels><comp:submodel comp:id='a' comp:modelRef='part'/>\
        </comp:listOfSubmodels></model><comp:listOfExternalModelDefinitions>\
        <comp:externalModelDefinition comp:id='part' comp:source='part.xml'/>\
        </comp:listOfExternalModelDefinitions></sbml>";
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("part.xml"), sbml("x = 3")).unwrap();
    fs::write(folder.path().join("top.xml"), top).unwrap();
    let models = vec![ProblemModel::load(folder.path().join("top.xml")).unwrap()];
    let problem = changed(super::small("", "a__x"), |it| it.models = models);
    assert_eq!(evaluate(&problem).simulations, [3.0, 3.0]);
    assert_fails(problem.to_json(), &["`top` takes submodels from other files"]);
    assert_fails(problem.to_petab(folder.path()), &["`top` takes submodels from other files"]);
}
