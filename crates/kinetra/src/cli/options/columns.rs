//! The flags that choose the columns and their units.

use clap::Args;
use kinetra_sim::nearest;

use crate::cli::report::Conversion;
use crate::cli::wrong_usage;
use crate::{AbsoluteTolerance, Error, Model, Result, StateKind, Unit};

const TIME: &str = "time";

#[derive(Args)]
#[command(next_help_heading = "Columns")]
pub(in crate::cli) struct ColumnOptions {
    /// The columns after the time: '[S]' is a concentration and S an amount [default: the model's entities]
    #[arg(short, long, value_name = "IDS", value_delimiter = ',')]
    select: Vec<String>,

    /// Report in another unit: ng/ml for every column that it fits, or '[S]=ng/ml' for one (repeatable)
    #[arg(long, value_name = "[ID=]UNIT", value_parser = display_unit)]
    unit: Vec<(Option<String>, Unit)>,
}

impl ColumnOptions {
    /// Sets the selections of the model, with the time first.
    pub fn select(&self, model: &mut Model) -> Result<()> {
        let chosen = if self.select.is_empty() { model.selections() } else { &self.select };
        let others = chosen.iter().map(|selection| selection.trim()).filter(|selection| *selection != TIME);
        let selections: Vec<String> = [TIME].into_iter().chain(others).map(String::from).collect();
        model.set_selections(&selections)
    }

    /// The columns that were asked for, if any.
    pub fn selected(&self) -> Option<Vec<&str>> {
        let names =
            self.select.iter().map(|selection| selection.trim()).filter(|selection| *selection != TIME);
        (!self.select.is_empty()).then(|| names.collect())
    }

    pub fn has_units(&self) -> bool {
        !self.unit.is_empty()
    }

    /// The columns of a plot: those that were asked for, else the states, since all would be illegible.
    pub fn plotted(&self, model: &Model) -> Result<Vec<String>> {
        Ok(self.plotted_by_default(model)?.unwrap_or_else(|| model.selections()[1..].to_vec()))
    }

    /// The states of the model, unless it has none or columns were asked for.
    pub fn plotted_by_default(&self, model: &Model) -> Result<Option<Vec<String>>> {
        let states = model.tolerances(&AbsoluteTolerance::default())?;
        if !self.select.is_empty() || states.is_empty() {
            return Ok(None);
        }
        let in_own_terms = states.into_iter().map(|state| match state.kind {
            StateKind::Concentration => format!("[{}]", state.id),
            _ => state.id,
        });
        Ok(Some(in_own_terms.collect()))
    }

    /// The conversions of columns whose first is the time. A unit for one wins over a unit for all that it fits.
    pub fn conversions(
        &self,
        names: &[String],
        units: &[Option<Unit>],
        time_unit: Option<&Unit>,
    ) -> Result<Vec<Conversion>> {
        let mut wanted = vec![None; names.len()];
        wanted[0] = time_unit;
        for (_, unit) in self.unit.iter().filter(|(column, _)| column.is_none()) {
            fitting_columns(units, unit)?.into_iter().for_each(|column| wanted[column] = Some(unit));
        }
        for (name, unit) in self.unit.iter().filter_map(|(name, unit)| Some((name.as_ref()?, unit))) {
            let column = names.iter().position(|column| column == name).ok_or_else(|| {
                let guess = nearest(name, names);
                Error::definition(format!("--unit names `{name}`, which is not a selected column{guess}"))
            })?;
            wanted[column] = Some(unit);
        }
        let chosen = wanted.into_iter().enumerate().filter_map(|(column, unit)| Some((column, unit?)));
        chosen.map(|(column, unit)| conversion(column, &names[column], units[column].clone(), unit)).collect()
    }
}

fn fitting_columns(units: &[Option<Unit>], unit: &Unit) -> Result<Vec<usize>> {
    let fits = |column: &usize| units[*column].as_ref().is_some_and(|own| own.has_dimension_of(unit));
    let columns: Vec<usize> = (0..units.len()).filter(fits).collect();
    if columns.is_empty() {
        return Err(Error::definition(format!(
            "no selected column can be converted to `{unit}`; `kinetra info` lists the units of the model"
        )));
    }
    Ok(columns)
}

fn conversion(column: usize, name: &str, from: Option<Unit>, to: &Unit) -> Result<Conversion> {
    let refuse = |cause| Error::definition(format!("cannot report `{name}` in {to}: {cause}"));
    let from = from.ok_or_else(|| refuse("the model declares no unit for it".into()))?;
    from.convert(1.0, to).map_err(|cause| refuse(cause.to_string()))?;
    Ok(Conversion { column, from, to: to.clone() })
}

fn display_unit(text: &str) -> Result<(Option<String>, Unit)> {
    let (column, unit) = text.split_once('=').map_or((None, text), |(id, unit)| (Some(id.trim()), unit));
    Ok((column.map(String::from), unit.parse().map_err(wrong_usage)?))
}
