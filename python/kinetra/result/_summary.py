"""Statistics over the points of a scan."""

import warnings
from collections.abc import Callable, Iterable

import numpy as np
import xarray as xr

from kinetra._arguments import to_list, to_names
from kinetra._messages import require_known
from kinetra._quantities import to_number
from kinetra.result._interpolation import common_grid, interpolate
from kinetra.result._layout import POINT, STATISTIC, Array, scan_dimensions
from kinetra.result._selection import with_units_of_cv


def _quantiles(values: Array, levels: list[float]) -> Array:
    # Skipping NaN makes NumPy loop in Python.
    quantile = np.nanquantile if np.isnan(values).any() else np.quantile
    return quantile(values, levels, axis=0)


_STATISTICS: dict[str, Callable[[Array], Array]] = {
    "mean": lambda values: np.nanmean(values, axis=0),
    "median": lambda values: _quantiles(values, [0.5])[0],
    "sd": lambda values: np.nanstd(values, axis=0, ddof=1),
    "cv": lambda values: np.nanstd(values, axis=0, ddof=1) / np.nanmean(values, axis=0),
    "min": lambda values: np.nanmin(values, axis=0),
    "max": lambda values: np.nanmax(values, axis=0),
}


def summarize(
    ds: xr.Dataset,
    dims: str | Iterable[str] | None,
    statistics: str | Iterable[str],
    quantiles: float | Iterable[float],
) -> xr.Dataset:
    """The statistics of every numeric variable; see `ScanResult.summary`."""
    reduced = _reduced_dimensions(ds, dims)
    names = to_names(statistics, "statistics")
    require_known("statistic", names, _STATISTICS)
    levels = list(dict.fromkeys(to_number(level, "a quantile") for level in to_list(quantiles)))
    if not all(0 <= level <= 1 for level in levels):
        raise ValueError(f"quantiles must be from 0 to 1, such as 0.05, not {levels}")
    if not names and not levels:
        raise ValueError("a summary needs at least one statistic or quantile")
    if POINT in ds.dims:
        ds = interpolate(ds, common_grid(ds))

    def reduce(variable: xr.Variable) -> xr.Variable:
        kept = [name for name in variable.dims if name not in reduced]
        aligned = variable.set_dims({name: ds.sizes[name] for name in [*reduced, *kept]})
        values = aligned.values.reshape(-1, *aligned.shape[len(reduced) :])
        rows = [_STATISTICS[name](values) for name in names] + list(
            _quantiles(values, levels) if levels else []
        )
        return xr.Variable([STATISTIC, *kept], np.array(rows), variable.attrs)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # Too few values, or a mean of 0, give NaN.
        variables = {
            name: reduce(array.variable) for name, array in ds.data_vars.items() if array.dtype.kind == "f"
        }
    coordinates = {
        name: array.variable for name, array in ds.coords.items() if not set(array.dims) & set(reduced)
    }
    coordinates[STATISTIC] = xr.Variable(STATISTIC, [*names, *(f"q{level:.12g}" for level in levels)])
    return with_units_of_cv(xr.Dataset(variables, coordinates, ds.attrs))


def _reduced_dimensions(ds: xr.Dataset, dims: str | Iterable[str] | None) -> list[str]:
    if STATISTIC in ds.coords:
        raise ValueError("this result is a summary already; summarize the scan over several dims at once")
    known = scan_dimensions(ds)
    if not known:
        raise ValueError(
            "a single simulation has nothing to summarize; a summary is over the points of a scan"
        )
    reduced = known if dims is None else to_names(dims, "dims")
    require_known("dimension of the scan", reduced, known)
    return reduced
