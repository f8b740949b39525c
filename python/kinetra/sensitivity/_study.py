"""The outputs of a result along one design, and what makes an index of them meaningless."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from kinetra._arguments import to_names
from kinetra._messages import abridge, require_known, warn
from kinetra.result import ScanResult
from kinetra.result._layout import POINT, TIME, Array
from kinetra.result._methods import is_random
from kinetra.sensitivity._estimators import Record
from kinetra.sensitivity._result import PARAMETER, RESERVED_NAMES, SensitivityResult, assemble
from kinetra.simulation.sampling._design import RECORD_VERSION

Mask: TypeAlias = NDArray[np.bool_]

_ERROR_PER_TOLERANCE = 100
"""The error of a whole run, in units of the relative tolerance of each step."""
_DEFAULT_TOLERANCE = 1e-10
"""Also the share of its peak below which a time course counts as the integrator's noise."""


class Output:
    """A variable with a row for each point of the design and a column for each time and condition."""

    def __init__(self, array: xr.DataArray, dimension: str, resolution: float) -> None:
        self.name = str(array.name)
        self._array = array.transpose(dimension, ...)
        self._resolution = resolution
        values = self._array.values.reshape(len(self._array), -1)
        self.values: Array = np.where(np.isfinite(values), values, np.nan)

    def has_failed(self) -> Mask:
        """The columns that lack a point."""
        return np.asarray(np.isnan(self.values).any(axis=0))

    def noise(self) -> Array:
        """For each column, the size below which a value cannot be told from 0."""
        sizes = np.fmax.reduce(np.abs(self.values), axis=0).reshape(self._array.shape[1:])
        if TIME not in self._array.dims:
            return np.zeros(sizes.size)
        peaks = np.fmax.reduce(sizes, axis=self._array.dims.index(TIME) - 1, keepdims=True)
        return np.broadcast_to(_DEFAULT_TOLERANCE * peaks, sizes.shape).ravel()

    def is_constant(self) -> Mask:
        """The columns that vary by no more than the error of the integration."""
        error = np.maximum(self._resolution * np.abs(self.values).max(axis=0), self.noise())
        return np.asarray(np.ptp(self.values, axis=0) <= error)

    def describe(self, columns: Mask) -> str:
        """The name, with the first of `columns` if it is not all of them."""
        if columns.all():
            return f"`{self.name}`"
        dims, position = self._array.dims[1:], np.unravel_index(columns.argmax(), self._array.shape[1:])
        labels = {name: self._array[name].values[index] for name, index in zip(dims, position, strict=True)}
        place = ", ".join(
            f"{name}={own:g}" if isinstance(own, float) else f"{name}={own}" for name, own in labels.items()
        )
        others = f" and {columns.sum() - 1} more" if columns.sum() > 1 else ""
        return f"`{self.name}` (at {place}{others})"

    def labelled(self, index: Array, targets: list[str]) -> xr.DataArray:
        """An index of this output, over the targets and the output's other dimensions."""
        dimension, *others = self._array.dims
        coords = {name: own for name, own in self._array.coords.items() if dimension not in own.dims}
        shape = len(targets), *self._array.shape[1:]
        return xr.DataArray(index.reshape(shape), {PARAMETER: targets, **coords}, (PARAMETER, *others))


class Study:
    """A result, checked to hold all of a design of one method."""

    def __init__(
        self, result: ScanResult, method: str, observables: str | Iterable[str] | None, dimension: str | None
    ) -> None:
        if not isinstance(result, ScanResult):
            raise ValueError(f"sensitivity.{method} takes the result of Simulator.run, not {result!r:.80}")
        if is_random(result.ds):
            raise ValueError(
                f"sensitivity.{method} would take the noise of the method `{result.attrs['method']}` for an "
                'effect; add sampling.replicates(n), and analyse result.summary("replicate", "mean")'
            )
        self._result = result
        self._dimension = _find_design(result, method, dimension)
        self.design: Record = result.attrs["designs"][self._dimension]
        _require_whole_design(result.ds, self._dimension, self.design)
        if taken := [name for name in RESERVED_NAMES if name in result.ds.coords or name in result.ds.dims]:
            raise ValueError(f"the indices need the name `{taken[0]}`; give that dimension another id")
        self._names = self._chosen(observables)
        self._undefined: dict[str, list[str]] = {}

    def note(self, reason: str, output: Output, columns: Mask) -> None:
        """Remembers for one warning that indices are NaN. `reason` has `{}` for the outputs."""
        if columns.any():
            self._undefined.setdefault(reason, []).append(output.describe(columns))

    def analyse(self, indices_of: Callable[[Output], dict[str, Array]], **options: Any) -> SensitivityResult:
        """The indices of all outputs."""
        indices = {}
        for output in self._outputs():
            with np.errstate(divide="ignore", invalid="ignore"):
                indices[output.name] = {
                    name: output.labelled(index, self.design["targets"])
                    for name, index in indices_of(output).items()
                }
            self.note(
                "the indices are NaN where a run failed or an output is not finite: {}; "
                "mend those runs or narrow the design",
                output,
                output.has_failed(),
            )
        for reason, outputs in self._undefined.items():
            warn(reason.format(abridge(outputs)))
        return assemble(indices, self.design, self._result.attrs, options)

    def _outputs(self) -> Iterator[Output]:
        tolerance = self._result.attrs.get("integrator_settings", {}).get(
            "relative_tolerance", _DEFAULT_TOLERANCE
        )
        for name in self._names:
            yield Output(self._result[name], self._dimension, _ERROR_PER_TOLERANCE * tolerance)

    def _chosen(self, observables: str | Iterable[str] | None) -> list[str]:
        arrays = {name: self._result[name] for name in self._result.variables}
        known = [
            name for name, own in arrays.items() if self._dimension in own.dims and own.dtype.kind == "f"
        ]
        names = known if observables is None else to_names(observables, "observables")
        require_known("observable", names, known)
        if not names:
            raise ValueError("there is no observable to analyse")
        if ragged := [f"`{name}`" for name in names if POINT in arrays[name].dims]:
            raise ValueError(
                f"each run has times of its own for {abridge(ragged)}; pass time= to run, "
                "call interpolate(times) on the result, or name only scalars in observables="
            )
        return names


def _find_design(result: ScanResult, method: str, dimension: str | None) -> str:
    designs: dict[str, Record] = result.attrs.get("designs", {})
    fitting = [name for name, design in designs.items() if design.get("method") == method]
    if not fitting:
        others = ", ".join(f"sampling.{design.get('method')}" for design in designs.values()) or "no design"
        raise ValueError(
            f"sensitivity.{method} needs a scan over sampling.{method}, and this one has {others}"
        )
    if dimension is not None:
        require_known(f"{method} design", [dimension], fitting)
        return dimension
    if len(fitting) > 1:
        raise ValueError(f"the scan has the {method} designs {abridge(fitting)}; choose one with dimension=")
    return fitting[0]


def _require_whole_design(ds: xr.Dataset, dimension: str, design: Record) -> None:
    if design["version"] != RECORD_VERSION:
        raise ValueError(
            f"the design `{dimension}` has version {design['version']}, and this release reads "
            f"{RECORD_VERSION}; update kinetra"
        )
    if dimension not in ds.dims or not np.array_equal(ds[dimension].values, np.arange(design["points"])):
        raise ValueError(
            f"the indices need all {design['points']} points of `{dimension}` in their order; "
            f"do not select, sort or summarize along it"
        )
