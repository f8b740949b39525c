//! The report of a fit or an evaluation.

mod case;
mod correlations;
mod fits;
mod parameters;
mod profiles;
mod residuals;
mod settings;
mod starts;
mod summary;
#[cfg(test)]
mod tests;
mod warnings;

use std::path::Path;

use kinetra_sim::write_atomically;

pub(crate) use case::Case;
use case::Estimate;
pub(crate) use fits::CURVE_POINTS;

use super::{FitResult, Objective};
use crate::html::Page;
use crate::{Interrupt, Result};

/// What a [`report`] is about.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Subject<'a> {
    /// An optimization, with the uncertainty, the profiles and the bands that it holds.
    Fit(&'a FitResult),
    /// Values of the estimated parameters.
    Evaluation(&'a [f64]),
}

/// One HTML page that needs no other file, no network and no script.
#[derive(Clone, Debug)]
pub struct Report {
    html: String,
    warnings: Vec<String>,
}

/// Simulates the parameters of `subject`, and describes how well they fit and how well they are determined.
pub fn report(objective: &Objective, subject: Subject, interrupt: &dyn Interrupt) -> Result<Report> {
    Report::of(&Case::new(objective, subject, interrupt)?, interrupt)
}

impl Report {
    pub(crate) fn of(case: &Case, interrupt: &dyn Interrupt) -> Result<Self> {
        let mut warnings = warnings::of(case);
        let fits = fits::section(case, &mut warnings, interrupt)?;
        let mut page = Page::new(summary::title(case), summary::subtitle(case));
        page.section("Summary", summary::section(case, &warnings));
        page.section("Parameters", parameters::section(case));
        page.section("Correlations", correlations::section(case));
        page.section("Fits", fits);
        page.section("Residuals", residuals::section(case));
        if let Some(result) = case.result {
            page.section("Starts", starts::section(result));
            page.section("Profiles", profiles::section(case, result));
        }
        page.section("Engine and settings", settings::section(case));
        Ok(Self { html: page.render(), warnings })
    }

    /// The page.
    pub fn html(&self) -> &str {
        &self.html
    }

    /// The reasons for doubt that its summary gives.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Replaces the file at `path` whole, or not at all.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path.as_ref(), |file| file.write_all(self.html.as_bytes()))
    }
}

/// The first of `ids`, and the number of the others.
fn listed<'a>(ids: impl Iterator<Item = &'a str>) -> String {
    const MOST: usize = 5;
    let mut ids: Vec<String> = ids.map(|id| format!("`{id}`")).collect();
    let last = match ids.len() {
        count if count > MOST + 1 => format!("{} more", ids.split_off(MOST).len()),
        _ => ids.pop().unwrap_or_default(),
    };
    if ids.is_empty() { last } else { format!("{} and {last}", ids.join(", ")) }
}

/// `95 %` for a `level` of 0.95.
fn percent(level: f64) -> String {
    format!("{} %", crate::text::rounded(100.0 * level, 4))
}
