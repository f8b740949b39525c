"""What a result shows as lines and bands, before anything is drawn."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import xarray as xr

from kinetra.result._layout import STATISTIC, TIME, Array, scan_dimensions
from kinetra.result._methods import is_stepped, replicate_dimensions
from kinetra.result._summary import summarize

MOST_LINES = 10
"""As many as matplotlib has colours."""
_MOST_NAMED_TARGETS = 2


class Series(NamedTuple):
    """One variable at one point of a scan, or its centre and spread over many."""

    variable: str
    point: str
    time: Array
    line: Array | None
    bands: list[tuple[Array, Array]]
    is_stepped: bool


class Style(NamedTuple):
    """Which statistics of a summary are the line and the bands."""

    line: str | None
    bands: list[tuple[str, str]]

    def __str__(self) -> str:
        spreads = ["± sd" if lower == "mean-sd" else f"{lower} to {upper}" for lower, upper in self.bands]
        return ", ".join([self.line, *spreads] if self.line else spreads)


def series_of(ds: xr.Dataset) -> tuple[list[Series], str]:
    """The series of all variables, and what their lines and bands stand for."""
    if STATISTIC not in ds.coords and (pooled := _pooled_dimensions(ds)):
        ds = summarize(ds, pooled, ["median"], [0.05, 0.25, 0.75, 0.95])
    style = _style([str(name) for name in ds[STATISTIC].values]) if STATISTIC in ds.dims else None
    dims = scan_dimensions(ds)
    series = []
    for position in np.ndindex(*(ds.sizes[name] for name in dims)):
        point = ds.isel(dict(zip(dims, position, strict=True)))
        name = ", ".join(name_of(ds, dim, index) for dim, index in zip(dims, position, strict=True))
        for variable, array in point.data_vars.items():
            if variable != TIME:
                curves = _curves(array, style)
                series.append(Series(str(variable), name, point[TIME].values, *curves, is_stepped(ds)))
    return series, str(style or "")


def _pooled_dimensions(ds: xr.Dataset) -> list[str]:
    """None, the replicates or all: the first choice that leaves few enough lines."""
    dims = scan_dimensions(ds)
    for pooled in ([], replicate_dimensions(ds)):
        if math.prod(ds.sizes[name] for name in dims if name not in pooled) <= MOST_LINES:
            return pooled
    return dims


def name_of(ds: xr.Dataset, dim: str, index: int) -> str:
    """A point that is merely numbered is named by its values, if they are few."""
    targets = [str(name) for name, array in ds.coords.items() if array.dims == (dim,) and name != dim]
    is_numbered = ds[dim].dtype.kind == "i"
    parts = []
    for name in targets if is_numbered and 0 < len(targets) <= _MOST_NAMED_TARGETS else [dim]:
        label = ds[name][index].item() if name in ds.coords else index
        unit = ds.attrs.get("units", {}).get(name)
        text = f"{label:.6g}" if isinstance(label, float) else label
        part = f"{name.removeprefix(f'{dim}.')}={text}"
        parts.append(part if unit in (None, "dimensionless") else f"{part} {unit}")
    return ", ".join(parts)


def _style(statistics: list[str]) -> Style:
    line: str | None = next((name for name in ("median", "q0.5", "mean") if name in statistics), None)
    quantiles = sorted((name for name in statistics if name[0] == "q"), key=lambda name: float(name[1:]))
    bands = [(quantiles[outer], quantiles[-1 - outer]) for outer in range(len(quantiles) // 2)]
    if not bands and {"min", "max"} <= set(statistics):
        bands.append(("min", "max"))
    if len(quantiles) < 2 and line == "mean" and "sd" in statistics:
        bands.append(("mean-sd", "mean+sd"))
    if line is None and not bands:
        if len(statistics) > 1:
            raise ValueError(
                f"{', '.join(statistics)} make neither a centre nor a band; select one statistic"
            )
        line = statistics[0]
    return Style(line, bands)


def _curves(array: xr.DataArray, style: Style | None) -> tuple[Array | None, list[tuple[Array, Array]]]:
    if style is None:
        return array.values, []
    rows = dict(zip(array[STATISTIC].values, array.transpose(STATISTIC, ...).values, strict=True))
    if "mean" in rows and "sd" in rows:
        rows |= {"mean-sd": rows["mean"] - rows["sd"], "mean+sd": rows["mean"] + rows["sd"]}
    return rows.get(style.line), [(rows[lower], rows[upper]) for lower, upper in style.bands]
