"""Tables of measurements with their units."""

from __future__ import annotations

import hashlib
import math
import os
from collections.abc import Mapping
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from kinetra import _core
from kinetra._arguments import require_choice, to_path
from kinetra._messages import abridge, require_known, within
from kinetra._quantities import is_quantity, is_table, to_number, to_unit
from kinetra.experiment._units import factor

if TYPE_CHECKING:
    import pandas as pd

    from kinetra.result._layout import Array

_SHARED_UNIT = "unit"
_USERS_OF_SHARED_UNIT = ("value", "mean", "median")


class DataSet:
    """A table whose columns have units. A cell need only be a number if a figure or a fit reads it.

    The unit of a column is the first of: its entry in `units`; that in its heading, as in `time (h)`, or in a
    row below; those in a column `<name>_unit`; for `value`, `mean` and `median`, those in a column `unit`.

    Args:
        table: The path of a CSV or TSV file, a DataFrame, or a dict of columns, which may be quantities.
        units: By column. `None` reads a column as bare numbers, for a model that declares no units.
        decimal: The decimal sign of a file whose numbers leave a doubt.
        description: Where the data are from, for the report.
    """

    def __init__(
        self,
        table: str | os.PathLike[str] | pd.DataFrame | Mapping[str, Any],
        *,
        units: Mapping[str, Any] | None = None,
        decimal: Literal[".", ","] | None = None,
        description: str = "",
    ) -> None:
        require_choice(decimal, "decimal", (".", ",", None))
        if not isinstance(units, Mapping | None):
            raise ValueError(f'units must be a dict by column, such as {{"time": "hr"}}, not {units!r:.80}')
        self._description = str(description)
        self._file: dict[str, str] | None = None
        self._units: dict[str, str | None] = {}
        self._unit_faults: dict[str, str] = {}
        self._cell_faults: dict[tuple[str, Any], str] = {}
        if isinstance(table, str | os.PathLike):
            self._table = self._read(to_path(table, "table"), decimal)
        elif is_table(table) or isinstance(table, Mapping):
            self._table = self._take(table)
        else:
            raise ValueError(f"a data set is a path, a DataFrame or a dict of columns, not {table!r:.80}")
        if self._table.empty:
            raise ValueError("the table has no rows")
        require_known("column", units or (), self.columns)
        for column, unit in (units or {}).items():
            self._set_unit(column, unit)

    def _read(self, path: Path, decimal: str | None) -> pd.DataFrame:
        lines, columns = _core.read_data(path, decimal)
        self._file = {"name": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}
        contents = []
        for name, unit, fault, cells in columns:
            self._units |= {name: unit.label} if unit else {}
            self._unit_faults |= {name: f"{path.name}: {fault}"} if fault else {}
            for line, cell in zip(lines, cells, strict=True):
                if isinstance(cell, tuple):
                    self._cell_faults[name, line] = f"{path.name}: {cell[1]}"
            contents.append((name, [cell[0] if isinstance(cell, tuple) else cell for cell in cells]))
        return _frame(contents).set_axis(lines).rename_axis("line")

    def _take(self, source: Any) -> pd.DataFrame:
        if is_table(source) and any(source.index.names):
            source = source.reset_index(allow_duplicates=True)
        contents = []
        for heading, cells in source.items():
            name, unit = _core.split_heading(str(heading))
            if is_quantity(cells):
                cells, unit = cells.magnitude, to_unit(cells.units, f"the unit of `{name}`")
            self._units |= {name: unit.label} if unit else {}
            contents.append((name, cells))
        table = _frame(contents)
        return (table if table.index.is_unique else table.reset_index(drop=True)).rename_axis("row")

    def _set_unit(self, column: str, unit: object) -> None:
        given = None if unit is None else to_unit(unit, f"the unit of `{column}`").label
        try:
            stated = set(self._row_units(column))
        except ValueError:  # A unit that cannot be read is one reason to give it.
            stated = set()
        for other in stated:
            if given and other and _core.Unit.parse(other) != _core.Unit.parse(given):
                raise ValueError(
                    f"the table has `{column}` in {other}, but it is to be read in {given}; make the two "
                    "agree, and convert with the unit of an Axis"
                )
        self._units[column] = given
        self._unit_faults.pop(column, None)

    @property
    def columns(self) -> list[str]:
        """The names of the columns, without their units."""
        return list(self._table.columns)

    def to_dataframe(self) -> pd.DataFrame:
        """A copy of the cells. Those of a file are indexed by their line."""
        return self._table.copy()

    def unit_of(self, column: str) -> str | None:
        """The unit of a column, or of its first row that has one."""
        return next(filter(None, self._row_units(column)), None)

    def where(self, cells: Mapping[str, Any] | None = None, /, **more: Any) -> Self:
        """The rows that have these cells, as in `where(group="low")`. A list allows any of its entries."""
        part = copy(self)
        for column, wanted in {**(cells or {}), **more}.items():
            require_known("column", [column], self.columns)
            present = part._table[column]
            part._table = part._table[
                present.isin(wanted if isinstance(wanted, list | tuple | set) else [wanted])
            ]
            if part._table.empty:
                known = abridge([repr(cell) for cell in present.drop_duplicates().tolist()])
                raise ValueError(f"no row has {wanted!r} in `{column}`; there are {known}")
        return part

    def _row_units(self, column: str) -> list[str | None]:
        require_known("column", [column], self.columns)
        if column in self._unit_faults:
            raise ValueError(self._unit_faults[column])
        sources = [f"{column}_unit", *[_SHARED_UNIT] * (column in _USERS_OF_SHARED_UNIT)]
        source = next((name for name in sources if name in self._table), None)
        if column in self._units or source is None:
            return [self._units.get(column)] * len(self._table)
        cells = self._table[source].astype(object).where(self._table[source].notna(), "")
        with within(f"the column `{source}`"):
            labels = {cell: to_unit(cell, "a cell").label if cell != "" else None for cell in set(cells)}
        return [labels[cell] for cell in cells]

    def _values(self, column: str, unit: str | None, *, error_of: str | None = None) -> Array:
        """The numbers in `unit`; NaN where one is missing. An error has its value's unit by default."""
        import numpy as np

        units = self._row_units(column)
        if error_of is not None:
            units = [own or other for own, other in zip(units, self._row_units(error_of), strict=True)]
        factors: dict[str | None, float] = {}
        cells, values = self._table[column], np.full(len(units), np.nan)
        for at, (row, cell, is_empty, own) in enumerate(
            zip(cells.index, cells, cells.isna(), units, strict=True)
        ):
            if is_empty or (isinstance(cell, str) and not cell):
                continue
            if fault := self._cell_faults.get((column, row)):
                raise ValueError(fault)
            place = f"`{column}` in {self._table.index.name} {row}"
            if own not in factors:
                factors[own] = factor(place if len(set(units)) > 1 else f"`{column}`", own, unit)
            values[at] = to_number(cell, place) * factors[own]
            if error_of is not None and not 0 <= values[at] < math.inf:
                raise ValueError(f"{place} is {cell}; an error must be finite and not negative")
        return values

    def __len__(self) -> int:
        return len(self._table)

    def __repr__(self) -> str:
        return f"DataSet({len(self)} rows; {abridge(self.columns)})"


def _frame(columns: list[tuple[str, Any]]) -> pd.DataFrame:
    import pandas as pd

    names = [name for name, _ in columns]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"the table has two columns `{twice[0]}`; rename one")
    return pd.DataFrame(dict(columns))
