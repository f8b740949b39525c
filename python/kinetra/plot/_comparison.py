"""The figure of `DataSetsComparison.plot_diff`."""

from collections.abc import Sequence
from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kinetra.comparison._findings import Finding
from kinetra.comparison._table import Table
from kinetra.plot._labels import with_bracketed_unit
from kinetra.plot._panels import add_legend
from kinetra.result._layout import TIME

_ROW_INCHES = (10.0, 2.4)
_MOST_ROWS = 4
_DASHES = ("-", "--", "-.", ":")


def plot_comparison(
    title: str, findings: Sequence[Finding], reference: Table, labels: Sequence[str]
) -> Figure:
    """A row for each of the first findings: the values in its run, and their differences."""
    different = [finding for finding in findings if finding.onset is not None]
    shown = (different or findings)[:_MOST_ROWS]
    figure = plt.figure(figsize=(_ROW_INCHES[0], 0.6 + len(shown) * _ROW_INCHES[1]), layout="constrained")
    figure.suptitle(f"{title}: {'different' if different else 'equal'}", parse_math=False)
    grid = figure.subplots(len(shown), 2, squeeze=False)
    for finding, (left, right) in zip(shown, grid, strict=True):
        _draw(left, right, finding, reference, labels)
    for ax, names in zip(grid[0], (labels, ["tolerance"]), strict=True):
        add_legend(ax, ax.lines[: len(names)], names)
    return figure


def _draw(left: Axes, right: Axes, finding: Finding, reference: Table, labels: Sequence[str]) -> None:
    values = finding.column.values[:, finding.run]
    has_time = TIME in reference.columns
    x = reference.columns[TIME][finding.run] if has_time else np.arange(values.shape[1])
    marker = "." if x.size < 30 else ""

    right.plot(x, finding.tolerance[finding.run], color="black", linewidth=0.8, marker=marker and "_")
    for position, dashes in zip(range(len(labels)), cycle(_DASHES)):
        left.plot(x, values[position], linestyle=dashes, color=f"C{position}", marker=marker)
        if position:
            with np.errstate(invalid="ignore", over="ignore"):
                distance = np.abs(values[position] - values[0])
            right.plot(x, distance, color=f"C{position}", marker=".", markersize=3, linewidth=0.8)
    if finding.tolerance[finding.run].any():
        right.set_yscale("log", nonpositive="mask")
    right.axvline(float(x[finding.row]), color="0.8", linewidth=0.8, zorder=0)

    unit = reference.units[finding.name]
    name = ", ".join(filter(None, [finding.name, reference.describe_point(finding.run)]))
    left.set_title(name, loc="left", fontsize="medium", parse_math=False)
    for ax, quantity in ((left, "value"), (right, "difference")):
        ax.set_ylabel(with_bracketed_unit(quantity, unit), parse_math=False)
        across = with_bracketed_unit(TIME, reference.units[TIME]) if has_time else "row"
        ax.set_xlabel(across, parse_math=False)
