//! The runs of a task, which are made as late as possible and then in batches.

use std::collections::BTreeMap;
use std::rc::Rc;

use kinetra_sim::{Error, Handover, Method, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use super::batch::{Batch, Finished, Point};
use super::stage::Stage;
use crate::context::Context;
use crate::models::{ChangedModel, Selection};
use crate::read::calculation::Variable;
use crate::read::simulations::Span;

/// The runs of a scan tend to repeat a warning with other numbers.
const MOST_WARNINGS: usize = 10;

#[derive(Clone)]
pub(super) struct Setting {
    pub selection: Selection,
    pub value: f64,
}

/// Where a model stands between two runs.
#[derive(Clone, Default)]
pub(super) struct State {
    /// The run that has left it there; `None` before the first.
    last_run: Option<usize>,
    clock: f64,
    /// What was set since.
    settings: Vec<Setting>,
}

impl State {
    pub fn set(&mut self, setting: Setting) {
        self.settings.retain(|earlier| earlier.selection.entity != setting.selection.entity);
        self.settings.push(setting);
    }
}

struct Run {
    stage: Rc<Stage>,
    start: State,
    /// Of the open tasks, for a message.
    iterations: Vec<usize>,
    /// How many runs lead up to it.
    depth: usize,
    is_continued: bool,
    /// By row, then column of the stage.
    rows: Vec<f64>,
    /// The state and the events at its end, while a run may go on from there.
    end: Option<(Vec<f64>, Handover)>,
}

pub(super) struct Queue<'d> {
    pub context: &'d Context<'d>,
    runs: Vec<Run>,
    /// The runs from here on wait.
    made: usize,
    pub warnings: Vec<String>,
}

impl<'d> Queue<'d> {
    pub fn new(context: &'d Context<'d>) -> Self {
        Self { context, runs: Vec::new(), made: 0, warnings: Vec::new() }
    }

    /// Adds a run from `state`, and moves that to its end. Returns its index.
    pub fn push(&mut self, stage: &Rc<Stage>, state: &mut State, iterations: &[usize]) -> usize {
        let mut start = std::mem::take(state);
        (start.clock, state.clock) = match stage.span {
            Span::Course { initial, last, .. } => (initial, last),
            Span::Step(step) => (start.clock, start.clock + step),
            Span::Steady => (start.clock, start.clock),
        };
        let depth = start.last_run.map_or(0, |last| {
            self.runs[last].is_continued = true;
            self.runs[last].depth + 1
        });
        let (stage, iterations) = (stage.clone(), iterations.to_vec());
        self.runs.push(Run {
            stage,
            start,
            iterations,
            depth,
            is_continued: false,
            rows: Vec::new(),
            end: None,
        });
        *state.last_run.insert(self.runs.len() - 1)
    }

    /// The value of `selection` in `state`. Runs may later go on from any of the `open` states.
    pub fn read<'s>(
        &mut self,
        source: &Rc<ChangedModel>,
        state: &State,
        selection: &Selection,
        open: impl Iterator<Item = &'s State>,
    ) -> Result<f64> {
        let Some(last) = state.last_run else {
            let mut model = source.model()?.clone();
            model.set_changes(
                state.settings.iter().map(|it| (it.selection.text.clone(), it.value.into())).collect(),
            )?;
            return Ok(model.loaded_value(&selection.text)? * selection.factor);
        };
        open.filter_map(|state| state.last_run).for_each(|run| self.runs[run].is_continued = true);
        self.flush()?;
        // A run of no length gives rules and rates their values.
        let mut settings = self.runs[last].stage.settings.clone();
        settings.method = Method::Auto;
        let selections = vec![Some(Ok(selection.clone()))];
        let stage = Stage::new(
            (source.clone(), source.model()?.clone()),
            Span::Step(0.0),
            settings,
            selections,
            self.context.options,
        )?;
        let (batch, values) = self.prepare(&stage, state, false)?;
        let finished = batch.run(&stage, &[Point { stream: 0, values }], self.context)?.swap_remove(0)?;
        Ok(finished.rows[stage.width() - 1] * selection.factor)
    }

    /// Makes the runs that wait, each after the one that it goes on from.
    pub fn flush(&mut self) -> Result<()> {
        let mut waves: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        (self.made..self.runs.len())
            .for_each(|index| waves.entry(self.runs[index].depth).or_default().push(index));
        self.made = self.runs.len();
        for wave in waves.into_values() {
            let (mut batches, mut positions) = (Vec::<(Batch, Vec<Point>)>::new(), FxHashMap::default());
            for index in wave {
                let run = &self.runs[index];
                let (batch, values) = self.prepare(&run.stage, &run.start, run.is_continued)?;
                let position = *positions.entry((Rc::as_ptr(&run.stage), batch)).or_insert_with_key(|key| {
                    batches.push((key.1.clone(), Vec::new()));
                    batches.len() - 1
                });
                batches[position].1.push(Point { stream: index, values });
                if let Some(last) = run.start.last_run {
                    self.runs[last].end = None;
                }
            }
            for (batch, points) in batches {
                let outcomes = batch.run(&self.runs[points[0].stream].stage, &points, self.context)?;
                points
                    .iter()
                    .zip(outcomes)
                    .try_for_each(|(point, outcome)| self.conclude(point.stream, outcome))?;
            }
        }
        Ok(())
    }

    /// What is set in a model that has not run precedes its initialization. Later it is a change at the start.
    fn prepare(&self, stage: &Stage, start: &State, keeps_state: bool) -> Result<(Batch, Vec<f64>)> {
        let set = start.settings.iter().map(|it| it.selection.text.clone()).collect();
        let mut batch = Batch { start: start.clock.to_bits(), keeps_state, ..Batch::default() };
        let mut values = Vec::new();
        if let Some(last) = start.last_run.map(|last| &self.runs[last]) {
            let (state, handover) = last.end.as_ref().expect("a run that is continued keeps its end");
            let names = &stage.with_state()?.selections()[stage.width()..];
            // What the file makes infinite or leaves undefined starts like that again.
            let carried = names.iter().zip(state).filter(|(_, value)| value.is_finite());
            (batch.initial, values) = carried.map(|(name, value)| (name.clone(), *value)).unzip();
            (batch.changed, batch.handover) = (set, Some(handover.clone()));
        } else {
            batch.initial = set;
        }
        values.extend(start.settings.iter().map(|it| it.value));
        Ok((batch, values))
    }

    fn conclude(&mut self, index: usize, outcome: Result<Finished>) -> Result<()> {
        let run = &mut self.runs[index];
        let Finished { rows, end, warnings } = outcome.map_err(|error| match &run.iterations[..] {
            [] => error,
            iterations => {
                let numbers: Vec<String> = iterations.iter().map(|it| (it + 1).to_string()).collect();
                let set =
                    run.start.settings.iter().map(|it| format!(", `{}` = {}", it.selection.text, it.value));
                error.within(format_args!("repeat {}{}", numbers.join("."), set.collect::<String>()))
            }
        })?;
        (run.rows, run.end) = (rows, run.is_continued.then_some(end));
        for warning in warnings {
            if self.warnings.len() < MOST_WARNINGS && !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        Ok(())
    }

    /// Fails unless some run has `variable`, which is the one at `column`.
    pub fn require_column(&self, column: usize, variable: &Variable) -> Result<()> {
        let mut seen = FxHashSet::default();
        let stages = self.runs.iter().map(|run| &run.stage).filter(|stage| seen.insert(Rc::as_ptr(stage)));
        let found: Vec<_> = stages.filter_map(|stage| stage.columns[column].clone()).collect();
        let best = found.iter().find(|it| it.is_ok()).or(found.first()).cloned();
        let model = variable.model.as_deref().unwrap_or_default();
        let unused =
            || Error::definition(format!("its task does not run the model `{model}`; correct the reference"));
        best.ok_or_else(unused)?.map(drop)
    }

    /// The rows of a variable in a run; holes if its model lacks the variable.
    pub fn column(&self, run: usize, variable: usize) -> Vec<Option<f64>> {
        let Run { stage, rows, .. } = &self.runs[run];
        let column = stage.columns[variable].as_ref().and_then(|column| column.as_ref().ok());
        rows.chunks(stage.width()).map(|row| column.map(|&(column, factor)| row[column] * factor)).collect()
    }
}
