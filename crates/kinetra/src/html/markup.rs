//! HTML and SVG in which text stays text: every string is escaped on its way in, and only literals name elements
//! and attributes.

use std::fmt::Display;

/// A well-formed piece of a page.
#[derive(Clone, Default)]
pub struct Markup(String);

/// An element that still takes attributes and content.
#[must_use]
pub(crate) struct Element {
    name: &'static str,
    attributes: String,
    content: Markup,
}

pub(crate) fn element(name: &'static str) -> Element {
    Element { name, attributes: String::new(), content: Markup::default() }
}

/// A message, with the ids that it quotes in backticks set as code.
pub(crate) fn prose(text: &str) -> Markup {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => Markup::from(part),
        _ => element("code").with(part).into(),
    };
    if text.matches('`').count() % 2 == 1 {
        text.into()
    } else {
        text.split('`').enumerate().map(part).collect()
    }
}

impl Element {
    pub fn attribute(mut self, name: &'static str, value: impl Display) -> Self {
        self.attributes += &format!(" {name}=\"{}\"", Markup::from(value.to_string()).0);
        self
    }

    /// Attributes that are lengths in a figure.
    pub fn at<const N: usize>(self, lengths: [(&'static str, f64); N]) -> Self {
        lengths.into_iter().fold(self, |element, (name, length)| element.attribute(name, tenths(length)))
    }

    pub fn class(self, class: &'static str) -> Self {
        self.attribute("class", class)
    }

    pub fn with(mut self, content: impl Into<Markup>) -> Self {
        self.content.push(content);
        self
    }

    pub fn with_all(self, contents: impl IntoIterator<Item: Into<Markup>>) -> Self {
        contents.into_iter().fold(self, Self::with)
    }

    /// For an element such as `img`, which must not be closed.
    pub fn without_content(self) -> Markup {
        Markup(format!("<{}{}>", self.name, self.attributes))
    }
}

/// A length as exactly as it can be seen.
pub(super) fn tenths(length: f64) -> f64 {
    (10.0 * length).round() / 10.0 + 0.0
}

impl Markup {
    /// Markup from the source code, which is taken as it is.
    pub(super) fn literal(source: &'static str) -> Self {
        Self(source.to_owned())
    }

    pub fn push(&mut self, content: impl Into<Markup>) {
        self.0 += &content.into().0;
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn into_string(self) -> String {
        self.0
    }
}

impl From<&str> for Markup {
    fn from(text: &str) -> Self {
        let mut escaped = String::with_capacity(text.len());
        for character in text.chars() {
            match character {
                '&' => escaped += "&amp;",
                '<' => escaped += "&lt;",
                '>' => escaped += "&gt;",
                '"' => escaped += "&quot;",
                '\'' => escaped += "&#39;",
                // A change of the direction of writing would reverse the numbers that follow it.
                '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                    escaped.push(char::REPLACEMENT_CHARACTER)
                }
                control if control.is_control() => escaped.push(' '),
                plain => escaped.push(plain),
            }
        }
        Self(escaped)
    }
}

impl From<String> for Markup {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<Element> for Markup {
    fn from(Element { name, attributes, content }: Element) -> Self {
        Self(format!("<{name}{attributes}>{}</{name}>", content.0))
    }
}

impl<T: Into<Markup>> FromIterator<T> for Markup {
    fn from_iter<I: IntoIterator<Item = T>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.into().0).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_content_and_in_attributes() {
        let text = "<b a='1'>&\"\0\u{202e}";
        let escaped = "&lt;b a=&#39;1&#39;&gt;&amp;&quot; \u{fffd}";
        let markup = Markup::from(element("p").attribute("title", text).with(text));
        assert_eq!(markup.0, format!("<p title=\"{escaped}\">{escaped}</p>"));
    }

    #[test]
    fn quoted_ids_are_code() {
        assert_eq!(prose("no `<k>` here").0, "no <code>&lt;k&gt;</code> here");
        assert_eq!(prose("a ` alone").0, "a ` alone");
    }
}
