"""The differences in one column, and what counts as one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from kinetra.comparison._table import Table
from kinetra.result._layout import TIME

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from kinetra.result._layout import Array

SHARE_OF_PEAK = 1e-6
"""The absolute tolerance of a column, unless one is given."""
_LARGEST_RESIDUE = 1e-14
_RESIDUE_BESIDE_PEERS = 1e-9


@dataclass(frozen=True)
class Column:
    """One column of all data sets. All but `values` have the shape (runs, rows), or broadcast to it.

    Attributes:
        values: Of each data set, the reference first.
        peak: The largest finite size in each run.
        is_residue: Whether all that a run has in this column is what rounding leaves of 0.
    """

    values: Array
    peak: Array
    is_residue: NDArray[np.bool_]

    @cached_property
    def _distances(self) -> Array:
        """NaN equals NaN, an infinity equals itself, and either is infinitely far from all else."""
        reference, others = self.values[0], self.values[1:]
        is_same = (reference == others) | (np.isnan(reference) & np.isnan(others))
        with np.errstate(invalid="ignore", over="ignore"):
            signed = reference - others
        distances: Array = np.where(is_same, 0.0, np.where(np.isnan(signed), np.inf, signed))
        return distances

    @cached_property
    def farthest(self) -> NDArray[np.intp]:
        """For each value, the position of the data set that is farthest from the reference."""
        positions: NDArray[np.intp] = np.abs(self._distances).argmax(axis=0) + 1
        return positions

    @cached_property
    def signed(self) -> Array:
        """The reference less the farthest data set."""
        return np.asarray(np.take_along_axis(self._distances, self.farthest[None] - 1, axis=0)[0])

    @property
    def relative(self) -> Array:
        """The difference over the mean size of both values, which counts as at least a share of the peak."""
        other = np.take_along_axis(self.values, self.farthest[None], axis=0)[0]
        size = _finite_size(self.values[0]) / 2 + _finite_size(other) / 2
        return self._share_of(np.maximum(size, SHARE_OF_PEAK * self.peak))

    @property
    def scaled(self) -> Array:
        """The difference as a share of the peak."""
        return self._share_of(self.peak)

    def tolerance(self, absolute: float | None, relative: float) -> Array:
        """The largest difference that counts as none."""
        scaled = np.where(self.is_residue, 2 * _LARGEST_RESIDUE, SHARE_OF_PEAK * self.peak)
        return np.asarray(
            (scaled if absolute is None else absolute) + relative * _finite_size(self.values[0])
        )

    def _share_of(self, size: Array) -> Array:
        distance = np.abs(self.signed)
        is_none = (distance == 0) | (self.is_residue & np.isfinite(distance))
        with np.errstate(divide="ignore"):
            return np.asarray(np.divide(distance, size, out=np.zeros_like(distance), where=~is_none))


def columns_of(tables: Sequence[Table]) -> dict[str, Column]:
    """The columns of aligned tables.

    A tiny column may be real, as the amounts in a femtolitre are. It is rounding residue only if other
    columns of its unit dwarf it. Without a unit, or without such columns, one data set must have 0 in it.
    """
    units = tables[0].units
    values = {name: np.stack([table.columns[name] for table in tables]) for name in tables[0].columns}
    own_peaks = {name: _finite_size(stack).max(axis=2, keepdims=True) for name, stack in values.items()}
    largest: dict[str | None, float] = {}
    for name in values.keys() - {TIME}:
        largest[units[name]] = max(largest.get(units[name], 0.0), own_peaks[name].max())
    nonzero = {name for name in values.keys() - {TIME} if own_peaks[name].min(axis=0).any()}
    nonzero_by_unit = Counter(units[name] for name in nonzero)

    def column(name: str) -> Column:
        peak, peers = own_peaks[name].max(axis=0), largest.get(units[name], 0.0)
        has_zero = own_peaks[name].min(axis=0) == 0
        is_dwarfed = peak <= _RESIDUE_BESIDE_PEERS * peers
        is_alone = nonzero_by_unit[units[name]] == (name in nonzero)
        is_residue = (is_dwarfed & (has_zero | (units[name] is not None))) | (is_alone & has_zero)
        return Column(values[name], peak, is_residue & (peak > 0) & (peak <= _LARGEST_RESIDUE))

    return {name: column(name) for name in values}


def _finite_size(values: Array) -> Array:
    return np.where(np.isfinite(values), np.abs(values), 0.0)
