//! The styles of curves, each of which may build on another.

use kinetra_sbml::xml::Element;
use kinetra_sim::{Error, Result};

use super::{Items, fault, text};
use crate::outputs::plot::{Color, Style};

const MAX_BASES: usize = 100;

pub(crate) struct StyleDefinition {
    base: Option<String>,
    own: Style,
}

pub(super) fn read(element: Element) -> Result<StyleDefinition> {
    let mut own = Style::default();
    if let Some(line) = element.child("line")? {
        own.line = text(line, "type");
        (own.line_color, own.line_width) = (color(line, "color")?, line.number("thickness")?);
    }
    if let Some(marker) = element.child("marker")? {
        (own.marker, own.marker_size) = (text(marker, "type"), marker.number("size")?);
        own.marker_color = color(marker, "fill")?.or(color(marker, "lineColor")?);
    }
    if let Some(fill) = element.child("fill")? {
        own.fill = color(fill, "color")?;
    }
    Ok(StyleDefinition { base: text(element, "baseStyle"), own })
}

fn color(element: Element, name: &str) -> Result<Option<Color>> {
    let Some(written) = element.attribute(name) else { return Ok(None) };
    let digits = written.trim_start_matches('#');
    match (digits.len(), u32::from_str_radix(digits, 16)) {
        (6, Ok(rgb)) => Ok(Some((rgb << 8 | 0xff).to_be_bytes())),
        (8, Ok(rgba)) => Ok(Some(rgba.to_be_bytes())),
        _ => Err(fault(element, format!("{name}=\"{written}\" is no colour; write RRGGBB or RRGGBBAA"))),
    }
}

impl Items<StyleDefinition> {
    /// With all that it takes from its bases.
    pub fn resolve(&self, id: &str) -> Result<Style> {
        let (mut style, mut next) = (Style::default(), id);
        for _ in 0..MAX_BASES {
            let StyleDefinition { base, own } = self.get(next)?;
            style = Style {
                line: style.line.or_else(|| own.line.clone()),
                line_color: style.line_color.or(own.line_color),
                line_width: style.line_width.or(own.line_width),
                marker: style.marker.or_else(|| own.marker.clone()),
                marker_color: style.marker_color.or(own.marker_color),
                marker_size: style.marker_size.or(own.marker_size),
                fill: style.fill.or(own.fill),
            };
            let Some(base) = base else { return Ok(style) };
            next = base;
        }
        Err(Error::definition(format!("the bases of the style `{id}` form a circle; break it")))
    }
}
