"""Observables that are one value for each run, over a scanned target."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from kinetra.plot._labels import label_axes
from kinetra.plot._panels import BESIDE, add_legend
from kinetra.plot._series import MOST_LINES, name_of
from kinetra.result._layout import scan_dimensions
from kinetra.result._methods import replicate_dimensions


def draw_scalar(ax: Axes, ds: xr.Dataset, name: str, shown: Callable[[str], Any]) -> None:
    """A dot for each point; `shown` gives the values of a variable or coordinate, with their unit."""
    replicates = replicate_dimensions(ds)
    longest = max(scan_dimensions(ds), key=lambda dim: (dim not in replicates, ds.sizes[dim]))
    targets = [str(key) for key, values in ds.coords.items() if values.dims == (longest,) and key != longest]
    is_named = ds[longest].dtype.kind not in "iuf" and ds.sizes[longest] <= MOST_LINES
    abscissa = targets[0] if targets and not is_named else longest
    pooled = [dim for dim in replicates if dim != longest]
    others = [str(dim) for dim in ds[name].dims if dim not in (longest, *pooled)]
    positions = list(np.ndindex(*(ds.sizes[dim] for dim in others)))
    has_colours = 1 < len(positions) <= MOST_LINES

    x = shown(abscissa).repeat(math.prod(ds.sizes[dim] for dim in pooled))
    y = shown(name).transpose(ds[name].get_axis_num([longest, *pooled, *others]))
    for order, position in enumerate(positions):
        indexers = dict(zip(others, position, strict=True))
        label = ", ".join(name_of(ds, dim, index) for dim, index in indexers.items())
        part = y[(..., *position)].ravel()
        ax.plot(x, part, "o", markersize=4, color=f"C{order * has_colours}", label=label)
    label_axes(ax, abscissa.removeprefix(f"{longest}."), name)
    if has_colours:
        add_legend(ax, **BESIDE)
    for text in ax.get_xticklabels():
        text.set_parse_math(False)
