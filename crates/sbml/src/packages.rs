//! Decides what the Level 3 packages in a file mean for a simulation.

use crate::element::Element;
use crate::error::Result;
use crate::file::File;

const FBC_WARNING: &str =
    "the flux bounds and objectives of the SBML package `fbc` are ignored; only the kinetics are simulated";

/// The name in a URI such as `http://www.sbml.org/sbml/level3/version1/fbc/version2`.
fn package_name(uri: &str) -> Option<&str> {
    uri.strip_prefix("http://www.sbml.org/sbml/level3/")?.split('/').nth(1).filter(|&name| name != "core")
}

/// Refuses a file that uses a package which changes its mathematics, and returns warnings on the others.
/// A package that is only declared does no harm.
pub(crate) fn check(file: &File) -> Result<Vec<String>> {
    let root = file.root();
    let mut warnings = Vec::new();
    let mut unsupported = Vec::new();
    for uri in root.node.namespaces().map(|namespace| namespace.uri()) {
        let is_required = matches!(root.node.attribute((uri, "required")), Some("true" | "1"));
        match package_name(uri) {
            Some("comp" | "layout" | "render" | "groups" | "req") => {}
            Some(name @ ("fbc" | "distrib" | "qual" | "multi" | "spatial" | "arrays")) => {
                unsupported.push((uri, name))
            }
            name if is_required => unsupported.push((uri, name.unwrap_or(uri))),
            _ => {}
        }
    }
    if unsupported.is_empty() {
        return Ok(warnings);
    }
    let has_kinetics =
        root.node.descendants().any(|node| matches!(node.tag_name().name(), "kineticLaw" | "rateRule"));
    for node in root.node.descendants().skip(1).filter(|node| node.is_element()) {
        let namespaces =
            node.attributes().map(|attribute| attribute.namespace()).chain([node.tag_name().namespace()]);
        for (_, name) in
            namespaces.flatten().filter_map(|used| unsupported.iter().find(|(uri, _)| *uri == used))
        {
            let remedy = match *name {
                // Uncertainties do not enter the math. The MathML reader refuses the random draws.
                "distrib" if node.tag_name().name() != "drawFromDistribution" => continue,
                "fbc" if has_kinetics => {
                    warnings = vec![FBC_WARNING.to_owned()];
                    continue;
                }
                "fbc" => "it has no kinetic laws to simulate, so use a tool for flux balance analysis",
                _ => "export it without that package",
            };
            let message =
                format!("the model uses the SBML package `{name}`, which is not supported; {remedy}");
            return Err(Element { node, ..root }.error(message));
        }
    }
    Ok(warnings)
}
