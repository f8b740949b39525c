"""A figure checked against its tasks and data, with its units settled and its data converted."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from kinetra._messages import suggest, warn, within
from kinetra.experiment._data_set import DataSet
from kinetra.experiment._figure import Axis, Figure, Plot, Trace
from kinetra.experiment._units import factor
from kinetra.result._layout import TIME

if TYPE_CHECKING:
    from kinetra.result._chunk import Frame
    from kinetra.result._layout import Array


class Scale(NamedTuple):
    """An axis without defaults."""

    label: str
    unit: str | None
    is_logarithmic: bool
    limits: tuple[float | None, float | None]


class Points(NamedTuple):
    """Data in the units of the axes."""

    x: Array
    y: Array
    error: Array | None


class Panel(NamedTuple):
    """A plot. Its traces of tasks have no points."""

    title: str
    scales: tuple[Scale, Scale]
    traces: list[tuple[Trace, Points | None]]


class Layout(NamedTuple):
    """All that another process needs to draw a figure, besides the results of its tasks."""

    title: str
    caption: str
    columns: int
    panels: list[Panel]
    tasks: list[str]


def lay_out(figure: Figure, frames: Mapping[str, Frame], datasets: Mapping[str, DataSet]) -> Layout:
    """Unknown names and wrong dimensions are errors."""
    panels = []
    for number, plot in enumerate(figure._plots, start=1):
        with within(f"plot {number}"):
            panels.append(_to_panel(plot, frames, datasets))
    return Layout(figure._title, figure._caption, figure._columns, panels, list(frames))


def _to_panel(plot: Plot, frames: Mapping[str, Frame], datasets: Mapping[str, DataSet]) -> Panel:
    from matplotlib.lines import Line2D

    if not plot._traces:
        raise ValueError("it is empty; call `add_data`")
    scales: list[Scale] = []
    traces: list[tuple[Trace, Points | None]] = []
    for trace in plot._traces:
        with within(trace):
            Line2D([], [], **trace.style)
            ids, points = (trace.xid, trace.yid), None
            if trace.is_simulated:
                frame = frames[trace.source]
                _check_selection(trace, frame)
                units = [_unit_in(frame, id) for id in ids]
                written = frame.attrs["simulation_time_unit"]
                shown = [(id == TIME and written) or unit for id, unit in zip(ids, units, strict=True)]
            else:
                data = datasets[trace.source].where(trace.sel)
                shown = units = [data.unit_of(id) for id in ids]
            scales = scales or list(map(_to_scale, plot._axes, ids, shown))
            if trace.is_simulated:
                for id, unit, scale in zip(ids, units, scales, strict=True):
                    factor(f"`{id}`", unit, scale.unit)
            else:
                points = _to_points(trace, data, *scales)
            traces.append((trace, points))
    return Panel(plot._title, (scales[0], scales[1]), traces)


def _to_scale(axis: Axis, id: str, unit: str | None) -> Scale:
    unit = axis.unit or unit
    return Scale(id if axis.label is None else str(axis.label), unit, axis.scale == "log", axis._limits(unit))


def _unit_in(frame: Frame, id: str) -> str | None:
    names = [TIME, *frame.series, *frame.scalars, *frame.coordinates]
    if id not in names:
        raise ValueError(f"its result has no `{id}`, which `keep` of the task may add; {suggest(id, names)}")
    if id in frame.coordinates and frame.coordinates[id][1].dtype.kind not in "iuf":
        raise ValueError(f"`{id}` holds names and not numbers; use a scanned target")
    unit: str | None = frame.attrs["units"].get(id)
    return unit


def _check_selection(trace: Trace, frame: Frame) -> None:
    import xarray as xr

    from kinetra.result._selection import select_labels

    if trace.band is not None and not frame.sizes:
        raise ValueError("`band` pools the points of a scan, but the task is one simulation")
    if trace.yid in frame.scalars and trace.xid in (TIME, *frame.series):
        raise scalar_over_course(trace, frame.coordinates)
    coordinates = {name: axis for name, axis in frame.coordinates.items() if name != TIME}
    if TIME not in trace.sel:
        select_labels(xr.Dataset(coords=coordinates, attrs=frame.attrs), dict(trace.sel), None)


def scalar_over_course(trace: Trace, coordinates: Iterable[object]) -> ValueError:
    """For a custom observable, this is known only once it has run."""
    remedy = suggest(trace.xid, [str(name) for name in coordinates if name != TIME])
    return ValueError(
        f"`{trace.yid}` has one value for each run, so `xid` must be a scanned target; {remedy}"
    )


def _to_points(trace: Trace, data: DataSet, horizontal: Scale, vertical: Scale) -> Points:
    import numpy as np

    x, y = data._values(trace.xid, horizontal.unit), data._values(trace.yid, vertical.unit)
    error = trace.error and data._values(trace.error[1], vertical.unit, error_of=trace.yid)
    is_shown = np.isfinite(x) & np.isfinite(y)
    for values, scale in ((x, horizontal), (y, vertical)):
        is_shown &= (values > 0) | (not scale.is_logarithmic)
    if hidden := int((~is_shown & ~np.isnan(y)).sum()):
        warn(
            f"{trace}: the axes have no place for {hidden} of the values of `{trace.yid}`, which are left out"
        )
    elif not is_shown.any():
        warn(f"{trace}: `{trace.yid}` has no value")
    return Points(x[is_shown], y[is_shown], None if error is None else error[is_shown])
