//! A model with a simulation: all that the runs of one task share.

use std::cell::OnceCell;
use std::rc::Rc;

use kinetra_sim::{Model, Result, Settings};

use crate::Options;
use crate::models::{ChangedModel, Selection};
use crate::read::simulations::Span;

pub(super) struct Stage {
    source: Rc<ChangedModel>,
    pub span: Span,
    pub settings: Settings,
    /// For each variable its column and a factor, or why the model lacks it. `None` if it is of another model.
    pub columns: Vec<Option<Result<(usize, f64)>>>,
    /// Records the columns.
    pub plain: Model,
    /// Records the state after them.
    with_state: OnceCell<Model>,
}

impl Stage {
    pub fn new(
        (source, mut plain): (Rc<ChangedModel>, Model),
        span: Span,
        settings: Settings,
        selections: Vec<Option<Result<Selection>>>,
        options: &Options,
    ) -> Result<Self> {
        let mut names = vec!["time".to_owned()];
        let mut column = |selection: Selection| {
            let known = names.iter().position(|name| *name == selection.text);
            let column = known.unwrap_or(names.len());
            names.extend(known.is_none().then_some(selection.text));
            (column, selection.factor)
        };
        let columns = selections.into_iter().map(|it| it.map(|it| it.map(&mut column))).collect();
        if let Some(attach) = options.attach_origin.as_ref().filter(|_| settings.engine.is_some()) {
            plain = attach(plain, source.text())?;
        }
        plain.set_selections(&names)?;
        Ok(Self { source, span, settings, columns, plain, with_state: OnceCell::new() })
    }

    /// The model for a run that another goes on from.
    pub fn with_state(&self) -> Result<&Model> {
        if let Some(model) = self.with_state.get() {
            return Ok(model);
        }
        let mut model = self.plain.clone();
        model.set_selections(&[self.plain.selections(), &self.source.state()?].concat())?;
        Ok(self.with_state.get_or_init(|| model))
    }

    /// How many columns come before the state.
    pub fn width(&self) -> usize {
        self.plain.selections().len()
    }
}
