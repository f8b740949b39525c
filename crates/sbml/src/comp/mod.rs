//! Flattens the hierarchical models of the SBML package `comp`.
//!
//! The submodels form a tree of instances. Deletions and replacements are resolved on the XML, so that they
//! can reach any element. Each instance is then read without the elements that it lost, and translated into
//! the names and scales of the main model.

mod factor;
mod instances;
mod library;
mod references;
mod replacements;
mod scope;
mod translate;

use rustc_hash::FxHashSet;
use typed_arena::Arena;

use crate::element::Element;
use crate::error::Result;
use crate::units::Units;
use crate::{Document, model};
use instances::Tree;
use library::Library;
use replacements::Replacements;
use scope::Scope;

pub(crate) fn has_submodels(model: Element) -> bool {
    model.children().any(|child| child.name() == "listOfSubmodels")
}

pub(crate) fn flatten(main: Element) -> Result<Document> {
    let sources = Arena::new();
    let files = Arena::new();
    let mut library = Library::new(&sources, &files);
    let tree = Tree::grow(main, &mut library)?;
    let replacements = Replacements::resolve(&tree)?;

    let mut flat = Document::default();
    let mut scopes: Vec<Scope> = Vec::new();
    for (index, instance) in tree.instances.iter().enumerate() {
        scopes.push(Scope::of(index, &tree, &replacements, &scopes)?);
        if replacements.removes_instance(index, &tree) {
            continue;
        }
        let model = Element { hidden: Some(&replacements.removed[index]), ..instance.model };
        let mut units = Units::of(model);
        units.definitions.extend(replacements.unit_definitions(index));
        let mut part = model::read(model, units)?;
        scopes[index].translate(&mut part).map_err(|message| model.error(message))?;
        if index == 0 { flat = part } else { append(&mut flat, part) }
    }

    let mut ids = FxHashSet::default();
    if let Some(id) = flat.ids().find(|&id| !ids.insert(id)) {
        return Err(
            main.error(format!("two elements get the id `{id}` when submodels are merged; rename one"))
        );
    }
    flat.included_files = library.files_on_disk();
    flat.warnings.extend(library.warnings);
    let mut warnings = FxHashSet::default();
    flat.warnings.retain(|warning| warnings.insert(warning.clone()));
    Ok(flat)
}

fn append(flat: &mut Document, part: Document) {
    flat.functions.extend(part.functions);
    flat.compartments.extend(part.compartments);
    flat.species.extend(part.species);
    flat.parameters.extend(part.parameters);
    flat.initial_assignments.extend(part.initial_assignments);
    flat.assignment_rules.extend(part.assignment_rules);
    flat.rate_rules.extend(part.rate_rules);
    flat.algebraic_rules.extend(part.algebraic_rules);
    flat.constraints.extend(part.constraints);
    flat.reactions.extend(part.reactions);
    flat.events.extend(part.events);
    flat.warnings.extend(part.warnings);
}
