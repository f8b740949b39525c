use std::path::{Path, PathBuf};

use kinetra_sbml::read_file;

fn models_in(folder: &Path, models: &mut Vec<PathBuf>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            models_in(&path, models);
        } else if [".xml", ".xml.gz"].iter().any(|ending| path.to_string_lossy().ends_with(ending)) {
            models.push(path);
        }
    }
}

#[test]
fn every_public_model_is_read_or_needs_a_named_package() {
    let beside_checkout = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    let data = std::env::var_os("KINETRA_TEST_DATA").map_or_else(beside_checkout, PathBuf::from);
    if !data.is_dir() {
        assert!(std::env::var_os("CI").is_none(), "no test data in {}", data.display());
        return eprintln!("skipped: no test data in {}", data.display());
    }
    let mut models = Vec::new();
    models_in(&data, &mut models);
    assert!(!models.is_empty());
    for path in models {
        if let Err(error) = read_file(&path) {
            let names_package =
                ["package `fbc`", "package `distrib`"].iter().any(|p| error.to_string().contains(p));
            assert!(names_package && path.starts_with(data.join("sbml-test-suite")), "{error}");
        }
    }
}
