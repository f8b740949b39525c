//! The tree of submodels, each an instance of a model.

use std::rc::Rc;

use roxmltree::NodeId;
use rustc_hash::FxHashMap;

use super::library::Library;
use super::references::Index;
use crate::element::{Element, Identity};
use crate::error::Result;
use crate::limits::{MAX_BYTES, MAX_MEBIBYTES, MAX_SUBMODEL_DEPTH, MAX_SUBMODELS};

pub(super) struct Instance<'a> {
    pub model: Element<'a>,
    pub index: Rc<Index<'a>>,
    /// The `<submodel>` that this instance stands for.
    pub parent: Option<Member<'a>>,
    /// What its ids start with in the flat model.
    pub prefix: String,
}

/// An element of one instance.
#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub instance: usize,
    pub element: Element<'a>,
}

impl Member<'_> {
    pub fn key(self) -> (usize, NodeId) {
        (self.instance, self.element.node.id())
    }
}

#[derive(Default)]
pub(super) struct Tree<'a> {
    /// The main model first, and each instance before those in it.
    pub instances: Vec<Instance<'a>>,
    /// The instance of each `<submodel>`.
    pub children: FxHashMap<(usize, NodeId), usize>,
    indices: FxHashMap<Identity, Rc<Index<'a>>>,
    bytes: usize,
}

impl<'a> Tree<'a> {
    pub fn grow(main: Element<'a>, library: &mut Library<'a>) -> Result<Tree<'a>> {
        let mut tree = Tree::default();
        tree.add(main, None, String::new(), library)?;
        Ok(tree)
    }

    /// An instance's `<submodel>`, that of the instance around it, and so on.
    pub fn ancestors(&self, instance: usize) -> impl Iterator<Item = Member<'a>> {
        std::iter::successors(self.instances[instance].parent, |member| {
            self.instances[member.instance].parent
        })
    }

    fn add(
        &mut self,
        model: Element<'a>,
        parent: Option<Member<'a>>,
        prefix: String,
        library: &mut Library<'a>,
    ) -> Result<()> {
        let index = match self.indices.get(&model.identity()) {
            Some(index) => Rc::clone(index),
            None => Rc::new(Index::of(model)?),
        };
        self.indices.insert(model.identity(), Rc::clone(&index));
        let instance = self.instances.len();
        self.bytes += model.node.range().len() + prefix.len() * index.identifier_count;
        self.instances.push(Instance { model, index: Rc::clone(&index), parent, prefix });
        if let Some(submodel) = parent {
            self.children.insert(submodel.key(), instance);
            self.check_limits(instance, submodel.element)?;
        }
        for &(element, ref own_prefix) in &index.submodels {
            let prefix = format!("{}{own_prefix}", self.instances[instance].prefix);
            self.add(library.model_of(element)?, Some(Member { instance, element }), prefix, library)?;
        }
        Ok(())
    }

    fn check_limits(&self, instance: usize, submodel: Element) -> Result<()> {
        let model = |instance: usize| self.instances[instance].model.identity();
        let excess = if self.ancestors(instance).any(|outer| model(outer.instance) == model(instance)) {
            let id = submodel.required("modelRef")?;
            return Err(submodel.error(format!("the model `{id}` contains itself; remove this submodel")));
        } else if self.ancestors(instance).count() > MAX_SUBMODEL_DEPTH {
            format!("are nested more than {MAX_SUBMODEL_DEPTH} deep")
        } else if instance > MAX_SUBMODELS {
            format!("number more than {MAX_SUBMODELS}")
        } else if self.bytes > MAX_BYTES {
            format!("exceed {MAX_MEBIBYTES} MiB when written out")
        } else {
            return Ok(());
        };
        Err(submodel.error(format!("the submodels {excess}; simplify the hierarchy")))
    }
}
