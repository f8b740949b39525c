"""The arguments of a problem without PEtab, on their way to the engine, which converts all units."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from kinetra import _core
from kinetra._arguments import to_list_of
from kinetra._messages import suggest
from kinetra._quantities import Pair, is_quantity, is_table, to_number, to_pair, to_unit
from kinetra.fit._definitions import FitParameter, Noise
from kinetra.simulation import Formula, Simulation

if TYPE_CHECKING:
    import pandas as pd

_T = TypeVar("_T")
COLUMNS = ("experiment", "observable", "time", "time_unit", "value", "unit", "sd", "weight")
_ONLY_EXPERIMENT = "experiment"


class _Table:
    """The cells of the data, with errors that name their place."""

    def __init__(self, data: pd.DataFrame) -> None:
        if not is_table(data):
            raise ValueError(f"the data must be a pandas DataFrame, not {data!r:.80}")
        if data.columns.has_duplicates:
            raise ValueError(f"the data have two columns `{data.columns[data.columns.duplicated()][0]}`")
        for column in map(str, data.columns):
            if (meant := column.strip().lower()) in COLUMNS and meant not in data.columns:
                raise ValueError(f"the data have a column `{column}`; rename it to `{meant}`")
        self._data = data
        index = data.index
        self.labels = [str(row) for row in (index if index.is_unique else range(len(data)))]

    def read(self, column: str, convert: Callable[[Any], _T], *default: _T) -> list[_T]:
        """The converted cells. `default` stands in for an empty one, and for all if the column is missing."""
        if column not in self._data.columns:
            if default:
                return [default[0]] * len(self.labels)
            raise ValueError(f"the data have no column `{column}`; {suggest(column, map(str, self._data))}")
        cells, converted = self._data[column], []
        for label, cell, is_empty in zip(self.labels, cells, cells.isna(), strict=True):
            try:
                if not is_empty and not (isinstance(cell, str) and cell == ""):
                    converted.append(convert(cell))
                elif default:
                    converted.append(default[0])
                else:
                    raise ValueError("it is empty; fill it in, or drop the row")
            except ValueError as error:
                raise ValueError(f"the data, row {label}, column `{column}`: {error}") from None
        return converted

    def quantities(self, column: str, unit_column: str) -> list[Pair]:
        """Numbers with the units of another column, or quantities."""
        parse = cache(_core.Unit.parse)
        units = self.read(
            unit_column, lambda it: parse(it) if isinstance(it, str) else to_unit(it, "it"), None
        )
        has_units = any(unit is not None for unit in units)

        def convert(cell: object) -> Pair:
            if has_units and is_quantity(cell):
                raise ValueError(f"it has a unit, as has the column `{unit_column}`; keep one of the two")
            return to_pair(cell, "it")

        return [
            (value, own or unit) for (value, own), unit in zip(self.read(column, convert), units, strict=True)
        ]


def _to_name(cell: object) -> str:
    """The subject 1 is the same whether pandas has read it as 1, 1.0 or "1"."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def to_study(
    simulations: object, data: pd.DataFrame, parameters: object, observables: object, noise: object
) -> dict[str, Any]:
    """The items of `_core.Problem` that hold the experiments, the data and the parameters."""
    table = _Table(data)
    if isinstance(simulations, Simulation):
        experiments = table.read("experiment", _to_name, *[_ONLY_EXPERIMENT] * ("experiment" not in data))
        simulations = dict.fromkeys(experiments, simulations)
    elif isinstance(simulations, Mapping):
        experiments = table.read("experiment", _to_name)
    else:
        raise ValueError(f"simulations must be a Simulation or a dict of them, not {simulations!r:.80}")
    natives = [it._native for it in to_list_of(Simulation, simulations.values(), "a Simulation")]

    measured = table.read("observable", str)
    if isinstance(noise, Noise | None):
        noise = dict.fromkeys(measured, noise) if noise else {}
    if not isinstance(noise, Mapping):
        raise ValueError(f"noise must be a Noise or a dict of them by observable, not {noise!r:.80}")
    sizes = [it._parts() for it in to_list_of(Noise, noise.values(), "a Noise")]

    def groups(column: str | None) -> tuple[str, list[str]] | None:
        if column is None:
            return None
        return column, experiments if column == "experiment" else table.read(column, _to_name)

    columns = (
        table.labels,
        experiments,
        measured,
        table.quantities("time", "time_unit"),
        table.quantities("value", "unit"),
        table.read("sd", lambda cell: to_number(cell, "it", "a number in the unit of the value"), math.nan),
        table.read("weight", lambda cell: to_number(cell, "it"), 1.0),
    )
    return {
        "simulations": list(zip(map(_to_name, simulations), natives, strict=True)),
        "formulas": [
            (it.id, it.formula, None if it.unit is None else _core.Unit.parse(it.unit))
            for it in to_list_of(Formula, observables, "a Formula as an observable")
        ],
        "noise": list(zip(map(str, noise), sizes, strict=True)),
        "parameters": [
            it._arguments() | {"per": groups(it.per)}
            for it in to_list_of(FitParameter, parameters, "a FitParameter")
        ],
        "rows": list(zip(*columns, strict=True)),
    }
