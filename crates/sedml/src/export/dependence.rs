//! What the formulas of a document read.

use kinetra_expr::Ast;
use kinetra_sbml::Document;
use rustc_hash::{FxHashMap, FxHashSet};

/// `ast` and all its parts, from left to right.
pub(super) fn parts_of(ast: &Ast) -> impl Iterator<Item = &Ast> {
    let mut pending = vec![ast];
    std::iter::from_fn(move || {
        let part = pending.pop()?;
        if let Ast::Apply(_, arguments) | Ast::Call(_, arguments) = part {
            pending.extend(arguments.iter().rev());
        }
        Some(part)
    })
}

pub(super) fn symbols_in(ast: &Ast) -> impl Iterator<Item = &str> {
    parts_of(ast).filter_map(|part| if let Ast::Symbol(id) = part { Some(id.as_str()) } else { None })
}

/// The formulas that hold at all times, by the id that they define.
pub(super) struct Definitions<'a>(FxHashMap<&'a str, &'a Ast>);

impl<'a> Definitions<'a> {
    pub fn of(document: &'a Document) -> Self {
        let rules = document.assignment_rules.iter().map(|rule| (rule.target.as_str(), &rule.math.ast));
        let laws =
            document.reactions.iter().filter_map(|it| Some((it.id.as_str(), &it.kinetic_law.as_ref()?.ast)));
        Self(rules.chain(laws).collect())
    }

    /// Those, and the initial assignments.
    pub fn at_start(document: &'a Document) -> Self {
        let mut definitions = Self::of(document);
        definitions
            .0
            .extend(document.initial_assignments.iter().map(|it| (it.target.as_str(), &it.math.ast)));
        definitions
    }

    pub fn get(&self, id: &str) -> Option<&'a Ast> {
        self.0.get(id).copied()
    }

    /// `ids`, and all that their definitions read, directly or not.
    pub fn reach(&self, ids: impl IntoIterator<Item = &'a str>) -> FxHashSet<&'a str> {
        let (mut reached, mut pending) = (FxHashSet::default(), Vec::from_iter(ids));
        while let Some(id) = pending.pop() {
            if reached.insert(id) {
                pending.extend(self.get(id).into_iter().flat_map(symbols_in));
            }
        }
        reached
    }
}
