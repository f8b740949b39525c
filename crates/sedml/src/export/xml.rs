//! XML in which text stays text: every string is escaped on its way in, and only literals are names.

use std::fmt::Display;

/// An element with attributes, and with either children or one line of content.
#[derive(Clone)]
#[must_use]
pub(super) struct Element {
    name: &'static str,
    attributes: String,
    children: Vec<Element>,
    line: String,
}

pub(super) fn element(name: &'static str) -> Element {
    Element { name, attributes: String::new(), children: Vec::new(), line: String::new() }
}

impl Element {
    pub fn attribute(mut self, name: &'static str, value: impl Display) -> Self {
        self.attributes += &format!(" {name}=\"{}\"", escape(&value.to_string()));
        self
    }

    pub fn optional(self, name: &'static str, value: Option<impl Display>) -> Self {
        value.into_iter().fold(self, |element, value| element.attribute(name, value))
    }

    pub fn with(self, child: Element) -> Self {
        self.with_all([child])
    }

    pub fn with_all(mut self, children: impl IntoIterator<Item = Element>) -> Self {
        self.children.extend(children);
        self
    }

    /// Adds a list unless it is empty, which the older standards forbid.
    pub fn with_list(self, name: &'static str, items: impl IntoIterator<Item = Element>) -> Self {
        let list = element(name).with_all(items);
        if list.children.is_empty() { self } else { self.with(list) }
    }

    pub fn text(self, text: &str) -> Self {
        self.markup(escape(text))
    }

    /// Content that is well-formed already.
    pub fn markup(self, line: String) -> Self {
        Self { line, ..self }
    }

    pub fn into_file(self) -> String {
        let mut out = format!("{DECLARATION}\n");
        self.write(0, &mut out);
        out
    }

    fn write(&self, depth: usize, out: &mut String) {
        let (Self { name, attributes, children, line }, indent) = (self, "  ".repeat(depth));
        if !children.is_empty() {
            *out += &format!("{indent}<{name}{attributes}>\n");
            children.iter().for_each(|child| child.write(depth + 1, out));
            *out += &format!("{indent}</{name}>\n");
        } else if line.is_empty() {
            *out += &format!("{indent}<{name}{attributes}/>\n");
        } else {
            *out += &format!("{indent}<{name}{attributes}>{line}</{name}>\n");
        }
    }
}

pub(super) const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

pub(super) fn paragraph(text: &str) -> Element {
    element("p").attribute("xmlns", "http://www.w3.org/1999/xhtml").text(text)
}

pub(super) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            control if control.is_control() => escaped.push(' '),
            plain => escaped.push(plain),
        }
    }
    escaped
}

/// A double as XML Schema spells it, with the fewest digits that give the same bits.
pub(super) fn number(value: f64) -> String {
    match value {
        f64::INFINITY => "INF".to_owned(),
        f64::NEG_INFINITY => "-INF".to_owned(),
        _ => kinetra_sim::Quantity::from(value).to_string(),
    }
}
