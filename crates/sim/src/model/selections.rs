//! What a model records, and what it knows of a selection.

use std::sync::{Arc, OnceLock};

use kinetra_model::{Form, Kind, Symbols, Target};
use kinetra_units::Unit;

use super::Model;
use crate::error::{Error, Result};
use crate::recording::Recording;
use crate::selection::{Selection, name_of, parse_settable};

impl Model {
    /// What a run records. By default that is the time, the amounts and concentrations of the species,
    /// the parameters, the reactions and the compartments that have a size.
    pub fn selections(&self) -> &[String] {
        &self.recording().names
    }

    /// Sets what a run records: `time`, the id of an entity (of a species, for its amount), `[S]` for a
    /// concentration, `rateOf(x)`, `initial(x)`, or any other selection of the [`layout`](Self::layout).
    pub fn set_selections<S: AsRef<str>>(&mut self, selections: &[S]) -> Result<()> {
        let named = |name: &S| Ok((name.as_ref().to_owned(), self.select(name.as_ref())?));
        let named = selections.iter().map(named).collect::<Result<_>>()?;
        self.recording = Arc::new(OnceLock::from(Arc::new(Recording::of_selections(self, named))));
        Ok(())
    }

    /// Goes back to the default selections.
    pub fn reset_selections(&mut self) {
        self.recording = Arc::default();
    }

    /// Whether `selection` can be recorded.
    pub fn has_selection(&self, selection: &str) -> bool {
        self.select(selection).is_ok()
    }

    /// The unit of `selection`, if the model declares it.
    pub fn unit_of(&self, selection: &str) -> Result<Option<Unit>> {
        Ok(self.select(selection)?.reading().unit(self))
    }

    /// The value of `selection` at the time 0, with the model's own changes and before any event.
    pub fn loaded_value(&self, selection: &str) -> Result<f64> {
        Ok(self.compiled.code.evaluate(self, self.select(selection)?, [&self.loaded.slots; 2]))
    }

    /// Refuses a `target` that no change may set, with the reason.
    #[doc(hidden)]
    pub fn check_settable(&self, target: &str) -> Result<()> {
        parse_settable(target, self.symbols()).map(drop)
    }

    pub(crate) fn select(&self, text: &str) -> Result<Selection> {
        let selection = Selection::parse(text, self)?;
        match selection.reading().obstacle(self) {
            Some(obstacle) => Err(Error::definition(format!("`{text}` {obstacle}"))),
            None => Ok(selection),
        }
    }

    pub(crate) fn recording(&self) -> &Arc<Recording> {
        self.recording
            .get_or_init(|| Arc::new(Recording::of_selections(self, default_selections(self.symbols()))))
    }
}

fn default_selections(symbols: &Symbols) -> Vec<(String, Selection)> {
    let has_size = |compartment: usize| symbols[compartment].has_value;
    let columns = [
        (Kind::Species, Form::Extensive),
        (Kind::Species, Form::Concentration),
        (Kind::Parameter, Form::Extensive),
        (Kind::Reaction, Form::Extensive),
        (Kind::Compartment, Form::Extensive),
    ];
    let mut named = vec![("time".to_owned(), Selection::Time)];
    for (kind, form) in columns {
        let is_column =
            |&symbol: &usize| symbols[symbol].kind == kind && (kind != Kind::Compartment || has_size(symbol));
        let mut chosen: Vec<usize> = (0..symbols.len()).filter(is_column).collect();
        chosen.sort_by_key(|&symbol| kind == Kind::Species && !symbols[symbol].role.is_state());
        let targets = chosen.into_iter().map(|symbol| Target { symbol, form });
        named.extend(targets.map(|target| (name_of(target, symbols), Selection::Value(target))));
    }
    named
}
