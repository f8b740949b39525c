//! Finds the model that a submodel names, in its own file or in others.

use std::path::PathBuf;

use rustc_hash::FxHashMap;
use typed_arena::Arena;

use crate::element::{Element, Identity};
use crate::error::Result;
use crate::file::File;
use crate::limits::{MAX_BYTES, MAX_MEBIBYTES, MAX_SUBMODEL_DEPTH};
use crate::location::Location;
use crate::packages;
use crate::source::Source;

pub(super) struct Library<'a> {
    sources: &'a Arena<Source>,
    files: &'a Arena<File<'a>>,
    opened: FxHashMap<PathBuf, &'a File<'a>>,
    opened_bytes: usize,
    /// The models of each file, by the file's root and then by id.
    definitions: FxHashMap<Identity, FxHashMap<&'a str, Element<'a>>>,
    pub warnings: Vec<String>,
}

impl<'a> Library<'a> {
    pub fn new(sources: &'a Arena<Source>, files: &'a Arena<File<'a>>) -> Library<'a> {
        let (opened, definitions, warnings) = Default::default();
        Library { sources, files, opened, opened_bytes: 0, definitions, warnings }
    }

    /// The `<model>` or `<modelDefinition>` of a submodel.
    pub fn model_of(&mut self, submodel: Element<'a>) -> Result<Element<'a>> {
        let mut definition = self.definition(submodel.file, submodel)?;
        for _ in 0..MAX_SUBMODEL_DEPTH {
            if definition.name() != "externalModelDefinition" {
                return Ok(definition);
            }
            let file = self.open(definition)?;
            definition = match definition.attribute("modelRef") {
                Some(_) => self.definition(file, definition)?,
                None => file.model()?,
            };
        }
        Err(definition.error("external model definitions refer to each other in a circle; name a real model"))
    }

    /// The files that were read from disk, in a fixed order.
    pub fn files_on_disk(&self) -> Vec<PathBuf> {
        let on_disk =
            self.opened.iter().filter(|(_, file)| matches!(file.source.location, Location::Disk(_)));
        let mut paths: Vec<_> = on_disk.map(|(path, _)| path.clone()).collect();
        paths.sort();
        paths
    }

    fn definition(&mut self, file: &'a File<'a>, referrer: Element<'a>) -> Result<Element<'a>> {
        let id = referrer.required("modelRef")?;
        let definitions = self.definitions.entry(file.root().identity()).or_insert_with(|| {
            let lists = file.root().children().filter(|child| child.name().ends_with("ModelDefinitions"));
            let models = lists.flat_map(Element::children).chain(file.model());
            models.filter_map(|model| Some((model.attribute(model.id_attribute())?, model))).collect()
        });
        definitions.get(id).copied().ok_or_else(|| {
            let file = file.source.name.as_deref().unwrap_or("the file");
            referrer.error(format!("there is no model `{id}` in {file}; correct the modelRef"))
        })
    }

    fn open(&mut self, external: Element<'a>) -> Result<&'a File<'a>> {
        let uri = external.required("source")?;
        let including = external.file.source;
        let path = including
            .locate(uri)
            .map_err(|cause| external.error(format!("the external model `{uri}` {cause}")))?;
        if let Some(file) = self.opened.get(&path) {
            return Ok(file);
        }
        let source = self.sources.alloc(including.open_neighbour(&path)?);
        self.opened_bytes += source.text.len();
        if self.opened_bytes > MAX_BYTES {
            return Err(external.error(format!("the external models exceed {MAX_MEBIBYTES} MiB; use fewer")));
        }
        let file = &*self.files.alloc(File::parse(source)?);
        self.warnings.extend(packages::check(file)?);
        self.opened.insert(path, file);
        Ok(file)
    }
}
