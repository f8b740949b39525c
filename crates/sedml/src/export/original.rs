//! The model's own files, as they go into an archive.

use std::path::{Path, PathBuf};

use kinetra_sim::{Error, Result};

use super::package::{self, Entry};
use super::xml::DECLARATION;

pub(super) const LOCATION: &str = "model.xml";

pub(super) struct Original {
    /// Empty if they would not find each other in an archive.
    pub files: Vec<Entry>,
    /// Of its root, if SED-ML can point to all of the model by ids in the one file.
    pub namespace: Option<String>,
}

impl Original {
    pub fn of_text(text: &str) -> Result<Self> {
        let text = as_utf8(text);
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let xml = roxmltree::Document::parse_with_options(&text, options);
        let xml = xml.map_err(|cause| Error::definition(format!("the XML is not well-formed: {cause}")))?;
        let root = xml.root_element();
        let has = |name: &str| root.descendants().any(|node| node.tag_name().name() == name);
        let is_addressable = root.attribute("level") != Some("1") && !has("listOfSubmodels");
        let namespace = root.tag_name().namespace().filter(|_| is_addressable).map(str::to_owned);
        let names_others = has("externalModelDefinition");
        let original = Self { files: vec![Entry::sbml(LOCATION, text.clone())], namespace };
        if names_others { original.if_complete() } else { Ok(original) }
    }

    /// The files of submodels keep their places relative to each other.
    pub fn of_file(path: &Path, included: &[PathBuf]) -> Result<Self> {
        if included.is_empty() {
            return Self::of_text(&kinetra_sbml::read_file_text(path)?);
        }
        let main = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let paths: Vec<&Path> = [&main]
            .into_iter()
            .chain(included.iter().filter(|it| **it != main))
            .map(PathBuf::as_path)
            .collect();
        let root = main.ancestors().find(|root| paths.iter().all(|path| path.starts_with(root)));
        let mut files = Vec::new();
        for path in paths {
            let relative = root.and_then(|root| path.strip_prefix(root).ok()).unwrap_or(path);
            let names: Vec<_> = relative.iter().map(|name| name.to_string_lossy()).collect();
            let text = as_utf8(&kinetra_sbml::read_file_text(path)?);
            files.push(Entry::sbml(&format!("original/{}", names.join("/")), text));
        }
        Self { files, namespace: None }.if_complete()
    }

    fn if_complete(self) -> Result<Self> {
        let is_complete = kinetra_sbml::read_bytes(&package::zip(&self.files)?).is_ok();
        Ok(if is_complete { self } else { Self { files: Vec::new(), namespace: None } })
    }
}

/// The text is decoded, so its declaration may name an encoding that it no longer has.
fn as_utf8(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    match text
        .strip_prefix("<?xml")
        .filter(|rest| rest.starts_with(char::is_whitespace))
        .and_then(|it| it.split_once("?>"))
    {
        Some((declared, _)) if declared.to_ascii_lowercase().contains("utf-8") => text.to_owned(),
        Some((_, rest)) => format!("{DECLARATION}{rest}"),
        None => format!("{DECLARATION}\n{text}"),
    }
}
