//! The residuals over time, as a table and as a plot.

use std::io::{self, Write};

use crate::balance::{BalanceReport, BalanceResult};
use crate::cli::console;
use crate::cli::report::{Curve, ImageFormat, MOST_PANELS, Panel, Scale, Style, TableStyle, render};
use crate::{Interrupt, Quantity};

/// A longer name would leave no room beside its legend.
const LONGEST_NAME: usize = 30;

/// A row for each balance and time.
pub(super) fn write(
    report: &BalanceReport,
    out: &mut dyn Write,
    style: &TableStyle,
    interrupt: &dyn Interrupt,
) -> io::Result<()> {
    let time = style.heading("time", report.time_unit.as_ref());
    style.write_row(
        out,
        ["balance", "unit", &time, "total", "inflow", "outflow", "jumped", "residual"].iter(),
    )?;
    for it in &report.balances {
        let unit = it.unit.as_ref().map(ToString::to_string).unwrap_or_default();
        let labels = [style.text(&it.id), style.text(&unit)];
        let columns = [&it.time, &it.total, &it.inflow, &it.outflow, &it.jumped, &it.residual];
        for row in 0..it.time.len() {
            if interrupt.requested() {
                return Err(io::Error::other("interrupted"));
            }
            let numbers = columns.map(|column| Quantity::from(column[row]).to_string());
            style.write_row(out, labels.iter().chain(&numbers))?;
        }
    }
    Ok(())
}

/// A panel for each balance, or for the worst ones.
pub(super) fn draw(
    report: &BalanceReport,
    title: &str,
    image: ImageFormat,
    scale: Scale,
) -> io::Result<Vec<u8>> {
    let mut shown: Vec<&BalanceResult> = report.balances.iter().collect();
    if shown.len() > MOST_PANELS {
        console::warn(format_args!("the plot shows the worst {MOST_PANELS} of {} balances", shown.len()));
        shown.sort_by(|a, b| a.holds().cmp(&b.holds()).then(b.max_scaled.total_cmp(&a.max_scaled)));
        shown.truncate(MOST_PANELS);
    }
    let panel = |balance: &BalanceResult| {
        let (quantity, height): (_, fn(f64) -> f64) = match scale {
            Scale::Linear => ("residual", |value| value),
            Scale::Logarithmic => ("size of the residual", f64::abs),
        };
        let name: String = console::one_line(&balance.id).chars().take(LONGEST_NAME).collect();
        let points = balance.time.iter().zip(&balance.residual).map(|(&time, &value)| (time, height(value)));
        let mut curves = vec![Curve::line(format!("{name}: {}", balance.verdict), points)];
        let mark = |time: f64| {
            let row = balance.time.partition_point(|&other| other < time);
            Some((time, height(*balance.residual.get(row)?)))
        };
        let points: Vec<_> = balance.jumps.iter().filter_map(|jump| mark(jump.time)).collect();
        curves.extend((!points.is_empty()).then(|| Curve {
            name: "jump".into(),
            points,
            style: Style::Dots,
        }));
        Panel::over_time(curves, report.time_unit.as_ref(), (quantity, balance.unit.as_ref()), scale)
    };
    render(title, shown.into_iter().map(panel).collect(), image)
}
