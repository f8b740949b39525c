"""The figure of `ScanResult.plot`."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pint
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from kinetra._arguments import to_names
from kinetra._registry import Q, with_unit
from kinetra.plot._labels import label_axes
from kinetra.plot._panels import BESIDE, add_legend, new_panels
from kinetra.plot._scalars import draw_scalar
from kinetra.plot._series import MOST_LINES, Series, series_of
from kinetra.result import ScanResult
from kinetra.result._layout import POINT, STATISTIC, STATUS, TIME, row_dimension, scan_dimensions

_PANEL_INCHES = (6.4, 3.2)
_DASHES = ("-", "--", ":", "-.")
_UNNAMED: dict[str, Any] = {"color": "0.8", "zorder": 1}


class _Scale(NamedTuple):
    """How the values of a variable are shown."""

    factor: float
    unit: Any
    """A unit of pint; `None` if the model declares none."""


def plot_result(
    result: ScanResult, variables: str | Iterable[str] | None, units: Mapping[str, str]
) -> Figure:
    """See `ScanResult.plot`."""
    courses, scalars = _chosen(result, variables)
    for name in units:
        result._require(name)
    written = result.attrs.get("simulation_time_unit")
    shown = {TIME: written and with_unit(1.0, written).units, **units}
    names = [TIME, *courses] if courses else []
    scales = {name: _scale(name, result.units.get(name), shown.get(name)) for name in names}
    series, caption = series_of(result.ds[names]) if courses else ([], "")

    def in_shown_unit(name: str) -> Any:
        values = result.ds[name].values
        if values.dtype.kind != "f":
            return values
        factor, unit = _scale(name, result.units.get(name), units.get(name))
        return values if unit is None else Q(values * factor, unit)

    panels: dict[Any, list[Series]] = {}
    for one in series:
        panels.setdefault(scales[one.variable].unit, []).append(one)
    figure, axes = new_panels(len(panels) + len(scalars), *_PANEL_INCHES)
    for ax, members in zip(axes, panels.values(), strict=False):
        _draw_panel(ax, members, scales)
        ax.set_title(caption, loc="left", fontsize="small")
    for ax, name in zip(axes[len(panels) :], scalars, strict=True):
        draw_scalar(ax, result.ds, name, in_shown_unit)
    return figure


def _chosen(result: ScanResult, variables: str | Iterable[str] | None) -> tuple[list[str], list[str]]:
    """The time courses and the scalars to draw."""
    has_points = bool(scan_dimensions(result.ds)) and STATISTIC not in result.ds.dims
    if not has_points:
        row_dimension(result.ds, "plot")
    courses = [name for name in result.variables if {TIME, POINT} & set(result[name].dims)]
    if variables is None:
        candidates = courses or [name for name in result.variables if name != STATUS]
        names = [name for name in candidates if _varies(result[name].values)] or candidates
    else:
        names = to_names(variables, "variables")
    for name in names:
        result._require(name)
        if name not in courses and not (has_points and name in result.variables):
            raise ValueError(
                f"`{name}` is not a time course, nor an output at each point of a scan; print it instead"
            )
    if not names:
        raise ValueError("there is no variable to plot; select one besides the time")
    return [name for name in names if name in courses], [name for name in names if name not in courses]


def _varies(values: Any) -> bool:
    finite = values[np.isfinite(values)]
    return bool(finite.size and finite.min() != finite.max())


def _scale(name: str, declared: str | None, wanted: Any) -> _Scale:
    if declared is None:
        if wanted is not None:
            raise ValueError(f"the model declares no unit for `{name}`, so it cannot be shown in {wanted}")
        return _Scale(1.0, None)
    try:
        one = with_unit(1.0, declared)
        one = one if wanted is None else one.to(wanted)
    except pint.PintError as error:
        raise ValueError(f"`{name}` is in {declared} and cannot be shown in {wanted}: {error}") from None
    return _Scale(one.magnitude, one.units)


def _draw_panel(ax: Axes, series: list[Series], scales: Mapping[str, _Scale]) -> None:
    variables = list(dict.fromkeys(one.variable for one in series))
    points = list(dict.fromkeys(one.point for one in series))
    time, unit = scales[TIME], scales[variables[0]].unit
    for axis, axis_unit in ((ax.xaxis, time.unit), (ax.yaxis, unit)):
        if axis_unit is not None:  # So that quantities which the user adds are converted.
            axis.update_units(Q(1.0, axis_unit))  # type: ignore[no-untyped-call]

    # The colour tells the points apart and the dash the variables, unless there are too many for that.
    is_by_point = len(points) > 1 and len(variables) <= len(_DASHES)
    named = variables if len(variables) <= MOST_LINES else _largest(series, scales)
    styles: dict[str, dict[str, Any]] = {
        name: {"color": "black", "linestyle": _DASHES[index]} if is_by_point else {"color": f"C{index}"}
        for index, name in enumerate(named)
    }
    colors: dict[str, dict[str, Any]] = {
        point: {"color": f"C{index}"} for index, point in enumerate(points) if is_by_point
    }
    for one in series:
        style = styles.get(one.variable, _UNNAMED) | colors.get(one.point, {})
        x, factor = one.time * time.factor, scales[one.variable].factor
        for lower, upper in one.bands:
            ax.fill_between(x, lower * factor, upper * factor, color=style["color"], alpha=0.2, linewidth=0)
        if one.line is not None:
            style |= {"drawstyle": "steps-post"} if one.is_stepped else {}
            ax.plot(x, one.line * factor, label=f"{one.variable} {one.point}".rstrip(), **style)

    label_axes(ax, TIME, variables[0] if len(variables) == 1 else "value")
    legend = colors | (styles if len(variables) > 1 else {})
    if len(named) < len(variables):
        legend[f"{len(variables) - len(named)} more"] = _UNNAMED
    if legend:
        add_legend(ax, [Line2D([], [], **style) for style in legend.values()], legend, **BESIDE)


def _largest(series: list[Series], scales: Mapping[str, _Scale]) -> list[str]:
    """The variables that get a colour in a crowded panel: those that the eye can tell apart."""

    def peak(one: Series) -> float:
        curve = one.bands[0][1] if one.line is None else one.line
        return float(np.abs(curve[np.isfinite(curve)]).max(initial=0)) * scales[one.variable].factor

    return list(dict.fromkeys(one.variable for one in sorted(series, key=peak, reverse=True)))[:MOST_LINES]
