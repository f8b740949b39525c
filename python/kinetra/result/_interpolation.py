"""Linear interpolation of all runs of a result at once, with their jumps kept sharp.

A jump is two rows with one time: the state before a change or an event, and the state after it.
An exact stochastic run on a grid has steps in place of lines.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from kinetra import _core
from kinetra._messages import warn
from kinetra._quantities import Times, to_pairs
from kinetra.result._layout import TIME, Array, row_dimension
from kinetra.result._methods import is_stepped
from kinetra.result._recording import unit_attribute
from kinetra.result._selection import in_unit_of

Rows = NDArray[np.intp]

_MOST_COMMON_TIMES = 2000
_MOST_COMMON_JUMPS = 1000


def to_grid(times: Times, attrs: Mapping[str, Any]) -> Array:
    """`times` in the unit of the result's time."""
    pairs = to_pairs(times, "a time")
    unit, written = attrs.get("units", {}).get(TIME), attrs.get("simulation_time_unit")
    grid = in_unit_of(TIME, pairs, unit)
    if grid.size == 0 or not np.isfinite(grid).all():
        raise ValueError("the times to interpolate at must be one or more finite numbers")
    has_bare_number = any(given is None and value != 0 for value, given in pairs)
    if has_bare_number and unit and written and _core.Unit.parse(unit) != _core.Unit.parse(written):
        warn(
            f"bare times are taken in {unit}, the unit of the result, although the simulation is written "
            f"in {written}; give a quantity such as Q(times, {written!r})"
        )
    return grid


def common_grid(ds: xr.Dataset) -> Array:
    """A grid of bounded size that is dense where the runs are, and has their most common jumps twice."""
    time = ds[TIME].values
    jumps, runs_with_jump = np.unique(time[..., 1:][np.diff(time) == 0], return_counts=True)
    jumps = jumps[np.argsort(-runs_with_jump, kind="stable")[:_MOST_COMMON_JUMPS]]
    steps = np.unique(time[np.isfinite(time)])
    if not steps.size:
        raise ValueError('no point of this result has a time course; attrs["errors"] says why they failed')
    count = min(steps.size, max(_MOST_COMMON_TIMES, time.shape[-1]))
    steps = steps[np.linspace(0, steps.size - 1, count).round().astype(int)]
    # A time just before a jump would see the state after it.
    margin = ds.attrs.get("time_resolution", 0.0)
    jumps.sort()
    is_at_jump = np.searchsorted(jumps, steps - margin) < np.searchsorted(jumps, steps + margin, "right")
    return np.sort(np.concatenate([steps[~is_at_jump], jumps, jumps]))


def interpolate(ds: xr.Dataset, grid: Array) -> xr.Dataset:
    """Every variable that has rows, at the times of `grid`."""
    rows = row_dimension(ds, "interpolate")
    time = ds[TIME].variable.transpose(..., rows)
    if (np.diff(time.values) < 0).any():
        raise ValueError(
            "the times of this result are not in order; interpolate the result that it came from"
        )
    runs = time.values.reshape(-1, time.shape[-1])
    resolution = ds.attrs.get("time_resolution", 0.0)
    stencil = _stencil(np.where(np.isnan(runs), np.inf, runs), grid, resolution, is_stepped(ds))

    def on_grid(variable: xr.Variable) -> xr.Variable:
        if rows not in variable.dims:
            return variable
        sizes = {**variable.sizes, **time.sizes}
        dims = [*(name for name in variable.dims if name not in time.dims), *time.dims]
        aligned = variable.set_dims({name: sizes[name] for name in dims})
        values = stencil.apply(aligned.values.reshape(-1, runs.size))
        result = xr.Variable(
            [*dims[:-1], TIME], values.reshape(*aligned.shape[:-1], grid.size), variable.attrs
        )
        return result.transpose(*(name for name in variable.dims if name != rows), ...)

    variables = {name: on_grid(array.variable) for name, array in ds.data_vars.items() if name != TIME}
    coordinates: dict[Any, Any] = {name: array for name, array in ds.coords.items() if rows not in array.dims}
    coordinates[TIME] = (TIME, grid, unit_attribute(ds.attrs.get("units", {}).get(TIME)))
    return xr.Dataset(variables, coordinates, ds.attrs)


class _Stencil(NamedTuple):
    """For each run and time of the grid, the two rows around it, counted through all runs."""

    lower: Rows
    upper: Rows
    weight: Array
    """Of the upper row; NaN outside the run."""

    def apply(self, values: Array) -> Array:
        lower, upper = values[:, self.lower], values[:, self.upper]
        with np.errstate(invalid="ignore"):  # Where both rows are infinite, the difference is not used.
            line = np.where(lower == upper, lower, lower + self.weight * (upper - lower))
        return np.where(np.isnan(self.weight), np.nan, line)


def _stencil(time: Array, grid: Array, resolution: float, is_held: bool) -> _Stencil:
    """`time` has one sorted line for each run, padded with infinity."""
    flat = time.ravel()
    first = np.arange(0, time.size, time.shape[1])[:, np.newaxis]
    last = first + np.maximum(np.isfinite(time).sum(axis=1, keepdims=True) - 1, 0)

    lower = np.maximum(first + _count_up_to(time, grid) - 1, first)
    upper = np.where(flat[lower] < grid, np.minimum(lower + 1, last), lower)
    if is_held:
        lower = upper = np.where(flat[upper] <= grid + resolution, upper, lower)
    at_jump, row = _rows_at_jumps(time, grid, resolution)
    lower, upper = np.where(at_jump, row, lower), np.where(at_jump, row, upper)

    weight = np.zeros(lower.shape)
    between = lower != upper
    start, end = flat[lower[between]], flat[upper[between]]
    weight[between] = (np.broadcast_to(grid, lower.shape)[between] - start) / (end - start)
    weight[(grid < flat[first] - resolution) | (grid > flat[last] + resolution)] = np.nan
    return _Stencil(lower, upper, weight)


def _rows_at_jumps(time: Array, grid: Array, resolution: float) -> tuple[NDArray[np.bool_], Rows]:
    """Which times of the grid are at a jump, and the row that each of those sees."""
    shape = (len(time), grid.size)
    run, row = np.nonzero((time[:, :-1] == time[:, 1:]) & np.isfinite(time[:, 1:]))
    if run.size == 0:
        return np.zeros(shape, dtype=bool), np.zeros(shape, dtype=np.intp)
    width, flat = time.shape[1], time.ravel()
    before = run * width + row

    # Jumps closer together than the resolution are one.
    is_new = np.concatenate([[True], (np.diff(run) > 0) | (np.diff(flat[before]) > resolution)])
    entries, exits = before[is_new], before[np.roll(is_new, -1)] + 1

    first = np.arange(0, time.size, width)[:, np.newaxis]
    reached = first + _count_up_to(time, grid + resolution) - 1
    jump = np.maximum(np.searchsorted(entries, reached, "right") - 1, 0)
    entry, exit_ = entries[jump], exits[jump]
    at_jump = (first <= entry) & (entry <= reached) & (grid <= flat[exit_] + resolution)
    return at_jump, np.where(_is_first_of_several(grid, resolution), entry, exit_)


def _is_first_of_several(grid: Array, resolution: float) -> NDArray[np.bool_]:
    order = np.argsort(grid, kind="stable")
    is_repeated = np.concatenate([np.diff(grid[order]) <= resolution, [False]])
    is_first = np.empty(grid.size, dtype=bool)
    is_first[order] = is_repeated & ~np.roll(is_repeated, 1)
    return is_first


def _count_up_to(time: Array, limits: Array) -> Rows:
    """For each run and limit, the number of rows at or before it."""
    order = np.argsort(limits)
    # A row counts for every limit from the first that is not before it.
    slots = np.searchsorted(limits[order], time) + (limits.size + 1) * np.arange(len(time))[:, np.newaxis]
    rows_in_slot = np.bincount(slots.ravel(), minlength=len(time) * (limits.size + 1))
    counts = np.empty((len(time), limits.size), dtype=np.intp)
    counts[:, order] = rows_in_slot.reshape(len(time), -1)[:, :-1].cumsum(axis=1)
    return counts
