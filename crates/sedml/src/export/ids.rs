//! Identifiers that SBML and SED-ML accept, made from any text.

use rustc_hash::{FxHashMap, FxHashSet};

/// An id may become the name of a file.
const LONGEST_STEM: usize = 120;

/// The ids of one document.
#[derive(Clone, Default)]
pub(super) struct Ids {
    taken: FxHashSet<String>,
    /// The last number that was put after each stem.
    counts: FxHashMap<String, usize>,
}

impl Ids {
    pub fn of(taken: impl IntoIterator<Item = String>) -> Self {
        Self { taken: taken.into_iter().collect(), ..Self::default() }
    }

    /// The words of `wish`, with a number if those are taken.
    pub fn fresh(&mut self, wish: &str) -> String {
        let stem = stem(wish);
        let (mut id, count) = (stem.clone(), self.counts.entry(stem.clone()).or_insert(1));
        while !self.taken.insert(id.clone()) {
            *count += 1;
            id = format!("{stem}_{count}");
        }
        id
    }
}

fn stem(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let mut stem = words.collect::<Vec<_>>().join("_");
    stem.truncate(LONGEST_STEM);
    if stem.chars().next().is_none_or(|first| first.is_ascii_digit()) {
        stem.insert(0, '_');
    }
    stem
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_gives_a_new_id() {
        let mut ids = Ids::of(["a_b_2".to_owned()]);
        let made = ["<a> & b", "a b", "../2 mg", "µ", ""].map(|wish| ids.fresh(wish));
        assert_eq!(made, ["a_b", "a_b_3", "_2_mg", "_", "__2"]);
    }
}
