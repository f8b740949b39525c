//! The plots of a task: one for each unit.

use kinetra_sim::Model;
use kinetra_units::Unit;
use rustc_hash::FxHashSet;

use super::column::Column;
use super::task::Task;
use super::xml::{Element, element};

/// More would be illegible. Of a longer report, the first states are plotted.
const MOST_CURVES: usize = 12;

/// Each plot with its title. `generators` has the id of each column's data.
pub(super) fn plots(
    model: &Model,
    task: &Task,
    time: &str,
    generators: &[String],
    mut fresh_id: impl FnMut(&str) -> String,
) -> Vec<(String, Element)> {
    let mut curves: Vec<(&Column, &String)> = task.columns.iter().zip(generators).collect();
    if curves.len() > MOST_CURVES {
        let ids: FxHashSet<_> = model.state_ids().into_iter().collect();
        let states = model.entities().into_iter().filter(|entity| ids.contains(&entity.id));
        let states: FxHashSet<_> = states.map(|state| (state.id, state.is_concentration)).collect();
        let is_state = |column: &Column| states.contains(&(column.id.clone(), column.is_concentration));
        if task.columns.iter().any(is_state) {
            curves.retain(|(column, _)| is_state(column));
        }
        curves.truncate(MOST_CURVES);
    }
    let mut plots = Vec::new();
    while let Some(unit) = curves.first().map(|(column, _)| &column.unit) {
        let title = with_unit(task.name.as_deref().or(model.name()).unwrap_or(model.id()), unit.as_ref());
        let plot = element("plot2D").attribute("id", fresh_id("plot"));
        let elements =
            curves.extract_if(.., |(column, _)| column.unit == *unit).map(|(column, generator)| {
                (element("curve").attribute("id", fresh_id("curve")).attribute("name", &column.label))
                    .attribute("type", "points")
                    .attribute("xDataReference", time)
                    .attribute("yDataReference", generator)
            });
        let axes = [axis("xAxis", "time", model.time_unit()), axis("yAxis", "value", unit.as_ref())];
        plots.push((title, plot.with_all(axes).with_list("listOfCurves", elements)));
    }
    plots
}

fn axis(tag: &'static str, label: &str, unit: Option<&Unit>) -> Element {
    element(tag).attribute("name", with_unit(label, unit)).attribute("type", "linear")
}

fn with_unit(label: &str, unit: Option<&Unit>) -> String {
    unit.map_or_else(|| label.to_owned(), |unit| format!("{label} ({unit})"))
}
