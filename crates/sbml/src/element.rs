//! An XML element that knows its file, with typed attributes.

#![allow(missing_docs)] // Shared only with the other crates, through `xml`.

use roxmltree::{Node, NodeId};
use rustc_hash::FxHashSet;

use crate::Position;
use crate::error::{ReadError, Result};
use crate::file::File;

#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub node: Node<'a, 'a>,
    pub file: &'a File<'a>,
    /// Descendants to pass over, because a containing model deletes or replaces them.
    pub(crate) hidden: Option<&'a FxHashSet<NodeId>>,
}

/// Tells the elements of all open files apart.
pub(crate) type Identity = (usize, NodeId);

impl<'a> Element<'a> {
    pub(crate) fn root_of(file: &'a File<'a>) -> Element<'a> {
        Element { node: file.xml.root_element(), file, hidden: None }
    }

    pub(crate) fn identity(self) -> Identity {
        (std::ptr::from_ref(self.file).addr(), self.node.id())
    }

    pub fn parent(self) -> Option<Element<'a>> {
        self.node.parent_element().map(|node| Element { node, ..self })
    }

    pub fn name(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub(crate) fn level(self) -> u32 {
        self.file.level
    }

    pub fn position(self) -> Position {
        self.file.position(self.node.range().start)
    }

    #[cold]
    pub fn error(self, message: impl Into<String>) -> ReadError {
        ReadError::new(self.file.source.name.as_deref(), Some(self.position()), message)
    }

    /// The child elements, without notes and annotations.
    pub fn children(self) -> impl DoubleEndedIterator<Item = Element<'a>> + Clone {
        self.node
            .children()
            .filter(move |node| node.is_element() && !self.hidden.is_some_and(|set| set.contains(&node.id())))
            .map(move |node| Element { node, ..self })
            .filter(|child| !matches!(child.name(), "notes" | "annotation" | "annotations"))
    }

    /// The child of a kind that may occur once.
    pub fn child(self, name: &str) -> Result<Option<Element<'a>>> {
        let mut matches = self.children().filter(|child| child.name() == name);
        match (matches.next(), matches.next()) {
            (_, Some(second)) => {
                Err(second.error(format!("<{}> has a second <{name}>; remove one", self.name())))
            }
            (only, None) => Ok(only),
        }
    }

    /// Refuses an unknown SBML element, since passing over a misspelt one would change the model.
    pub(crate) fn check_children(self, known: &[&str]) -> Result<()> {
        let namespace = self.file.root().node.tag_name().namespace();
        let is_unknown = |child: &Element| !known.contains(&child.name()) && child.is_in(namespace);
        match self.children().find(is_unknown) {
            Some(child) => Err(child.error(format!(
                "<{}> does not belong in <{}>; expected one of: {}",
                child.name(),
                self.name(),
                known.join(", ")
            ))),
            None => Ok(()),
        }
    }

    fn is_in(self, namespace: Option<&str>) -> bool {
        self.node.tag_name().namespace() == namespace
    }

    /// Reads the items of the child `list`, which are of the given kinds.
    pub fn list<T>(
        self,
        list: &str,
        kinds: &[&str],
        mut read: impl FnMut(Element<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        for list in self.children().filter(|child| child.name() == list) {
            list.check_children(kinds)?;
            for item in list.children().filter(|item| kinds.contains(&item.name())) {
                items.push(read(item)?);
            }
        }
        Ok(items)
    }

    /// The value without surrounding space. An empty one counts as absent.
    pub fn attribute(self, name: &str) -> Option<&'a str> {
        let own = self.node.tag_name().namespace();
        let mut named = self.node.attributes().filter(|attribute| attribute.name() == name);
        let attribute =
            named.find(|attribute| attribute.namespace().is_none() || attribute.namespace() == own)?;
        Some(attribute.value().trim()).filter(|value| !value.is_empty())
    }

    pub fn required(self, name: &str) -> Result<&'a str> {
        self.attribute(name)
            .ok_or_else(|| self.error(format!("<{}> lacks the attribute `{name}`; add it", self.name())))
    }

    pub fn number(self, name: &str) -> Result<Option<f64>> {
        let parse = |text: &str| {
            text.parse().map_err(|_| {
                self.error(format!("{name}=\"{text}\" is not a number; write one like 0.5 or 1e-3"))
            })
        };
        self.attribute(name).map(parse).transpose()
    }

    pub fn flag(self, name: &str, default: bool) -> Result<bool> {
        match self.attribute(name) {
            None => Ok(default),
            Some("true" | "1") => Ok(true),
            Some("false" | "0") => Ok(false),
            Some(text) => {
                Err(self.error(format!("{name}=\"{text}\" is not a truth value; write true or false")))
            }
        }
    }

    /// The attribute that holds an element's id.
    pub(crate) fn id_attribute(self) -> &'static str {
        if self.level() == 1 { "name" } else { "id" }
    }
}
