//! The part of XPath that targets use: steps to children and descendants, tests of attributes, and positions.
//!
//! Prefixes are passed over, since files often leave them undeclared or bind them to another level of SBML.

use kinetra_sim::{Error, Result};
use roxmltree::{Document, Node};

pub(crate) struct XPath<'a> {
    text: &'a str,
    steps: Vec<Step<'a>>,
    /// The attribute that it ends in.
    pub attribute: Option<&'a str>,
}

struct Step<'a> {
    is_deep: bool,
    name: &'a str,
    predicates: Vec<Predicate<'a>>,
}

enum Predicate<'a> {
    Position(usize),
    Last,
    /// Alternatives, each of which lists attributes with their values.
    Attributes(Vec<Vec<(&'a str, &'a str)>>),
}

/// Splits at each `separator` outside of quotes and brackets.
fn split<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut parts, mut start, mut depth, mut quote) = (Vec::new(), 0, 0_isize, None);
    for (index, letter) in text.char_indices() {
        if quote.is_none() && depth == 0 && index >= start && text[index..].starts_with(separator) {
            parts.push(&text[start..index]);
            start = index + separator.len();
        }
        match (quote, letter) {
            (Some(opening), _) if letter == opening => quote = None,
            (None, '\'' | '"') => quote = Some(letter),
            (None, '[') => depth += 1,
            (None, ']') => depth -= 1,
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

fn local_name(name: &str) -> Option<&str> {
    let name = name.trim().rsplit(':').next()?;
    let is_name = !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || "_-.".contains(it));
    (is_name || name == "*").then_some(name)
}

impl<'a> Predicate<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let test = |test: &'a str| {
            let (name, value) = test.trim().strip_prefix('@')?.split_once('=')?;
            let unquote = |quote| {
                value.trim().strip_prefix(quote)?.strip_suffix(quote).filter(|it| !it.contains(quote))
            };
            Some((local_name(name)?, unquote('\'').or_else(|| unquote('"'))?))
        };
        let all = |tests: &'a str| split(tests, " and ").into_iter().map(test).collect();
        match text.trim().parse() {
            Ok(position) => Some(Self::Position(position)),
            Err(_) if text.trim() == "last()" => Some(Self::Last),
            Err(_) => split(text, " or ").into_iter().map(all).collect::<Option<_>>().map(Self::Attributes),
        }
    }

    fn holds(&self, node: Node, position: usize, count: usize) -> bool {
        let has = |&(name, value): &(&str, &str)| {
            node.attributes().any(|it| it.name() == name && it.value() == value)
        };
        match self {
            Self::Position(wanted) => position == *wanted,
            Self::Last => position == count,
            Self::Attributes(alternatives) => alternatives.iter().any(|tests| tests.iter().all(has)),
        }
    }
}

impl<'a> Step<'a> {
    fn parse(text: &'a str, follows_gap: bool) -> Option<Self> {
        let mut parts = split(text, "[").into_iter();
        let head = parts.next()?.trim();
        let is_deep = match head.split_once("::").map(|(axis, _)| axis) {
            None | Some("child") => follows_gap,
            Some("descendant" | "descendant-or-self") => true,
            Some(_) => return None,
        };
        let predicates = parts.map(|part| Predicate::parse(part.trim_end().strip_suffix(']')?));
        Some(Self { is_deep, name: local_name(head)?, predicates: predicates.collect::<Option<_>>()? })
    }

    fn children_of<'x>(&self, parent: Node<'x, 'x>) -> Vec<Node<'x, 'x>> {
        let is_named =
            |node: &Node| node.is_element() && (self.name == "*" || node.tag_name().name() == self.name);
        let mut found: Vec<Node> = parent.children().filter(is_named).collect();
        for predicate in &self.predicates {
            let (count, mut position) = (found.len(), 0);
            found.retain(|&node| {
                position += 1;
                predicate.holds(node, position, count)
            });
        }
        found
    }

    fn follow<'x>(&self, mut parents: Vec<Node<'x, 'x>>) -> Vec<Node<'x, 'x>> {
        let (mut found, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        while let Some(parent) = parents.pop() {
            if !seen.insert(parent.id()) {
                continue;
            }
            match self.name {
                "." => found.push(parent),
                ".." => found.extend(parent.parent()),
                _ => found.extend(self.children_of(parent)),
            }
            // Layouts in annotations repeat the ids of the model.
            let is_content = |node: &Node| node.is_element() && node.tag_name().name() != "annotation";
            parents.extend(parent.children().filter(|node| self.is_deep && is_content(node)));
        }
        found.sort();
        found.dedup();
        found
    }
}

impl<'a> XPath<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let mut parts = split(text, "/");
        let attribute = parts.pop_if(|last| last.trim().starts_with('@'));
        let attribute = attribute.map(|it| local_name(&it.trim()[1..]));
        let (mut steps, mut follows_gap) = (Vec::new(), false);
        for (index, part) in parts.into_iter().enumerate() {
            if !part.is_empty() {
                steps.push(Step::parse(part, follows_gap));
            }
            follows_gap = part.is_empty() && index > 0;
        }
        match steps.into_iter().collect() {
            Some(steps) if attribute != Some(None) && !follows_gap => {
                Ok(Self { text, steps, attribute: attribute.flatten() })
            }
            _ => Err(Error::definition(format!(
                "the target `{text}` is not understood; write a path of elements with tests such as [@id='S']"
            ))),
        }
    }

    /// The elements that it selects, or whose attribute it selects, in the order of the file.
    pub fn elements<'x>(&self, xml: &'x Document<'x>) -> Vec<Node<'x, 'x>> {
        let mut found = self.steps.iter().fold(vec![xml.root()], |parents, step| step.follow(parents));
        found.retain(Node::is_element);
        found
    }

    pub fn only_element<'x>(&self, xml: &'x Document<'x>) -> Result<Node<'x, 'x>> {
        match self.elements(xml)[..] {
            [only] => Ok(only),
            [] => Err(self.selects_nothing()),
            ref several => Err(self.fault(format!("selects {} elements; narrow it to one", several.len()))),
        }
    }

    /// The id that its last step asks for, if no step before that picks an element.
    pub fn plain_id(&self) -> Option<&'a str> {
        let (last, before) = self.steps.split_last()?;
        let [Predicate::Attributes(alternatives)] = &last.predicates[..] else { return None };
        let [tests] = &alternatives[..] else { return None };
        let [("id", id)] = tests[..] else { return None };
        before.iter().all(|step| step.predicates.is_empty() || step.name == "model").then_some(id)
    }

    pub fn selects_nothing(&self) -> Error {
        self.fault("selects nothing in the model; correct it")
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::definition(format!("the target `{}` {cause}", self.text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const XML: &str = r#"<a xmlns="u"><l><s id="x" n="p/[q]"/><s id="y" n="r"><s id="z"/></s></l>
        <annotation><s id="x"/></annotation></a>"#;

    #[test]
    fn paths_select_what_xpath_does() {
        let xml = Document::parse(XML).unwrap();
        for (path, ids) in [
            ("/p:a/q:l/s[@id='x']", "x"),
            ("/a/l/s[ @p:id = \"y\" ]/@n", "y"),
            ("/a/l/s", "xy"),
            ("/a/l/s[2]", "y"),
            ("/a/l/*[last()]/s", "z"),
            ("//s[1]", "xz"),
            ("/a/descendant::*[@id='x']", "x"),
            ("//s[@n='p/[q]']", "x"),
            ("//s[@id='x' and @n='r']", ""),
            ("//s[@id='x' or @n='r'][2]", "y"),
            ("//s[@id='z']/..", "y"),
            ("/l/s", ""),
        ] {
            let found = XPath::parse(path).unwrap().elements(&xml);
            assert_eq!(found.iter().map(|it| it.attribute("id").unwrap()).collect::<String>(), ids, "{path}");
        }
    }

    #[test]
    fn other_syntax_is_refused() {
        for path in
            ["//s[@id!='x']", "//s[@id='x'", "/a | /b", "//s[contains(@id,'x')]", "/a/parent::b", "//@id"]
        {
            assert!(XPath::parse(path).is_err(), "{path}");
        }
    }
}
