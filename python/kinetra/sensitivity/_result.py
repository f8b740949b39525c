"""Labelled sensitivity indices."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from typing import TYPE_CHECKING, Any, Self

import pandas as pd
import xarray as xr

from kinetra._arguments import to_names
from kinetra._messages import abridge, require_known, suggest
from kinetra.result import _netcdf
from kinetra.result._layout import TIME
from kinetra.result._recording import unit_attribute
from kinetra.result._selection import select_labels, select_positions

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PARAMETER = "parameter"
OBSERVABLE = "observable"
RESERVED_NAMES = (PARAMETER, OBSERVABLE)

_IN_UNIT_OF_OUTPUT = ("mu_star", "mu_star_conf", "mu", "sigma")
_SHOWN_ROWS = 30


class SensitivityResult:
    """An `xarray.Dataset` with a variable `<observable>.<index>` for each observable and index.

    The first dimension is `parameter`. The other dimensions of the scan follow, and `time` for a time course.
    """

    __slots__ = ("_ds",)

    def __init__(self, ds: xr.Dataset) -> None:
        self._ds = ds

    @property
    def ds(self) -> xr.Dataset:
        """The dataset. Its attributes hold the `design` and the `units`."""
        return self._ds

    @property
    def method(self) -> str:
        """`local`, `sobol`, `fast` or `morris`."""
        return str(self._ds.attrs["design"]["method"])

    @property
    def parameters(self) -> list[str]:
        """The targets of the design."""
        return [str(name) for name in self._ds[PARAMETER].values]

    @property
    def observables(self) -> list[str]:
        """The outputs that were analysed."""
        return list(dict.fromkeys(str(name).rpartition(".")[0] for name in self._ds.data_vars))

    @property
    def indices(self) -> list[str]:
        """The indices of the method. `X_conf` is half the width of the confidence interval of `X`."""
        return list(dict.fromkeys(str(name).rpartition(".")[2] for name in self._ds.data_vars))

    def __contains__(self, key: object) -> bool:
        return key in self._ds.variables

    def __iter__(self) -> Iterator[str]:
        return map(str, self._ds.data_vars)

    def __getitem__(self, key: str) -> xr.DataArray:
        """One index of one observable, such as `pk.cmax.ST`."""
        if key not in self:
            raise KeyError(f"there is no index `{key}`; {suggest(key, self)}")
        return self._ds[key]

    def index(self, name: str) -> xr.DataArray:
        """One index over `parameter` and `observable`. Beside scalars, time courses need a selected time."""
        require_known("index", [name], self.indices)
        arrays = {observable: self[f"{observable}.{name}"] for observable in self.observables}
        arrays = {observable: own for observable, own in arrays.items() if TIME not in own.dims} or arrays
        labels = pd.Index(list(arrays), name=OBSERVABLE)
        stacked = xr.concat(list(arrays.values()), labels, combine_attrs="drop_conflicts")
        return stacked.transpose(PARAMETER, OBSERVABLE, ...).rename(name)

    def unit_of(self, key: str, parameter: str | None = None) -> str | None:
        """The unit of an index; `None` if the model declares none. That of `raw` depends on `parameter`."""
        parameters = self[key][PARAMETER].values.tolist()
        require_known(PARAMETER, [] if parameter is None else [parameter], parameters)
        units = {
            _unit(self._ds.attrs, key, own) for own in (parameters if parameter is None else [parameter])
        }
        if len(units) > 1:
            raise ValueError(f"the unit of `{key}` differs between the parameters; name one of them")
        return units.pop()

    def sel(
        self, indexers: Mapping[str, Any] | None = None, /, *, method: str | None = None, **labels: Any
    ) -> SensitivityResult:
        """Select by label, as in `ScanResult.sel`. One parameter keeps its dimension."""
        return SensitivityResult(
            _with_parameters(select_labels(self._ds, {**(indexers or {}), **labels}, method))
        )

    def isel(self, indexers: Mapping[str, Any] | None = None, /, **positions: Any) -> SensitivityResult:
        """Select by position, as in xarray. One parameter keeps its dimension."""
        return SensitivityResult(
            _with_parameters(select_positions(self._ds, {**(indexers or {}), **positions}))
        )

    def to_dataframe(self, observables: str | Iterable[str] | None = None) -> pd.DataFrame:
        """A table with a column for each index, and a row for each observable, parameter, condition and time.

        `unit` is that of `raw`, or of Morris's effects.
        """
        table = pd.concat(map(self._table_of, self._chosen(observables)), ignore_index=True)
        values = [name for name in [*self.indices, "unit"] if name in table]
        return table[[*(name for name in table if name not in values), *values]]

    def plot(self, observables: str | Iterable[str] | None = None) -> Figure:
        """A panel for each observable and condition: bars for a scalar, and lines for a time course."""
        from kinetra.plot._sensitivities import plot_indices

        return plot_indices(self, self._chosen(observables))

    def to_netcdf(self, path: str | os.PathLike[str]) -> None:
        """Write a netCDF file with the units and the design."""
        _netcdf.write(self._ds, path)

    @classmethod
    def from_netcdf(cls, path: str | os.PathLike[str]) -> Self:
        """Read a file that `to_netcdf` wrote."""
        ds = _netcdf.read(path)
        if "design" not in ds.attrs:
            raise ValueError(f"{path} holds no sensitivity indices; read it with ScanResult.from_netcdf")
        return cls(ds)

    def _chosen(self, observables: str | Iterable[str] | None) -> list[str]:
        names = to_names(() if observables is None else observables, "observables") or self.observables
        require_known(OBSERVABLE, names, self.observables)
        return names

    def _table_of(self, observable: str) -> pd.DataFrame:
        arrays = {name: self[f"{observable}.{name}"] for name in self.indices}
        first = arrays[self.indices[0]]
        # Not by an index of labels: the time of a change is there twice.
        labels = dict.fromkeys([*first.dims, *(name for name, own in first.coords.items() if own.dims)])
        columns = {name: first[name].variable.set_dims(first.sizes).values.ravel() for name in labels}
        columns |= {name: array.values.ravel() for name, array in arrays.items()}
        table = pd.DataFrame({OBSERVABLE: observable, **columns})
        if dimensioned := next((name for name in ("raw", "mu") if name in arrays), None):
            key = f"{observable}.{dimensioned}"
            table["unit"] = table[PARAMETER].map(
                {own: self.unit_of(key, own) or "" for own in self.parameters}
            )
        return table

    def _heading(self) -> str:
        shape = ", ".join(f"{name}: {size}" for name, size in self._ds.sizes.items())
        return f"SensitivityResult({self.method}; {shape}; {abridge(self.observables)})"

    def __repr__(self) -> str:
        table = self.to_dataframe().to_string(index=False, max_rows=_SHOWN_ROWS, float_format="{:.3g}".format)
        return f"{self._heading()}\n{table}"

    def _repr_html_(self) -> str:
        table = self.to_dataframe().to_html(index=False, max_rows=_SHOWN_ROWS, float_format="{:.3g}".format)
        return f"<p>{escape(self._heading())}</p>{table}"


def assemble(
    indices: Mapping[str, Mapping[str, xr.DataArray]],
    design: Mapping[str, Any],
    scan_attrs: Mapping[str, Any],
    options: Mapping[str, Any],
) -> SensitivityResult:
    """The result of the indices of each observable."""
    kept = {name: scan_attrs[name] for name in ("units", "simulation_time_unit") if name in scan_attrs}
    attrs = {"design": dict(design), **kept, **options}
    variables = {}
    for observable, own in indices.items():
        for name, array in own.items():
            key = f"{observable}.{name}"
            units = {_unit(attrs, key, parameter) for parameter in design["targets"]}
            variables[key] = array.variable.copy(deep=False)
            variables[key].attrs = unit_attribute(units.pop() if len(units) == 1 else None)
    coords = {
        name: own
        for arrays in indices.values()
        for array in arrays.values()
        for name, own in array.coords.items()
    }
    return SensitivityResult(
        xr.Dataset(variables, {name: own.variable for name, own in coords.items()}, attrs)
    )


def _unit(attrs: Mapping[str, Any], key: str, parameter: str) -> str | None:
    observable, _, index = key.rpartition(".")
    of_output: str | None = attrs.get("units", {}).get(observable)
    if index != "raw":
        return of_output if index in _IN_UNIT_OF_OUTPUT else "dimensionless"
    of_parameter = attrs["design"]["centres"][parameter]["unit"]
    if of_output is None or of_parameter is None:
        return None
    if of_parameter == "dimensionless":
        return of_output
    return f"{of_output}/{of_parameter}" if of_parameter.isalpha() else f"{of_output}/({of_parameter})"


def _with_parameters(ds: xr.Dataset) -> xr.Dataset:
    return ds if PARAMETER in ds.dims else ds.expand_dims(PARAMETER)
