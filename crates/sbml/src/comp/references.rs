//! Follows `idRef`, `metaIdRef`, `portRef` and `unitRef` to the element that they mean.

use std::collections::BTreeMap;

use super::instances::{Member, Tree};
use crate::element::Element;
use crate::error::Result;

/// Each is the attribute that refers to the names of one namespace.
const ID: &str = "idRef";
const META_ID: &str = "metaIdRef";
const PORT: &str = "portRef";
const UNIT: &str = "unitRef";

/// What `comp` needs to know of a model, whichever instance it is.
#[derive(Default)]
pub(super) struct Index<'a> {
    elements: BTreeMap<(&'static str, &'a str), Element<'a>>,
    /// Each with the prefix of its ids.
    pub submodels: Vec<(Element<'a>, String)>,
    /// The `<deletion>`, `<replacedElement>` and `<replacedBy>` elements.
    pub directives: Vec<Element<'a>>,
    /// A bound on how often a prefix is written.
    pub identifier_count: usize,
}

impl<'a> Index<'a> {
    pub fn of(model: Element<'a>) -> Result<Index<'a>> {
        let mut index = Index { identifier_count: model.node.descendants().count(), ..Index::default() };
        let mut submodels = Vec::new();
        let mut pending: Vec<Element> = model.children().rev().collect();
        while let Some(element) = pending.pop() {
            match element.name() {
                "math" | "message" | "listOfLayouts" => continue,
                "submodel" => submodels.push(element),
                "deletion" | "replacedElement" | "replacedBy" => index.directives.push(element),
                _ => {}
            }
            let namespace = match element.name() {
                "port" => Some(PORT),
                "unitDefinition" => Some(UNIT),
                _ => reaction_of_local(element).is_none().then_some(ID),
            };
            let names = [
                namespace.zip(element.attribute(element.id_attribute())),
                Some(META_ID).zip(element.attribute("metaid")),
            ];
            for name in names.into_iter().flatten() {
                index.elements.entry(name).or_insert(element);
            }
            pending.extend(element.children().rev());
        }
        for submodel in submodels {
            let id = submodel.required("id")?;
            if index.elements.get(&(ID, id)).is_some_and(|first| first.node != submodel.node) {
                return Err(submodel.error(format!("the id `{id}` is already used; rename the submodel")));
            }
            index.submodels.push((submodel, index.free_prefix(id)));
        }
        Ok(index)
    }

    /// `sub__`, or as in libSBML `sub1__` if an id of the model already starts that way.
    fn free_prefix(&self, id: &str) -> String {
        let is_taken = |prefix: &str| {
            let next = self.elements.range((ID, prefix)..).next();
            next.is_some_and(|(&(namespace, name), _)| namespace == ID && name.starts_with(prefix))
        };
        let mut prefix = format!("{id}__");
        for number in 1.. {
            if !is_taken(&prefix)
                && (number == 1 || !self.elements.contains_key(&(ID, &prefix[..prefix.len() - 2])))
            {
                break;
            }
            prefix = format!("{id}{number}__");
        }
        prefix
    }

    pub fn with_ids(&self) -> impl Iterator<Item = Element<'a>> {
        self.elements.iter().filter(|(name, _)| name.0 == ID).map(|(_, &element)| element)
    }
}

/// The reaction that a local parameter belongs to.
pub(super) fn reaction_of_local(element: Element) -> Option<Element> {
    let law = element.parent()?.parent().filter(|law| law.name() == "kineticLaw")?;
    matches!(element.name(), "localParameter" | "parameter").then(|| law.parent())?
}

impl<'a> Tree<'a> {
    /// The element in a submodel that a deletion or a replacement points to.
    pub fn target(&self, directive: Member<'a>) -> Result<Member<'a>> {
        let Member { instance, element } = directive;
        let submodel = match element.attribute("submodelRef") {
            None if element.name() == "deletion" => element.parent().and_then(Element::parent),
            _ => Some(self.look_up(instance, ID, element.required("submodelRef")?, element)?.element),
        };
        let submodel = Member { instance, element: submodel.unwrap_or(element) };
        self.follow(self.instance_of(submodel, element)?, element)
    }

    /// Each call descends into a submodel or passes through a port, so the depth of the tree bounds it.
    fn follow(&self, instance: usize, reference: Element<'a>) -> Result<Member<'a>> {
        let mut given =
            [ID, META_ID, PORT, UNIT].into_iter().filter_map(|kind| Some((kind, reference.attribute(kind)?)));
        let (kind, name) = match (given.next(), given.next()) {
            (Some(only), None) if !(only.0 == PORT && reference.name() == "port") => only,
            _ => {
                let kinds =
                    if reference.name() == "port" { "idRef, metaIdRef" } else { "portRef, idRef, metaIdRef" };
                return Err(reference
                    .error(format!("<{}> needs exactly one of {kinds} and unitRef", reference.name())));
            }
        };
        let mut target = self.look_up(instance, kind, name, reference)?;
        if kind == PORT {
            target = self.follow(instance, target.element)?;
        }
        // Early drafts of the package spelt it with a small b.
        match reference.child("sBaseRef")?.or(reference.child("sbaseRef")?) {
            Some(inner) => self.follow(self.instance_of(target, reference)?, inner),
            None => Ok(target),
        }
    }

    fn look_up(
        &self,
        instance: usize,
        kind: &'static str,
        name: &'a str,
        referrer: Element,
    ) -> Result<Member<'a>> {
        let found = self.instances[instance].index.elements.get(&(kind, name));
        found.map(|&element| Member { instance, element }).ok_or_else(|| {
            let model = self.instances[instance].model.attribute("id").unwrap_or_default();
            let what = match kind {
                ID => "id",
                META_ID => "metaid",
                PORT => "port",
                _ => "unit",
            };
            referrer.error(format!("the model `{model}` has no {what} `{name}`; correct the reference"))
        })
    }

    fn instance_of(&self, submodel: Member, referrer: Element) -> Result<usize> {
        self.children.get(&submodel.key()).copied().ok_or_else(|| {
            let kind = submodel.element.name();
            referrer.error(format!("the reference leads into a <{kind}>; it must name a submodel"))
        })
    }
}
