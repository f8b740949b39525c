//! The models of a file: read from their sources, changed as XML, and compiled once.

mod directions;
mod edit;
mod selection;
pub(crate) mod snippet;
mod xpath;

use std::cell::OnceCell;
use std::rc::Rc;

use kinetra_sbml::xml::{File, Source, read_model};
use kinetra_sim::{Entity, Error, Model, NamedVariables, Result};
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::math::evaluate_number;
use crate::read::Document;
use crate::read::calculation::{Address, Calculation};
use crate::read::models::{Edit, ModelChange};
use selection::Selector;
pub(crate) use selection::{Selection, spell};
use xpath::XPath;

/// How many models may build on each other.
const MAX_DEPTH: usize = 200;

/// SBML, which is compiled when that is first needed.
pub(crate) struct ChangedModel {
    source: Source,
    compiled: OnceCell<Result<(Model, FxHashMap<String, Entity>)>>,
}

impl ChangedModel {
    fn new(source: Source) -> Rc<Self> {
        Rc::new(Self { source, compiled: OnceCell::new() })
    }

    fn compiled(&self) -> Result<&(Model, FxHashMap<String, Entity>)> {
        let compile = || {
            let model = Model::from_document(&read_model(&self.source)?)?;
            let entities = model.entities().into_iter().map(|it| (it.id.clone(), it)).collect();
            Ok((model, entities))
        };
        self.compiled.get_or_init(compile).as_ref().map_err(Error::clone)
    }

    pub fn model(&self) -> Result<&Model> {
        Ok(&self.compiled()?.0)
    }

    /// For a stochastic run, with the ids of the reactions that it takes as reversible against the file.
    pub fn with_both_directions(&self) -> Result<(Model, Vec<String>)> {
        let (model, mut document) = (self.model()?, read_model(&self.source)?);
        let corrected = directions::correct(&mut document, model);
        Ok((if corrected.is_empty() { model.clone() } else { Model::from_document(&document)? }, corrected))
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    pub fn select_each<'a>(
        &self,
        addresses: impl Iterator<Item = &'a Address>,
        prefers_concentrations: bool,
    ) -> Result<Vec<Result<Selection>>> {
        let ((model, entities), file) = (self.compiled()?, File::parse(&self.source)?);
        let selector = Selector { xml: &file.xml, model, entities, prefers_concentrations };
        Ok(addresses.map(|address| selector.select(address)).collect())
    }

    pub fn select(&self, address: &Address) -> Result<Selection> {
        self.select_each([address].into_iter(), false)?.swap_remove(0)
    }

    /// The selections whose values are all that a run has changed. Amounts are exact, so they are preferred.
    pub fn state(&self) -> Result<Vec<String>> {
        let model = self.model()?;
        let selection = |entity: &Entity| {
            let forms = [false, true].into_iter().map(|is_concentration| spell(&entity.id, is_concentration));
            forms.into_iter().find(|it| model.has_selection(it) && NamedVariables::new(model, &[it]).is_ok())
        };
        Ok(model.entities().iter().filter(|entity| entity.settable).filter_map(selection).collect())
    }

    /// The number in the attribute that `address` names, or else the initial value.
    fn value(&self, address: &Address) -> Result<f64> {
        if let Some(path) = address.target.as_deref().map(XPath::parse).transpose()?
            && let Some(name) = path.attribute
            && let file = File::parse(&self.source)?
            && let Some(text) = path.only_element(&file.xml)?.attribute(name)
        {
            return text
                .trim()
                .parse()
                .map_err(|_| path.fault(format!("is `{text:.40}`, which is not a number")));
        }
        let selection = self.select(address)?;
        Ok(self.model()?.loaded_value(&selection.text)? * selection.factor)
    }
}

pub(crate) struct Models<'d> {
    document: &'d Document,
    /// The SED-ML file, beside which the sources are.
    file: &'d Source,
    context: &'d Context<'d>,
    built: FxHashMap<&'d str, Result<Rc<ChangedModel>>>,
    /// The models that wait for another.
    waiting: Vec<&'d str>,
    /// Each with the id of its model.
    pub warnings: Vec<(&'d str, String)>,
}

impl<'d> Models<'d> {
    pub fn new(document: &'d Document, file: &'d Source, context: &'d Context<'d>) -> Self {
        Self {
            document,
            file,
            context,
            built: FxHashMap::default(),
            waiting: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The model `id`, which compiles.
    pub fn get(&mut self, id: &'d str) -> Result<Rc<ChangedModel>> {
        let model = self.changed(id)?;
        model.model().map_err(|error| error.within(format_args!("the model `{id}`")))?;
        Ok(model)
    }

    fn changed(&mut self, id: &'d str) -> Result<Rc<ChangedModel>> {
        if self.waiting.contains(&id) {
            return Err(Error::definition(format!("it depends on `{id}` in a circle; break that")));
        } else if self.waiting.len() >= MAX_DEPTH {
            return Err(Error::definition(format!(
                "more than {MAX_DEPTH} models build on each other; use fewer"
            )));
        } else if !self.built.contains_key(id) {
            self.waiting.push(id);
            let built = self.build(id).map_err(|error| error.within(format_args!("the model `{id}`")));
            self.waiting.pop();
            self.built.insert(id, built);
        }
        self.built[id].clone()
    }

    fn build(&mut self, id: &'d str) -> Result<Rc<ChangedModel>> {
        let definition = self.document.models.get(id)?;
        let source = definition.source.as_str();
        let is_other_model = source != id && self.document.models.position(source).is_some();
        let mut model = match source.strip_prefix('#').or(is_other_model.then_some(source)) {
            Some(base) => self.changed(base)?,
            None => {
                let missing = |cause| Error::definition(format!("its source `{source}` {cause}"));
                ChangedModel::new(self.file.open_neighbour(&self.file.locate(source).map_err(missing)?)?)
            }
        };
        for (index, change) in definition.changes.iter().enumerate() {
            self.context.stop_if_requested()?;
            model = self
                .apply(id, &model, change)
                .map_err(|error| error.within(format_args!("change {}", index + 1)))?;
        }
        Ok(model)
    }

    fn apply(
        &mut self,
        id: &'d str,
        model: &ChangedModel,
        change: &'d ModelChange,
    ) -> Result<Rc<ChangedModel>> {
        let file = File::parse(&model.source)?;
        let (xml, measure) = (&file.xml, change.address.measure);
        let path = XPath::parse(change.address.target.as_deref().unwrap_or_default())?;
        let (splices, warning) = match &change.edit {
            Edit::Set(value) => edit::set(xml, &path, measure, value)?,
            Edit::Compute(calculation) => {
                edit::set(xml, &path, measure, &format!("{:?}", self.compute(id, model, calculation)?))?
            }
            Edit::Add(snippet) => (edit::add(xml, &path, snippet)?, None),
            Edit::Replace(snippet) => (edit::replace(xml, &path, Some(snippet))?, None),
            Edit::Remove => (edit::replace(xml, &path, None)?, None),
        };
        self.warnings.extend(warning.map(|warning| (id, warning)));
        Ok(ChangedModel::new(model.source.with_text(edit::apply(xml.input_text(), splices))?))
    }

    /// A variable of the model `id` itself sees the changes so far.
    fn compute(&mut self, id: &str, so_far: &ChangedModel, calculation: &'d Calculation) -> Result<f64> {
        let mut values = Vec::new();
        for variable in &calculation.variables {
            let value = match variable.model.as_deref().filter(|&other| other != id) {
                Some(other) => self.changed(other)?.value(&variable.address)?,
                None => so_far.value(&variable.address)?,
            };
            values.push((variable.id.as_str(), value));
        }
        match evaluate_number(calculation, &values)? {
            value if value.is_finite() => Ok(value),
            value => Err(Error::definition(format!("the math gives {value}; check its variables"))),
        }
    }
}
