//! One parsed SBML file: its XML tree, its level and the positions in its text.

#![allow(missing_docs)] // Shared only with the other crates, through `xml`.

use roxmltree::{Error as XmlError, ParsingOptions};

use crate::Position;
use crate::element::Element;
use crate::error::{ReadError, Result};
use crate::limits::MAX_XML_NODES;
use crate::source::Source;

/// A position is stored every so many bytes, so that a look-up costs the same in a file of one long line.
const CHECKPOINT_BYTES: usize = 128;

pub struct File<'a> {
    pub source: &'a Source,
    pub xml: roxmltree::Document<'a>,
    /// 0 in a file that is not SBML.
    pub(crate) level: u32,
    checkpoints: Vec<Position>,
}

impl<'a> File<'a> {
    pub fn parse(source: &'a Source) -> Result<File<'a>> {
        check_kind(source.text.trim_start()).map_err(|message| source.error(message))?;
        let mut file = File::parse_any(source, "sbml")?;
        file.level = supported_level(file.root())?;
        Ok(file)
    }

    /// Reads XML of any format. `root` is the element that should close it.
    pub fn parse_any(source: &'a Source, root: &str) -> Result<File<'a>> {
        // XML forbids space before its declaration, but text in a script often has some.
        let text = source.text.trim_start();
        let origin = advance(
            Position { line: 1, column: 1 },
            &source.text.as_bytes()[..source.text.len() - text.len()],
        );
        let options = ParsingOptions {
            allow_dtd: text.contains("<!DOCTYPE") && !text.contains("<!ENTITY"),
            nodes_limit: MAX_XML_NODES,
            ..ParsingOptions::default()
        };
        let xml = roxmltree::Document::parse_with_options(text, options)
            .map_err(|cause| xml_error(source, root, origin, &cause))?;
        let mut checkpoints = vec![origin];
        for chunk in text.as_bytes().chunks(CHECKPOINT_BYTES) {
            checkpoints.push(advance(checkpoints[checkpoints.len() - 1], chunk));
        }
        Ok(File { source, xml, level: 0, checkpoints })
    }

    pub fn root(&self) -> Element<'_> {
        Element::root_of(self)
    }

    pub(crate) fn model(&self) -> Result<Element<'_>> {
        let root = self.root();
        root.child("model")?
            .ok_or_else(|| root.error("<sbml> holds no <model>; check that it is the right file"))
    }

    pub fn position(&self, offset: usize) -> Position {
        let index = offset / CHECKPOINT_BYTES;
        advance(self.checkpoints[index], &self.xml.input_text().as_bytes()[index * CHECKPOINT_BYTES..offset])
    }
}

/// The position after `bytes` of UTF-8.
fn advance(start: Position, bytes: &[u8]) -> Position {
    let characters = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u32;
    match bytes.iter().rposition(|&byte| byte == b'\n') {
        Some(last) => Position {
            line: start.line + bytes.iter().map(|&byte| u32::from(byte == b'\n')).sum::<u32>(),
            column: 1 + characters(&bytes[last + 1..]),
        },
        None => Position { column: start.column + characters(bytes), ..start },
    }
}

fn supported_level(root: Element) -> Result<u32> {
    match (root.required("level")?, root.required("version")?) {
        ("1", "1" | "2") => Ok(1),
        ("2", "1" | "2" | "3" | "4" | "5") => Ok(2),
        ("3", "1" | "2") => Ok(3),
        (level, version) => Err(root.error(format!(
            "SBML Level {level} Version {version} is not supported; export the model as Level 3 Version 2 or earlier"
        ))),
    }
}

/// The name of the first element without its prefix. The text need not be well-formed.
pub(crate) fn root_name(text: &str) -> Option<&str> {
    let mut rest = text.trim_start().strip_prefix('<')?;
    while rest.starts_with(['?', '!']) {
        let end = if rest.starts_with("!--") { "-->" } else { ">" };
        rest = rest.split_once(end)?.1.split_once('<')?.1;
    }
    let name = &rest[..rest.find(|c: char| c.is_whitespace() || c == '>' || c == '/')?];
    name.rsplit(':').next()
}

/// Names the things that are commonly mistaken for a model.
fn check_kind(text: &str) -> std::result::Result<(), String> {
    let is_html = |name: &str| ["html", "head", "body"].iter().any(|tag| name.eq_ignore_ascii_case(tag));
    let has_html_doctype = text.get(..14).is_some_and(|start| start.eq_ignore_ascii_case("<!doctype html"));
    let root = root_name(text);
    Err(match root {
        _ if text.is_empty() => "the file is empty; save or download the model again".to_owned(),
        _ if has_html_doctype || root.is_some_and(is_html) => {
            "this is an HTML page, not SBML; download the raw file rather than the page that shows it"
                .to_owned()
        }
        _ if text.starts_with("version https://git-lfs") => {
            "this is a Git LFS pointer, not SBML; fetch the file with `git lfs pull`".to_owned()
        }
        _ if !text.starts_with('<') => {
            let start: String = text.chars().take(30).collect();
            format!("this is not XML, so not SBML (it starts with {start:?}); export the model as SBML")
        }
        Some("sbml") | None => return Ok(()),
        Some("sedML") => {
            "this is a SED-ML experiment, not SBML; load the model file that it names".to_owned()
        }
        Some(other) => format!("this is XML with the root <{other:.60}>, not SBML; export the model as SBML"),
    })
}

fn xml_error(source: &Source, root: &str, origin: Position, cause: &XmlError) -> ReadError {
    let at = |position, message| ReadError::new(source.name.as_deref(), Some(position), message);
    let closes_root = source
        .text
        .rsplit("</")
        .any(|tag| tag.split('>').next().is_some_and(|name| name.trim().ends_with(root)));
    let is_at_end =
        matches!(cause, XmlError::UnclosedRootNode | XmlError::UnexpectedEndOfStream | XmlError::NoRootNode);
    let end = advance(Position { line: 1, column: 1 }, source.text.as_bytes());
    let place = cause.pos();
    let column = if place.row == 1 { origin.column + place.col - 1 } else { place.col };
    let position = Position { line: origin.line + place.row - 1, column };
    match cause {
        XmlError::DtdDetected => {
            source.error("the file declares XML entities, which are never expanded; write them out and remove the <!DOCTYPE>")
        }
        XmlError::NodesLimitReached | XmlError::AttributesLimitReached | XmlError::NamespacesLimitReached => {
            source.error(format!("the XML is too large ({cause}); check that it is a model"))
        }
        _ if is_at_end || (!closes_root && position.line == end.line) => {
            at(end, format!("the XML ends before </{root}>, so the file is truncated; save or download it again"))
        }
        _ => {
            let cause = cause.to_string().replace(&format!(" at {place}"), "");
            at(position, format!("the XML is not well-formed: {cause}; correct it or export the model again"))
        }
    }
}
