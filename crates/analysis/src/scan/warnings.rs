//! The warnings of many points, each said once.

use std::collections::BTreeMap;

/// A warning that some points gave, with other times or values perhaps.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PointWarning {
    /// The message without its numbers, which is the same for all of these points.
    #[doc(hidden)]
    pub subject: String,
    /// The lowest of the points.
    pub point: usize,
    /// What that point said.
    pub message: String,
    /// How many points gave it.
    pub count: usize,
}

#[derive(Default)]
pub(super) struct Warnings(BTreeMap<String, PointWarning>);

impl Warnings {
    pub fn add(&mut self, point: usize, messages: Vec<String>) {
        let mut subjects = Vec::new();
        for message in messages {
            let subject = without_numbers(&message);
            if !subjects.contains(&subject) {
                subjects.push(subject.clone());
                self.insert(PointWarning { subject, point, message, count: 1 });
            }
        }
    }

    pub fn absorb(&mut self, other: Warnings) {
        other.0.into_values().for_each(|warning| self.insert(warning));
    }

    fn insert(&mut self, new: PointWarning) {
        match self.0.get_mut(&new.subject) {
            Some(known) if known.point < new.point => known.count += new.count,
            Some(known) => *known = PointWarning { count: known.count + new.count, ..new },
            None => drop(self.0.insert(new.subject.clone(), new)),
        }
    }

    pub fn into_sorted(self) -> Vec<PointWarning> {
        let mut warnings: Vec<_> = self.0.into_values().collect();
        warnings.sort_by_key(|warning| warning.point);
        warnings
    }
}

/// What is quoted names something, so its numbers stay, as do those of a position in a file.
fn without_numbers(message: &str) -> String {
    let (mut subject, mut previous) = (String::with_capacity(message.len()), "");
    let mut is_quoted = false;
    for word in message.split(' ') {
        let is_number = word.trim_matches(|c| "(),:;%.".contains(c)).parse::<f64>().is_ok();
        let is_name = is_quoted || ["line", "column"].contains(&previous);
        subject.push_str(if is_number && !is_name { "#" } else { word });
        subject.push(' ');
        is_quoted ^= word.matches('`').count() % 2 == 1;
        previous = word;
    }
    subject
}
