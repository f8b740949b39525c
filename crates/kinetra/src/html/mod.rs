//! Self-contained pages with tables and figures. They load nothing, run no script and know nothing of their subject.
//!
//! Charts are drawn here and not by the plotting library, which reads `$…$` in a label as math.

mod chart;
mod files;
mod guide;
mod markup;
mod matrix;
mod page;
mod ruler;
mod series;
mod table;

pub(crate) use chart::Chart;
pub use files::{image, link};
pub(crate) use guide::Guide;
pub use markup::Markup;
pub(crate) use markup::{element, prose};
pub(crate) use matrix::matrix;
pub(crate) use page::gallery;
pub use page::{Page, facts, failures, heading, highlights, note, paragraph, warnings};
pub(crate) use series::{COLORS, Ink, Mark, Series};
pub use table::Table;
pub(crate) use table::gauge;
