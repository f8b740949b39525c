//! Models and their changes.

use kinetra_sbml::xml::Element;
use kinetra_sim::Result;

use super::calculation::{Address, Calculation};
use super::{fault, members, required, unsupported};
use crate::models::snippet::Snippet;

pub(crate) struct ModelDefinition {
    /// A file, or the id of another model.
    pub source: String,
    pub changes: Vec<ModelChange>,
}

pub(crate) struct ModelChange {
    pub address: Address,
    pub edit: Edit,
}

pub(crate) enum Edit {
    Set(String),
    Compute(Calculation),
    Add(Snippet),
    Replace(Snippet),
    Remove,
}

pub(super) fn read(element: Element) -> Result<ModelDefinition> {
    let is_sbml = |language: &str| language.to_lowercase().contains("sbml") || language.ends_with(":xml");
    if let Some(language) = element.attribute("language").filter(|language| !is_sbml(language)) {
        return Err(fault(
            element,
            format!("the language `{language}` is not supported; export the model as SBML"),
        ));
    }
    let changes = members(element, "listOfChanges").map(change).collect::<Result<_>>()?;
    Ok(ModelDefinition { source: required(element, "source")?, changes })
}

fn change(element: Element) -> Result<ModelChange> {
    let snippet = || -> Result<Snippet> {
        let missing = || fault(element, format!("<{}> has no <newXML>; add it", element.name()));
        Ok(Snippet::inside(element.child("newXML")?.ok_or_else(missing)?.node))
    };
    element.required("target")?;
    let edit = match element.name() {
        "changeAttribute" => Edit::Set(required(element, "newValue")?),
        "computeChange" => Edit::Compute(Calculation::read(element)?),
        "addXML" => Edit::Add(snippet()?),
        "changeXML" => Edit::Replace(snippet()?),
        "removeXML" => Edit::Remove,
        _ => return Err(unsupported(element, "use a change of SED-ML, such as <changeAttribute>")),
    };
    Ok(ModelChange { address: Address::read(element)?.0, edit })
}
