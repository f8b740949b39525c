//! XML that moves from a SED-ML file into a model.

use std::fmt::Write;

use roxmltree::Node;

/// Stands for the namespace of the model. XML cannot hold this character.
const MODEL_NAMESPACE: &str = "\0";

/// Elements that declare their own namespaces, so that they mean the same anywhere.
pub(crate) struct Snippet(String);

pub(crate) fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&apos;")
}

/// Files write new SBML in the namespace of SED-ML, in none, or in that of another level.
fn namespace(uri: Option<&str>) -> String {
    let is_core = |uri: &str| {
        uri.contains("sbml.org/sbml/level") && (uri.ends_with("/core") || !uri.contains("level3"))
    };
    match uri {
        Some(uri) if !(uri.is_empty() || uri.contains("sed-ml") || is_core(uri)) => escape(uri),
        _ => MODEL_NAMESPACE.to_owned(),
    }
}

impl Snippet {
    pub fn inside(parent: Node) -> Self {
        let mut text = String::new();
        let mut pending: Vec<(Node, bool)> = parent.children().rev().map(|child| (child, false)).collect();
        while let Some((node, is_closing)) = pending.pop() {
            let name = node.tag_name().name();
            if is_closing {
                let _ = write!(text, "</{name}>");
            } else if node.is_text() {
                text += &escape(node.text().unwrap_or_default());
            } else if node.is_element() {
                let _ = write!(text, "<{name} xmlns=\"{}\"", namespace(node.tag_name().namespace()));
                for (index, attribute) in node.attributes().enumerate() {
                    let prefix = match attribute.namespace() {
                        None => String::new(),
                        Some(roxmltree::NS_XML_URI) => "xml:".to_owned(),
                        uri => format!("xmlns:n{index}=\"{}\" n{index}:", namespace(uri)),
                    };
                    let _ = write!(text, " {prefix}{}=\"{}\"", attribute.name(), escape(attribute.value()));
                }
                text.push('>');
                pending.push((node, true));
                pending.extend(node.children().rev().map(|child| (child, false)));
            }
        }
        Self(text)
    }

    /// For the model that `element` is in.
    pub fn text_beside(&self, element: Node) -> String {
        let own = element.document().root_element().tag_name().namespace();
        self.0.replace(MODEL_NAMESPACE, &escape(own.unwrap_or_default()))
    }
}
