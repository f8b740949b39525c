//! The directions of the reactions of published models.

use std::cell::Cell;

use kinetra_sim::Model;

use super::{check_all, data, files_in};

#[test]
fn the_two_directions_of_a_reaction_make_its_flux() {
    let Some(folder) = data("biomodels") else { return };
    let splits = Cell::new(0);
    check_all(&files_in(&folder, |name| name.ends_with(".xml.gz")), |path| {
        let model = Model::load(path).map_err(|error| error.to_string())?;
        for entry in model.layout().iter().filter(|entry| entry.selection.ends_with(".backward)")) {
            let value = |function| model.loaded_value(&format!("{function}({})", entry.id)).unwrap();
            let (forward, backward) = (value("propensity"), model.loaded_value(&entry.selection).unwrap());
            let net = value("value") * value("particleNoise") / value("noise");
            let is_close = (forward - backward - net).abs() <= 1e-12 * (forward.abs() + backward.abs());
            let is_idle = forward == 0.0 && backward == 0.0 && value("value") == 0.0;
            if value("value").is_finite() && !is_close && !is_idle {
                return Err(format!("{}: {forward} - {backward} is not {net}", entry.id));
            }
            splits.set(splits.get() + 1);
        }
        Ok(())
    });
    assert!(splits.get() > 3000, "only {} laws are split", splits.get());
}
