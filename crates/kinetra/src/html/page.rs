//! A page of sections, and the blocks that they are made of.

use super::markup::{Markup, element, prose};

/// The policy forbids all that the page does not hold itself, and every script.
const HEAD: &str = r#"<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">"#;
const STYLE: &str = include_str!("style.css");

pub struct Page {
    title: String,
    subtitle: String,
    sections: Vec<(String, Markup)>,
}

impl Page {
    pub fn new(title: String, subtitle: String) -> Self {
        Self { title, subtitle, sections: Vec::new() }
    }

    /// Adds a section, unless it is empty.
    pub fn section(&mut self, heading: &str, content: Markup) {
        if !content.is_empty() {
            self.sections.push((heading.to_owned(), content));
        }
    }

    pub fn render(self) -> String {
        let anchor = |heading: &str| heading.to_lowercase().replace(' ', "-");
        let links = self.sections.iter().map(|(heading, _)| {
            element("a").attribute("href", format_args!("#{}", anchor(heading))).with(heading.as_str())
        });
        let header = element("header")
            .with(element("h1").with(self.title.as_str()))
            .with(element("p").with(self.subtitle))
            .with(element("nav").with_all(links));
        let sections = self.sections.into_iter().map(|(heading, content)| {
            element("section")
                .attribute("id", anchor(&heading))
                .with(element("h2").with(heading))
                .with(content)
        });
        let head = element("head")
            .with(Markup::literal(HEAD))
            .with(element("title").with(self.title))
            .with(element("style").with(Markup::literal(STYLE)));
        let body = element("body").with(header).with(element("main").with_all(sections));
        let html = Markup::from(element("html").attribute("lang", "en").with(head).with(body));
        format!("<!DOCTYPE html>\n{}\n", html.into_string())
    }
}

/// The heading of a part of a section.
pub fn heading(text: &str) -> Markup {
    element("h3").with(text).into()
}

/// Running text.
pub fn paragraph(text: &str) -> Markup {
    element("p").with(prose(text)).into()
}

/// A paragraph that says how to read what follows.
pub fn note(text: &str) -> Markup {
    element("p").class("note").with(prose(text)).into()
}

/// The few numbers that a reader looks for first, each with its meaning.
pub fn highlights(numbers: Vec<(&str, String)>) -> Markup {
    definitions("highlights", numbers)
}

/// Names and their values.
pub fn facts(facts: Vec<(&str, String)>) -> Markup {
    definitions("facts", facts)
}

fn definitions(class: &'static str, pairs: Vec<(&str, String)>) -> Markup {
    let pair = |(name, value): (&str, String)| {
        element("div").with(element("dt").with(name)).with(element("dd").with(prose(&value)))
    };
    element("dl").class(class).with_all(pairs.into_iter().map(pair)).into()
}

/// Reasons for doubt.
pub fn warnings(messages: &[String]) -> Markup {
    alerts("warnings", messages)
}

/// What could not be done.
pub fn failures(messages: &[String]) -> Markup {
    alerts("warnings failures", messages)
}

fn alerts(class: &'static str, messages: &[String]) -> Markup {
    if messages.is_empty() {
        return Markup::default();
    }
    let items = messages.iter().map(|message| element("li").with(prose(message)));
    element("ul").class(class).with_all(items).into()
}

/// Figures side by side, as many as fit.
pub(crate) fn gallery(figures: impl IntoIterator<Item: Into<Markup>>) -> Markup {
    element("div").class("gallery").with_all(figures).into()
}
