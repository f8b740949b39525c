"""The figure of `SensitivityResult.plot`."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kinetra._registry import with_unit
from kinetra.plot._labels import label_axes
from kinetra.plot._panels import BESIDE, add_legend, new_panels
from kinetra.plot._series import MOST_LINES, name_of
from kinetra.result._layout import TIME, Array
from kinetra.sensitivity._result import PARAMETER, SensitivityResult

_DRAWN = {
    "local": ["normalized"],
    "sobol": ["ST", "S1"],
    "fast": ["ST", "S1"],
    "morris": ["mu_star", "sigma"],
}
"""The indices of each method; the first ranks the parameters."""
_AXIS_NAMES = {
    "local": "normalized sensitivity",
    "sobol": "share of the variance",
    "fast": "share of the variance",
    "morris": "elementary effect",
}
_MOST_PANELS = 12
_MOST_BARS = 20
_PANEL_INCHES = (6.0, 3.0)
_INCHES_PER_BAR = 0.25


class _Panel(NamedTuple):
    """One observable under one condition."""

    title: str
    observable: str
    result: SensitivityResult

    def values(self, index: str) -> Array:
        return self.result[f"{self.observable}.{index}"].values

    def margins(self, index: str) -> Array | None:
        return self.values(f"{index}_conf") if f"{index}_conf" in self.result.indices else None

    def axis_label(self, name: str) -> str:
        unit = self.result.unit_of(f"{self.observable}.{_DRAWN[self.result.method][0]}")
        return name if unit in (None, "dimensionless") else f"{name} [{unit}]"

    def ranked(self, most: int) -> list[int]:
        """The positions of the parameters that matter most, the first first."""
        sizes = np.abs(self.values(_DRAWN[self.result.method][0])).reshape(len(self.result.parameters), -1)
        return list(np.argsort(-np.nan_to_num(sizes).max(axis=1), kind="stable")[:most].tolist())


def plot_indices(result: SensitivityResult, observables: list[str]) -> Figure:
    """See `SensitivityResult.plot`."""
    conditions = {str(name): size for name, size in result.ds.sizes.items() if name not in (PARAMETER, TIME)}
    count = len(observables) * math.prod(conditions.values())
    if count > _MOST_PANELS:
        raise ValueError(
            f"{count} panels are too many for one figure; name the observables to plot, or select with sel()"
        )
    height = max(_PANEL_INCHES[1], 1 + _INCHES_PER_BAR * min(len(result.parameters), _MOST_BARS))
    figure, axes = new_panels(count, _PANEL_INCHES[0], height, most_in_one_column=1)
    for ax, panel in zip(axes, _panels(result, observables, conditions), strict=True):
        is_course = panel.values(result.indices[0]).ndim > 1
        shown = panel.ranked(MOST_LINES if is_course else _MOST_BARS)
        (_draw_lines if is_course else _draw_bars)(ax, panel, shown)
        of_all = f" ({len(shown)} of {len(result.parameters)} parameters)"
        title = panel.title + (of_all if len(shown) < len(result.parameters) else "")
        ax.set_title(title, loc="left", fontsize="medium", parse_math=False)
    return figure


def _panels(
    result: SensitivityResult, observables: list[str], conditions: dict[str, int]
) -> Iterator[_Panel]:
    for observable in observables:
        for position in np.ndindex(*conditions.values()):
            indexers = dict(zip(conditions, position, strict=True))
            part = result.isel(indexers)
            names = [name_of(result.ds, dimension, index) for dimension, index in indexers.items()]
            yield _Panel(", ".join([observable, *names]), observable, part)


def _draw_bars(ax: Axes, panel: _Panel, shown: list[int]) -> None:
    indices = _DRAWN[panel.result.method]
    rows, thickness = np.arange(len(shown)), 0.8 / len(indices)
    for order, index in enumerate(indices):
        margins = panel.margins(index)
        centres = rows + (order - (len(indices) - 1) / 2) * thickness
        errors = None if margins is None else margins[shown]
        ax.barh(centres, panel.values(index)[shown], thickness, xerr=errors, label=index, ecolor="0.2")
    for row in rows[np.isnan(panel.values(indices[0])[shown])]:
        ax.annotate("undefined", (0, row), (4, 0), textcoords="offset points", va="center", color="0.4")
    ax.axvline(0, color="0.2", linewidth=0.8)
    ax.set_yticks(rows, [panel.result.parameters[position] for position in shown])
    ax.set_ylim(len(shown) - 0.5, -0.5)
    ax.ticklabel_format(axis="x", scilimits=(-2, 4))  # Longer numbers run into each other.
    ax.set_xlabel(panel.axis_label(_AXIS_NAMES[panel.result.method]))
    if len(indices) > 1:
        add_legend(ax, **BESIDE)


def _draw_lines(ax: Axes, panel: _Panel, shown: list[int]) -> None:
    attrs, index = panel.result.ds.attrs, _DRAWN[panel.result.method][0]
    time: Any = panel.result.ds[TIME].values
    if unit := attrs.get("units", {}).get(TIME):
        time = with_unit(time, unit).to(with_unit(1.0, attrs.get("simulation_time_unit") or unit).units)
    values, margins = panel.values(index), panel.margins(index)
    for color, position in enumerate(sorted(shown)):
        line = values[position]
        ax.plot(time, line, color=f"C{color}", label=panel.result.parameters[position])
        if margins is not None:
            band = line - margins[position], line + margins[position]
            ax.fill_between(time, *band, color=f"C{color}", alpha=0.2, linewidth=0)
    if np.isnan(values).all():
        ax.text(0.5, 0.6, "undefined", transform=ax.transAxes, ha="center", color="0.4")
    ax.axhline(0, color="0.2", linewidth=0.8, zorder=1)
    label_axes(ax, TIME)
    ax.set_ylabel(panel.axis_label(_AXIS_NAMES["local"] if index == "normalized" else index))
    add_legend(ax, **BESIDE)
