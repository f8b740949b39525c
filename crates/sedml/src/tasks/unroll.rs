//! The order of resets, changes and runs in a task, and the state that each model is in between them.

use kinetra_sim::{Error, Result};
use rustc_hash::FxHashMap;

use super::queue::{Queue, Setting, State};
use super::steps::{Action, Input, ModelValue, Repetition, Setter, Step};
use crate::math::evaluate_number;
use crate::read::tasks::RepeatedTask;

/// From this version on, a functional range reads the models once, before the first iteration.
const VERSION_OF_FIXED_RANGES: usize = 4;

/// Which runs a task has made.
pub(super) enum Trace<'d> {
    Run {
        id: &'d str,
        index: usize,
    },
    /// The parts are by iteration, then subtask.
    Repeated {
        id: &'d str,
        task: &'d RepeatedTask,
        parts: Vec<Trace<'d>>,
    },
}

impl Trace<'_> {
    fn rank(&self) -> usize {
        match self {
            Trace::Run { .. } => 1,
            Trace::Repeated { task, parts, .. } => {
                2 + parts[..task.subtasks.len()].iter().map(Trace::rank).max().unwrap_or(0)
            }
        }
    }

    /// The axis of the rows of a task, or of the iterations of a repeated one.
    pub fn axis_from_back(&self, wanted: &str) -> Option<usize> {
        match self {
            Trace::Run { id, .. } | Trace::Repeated { id, .. } if *id == wanted => Some(self.rank() - 1),
            Trace::Run { .. } => None,
            Trace::Repeated { task, parts, .. } => {
                parts[..task.subtasks.len()].iter().find_map(|part| part.axis_from_back(wanted))
            }
        }
    }
}

pub(super) struct Unroller<'d> {
    queue: Queue<'d>,
    version: usize,
    /// A model that is not here is as the file defines it.
    states: FxHashMap<&'d str, State>,
    /// The present values of the ranges of the open tasks.
    ranges: Vec<(&'d str, f64)>,
    /// What the open tasks have set in their present iterations. The reset of an inner task keeps it.
    inherited: Vec<(&'d str, Setting)>,
    /// The present iteration of each open task.
    iterations: Vec<usize>,
}

impl<'d> Unroller<'d> {
    pub fn new(queue: Queue<'d>, version: usize) -> Self {
        let (states, ranges, inherited, iterations) = Default::default();
        Self { queue, version, states, ranges, inherited, iterations }
    }

    pub fn finish(mut self) -> Result<Queue<'d>> {
        self.queue.flush()?;
        Ok(self.queue)
    }

    pub fn unroll(&mut self, step: &Step<'d>) -> Result<Trace<'d>> {
        match &step.action {
            Action::Run(model, stage) => {
                let index = self.queue.push(stage, self.states.entry(model).or_default(), &self.iterations);
                Ok(Trace::Run { id: step.id, index })
            }
            Action::Repeat(repetition) => {
                let (mut parts, mut first_readings) = (Vec::new(), Vec::new());
                for iteration in 0..repetition.task.iterations {
                    self.queue.context.stop_if_requested()?;
                    if repetition.task.resets {
                        step.models.iter().for_each(|model| self.reset(model));
                    }
                    let (ranges, inherited) = (self.ranges.len(), self.inherited.len());
                    self.iterations.push(iteration);
                    self.enter_ranges(repetition, iteration, &mut first_readings)?;
                    self.iterate(repetition, &mut parts)?;
                    self.iterations.pop();
                    self.ranges.truncate(ranges);
                    self.inherited.truncate(inherited);
                }
                Ok(Trace::Repeated { id: step.id, task: repetition.task, parts })
            }
        }
    }

    fn reset(&mut self, model: &'d str) {
        let mut state = State::default();
        self.inherited.iter().filter(|it| it.0 == model).for_each(|it| state.set(it.1.clone()));
        self.states.insert(model, state);
    }

    fn enter_ranges(
        &mut self,
        repetition: &Repetition<'d>,
        iteration: usize,
        readings: &mut Vec<Vec<(&'d str, f64)>>,
    ) -> Result<()> {
        if iteration == 0 || self.version < VERSION_OF_FIXED_RANGES {
            *readings =
                repetition.range_inputs.iter().map(|it| self.read_models(it)).collect::<Result<_>>()?;
        }
        for (index, (id, range)) in repetition.task.ranges.iter().enumerate() {
            let value = range.value(iteration).or_else(|calculation| {
                evaluate_number(calculation, &self.scope(&repetition.range_inputs[index], &readings[index])?)
            });
            self.ranges.push((id, value.map_err(|error| error.within(format_args!("the range `{id}`")))?));
        }
        Ok(())
    }

    fn iterate(&mut self, repetition: &Repetition<'d>, parts: &mut Vec<Trace<'d>>) -> Result<()> {
        repetition.changes.iter().try_for_each(|setter| self.set(setter))?;
        for (changes, step) in &repetition.subtasks {
            let inherited = self.inherited.len();
            changes.iter().try_for_each(|setter| self.set(setter))?;
            parts.push(self.unroll(step)?);
            self.inherited.truncate(inherited);
        }
        Ok(())
    }

    fn set(&mut self, Setter { target, calculation, inputs }: &Setter<'d>) -> Result<()> {
        let (readings, selection) = (self.read_models(inputs)?, &target.selection);
        let place = |error: Error| error.within(format_args!("the value for `{}`", selection.text));
        let value =
            evaluate_number(calculation, &self.scope(inputs, &readings).map_err(place)?).map_err(place)?;
        if !value.is_finite() {
            return Err(place(Error::definition(format!("the math gives {value}; check its variables"))));
        }
        let setting = Setting { selection: selection.clone(), value: value / selection.factor };
        self.states.entry(target.model_id).or_default().set(setting.clone());
        self.inherited.push((target.model_id, setting));
        Ok(())
    }

    /// The present values of the variables that are of a model.
    fn read_models(&mut self, inputs: &[Input<'d>]) -> Result<Vec<(&'d str, f64)>> {
        let mut values = Vec::new();
        for input in inputs {
            if let Input::Model(id, ModelValue { model_id, model, selection }) = input {
                let state = self.states.entry(model_id).or_default().clone();
                values.push((*id, self.queue.read(model, &state, selection, self.states.values())?));
            }
        }
        Ok(values)
    }

    /// All that a calculation can read by name.
    fn scope(&self, inputs: &[Input<'d>], readings: &[(&'d str, f64)]) -> Result<Vec<(&'d str, f64)>> {
        let mut scope = [&self.ranges, readings].concat();
        for input in inputs {
            if let &Input::Range(id, range) = input {
                let missing =
                    || Error::definition(format!("there is no range `{range}`; correct the target"));
                scope.push((id, self.ranges.iter().rfind(|it| it.0 == range).ok_or_else(missing)?.1));
            }
        }
        Ok(scope)
    }
}
