"""Drawing a figure, for its files, its report and the screen alike."""

import math
import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from kinetra._messages import warn, within
from kinetra.experiment._curves import Curves, curves_of
from kinetra.experiment._figure import Trace
from kinetra.experiment._panel import Layout, Panel, Points
from kinetra.experiment._units import factor
from kinetra.plot._labels import with_bracketed_unit
from kinetra.plot._panels import add_legend
from kinetra.result import ScanResult
from kinetra.result._layout import Array

_COLORS = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#000000",
    "#7f7f7f",
    "#882255",
    "#999933",
)
"""Those of the charts in a fit's report come first."""
_PANEL_INCHES = (4.6, 3.3)
_LINE_INCHES = 0.2
_LINE_CHARACTERS = 46
_MOST_LABEL_LINES = 4
_BAND_ALPHA = 0.18
_SAMPLES = 200
_MOST_DECADES = 9


@dataclass
class _Entry:
    """What shares a label."""

    handles: list[Any] = field(default_factory=list)
    meanings: list[str] = field(default_factory=list)


def draw(layout: Layout, results: Mapping[str, ScanResult], figure: Figure) -> Figure:
    """Fill an empty figure. A label keeps its colour in all panels."""
    rows = math.ceil(len(layout.panels) / layout.columns)
    colors: dict[object, Any] = {}
    legend_lines = [0] * rows
    for index, panel in enumerate(layout.panels):
        with within(f"plot {index + 1}"):
            lines = _Painter(figure.add_subplot(rows, layout.columns, index + 1), panel, colors).paint(
                results
            )
        legend_lines[index // layout.columns] = max(legend_lines[index // layout.columns], lines)
    title = _plain(layout.title, layout.columns)
    if title:
        figure.suptitle(title, parse_math=False)
    text_lines = sum(legend_lines) + len(title.splitlines())
    figure.set_size_inches(
        layout.columns * _PANEL_INCHES[0], rows * _PANEL_INCHES[1] + text_lines * _LINE_INCHES
    )
    figure.set_layout_engine("constrained")
    return figure


def _plain(text: str, widths: float = 1) -> str:
    """Lines that fit so many panels, without the characters that XML forbids."""
    printable = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text)
    return textwrap.fill(
        printable, int(widths * _LINE_CHARACTERS), max_lines=_MOST_LABEL_LINES, placeholder=" …"
    )


class _Painter:
    def __init__(self, ax: Axes, panel: Panel, colors: dict[object, Any]) -> None:
        self._ax, self._panel, self._colors = ax, panel, colors
        self._entries: dict[str, _Entry] = {}
        self._heights: list[Array] = []
        self._used: set[str] = set()

    def paint(self, results: Mapping[str, ScanResult]) -> int:
        """Returns the number of lines in the legend."""
        ax, (horizontal, vertical) = self._ax, self._panel.scales
        for trace, points in self._panel.traces:
            with within(trace):
                if points is None:
                    self._add_result(trace, results[trace.source])
                else:
                    self._add_points(trace, points)
        if horizontal.is_logarithmic:
            ax.set_xscale("log", nonpositive="mask")
        if vertical.is_logarithmic:
            ax.set_yscale("log")
            self._span_decades()
        ax.set_xlim(*horizontal.limits)
        ax.set_ylim(*vertical.limits)
        for axis, scale, width in ((ax.xaxis, horizontal, 1.0), (ax.yaxis, vertical, 0.7)):
            unit = "-" if scale.unit == "dimensionless" else scale.unit
            axis.set_label_text(_plain(with_bracketed_unit(scale.label, unit), width), parse_math=False)
        ax.set_title(_plain(self._panel.title), parse_math=False, fontsize="medium")
        ax.grid(color="0.92")
        ax.set_axisbelow(True)
        return self._add_legend()

    def _label(self, trace: Trace) -> str:
        if trace.label is not None:
            return trace.label
        shown = {other.yid for other, _ in self._panel.traces if str(other) == str(trace)}
        picked = [f"{name}={value}" for name, value in trace.sel.items()]
        return ", ".join([trace.source, *[trace.yid] * (len(shown) > 1), *picked])

    def _entry(self, trace: Trace, point: str = "", meaning: str = "") -> tuple[_Entry, Any]:
        """Its place in the legend, and its colour."""
        label = self._label(trace)
        label = f"{label}, {point}" if label and point else label
        key = label or (trace.source, trace.yid, point)
        in_figure = [str(color) for color in self._colors.values()]
        fresh = min(_COLORS, key=lambda color: (color in self._used, in_figure.count(color)))
        color = trace.style.get("color", self._colors.get(key, fresh))
        self._colors.setdefault(key, color)
        self._used.add(str(color))
        entry = self._entries.setdefault(label, _Entry())
        if meaning and meaning not in entry.meanings:
            entry.meanings.append(meaning)
        return entry, color

    def _add_points(self, trace: Trace, points: Points) -> None:
        entry, color = self._entry(trace, meaning=f"data ± {trace.error[0]}" if trace.error else "")
        style = {"marker": "o", "linestyle": "", "markersize": 4.5, **trace.style, "color": color}
        if points.error is not None:
            self._ax.errorbar(points.x, points.y, points.error, fmt="none", color=color, lw=1, capsize=2)
            self._heights += [points.y + points.error, points.y - points.error]
        entry.handles += self._ax.plot(points.x, points.y, zorder=3, **style)
        self._heights.append(points.y)

    def _add_result(self, trace: Trace, result: ScanResult) -> None:
        curves = curves_of(trace, result)
        x_factor, y_factor = (
            factor(f"`{id}`", result.units.get(id), scale.unit)
            for id, scale in zip((trace.xid, trace.yid), self._panel.scales, strict=True)
        )
        is_visible = False
        for series in curves.series:
            entry, color = self._entry(trace, series.point, curves.meaning)
            x, y = series.time * x_factor, np.asarray(series.line) * y_factor
            for lower, upper in series.bands:
                self._ax.fill_between(
                    x, lower * y_factor, upper * y_factor, color=color, alpha=_BAND_ALPHA, lw=0
                )
                entry.handles.append(Patch(color=color, alpha=_BAND_ALPHA, lw=0))
                self._heights += [upper * y_factor, self._sampled(x, lower * y_factor)]
            style = {**_default_style(curves, series.is_stepped), **trace.style, "color": color}
            entry.handles += self._ax.plot(x, y, **style)
            self._heights += (
                [y] if curves.are_dots else [self._sampled(x, y), np.fmax.reduce(y, keepdims=True)]
            )
            is_visible |= bool(
                (np.isfinite(y) & ((y > 0) | (not self._panel.scales[1].is_logarithmic))).any()
            )
        if not is_visible:
            warn(f"{trace}: `{trace.yid}` has no value that the axes can show")

    def _sampled(self, x: Array, y: Array) -> Array:
        """The heights at even distances on the page, if x rises."""
        if self._panel.scales[0].is_logarithmic:
            x, y = np.log(x[x > 0]), y[x > 0]
        x, y = x[np.isfinite(x)], y[np.isfinite(x)]
        if x.size < 2 or (np.diff(x) < 0).any():
            return y
        return np.asarray(np.interp(np.linspace(x[0], x[-1], _SAMPLES), x, y))

    def _span_decades(self) -> None:
        """A curve that rises from 0 passes through any number of decades, in no width that can be seen."""
        heights = np.concatenate(self._heights)
        if (heights := heights[np.isfinite(heights) & (heights > 0)]).size:
            measured = [points.y.min() for _, points in self._panel.traces if points and points.y.size]
            top = heights.max()
            bottom = min([max(heights.min(), top / 10**_MOST_DECADES), *measured])
            margin = max((top / bottom) ** 0.05, 1.1)
            self._ax.set_ylim(bottom / margin, top * margin)

    def _add_legend(self) -> int:
        entries = {label: entry for label, entry in self._entries.items() if label}
        if not entries:
            return 0
        texts = [
            _plain(f"{label} ({'; '.join(entry.meanings)})" if entry.meanings else label, 1.1)
            for label, entry in entries.items()
        ]
        # Below the label of the axis, where it hides nothing.
        below = self._ax.xaxis.get_label().get_text().count("\n") * 1.4 + 4
        handles = [tuple(entry.handles) for entry in entries.values()]
        add_legend(self._ax, handles, texts, loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=below)
        return sum(text.count("\n") + 1 for text in texts)


def _default_style(curves: Curves, is_stepped: bool) -> dict[str, Any]:
    if curves.are_dots:
        return {"marker": "o", "linestyle": "", "markersize": 3.5, "markerfacecolor": "none"}
    return {"drawstyle": "steps-post"} if is_stepped else {}
