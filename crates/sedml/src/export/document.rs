//! The tasks of an export as SED-ML Level 1 Version 4.

use kinetra_expr::{Ast, Operator};
use kinetra_sim::{EntityKind, Model};
use kinetra_units::Unit;
use rustc_hash::FxHashMap;

use super::column::Column;
use super::draft::{apply, symbol};
use super::ids::Ids;
use super::loops::Loop;
use super::mathml::math;
use super::plots::plots;
use super::task::Task;
use super::xml::{Element, element, number, paragraph};
use crate::kisao;

const AMOUNT: u32 = 836;
const CONCENTRATION: u32 = 838;

/// The file of a model in the archive.
pub(super) struct ModelFile<'a> {
    pub location: &'a str,
    pub namespace: &'a str,
}

pub(super) fn write(model: &Model, tasks: &[(&Task, ModelFile)]) -> String {
    let namespace = tasks[0].1.namespace;
    let mut writer = Writer { namespace, ..Writer::default() };
    // The reports name the files of a run, so they are the first to choose their ids.
    let reports: Vec<_> =
        tasks.iter().map(|it| writer.ids.fresh(it.0.name.as_deref().unwrap_or("report"))).collect();
    for ((task, file), report) in tasks.iter().zip(reports) {
        let prefix = if task.name.is_some() { format!("{report}_") } else { String::new() };
        (writer.prefix, writer.own_namespace) =
            (prefix, Some(file.namespace).filter(|own| *own != namespace));
        writer.add(model, task, file, &report);
    }
    element("sedML")
        .attribute("xmlns", "http://sed-ml.org/sed-ml/level1/version4")
        .attribute("xmlns:sbml", writer.namespace)
        .attribute("level", 1)
        .attribute("version", 4)
        .with_list("listOfModels", writer.models)
        .with_list("listOfSimulations", writer.simulations)
        .with_list("listOfTasks", writer.tasks)
        .with_list("listOfDataGenerators", writer.generators)
        .with_list("listOfOutputs", writer.outputs)
        .into_file()
}

#[derive(Default)]
struct Writer<'a> {
    /// Of SBML, as the root declares it.
    namespace: &'a str,
    /// That of the current task's model, if it is another.
    own_namespace: Option<&'a str>,
    /// Of the ids of the current task.
    prefix: String,
    ids: Ids,
    /// How many plots have asked for each.
    titles: FxHashMap<String, usize>,
    models: Vec<Element>,
    simulations: Vec<Element>,
    tasks: Vec<Element>,
    generators: Vec<Element>,
    outputs: Vec<Element>,
}

impl Writer<'_> {
    fn id(&mut self, wish: &str) -> String {
        self.ids.fresh(&format!("{}{wish}", self.prefix))
    }

    /// An element that points to `id` in the model, or to an attribute of it.
    fn pointing(&self, tag: &'static str, kind: EntityKind, id: &str, attribute: &str) -> Element {
        let path = match kind {
            EntityKind::Species => "listOfSpecies/sbml:species",
            EntityKind::Compartment => "listOfCompartments/sbml:compartment",
            EntityKind::Reaction => "listOfReactions/sbml:reaction",
            _ => "listOfParameters/sbml:parameter",
        };
        let target = format!("/sbml:sbml/sbml:model/sbml:{path}[@id='{id}']{attribute}");
        element(tag).optional("xmlns:sbml", self.own_namespace).attribute("target", target)
    }

    fn add(&mut self, model: &Model, task: &Task, file: &ModelFile, report: &str) {
        // These head the columns of a table, so they choose next.
        let columns: Vec<&Column> = task.coordinates.iter().chain(&task.columns).collect();
        let time_set = self.id("time");
        let data_sets: Vec<_> = columns.iter().map(|column| self.id(&data_set_name(column))).collect();

        let model_id = self.model(task, file, model.name());
        let mut task_id = self.time_course(task, &model_id);
        for repetition in task.loops.0.iter().rev() {
            task_id = self.repeated(repetition, &task_id, &model_id);
        }

        let clock = element("variable").attribute("symbol", "urn:sedml:symbol:time");
        let time = self.generator("time", "time", clock.attribute("taskReference", &task_id), task.shift);
        let mut sets = vec![data_set(&time_set, "time", model.time_unit(), &time)];
        let mut generators = Vec::new();
        for (column, set) in columns.into_iter().zip(data_sets) {
            let form = kisao::id_of(if column.is_concentration { CONCENTRATION } else { AMOUNT });
            let variable = (self.pointing("variable", column.kind, &column.id, ""))
                .optional("symbol", Some(form).filter(|_| column.kind == EntityKind::Species))
                .attribute("taskReference", &task_id);
            let generator = self.generator(&data_set_name(column), &column.label, variable, 0.0);
            sets.push(data_set(&set, &column.label, column.unit.as_ref(), &generator));
            generators.push(generator);
        }
        let report = element("report").attribute("id", report).optional("name", task.name.as_ref());
        self.outputs.push(report.with_list("listOfDataSets", sets));
        for (title, plot) in
            plots(model, task, &time, &generators[task.coordinates.len()..], |it| self.id(it))
        {
            // COPASI crashes on two plots of one name.
            let count = self.titles.entry(title.clone()).and_modify(|count| *count += 1).or_insert(1);
            self.outputs
                .push(plot.attribute("name", if *count == 1 { title } else { format!("{title} #{count}") }));
        }
    }

    fn model(&mut self, task: &Task, file: &ModelFile, name: Option<&str>) -> String {
        let id = self.id("model");
        let changes = task.changes.iter().map(|(parameter, value)| {
            let change = self.pointing("changeAttribute", EntityKind::Parameter, parameter, "/@value");
            change.attribute("newValue", number(*value))
        });
        let model = (element("model").attribute("id", &id).optional("name", name))
            .attribute("language", "urn:sedml:language:sbml")
            .attribute("source", file.location)
            .with_list("listOfChanges", changes);
        self.models.push(model);
        id
    }

    fn time_course(&mut self, task: &Task, model: &str) -> String {
        let (simulation, id) = (self.id("time_course"), self.id("task"));
        let course = (element("uniformTimeCourse").attribute("id", &simulation))
            .attribute("initialTime", number(task.start))
            .attribute("outputStartTime", number(task.grid.first))
            .attribute("outputEndTime", number(task.grid.last))
            .attribute("numberOfSteps", task.grid.steps);
        self.simulations.push(course.with(task.algorithm.element()));
        let plain = (element("task").attribute("id", &id).optional("name", task.name.as_ref()))
            .attribute("modelReference", model)
            .attribute("simulationReference", simulation);
        self.tasks.push(plain.with_list("notes", task.warnings.iter().map(|warning| paragraph(warning))));
        id
    }

    fn repeated(&mut self, Loop { size, ranges }: &Loop, inner: &str, model: &str) -> String {
        let (mut ids, mut elements, mut changes) = (Vec::new(), Vec::new(), Vec::new());
        for range in ranges {
            let id = self.id(&format!("values_of_{}", range.parameter));
            let values = range.values.iter().map(|&value| element("value").text(&number(value)));
            elements.push(element("vectorRange").attribute("id", &id).with_all(values));
            let change = self.pointing("setValue", EntityKind::Parameter, &range.parameter, "");
            changes.push(
                change.attribute("modelReference", model).attribute("range", &id).with(math(&symbol(&id))),
            );
            ids.push(id);
        }
        if ranges.is_empty() {
            ids.push(self.id("replicates"));
            let count =
                element("uniformRange").attribute("id", &ids[0]).attribute("start", 1).attribute("end", size);
            elements.push(count.attribute("numberOfSteps", size - 1).attribute("type", "linear"));
        }
        let id = self.id("scan");
        let task = (element("repeatedTask").attribute("id", &id).attribute("range", &ids[0]))
            .attribute("resetModel", true)
            .attribute("concatenate", false)
            .with_list("listOfRanges", elements)
            .with_list("listOfChanges", changes)
            .with_list("listOfSubTasks", [element("subTask").attribute("task", inner).attribute("order", 1)]);
        self.tasks.push(task);
        id
    }

    fn generator(&mut self, name: &str, label: &str, variable: Element, shift: f64) -> String {
        let (id, variable_id) = (self.id(&format!("data_{name}")), self.id(&format!("variable_{name}")));
        let read = symbol(&variable_id);
        let value = if shift == 0.0 { read } else { apply(Operator::Plus, read, Ast::Number(shift)) };
        let generator = element("dataGenerator").attribute("id", &id).attribute("name", label);
        let variables = [variable.attribute("id", variable_id)];
        self.generators.push(generator.with_list("listOfVariables", variables).with(math(&value)));
        id
    }
}

fn data_set_name(column: &Column) -> String {
    if column.is_concentration { format!("{}_concentration", column.id) } else { column.label.clone() }
}

fn data_set(id: &str, label: &str, unit: Option<&Unit>, generator: &str) -> Element {
    (element("dataSet").attribute("id", id).attribute("label", label))
        .optional("name", unit.map(|unit| format!("{label} ({unit})")))
        .attribute("dataReference", generator)
}
