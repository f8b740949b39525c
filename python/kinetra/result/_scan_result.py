"""Labelled results with their units."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self

from kinetra._messages import abridge, suggest, warn
from kinetra._quantities import Quantity, Times
from kinetra.result._layout import POINT, STATISTIC, TIME, scan_dimensions
from kinetra.result._recording import Recording

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.figure import Figure


class ScanResult:
    """An `xarray.Dataset` in the units of the model, which `ds.attrs["units"]` names.

    The dimensions of the scan come first; a single simulation has none. The last is `time` if all runs
    share their output times, and `_point` if each reports the steps of its integrator.
    """

    __slots__ = ("_data",)

    def __init__(self, ds: xr.Dataset) -> None:
        self._data: xr.Dataset | Recording = ds

    @classmethod
    def _of(cls, recording: Recording) -> Self:
        result = cls.__new__(cls)
        result._data = recording
        return result

    @property
    def ds(self) -> xr.Dataset:
        """The dataset."""
        if isinstance(data := self._data, Recording):
            data = self._data = data.dataset()
        return data

    @property
    def attrs(self) -> dict[Any, Any]:
        """`ds.attrs`: the engine, the settings, the units and the times of the changes."""
        return self._data.attrs

    @property
    def units(self) -> dict[str, str | None]:
        """The unit of each variable and of the time; `None` where the model declares none."""
        return {name: unit for name, unit in self.attrs.get("units", {}).items() if name in self}

    @property
    def variables(self) -> list[str]:
        """The names of the variables, without `time`."""
        if isinstance(data := self._data, Recording):
            return data.variables
        return [str(name) for name in data.data_vars if name != TIME]

    @property
    def ragged(self) -> bool:
        """Whether each run has times of its own, along `_point`."""
        return POINT in self._data.sizes

    @property
    def q(self) -> Quantities:
        """The variables and coordinates as pint quantities: `res.q[key]` is `res.quantity(key)`."""
        return Quantities(self)

    def __contains__(self, key: object) -> bool:
        return key in self._data

    def __iter__(self) -> Iterator[str]:
        return iter(self.variables)

    def __getitem__(self, key: str) -> xr.DataArray:
        """A variable or coordinate, in the unit of the model."""
        self._require(key)
        if isinstance(data := self._data, Recording):
            return data.data_array(key)
        return data[key]

    def quantity(self, key: str) -> Quantity:
        """A copy of a variable or coordinate with its unit. One without a declared unit is an error."""
        from kinetra._registry import enable_plotting, with_unit

        self._require(key)
        unit = self.attrs.get("units", {}).get(key)
        if unit is None:
            raise ValueError(f"the model declares no unit for `{key}`; res[{key!r}] gives its bare values")
        enable_plotting()
        if isinstance(data := self._data, Recording):
            return with_unit(data.array(key), unit)
        array = data[key]
        if STATISTIC in array.dims and unit != "dimensionless" and "cv" in array[STATISTIC].values:
            warn(f'the cv of `{key}` is not in {unit}, so it is NaN here; read it with sel(statistic="cv")')
            array = array.where(array[STATISTIC] != "cv")
        return with_unit(array.values, unit)

    def sel(
        self, indexers: Mapping[str, Any] | None = None, /, *, method: str | None = None, **labels: Any
    ) -> ScanResult:
        """Select by label, as in xarray, also with `method="nearest"`. A label may be a quantity."""
        from kinetra.result._selection import select_labels

        return ScanResult(select_labels(self.ds, {**(indexers or {}), **labels}, method))

    def isel(self, indexers: Mapping[str, Any] | None = None, /, **positions: Any) -> ScanResult:
        """Select by position, as in xarray."""
        from kinetra.result._selection import select_positions

        return ScanResult(select_positions(self.ds, {**(indexers or {}), **positions}))

    def interpolate(self, times: Times) -> ScanResult:
        """All runs on one grid, by straight lines that never cross a jump; NaN outside a run.

        A time at a jump sees the state after it. A time that is listed twice sees the state before it
        first. A bare number is in the unit of the result's time, which is that of the model.
        An exact stochastic run keeps the values of each row until the next.
        """
        from kinetra.result._interpolation import interpolate, to_grid

        return ScanResult(interpolate(self.ds, to_grid(times, self.attrs)))

    def summary(
        self,
        dims: str | Iterable[str] | None = None,
        statistics: str | Iterable[str] = ("mean", "sd", "cv", "min", "max"),
        quantiles: float | Iterable[float] = (),
    ) -> ScanResult:
        """Statistics over dimensions of the scan, along a new first dimension `statistic`.

        NaN is skipped. A ragged result is first interpolated onto a grid that follows its steps.

        Args:
            dims: The dimensions to reduce; by default all of the scan.
            statistics: Of `mean`, `median`, `sd` (of a sample), `cv` (sd / mean), `min` and `max`.
            quantiles: Levels from 0 to 1, which are labelled like `q0.05`.
        """
        from kinetra.result._summary import summarize

        return ScanResult(summarize(self.ds, dims, statistics, quantiles))

    def plot(
        self, variables: str | Iterable[str] | None = None, *, units: Mapping[str, str] | None = None
    ) -> Figure:
        """Draw the time courses, one panel for each unit.

        A few points of a scan are lines. Many points, and a summary, are a centre line with bands.
        Replicates are pooled first, so that each of a few conditions keeps its own band.
        A scalar has a panel of its own, with a dot for each point over the first target of the longest
        dimension.

        Args:
            variables: What to draw; by default all time courses that are not constant, or else such scalars.
            units: The unit to show a variable or `time` in. The time is in the simulation's `time_unit`
                by default, and a variable in that of the model.
        """
        from kinetra.plot._figure import plot_result

        return plot_result(self, variables, units or {})

    def to_netcdf(self, path: str | os.PathLike[str]) -> None:
        """Write a netCDF file with the units and all attributes."""
        from kinetra.result._netcdf import write

        write(self.ds, path)

    @classmethod
    def from_netcdf(cls, path: str | os.PathLike[str]) -> Self:
        """Read a file that `to_netcdf` wrote."""
        from kinetra.result._netcdf import read

        return cls(read(path))

    @classmethod
    def from_store(cls, path: str | os.PathLike[str]) -> Self:
        """Open the folder that `Simulator.run(..., store=path)` has filled. Values are read on use."""
        from kinetra.result._store import Store

        store = Store.open(path)
        return cls(store.dataset(store.notes()))

    def _require(self, key: object) -> None:
        if key not in self:
            raise KeyError(f"the result has no variable `{key}`; {suggest(key, [TIME, *self.variables])}")

    def __repr__(self) -> str:
        sizes = {str(name): size for name, size in self._data.sizes.items()}
        order = (
            sizes
            if isinstance(self._data, Recording)
            else [STATISTIC, *scan_dimensions(self.ds), TIME, POINT]
        )
        shape = ", ".join(f"{name}: {sizes[name]}" for name in order if name in sizes)
        names = self.variables
        count = f" ({len(names)} variables)" if len(names) > 8 else ""
        return f"ScanResult({shape}{'; ' if shape and names else ''}{abridge(names)}{count})"


class Quantities:
    """The variables and coordinates of a result as pint quantities."""

    __slots__ = ("_result",)

    def __init__(self, result: ScanResult) -> None:
        self._result = result

    def __getitem__(self, key: str) -> Quantity:
        return self._result.quantity(key)

    def __iter__(self) -> Iterator[str]:
        return (name for name, unit in self._result.units.items() if unit is not None)

    def __repr__(self) -> str:
        return f"Quantities({abridge(list(self))})"
