//! The outputs of one SED-ML file, from the tasks that they need.

pub(crate) mod plot;
pub(crate) mod report;

use std::path::Path;
use std::rc::Rc;

use kinetra_sbml::xml::Source;
use kinetra_sim::{Error, ErrorKind, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::array::Array;
use crate::context::Context;
use crate::models::Models;
use crate::read::Document;
use crate::read::calculation::Variable;
use crate::read::outputs::{Output, PlotDefinition};
use crate::tasks::{self, Remarks};
use crate::{Outcome, math};
use plot::Plot;
use report::{DataSet, Report};

/// The values of the data generators that outputs read.
struct Generators<'d> {
    document: &'d Document,
    values: FxHashMap<&'d str, Result<Rc<Array>>>,
}

impl Generators<'_> {
    fn get(&self, id: &str) -> Result<&Array> {
        self.values[id].as_deref().map_err(Error::clone)
    }
}

/// A variable, by the id of its data generator and its own.
type VariableKey<'d> = (&'d str, &'d str);

pub(crate) struct Producer<'d> {
    pub file: &'d Path,
    pub document: &'d Document,
    pub context: &'d Context<'d>,
    pub outcome: &'d mut Outcome,
}

impl<'d> Producer<'d> {
    /// Only an interrupt is an error. All else that fails is entered in the outcome.
    pub fn produce(mut self, source: &'d Source) -> Result<()> {
        let document = self.document;
        let outputs = document.outputs.ids().filter_map(|id| document.outputs.get(id).ok());
        let mut seen = FxHashSet::default();
        let needed: Vec<&str> = outputs.flat_map(generators_of).filter(|id| seen.insert(*id)).collect();
        let mut variables = self.run_tasks(&needed, source)?;
        let mut generators = Generators { document, values: FxHashMap::default() };
        for id in needed {
            self.context.stop_if_requested()?;
            generators.values.insert(id, self.generate(id, &mut variables));
        }
        if document.outputs.ids().next().is_none() {
            self.warn("it has no outputs, so nothing was run; add a <report>");
        }
        for id in document.outputs.ids() {
            match document.outputs.get(id) {
                Ok(Output::Report(sets)) => self.report(id, sets, &generators),
                Ok(Output::Plot(definition)) => self.plot(id, definition, &generators),
                Ok(Output::Figure) => {
                    self.warn(format!("the figure `{id}` is not laid out; each plot has its own file"))
                }
                Err(error) => self.fail(format!("the output `{id}`: {error}")),
            }
        }
        Ok(())
    }

    fn run_tasks(
        &mut self,
        generators: &[&'d str],
        source: &'d Source,
    ) -> Result<FxHashMap<VariableKey<'d>, Result<Array>>> {
        let (document, context) = (self.document, self.context);
        let mut wanted: FxHashMap<&str, Vec<(&str, &Variable)>> = FxHashMap::default();
        for &id in generators {
            for variable in document.generators.get(id).iter().flat_map(|it| &it.calculation.variables) {
                wanted.entry(variable.task.as_deref().unwrap_or_default()).or_default().push((id, variable));
            }
        }
        let (mut models, mut values) = (Models::new(document, source, context), FxHashMap::default());
        for id in document.tasks.ids() {
            let Some(wanted) = wanted.get(id) else {
                if let Err(error) = document.tasks.get(id) {
                    self.fail(format!("the task `{id}`: {error}"));
                }
                continue;
            };
            let variables: Vec<&Variable> = wanted.iter().map(|it| it.1).collect();
            let mut remarks = Remarks::default();
            let arrays = match tasks::run(id, &variables, (document, &mut models, context), &mut remarks) {
                Ok(arrays) => arrays,
                Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
                Err(error) => {
                    self.fail(format!("the task `{id}`: {error}"));
                    vec![Err(Error::definition(format!("the task `{id}` has failed"))); variables.len()]
                }
            };
            values.extend(
                wanted.iter().map(|(generator, variable)| (*generator, variable.id.as_str())).zip(arrays),
            );
            remarks
                .substitutions
                .iter()
                .for_each(|it| Outcome::enter(&mut self.outcome.substitutions, self.file, it));
            remarks.warnings.iter().for_each(|warning| self.warn(format!("the task `{id}`: {warning}")));
            self.outcome.seed =
                self.outcome.seed.or(remarks.took_seed.then_some(context.options.settings.seed));
        }
        models.warnings.iter().for_each(|(id, warning)| self.warn(format!("the model `{id}`: {warning}")));
        Ok(values)
    }

    fn generate(
        &self,
        id: &'d str,
        variables: &mut FxHashMap<VariableKey<'d>, Result<Array>>,
    ) -> Result<Rc<Array>> {
        let calculation = &self.document.generators.get(id)?.calculation;
        let mut values = Vec::new();
        for Variable { id: name, task, address, .. } in &calculation.variables {
            let array = variables.remove(&(id, name.as_str())).unwrap_or_else(|| {
                let cause = match (task, address.fragment()) {
                    (Some(task), _) => {
                        self.document.tasks.get(task).map(|_| "shares its id with another; rename it")?
                    }
                    (None, Some(_)) => "is from a data file, and those are not supported",
                    (None, None) => "has no taskReference; add it",
                };
                Err(Error::definition(format!("the variable `{name}` {cause}")))
            });
            values.push((name.as_str(), Rc::new(array?)));
        }
        math::evaluate(calculation, &values)
    }

    fn report(&mut self, id: &str, sets: &[(String, String, String)], generators: &Generators) {
        let evaluate = |(id, label, generator): &(String, String, String)| {
            let Array { shape, cells } = generators.get(generator)?.clone();
            Ok(DataSet { id: id.clone(), label: label.clone(), shape, values: cells })
        };
        let parts = sets.iter().map(|set| (set.0.as_str(), evaluate(set)));
        if let Some(data_sets) = self.keep_successes(&format!("the report `{id}`"), parts) {
            self.outcome.reports.push(Report { file: self.file.to_owned(), id: id.to_owned(), data_sets });
        }
    }

    fn plot(&mut self, id: &str, definition: &PlotDefinition, generators: &Generators) {
        let parts = definition.curves.iter().map(|curve| (curve.y.as_str(), curve.evaluate(generators)));
        if let Some(curves) = self.keep_successes(&format!("the plot `{id}`"), parts) {
            let &PlotDefinition { ref title, ref axes, has_legend, size, .. } = definition;
            let (file, id, title, axes) = (self.file.to_owned(), id.to_owned(), title.clone(), axes.clone());
            self.outcome.plots.push(Plot { file, id, title, axes, has_legend, size, curves });
        }
    }

    /// Enters a failure for each cause. `None` if no part is left.
    fn keep_successes<'p, T>(
        &mut self,
        output: &str,
        parts: impl Iterator<Item = (&'p str, Result<T>)>,
    ) -> Option<Vec<T>> {
        let (mut kept, mut lost) = (Vec::new(), Vec::<(Error, &str, usize)>::new());
        for (name, part) in parts {
            match part {
                Ok(part) => kept.push(part),
                Err(error) => match lost.iter_mut().find(|it| it.0 == error) {
                    Some(same) => same.2 += 1,
                    None => lost.push((error, name, 0)),
                },
            }
        }
        for (error, first, more) in &lost {
            let more = if *more > 0 { format!(" and {more} more") } else { String::new() };
            self.fail(format!("{output} lacks `{first}`{more}: {error}"));
        }
        if kept.is_empty() && lost.is_empty() {
            self.warn(format!("{output} is empty"));
        }
        (!kept.is_empty()).then_some(kept)
    }

    fn warn(&mut self, message: impl AsRef<str>) {
        Outcome::enter(&mut self.outcome.warnings, self.file, message.as_ref());
    }

    fn fail(&mut self, message: String) {
        Outcome::enter(&mut self.outcome.failures, self.file, &message);
    }
}

fn generators_of(output: &Output) -> Vec<&str> {
    match output {
        Output::Report(sets) => sets.iter().map(|set| set.2.as_str()).collect(),
        Output::Plot(plot) => plot.curves.iter().flat_map(|curve| curve.data().flatten()).collect(),
        Output::Figure => Vec::new(),
    }
}
