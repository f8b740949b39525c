"""Comparing results column by column and row by row."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from kinetra._messages import abridge, require_known, warn
from kinetra._quantities import Scalar, to_number, to_pair, to_unit
from kinetra.comparison._alignment import align, choose_columns, read_tables
from kinetra.comparison._differences import Column, columns_of
from kinetra.comparison._findings import Finding, describe, find_largest
from kinetra.result._layout import TIME

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from kinetra.result._layout import Array

__all__ = ["DataSetsComparison"]


class DataSetsComparison:
    """Compares each data set with the first, in the units of that.

    A value `b` equals the first data set's `a` if `|a - b| <= tol_abs + tol_rel * |a|`. NaN equals NaN alone.
    With more than two data sets, the tables of differences hold that of the farthest for each value.

    Args:
        dfs_dict: Results, xarray datasets or DataFrames by label, with the same times and points of a scan.
        columns_filter: Says by its name whether to compare a column. One that a data set lacks is left out
            with a warning.
        time_column: Whether tables must have a column `time`.
        title: Of the report and the plot.
        selections: For each label, the columns that correspond by position.
        factors: For each label, what its `selections` are multiplied by.
        tol_abs: One number, or numbers and quantities by column. By default it is 1e-6 of the column's
            largest size in each run, and a column of rounding residue counts as 0.
        tol_rel: 1e-4 by default. Both tolerances may also be set later, or on the class.

    Attributes:
        labels: Of the data sets.
        columns: The time, then the compared columns in alphabetical order.
    """

    tol_abs: float | Mapping[str, Scalar] | None = None
    tol_rel: float = 1e-4

    def __init__(
        self,
        dfs_dict: Mapping[str, Any],
        *,
        columns_filter: Callable[[str], bool] | None = None,
        time_column: bool = True,
        title: str | None = None,
        selections: Mapping[str, Sequence[str]] | None = None,
        factors: Mapping[str, Sequence[float]] | None = None,
        tol_abs: float | Mapping[str, Scalar] | None = None,
        tol_rel: float | None = None,
    ) -> None:
        tables = read_tables(dfs_dict, selections, factors or {})
        self.labels = list(tables)
        self.title = title or " | ".join(self.labels)
        self.columns, lacking = choose_columns(tables, columns_filter, time_column)
        aligned = align(tables, self.columns)
        self._reference = aligned[0]
        self._columns = columns_of(aligned)
        if tol_abs is not None:
            self.tol_abs = tol_abs
        if tol_rel is not None:
            self.tol_rel = tol_rel
        self._tolerances()
        self._omissions = [f"`{label}` lacks {abridge(names)}" for label, names in lacking.items()]
        if self._omissions:
            warn(f"some columns are not compared: {'; '.join(self._omissions)}")

    @property
    def diff(self) -> pd.DataFrame:
        """The first data set less the other. It is infinite where only one has a finite number."""
        return self._frame({name: column.signed for name, column in self._columns.items()})

    @property
    def diff_abs(self) -> pd.DataFrame:
        """The size of `diff`."""
        return self.diff.abs()

    @property
    def diff_rel(self) -> pd.DataFrame:
        """`diff_abs` over the mean size of both values, or over 1e-6 of the column's peak if that is more."""
        return self._frame({name: column.relative for name, column in self._columns.items()})

    @property
    def diff_tol(self) -> pd.DataFrame:
        """`diff_abs` less the tolerance."""
        return self.diff_abs - self._frame(self._tolerances()).to_numpy()

    @property
    def diff_tol_bool(self) -> pd.DataFrame:
        """Whether each value differs by more than the tolerance."""
        return self.diff_tol > 0

    def is_equal(self) -> bool:
        """Whether every value is within the tolerance."""
        return not self.diff_tol_bool.to_numpy().any()

    def report_str(self, *, limit: int | None = 10) -> str:
        """The verdict, and the `limit` columns that differ most: by how much, when, and since when."""
        residue = [name for name, column in self._columns.items() if column.is_residue.any()]
        notes = [f"not compared: {omission}" for omission in self._omissions]
        if residue and self.tol_abs is None:
            notes.append(f"rounding residue, taken for 0: {abridge(residue)}")
        return "\n".join(
            [describe(self.title, self._findings(), self._reference, self.labels, limit), *notes]
        )

    def plot_diff(self) -> Figure:
        """Draw the columns that differ most, each beside its difference and its tolerance."""
        from kinetra.plot._comparison import plot_comparison

        return plot_comparison(self.title, self._findings(), self._reference, self.labels)

    def report(self) -> Figure:
        """Print `report_str()` and return `plot_diff()`."""
        print(self.report_str())
        return self.plot_diff()

    def __str__(self) -> str:
        return self.report_str()

    def __repr__(self) -> str:
        return f"DataSetsComparison({', '.join(self.labels)}; {'equal' if self.is_equal() else 'different'})"

    def _findings(self) -> list[Finding]:
        tolerances = self._tolerances()
        columns: dict[str, Column] = {name: it for name, it in self._columns.items() if name != TIME}
        findings = [find_largest(name, column, tolerances[name]) for name, column in columns.items()]
        return sorted(findings, key=lambda finding: (finding.onset is None, -finding.share))

    def _tolerances(self) -> dict[str, Array]:
        relative = _to_tolerance(self.tol_rel, "tol_rel")
        absolute: dict[str, float] = {}
        if isinstance(self.tol_abs, Mapping):
            require_known("column in tol_abs", self.tol_abs, self.columns)
            absolute = {name: self._in_unit_of(name, value) for name, value in self.tol_abs.items()}
        elif self.tol_abs is not None:
            absolute = dict.fromkeys(self.columns, _to_tolerance(self.tol_abs, "tol_abs"))
        if TIME in self._columns:
            absolute[TIME] = math.inf  # The rows were matched by it.
        return {
            name: column.tolerance(absolute.get(name), relative) for name, column in self._columns.items()
        }

    def _in_unit_of(self, name: str, tolerance: Scalar) -> float:
        role = f"tol_abs of `{name}`"
        value, unit = to_pair(tolerance, role)
        if unit is not None:
            if self._reference.units[name] is None:
                raise ValueError(f"`{name}` has no unit; give its tol_abs as a bare number")
            own = to_unit(self._reference.units[name], role)
            value = unit.convert(value, own) - unit.convert(0, own)
        return _to_tolerance(value, role)

    def _frame(self, columns: Mapping[str, Array]) -> pd.DataFrame:
        """One row for each row of each run; in a scan, the index has the labels of the run."""
        points, rows = self._reference.points, range(self._reference.shape[1])
        index = (
            pd.MultiIndex.from_product([*points.values(), rows], names=[*points, "row"]) if points else None
        )
        return pd.DataFrame({name: np.ravel(values) for name, values in columns.items()}, index=index)


def _to_tolerance(value: object, role: str) -> float:
    number = to_number(value, role)
    if not 0 <= number < math.inf:
        raise ValueError(f"{role} must be finite and not negative, not {number}")
    return number
