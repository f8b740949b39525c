//! A task with all of its references resolved, so that a fault shows before anything runs.

use std::collections::BTreeSet;
use std::rc::Rc;

use kinetra_sim::{Error, Result};
use rustc_hash::FxHashMap;

use super::Remarks;
use super::choice::{choose, is_stochastic};
use super::stage::Stage;
use crate::array::{MAX_CELLS, too_many_values};
use crate::context::Context;
use crate::models::{ChangedModel, Models, Selection};
use crate::read::Document;
use crate::read::calculation::{Calculation, Variable};
use crate::read::tasks::{Range, RepeatedTask, SetValue, Task};

const MAX_RUNS: usize = 1_000_000;
const MAX_NESTING: usize = 32;
/// From this version on, a file can ask for an amount or a concentration. The tools of earlier ones report
/// concentrations of an ODE, and so do the results that were published with them.
const VERSION_OF_MEASURES: usize = 4;

pub(super) struct Step<'d> {
    pub id: &'d str,
    pub action: Action<'d>,
    /// All that it runs or changes.
    pub models: BTreeSet<&'d str>,
    runs: usize,
    values: usize,
}

pub(super) enum Action<'d> {
    Run(&'d str, Rc<Stage>),
    Repeat(Repetition<'d>),
}

pub(super) struct Repetition<'d> {
    pub task: &'d RepeatedTask,
    /// By range, what a functional one reads.
    pub range_inputs: Vec<Vec<Input<'d>>>,
    pub changes: Vec<Setter<'d>>,
    pub subtasks: Vec<(Vec<Setter<'d>>, Rc<Step<'d>>)>,
}

pub(super) struct Setter<'d> {
    pub target: ModelValue<'d>,
    pub calculation: &'d Calculation,
    pub inputs: Vec<Input<'d>>,
}

/// A variable of a change or a range, by its id.
pub(super) enum Input<'d> {
    Range(&'d str, &'d str),
    Model(&'d str, ModelValue<'d>),
}

pub(super) struct ModelValue<'d> {
    pub model_id: &'d str,
    pub model: Rc<ChangedModel>,
    pub selection: Selection,
}

pub(super) struct Planner<'p, 'd> {
    document: &'d Document,
    models: &'p mut Models<'d>,
    context: &'d Context<'d>,
    variables: &'p [&'d Variable],
    remarks: &'p mut Remarks,
    planned: FxHashMap<&'d str, Rc<Step<'d>>>,
    /// The tasks that wait for a subtask, the outermost first.
    open: Vec<&'d str>,
}

impl<'p, 'd> Planner<'p, 'd> {
    pub fn new(
        document: &'d Document,
        models: &'p mut Models<'d>,
        context: &'d Context<'d>,
        variables: &'p [&'d Variable],
        remarks: &'p mut Remarks,
    ) -> Self {
        Self {
            document,
            models,
            context,
            variables,
            remarks,
            planned: FxHashMap::default(),
            open: Vec::new(),
        }
    }

    pub fn plan(&mut self, id: &'d str) -> Result<Rc<Step<'d>>> {
        if let Some(step) = self.planned.get(id) {
            return Ok(step.clone());
        } else if self.open.contains(&id) {
            return Err(Error::definition(format!("`{id}` is a subtask of itself; break the circle")));
        } else if self.open.len() >= MAX_NESTING {
            return Err(Error::definition(format!(
                "tasks are nested more than {MAX_NESTING} deep; use fewer"
            )));
        }
        self.open.push(id);
        let step = Rc::new(match self.document.tasks.get(id)? {
            Task::Single { model, simulation } => self.single(id, model, simulation)?,
            Task::Repeated(task) => self.repeated(id, task)?,
        });
        self.open.pop();
        if step.runs > MAX_RUNS {
            return Err(Error::definition(format!("it has more than {MAX_RUNS} runs; shorten its ranges")));
        } else if step.values > MAX_CELLS {
            return Err(too_many_values());
        }
        self.planned.insert(id, step.clone());
        Ok(step)
    }

    fn single(&mut self, id: &'d str, model_id: &'d str, simulation_id: &str) -> Result<Step<'d>> {
        let (model, simulation) = (self.models.get(model_id)?, self.document.simulations.get(simulation_id)?);
        let position = self.document.tasks.position(self.open[0]).unwrap_or(0);
        let place = format!("the simulation `{simulation_id}`");
        let choice = choose(simulation, model.model()?, position, self.context.options)
            .map_err(|it| it.within(&place))?;
        self.remarks.substitutions.extend(choice.substitutions.iter().map(|it| format!("{place}: {it}")));
        self.remarks
            .warnings
            .extend(model.model()?.warnings().iter().map(|it| format!("the model `{model_id}`: {it}")));
        self.remarks.took_seed |= choice.takes_seed;

        let (compiled, corrected) = match choice.settings.method.is_stochastic() {
            true => model.with_both_directions()?,
            false => (model.model()?.clone(), Vec::new()),
        };
        if !corrected.is_empty() {
            self.remarks.substitutions.push(format!(
                "the model `{model_id}`: irreversible reactions whose laws have a way back fire both ways: `{}`",
                corrected.join("`, `")
            ));
        }

        let prefers_concentrations =
            self.document.version < VERSION_OF_MEASURES && !is_stochastic(simulation);
        // In a task of one model, a variable can mean no other.
        let is_own =
            |it: &Variable| self.open.len() == 1 || it.model.as_ref().is_none_or(|it| it == model_id);
        let selections =
            model.select_each(self.variables.iter().map(|it| &it.address), prefers_concentrations)?;
        if selections.iter().flatten().any(|it| it.is_converted) {
            self.remarks.substitutions.push(format!(
                "the model `{model_id}`: species that its math reads as amounts are reported as concentrations, \
                 as is usual before Version {VERSION_OF_MEASURES}"
            ));
        }
        let selections = self.variables.iter().zip(selections).map(|(it, found)| is_own(it).then_some(found));
        let stage = Stage::new(
            (model, compiled),
            simulation.span,
            choice.settings,
            selections.collect(),
            self.context.options,
        )?;
        let values = simulation.span.rows().saturating_mul(self.variables.len());
        Ok(Step {
            id,
            action: Action::Run(model_id, Rc::new(stage)),
            models: [model_id].into(),
            runs: 1,
            values,
        })
    }

    fn repeated(&mut self, id: &'d str, task: &'d RepeatedTask) -> Result<Step<'d>> {
        let mut subtasks = Vec::new();
        for (subtask, changes) in &task.subtasks {
            let step =
                self.plan(subtask).map_err(|error| error.within(format_args!("the subtask `{subtask}`")))?;
            subtasks.push((self.setters(changes)?, step));
        }
        let changes = self.setters(&task.changes)?;
        let steps = || subtasks.iter().map(|it| &it.1);
        let mut models: BTreeSet<&str> = steps().flat_map(|step| &step.models).copied().collect();
        let only_model = models.first().copied().filter(|_| models.len() == 1);
        models
            .extend(changes.iter().chain(subtasks.iter().flat_map(|it| &it.0)).map(|it| it.target.model_id));
        let total =
            |of: fn(&Step) -> usize| steps().map(|it| of(it)).sum::<usize>().saturating_mul(task.iterations);
        let (runs, values) = (total(|step| step.runs), total(|step| step.values));
        let inputs = |(_, range): &'d (String, Range)| match range {
            Range::Functional(calculation) => self.inputs(calculation, only_model),
            _ => Ok(Vec::new()),
        };
        let range_inputs = task.ranges.iter().map(inputs).collect::<Result<_>>()?;
        let action = Action::Repeat(Repetition { task, range_inputs, changes, subtasks });
        Ok(Step { id, action, models, runs, values })
    }

    fn setters(&mut self, changes: &'d [SetValue]) -> Result<Vec<Setter<'d>>> {
        let setter = |SetValue { model: model_id, address, calculation }: &'d SetValue| {
            let model = self.models.get(model_id)?;
            let selection = model.select(address)?;
            if address.target.is_none() {
                return Err(Error::definition("the time cannot be set; give a simulation its initialTime"));
            }
            model.model()?.check_settable(&selection.text)?;
            let inputs = self.inputs(calculation, Some(model_id))?;
            Ok(Setter { target: ModelValue { model_id, model, selection }, calculation, inputs })
        };
        changes.iter().map(setter).collect()
    }

    fn inputs(
        &mut self,
        calculation: &'d Calculation,
        usual_model: Option<&'d str>,
    ) -> Result<Vec<Input<'d>>> {
        let input = |variable @ Variable { id, address, .. }: &'d Variable| {
            if let Some(range) = address.fragment() {
                return Ok(Input::Range(id, range));
            }
            let missing = || Error::definition(format!("the variable `{id}` needs a modelReference; add it"));
            let model_id = variable.model.as_deref().or(usual_model).ok_or_else(missing)?;
            let model = self.models.get(model_id)?;
            Ok(Input::Model(id, ModelValue { model_id, selection: model.select(address)?, model }))
        };
        calculation.variables.iter().map(input).collect()
    }
}
