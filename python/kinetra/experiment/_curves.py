"""What a trace shows of a result, before anything is drawn."""

from typing import NamedTuple

import numpy as np
import xarray as xr

from kinetra.experiment._figure import Band, Trace
from kinetra.experiment._panel import scalar_over_course
from kinetra.plot._series import MOST_LINES, Series, name_of, series_of
from kinetra.result import ScanResult
from kinetra.result._layout import POINT, TIME, scan_dimensions
from kinetra.result._summary import summarize

_Y = "_y"


class Curves(NamedTuple):
    """Lines and bands, with their x in the place of the time."""

    series: list[Series]
    meaning: str
    """Of the lines and the bands, if points are pooled."""
    are_dots: bool


def curves_of(trace: Trace, result: ScanResult) -> Curves:
    """In the units of the result."""
    result = result.sel(trace.sel)
    ds, x, y = result.ds, result[trace.xid], result[trace.yid]
    is_course = bool({TIME, POINT} & set(y.dims))
    if not is_course and {TIME, POINT} & set(x.dims):
        raise scalar_over_course(trace, ds.coords)
    if is_course and trace.xid == TIME and trace.yid != TIME:
        return Curves(*_pooled(ds[[TIME, trace.yid]], trace.band), are_dots=False)
    if not is_course and x.ndim == 1 and y.ndim > 1:
        # The dimension of x takes the place of the time, so that the others pool as they do for a course.
        (dim,) = x.dims
        order = np.argsort(x.values)
        values = y.variable.isel({dim: order}).transpose(..., dim)
        coordinates = {name: it.variable for name, it in y.coords.items() if dim not in it.dims}
        along = xr.Dataset({_Y: ([*values.dims[:-1], TIME], values.values)}, coordinates, ds.attrs)
        series, meaning = _pooled(along.assign_coords({TIME: x.values[order]}), trace.band)
        return Curves([one._replace(is_stepped=False) for one in series], meaning, are_dots=not meaning)
    if trace.band is not None:
        raise ValueError(
            "a band needs the time or one scanned target as `xid`, and another dimension to pool"
        )
    x, y = xr.broadcast(x, y)
    if not is_course:
        order = np.argsort(x.values, axis=None)
        return Curves([Series(_Y, "", x.values.ravel()[order], y.values.ravel()[order], [], False)], "", True)
    dims = scan_dimensions(ds)
    series = []
    for position in np.ndindex(*(ds.sizes[dim] for dim in dims)):
        at = dict(zip(dims, position, strict=True))
        is_named = y.size <= MOST_LINES * y.isel(at).size
        name = ", ".join(name_of(ds, dim, index) for dim, index in at.items()) if is_named else ""
        series.append(Series(_Y, name, x.isel(at).values, y.isel(at).values, [], False))
    return Curves(series, "", are_dots=False)


def _pooled(ds: xr.Dataset, band: Band | None) -> tuple[list[Series], str]:
    if band == "sd":
        ds = summarize(ds, None, ["mean", "sd"], ())
    elif band == "range":
        ds = summarize(ds, None, ["median", "min", "max"], ())
    elif band is not None:
        ds = summarize(ds, None, ["median"], band)
    return series_of(ds)
