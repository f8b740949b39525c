//! Changes to the text of a model.

use std::ops::Range;

use kinetra_sim::Result;
use roxmltree::{Document, Node};

use super::snippet::{Snippet, escape};
use super::xpath::XPath;
use crate::read::calculation::Measure;

const AMOUNT: &str = "initialAmount";
const CONCENTRATION: &str = "initialConcentration";
/// What a change may add to an element beside its value. Any other name is likely misspelt.
const OPTIONAL: [&str; 12] = [
    "boundaryCondition",
    "constant",
    "conversionFactor",
    "fast",
    "hasOnlySubstanceUnits",
    "metaid",
    "name",
    "reversible",
    "sboTerm",
    "spatialDimensions",
    "substanceUnits",
    "units",
];

/// Stretches of a text, each with what replaces it.
pub(super) type Splices = Vec<(Range<usize>, String)>;

/// A stretch inside of another goes with that.
pub(super) fn apply(text: &str, mut splices: Splices) -> String {
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
    for (range, replacement) in splices {
        if range.start >= done {
            edited.extend([&text[done..range.start], &replacement]);
            done = range.end;
        }
    }
    edited + &text[done..]
}

/// The attributes that can state the value of `element`.
pub(super) fn value_attributes(element: Node) -> &'static [&'static str] {
    match element.tag_name().name() {
        "species" | "specie" => &[CONCENTRATION, AMOUNT],
        "compartment" if element.document().root_element().attribute("level") == Some("1") => &["volume"],
        "compartment" => &["size"],
        "parameter" | "localParameter" => &["value"],
        "speciesReference" | "specieReference" => &["stoichiometry"],
        _ => &[],
    }
}

/// The name of `element` with its prefix.
fn written_name<'x>(element: Node<'x, 'x>) -> &'x str {
    let rest = &element.document().input_text()[element.range().start + 1..];
    rest.split(|it: char| it.is_whitespace() || it == '/' || it == '>').next().unwrap_or(rest)
}

fn attribute_range(element: Node, name: &str) -> Option<Range<usize>> {
    element.attributes().find(|it| it.name() == name).map(|it| it.range())
}

/// The initial assignments and assignment rules that give `element` its value.
fn assignments_to<'x>(element: Node<'x, 'x>) -> impl Iterator<Item = Node<'x, 'x>> {
    let is_local = element.ancestors().any(|it| it.tag_name().name() == "kineticLaw");
    let model = element.ancestors().find(|it| matches!(it.tag_name().name(), "model" | "modelDefinition"));
    let id = element.attribute("id").filter(|_| !is_local);
    model.into_iter().flat_map(|it| it.children()).flat_map(|it| it.children()).filter(move |it| {
        let target = match it.tag_name().name() {
            "initialAssignment" => it.attribute("symbol"),
            "assignmentRule" => it.attribute("variable"),
            _ => None,
        };
        id.is_some() && target == id
    })
}

/// Sets the attribute that `path` selects, or else the value of its element. May also give a warning.
pub(super) fn set(
    xml: &Document,
    path: &XPath,
    measure: Option<Measure>,
    value: &str,
) -> Result<(Splices, Option<String>)> {
    let element = path.only_element(xml)?;
    let (kind, of_value) = (element.tag_name().name(), value_attributes(element));
    let is_amount = || matches!(element.attribute("hasOnlySubstanceUnits"), Some("true" | "1"));
    let name = match (path.attribute, measure, of_value) {
        (Some(name), ..) => name,
        (_, None, &[only]) => only,
        (_, Some(Measure::Amount), [_, _]) => AMOUNT,
        (_, None, [_, _]) if is_amount() => AMOUNT,
        (_, None | Some(Measure::Concentration), [_, _]) => CONCENTRATION,
        _ => return Err(path.fault(format!("is a <{kind}>, which has no such value; name an attribute"))),
    };
    let mut splices = match element.attributes().find(|it| it.name() == name) {
        Some(attribute) => vec![(attribute.range_value(), escape(value))],
        None if of_value.contains(&name) || OPTIONAL.contains(&name) => {
            let place = element.range().start + 1 + written_name(element).len();
            vec![(place..place, format!(" {name}=\"{}\"", escape(value)))]
        }
        None => {
            return Err(path.fault(format!("names an attribute that the <{kind}> does not have; correct it")));
        }
    };
    let mut warning = None;
    if of_value.contains(&name) {
        let others = of_value.iter().filter(|&&other| other != name);
        splices.extend(others.filter_map(|other| Some((attribute_range(element, other)?, String::new()))));
        for assignment in assignments_to(element) {
            match assignment.tag_name().name() {
                "initialAssignment" if path.attribute.is_none() => {
                    splices.push((assignment.range(), String::new()))
                }
                cause => {
                    let id = element.attribute("id").unwrap_or_default();
                    warning = Some(format!(
                        "the change of `{id}` has no effect, since an <{cause}> gives its value"
                    ));
                }
            }
        }
    }
    Ok((splices, warning))
}

pub(super) fn add(xml: &Document, path: &XPath, snippet: &Snippet) -> Result<Splices> {
    require_element(path)?;
    let element = path.only_element(xml)?;
    let (end, children) = (element.range().end, snippet.text_beside(element));
    let text = &xml.input_text()[..end];
    Ok(vec![match text.rfind("</").filter(|_| !text.ends_with("/>")) {
        Some(closing) => (closing..closing, children),
        None => (end - 2..end, format!(">{children}</{}>", written_name(element))),
    }])
}

/// Without a snippet, what `path` selects is removed.
pub(super) fn replace(xml: &Document, path: &XPath, snippet: Option<&Snippet>) -> Result<Splices> {
    if snippet.is_some() {
        require_element(path)?;
    }
    let splice = |element: Node| {
        let range = path.attribute.map_or(Some(element.range()), |name| attribute_range(element, name))?;
        Some((range, snippet.map(|it| it.text_beside(element)).unwrap_or_default()))
    };
    let splices: Splices = path.elements(xml).into_iter().filter_map(splice).collect();
    if splices.is_empty() { Err(path.selects_nothing()) } else { Ok(splices) }
}

fn require_element(path: &XPath) -> Result<()> {
    match path.attribute {
        Some(_) => Err(path.fault("is an attribute, which cannot hold XML; use <changeAttribute>")),
        None => Ok(()),
    }
}
