//! Reports and plots.

use kinetra_sbml::xml::Element;
use kinetra_sim::Result;

use super::{fault, members, name_or_id, ordered_members, required, text, unsupported};
use crate::outputs::plot::{CurveKind, PlotAxis};

/// With its suffix, a name then fits every file system.
const LONGEST_ID: usize = 240;

pub(crate) enum Output {
    /// The id and the label of each data set, and its data generator.
    Report(Vec<(String, String, String)>),
    Plot(Box<PlotDefinition>),
    /// An arrangement of plots on a page.
    Figure,
}

pub(crate) struct PlotDefinition {
    pub title: String,
    /// Horizontal, left and right.
    pub axes: [PlotAxis; 3],
    pub has_legend: bool,
    pub size: [Option<f64>; 2],
    pub curves: Vec<CurveDefinition>,
}

/// Its data are ids of data generators.
pub(crate) struct CurveDefinition {
    pub name: Option<String>,
    pub kind: CurveKind,
    pub is_right: bool,
    pub style: Option<String>,
    pub x: Option<String>,
    pub y: String,
    /// The other edge of a shaded area.
    pub base: Option<String>,
    /// Left, right, down and up.
    pub errors: [Option<String>; 4],
}

pub(super) fn read(element: Element) -> Result<Output> {
    require_plain_id(element)?;
    match element.name() {
        "report" => report(element),
        "plot2D" => Ok(Output::Plot(Box::new(plot(element)?))),
        "figure" => Ok(Output::Figure),
        _ => Err(unsupported(element, "put its data into a <report> or a <plot2D>")),
    }
}

/// An id becomes the name of a file or of a column, so it must be neither a path nor a formula.
fn require_plain_id(element: Element<'_>) -> Result<&str> {
    let id = element.required("id")?;
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-. ".contains(letter);
    if id.len() > LONGEST_ID || id.starts_with(['.', '-']) || !id.chars().all(is_plain) {
        let remedy = format!("use up to {LONGEST_ID} letters, digits and `_`");
        return Err(fault(element, format!("`{id:.60}` is no valid id; {remedy}")));
    }
    Ok(id)
}

fn report(element: Element) -> Result<Output> {
    let (mut sets, mut ids) = (Vec::new(), rustc_hash::FxHashSet::default());
    for set in members(element, "listOfDataSets") {
        let id = require_plain_id(set)?;
        if !ids.insert(id) {
            return Err(fault(set, format!("a second data set has the id `{id}`; rename it")));
        }
        let label = text(set, "label").unwrap_or_else(|| name_or_id(set));
        sets.push((id.to_owned(), label, required(set, "dataReference")?));
    }
    Ok(Output::Report(sets))
}

fn plot(element: Element) -> Result<PlotDefinition> {
    let curves = ordered_members(element, "listOfCurves")?;
    // Before Version 4, the curves said which axes are logarithmic.
    let axis = |name: &str, flag: &str| -> Result<PlotAxis> {
        let mut is_logarithmic = false;
        for curve in &curves {
            is_logarithmic |= curve.flag(flag, false)?;
        }
        let Some(axis) = element.child(name)? else {
            return Ok(PlotAxis { is_logarithmic, ..PlotAxis::default() });
        };
        Ok(PlotAxis {
            label: text(axis, "name").unwrap_or_default(),
            is_logarithmic: axis.attribute("type").map_or(is_logarithmic, |kind| kind.starts_with("log")),
            limits: [axis.number("min")?, axis.number("max")?],
            is_reversed: axis.flag("reverse", false)?,
            has_grid: axis.flag("grid", false)?,
        })
    };
    Ok(PlotDefinition {
        title: name_or_id(element),
        axes: [axis("xAxis", "logX")?, axis("yAxis", "logY")?, axis("rightYAxis", "logY")?],
        has_legend: element.flag("legend", true)?,
        size: [element.number("width")?, element.number("height")?],
        curves: curves.iter().copied().map(curve).collect::<Result<_>>()?,
    })
}

fn curve(element: Element) -> Result<CurveDefinition> {
    let is_area = element.name() == "shadedArea";
    let kind = match element.attribute("type").unwrap_or("points") {
        _ if is_area => CurveKind::Area,
        "points" => CurveKind::Points,
        kind @ ("bar" | "barStacked" | "horizontalBar" | "horizontalBarStacked") => {
            CurveKind::Bars { is_stacked: kind.ends_with("Stacked"), is_horizontal: kind.starts_with('h') }
        }
        kind => {
            return Err(fault(element, format!("curves of the type `{kind}` are not supported; use points")));
        }
    };
    Ok(CurveDefinition {
        name: text(element, "name"),
        kind,
        is_right: element.attribute("yAxis") == Some("right"),
        style: text(element, "style"),
        x: text(element, "xDataReference"),
        y: required(element, if is_area { "yDataReferenceTo" } else { "yDataReference" })?,
        base: is_area.then(|| required(element, "yDataReferenceFrom")).transpose()?,
        errors: ["xErrorLower", "xErrorUpper", "yErrorLower", "yErrorUpper"].map(|name| text(element, name)),
    })
}
