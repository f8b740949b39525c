//! Running a task.
//!
//! A task is checked against its models and becomes a tree of steps. That is unrolled into runs, each of which
//! starts afresh or goes on from another. Runs wait until a value is needed, so that like ones share lanes and threads.

mod batch;
mod choice;
mod queue;
mod stage;
mod steps;
mod unroll;

use kinetra_sim::{Error, Result};

use crate::array::Array;
use crate::context::Context;
use crate::models::Models;
use crate::read::Document;
use crate::read::calculation::Variable;
use queue::Queue;
use steps::Planner;
use unroll::{Trace, Unroller};

/// What is to be said of a task beside its values.
#[derive(Default)]
pub(crate) struct Remarks {
    pub substitutions: Vec<String>,
    pub warnings: Vec<String>,
    /// Whether a random run has taken the seed of the options.
    pub took_seed: bool,
}

/// Runs the task `id` and returns the values of each of `variables`.
pub(crate) fn run<'d>(
    id: &'d str,
    variables: &[&'d Variable],
    (document, models, context): (&'d Document, &mut Models<'d>, &'d Context<'d>),
    remarks: &mut Remarks,
) -> Result<Vec<Result<Array>>> {
    let step = Planner::new(document, models, context, variables, remarks).plan(id)?;
    let mut unroller = Unroller::new(Queue::new(context), document.version);
    let trace = unroller.unroll(&step)?;
    let queue = unroller.finish()?;
    remarks.warnings.extend_from_slice(&queue.warnings);
    let values = |(column, variable)| values_of(column, variable, &trace, &queue);
    Ok(variables.iter().copied().enumerate().map(values).collect())
}

fn values_of(column: usize, variable: &Variable, trace: &Trace, queue: &Queue) -> Result<Array> {
    queue.require_column(column, variable)?;
    let Some(statistic) = variable.statistic else { return gather(trace, column, queue, true) };
    let array = gather(trace, column, queue, false)?;
    let mut reduced = Vec::new();
    for task in &variable.applied {
        let axis = trace.axis_from_back(task).ok_or_else(|| {
            Error::definition(format!(
                "the applied dimension `{task}` is none of its tasks; name one of them"
            ))
        })?;
        reduced.push(array.shape.len() - 1 - axis);
    }
    Ok(array.reduce(statistic, |axis| reduced.is_empty() || reduced.contains(&axis)))
}

/// A repeated task adds an axis for its iterations and one for its subtasks, unless it concatenates them.
fn gather(trace: &Trace, column: usize, queue: &Queue, may_concatenate: bool) -> Result<Array> {
    match trace {
        Trace::Run { index, .. } => Ok(Array::row(queue.column(*index, column))),
        Trace::Repeated { task, parts, .. } => {
            let parts = parts.iter().map(|part| gather(part, column, queue, may_concatenate));
            let parts = parts.collect::<Result<Vec<_>>>()?;
            match task.concatenates && may_concatenate {
                true => Ok(Array::concatenate(&parts)),
                false => Array::stack(&parts, &[task.iterations, task.subtasks.len()]),
            }
        }
    }
}
