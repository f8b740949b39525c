"""Bringing data sets to the columns, the units and the rows of the first."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from kinetra._messages import abridge, require_known, within
from kinetra.comparison._table import Table, table_of
from kinetra.result._layout import TIME

_TIME_SLACK = 1e-6
"""As a share of the span. A table that went through a text file has rounded times."""
_REMEDY = "give the simulations the same `times` or `steps`, or `interpolate` the results onto one grid"


def read_tables(
    data_sets: Mapping[str, object],
    selections: Mapping[str, Sequence[str]] | None,
    factors: Mapping[str, Sequence[float]],
) -> dict[str, Table]:
    """Each data set as a table, with its `selections` under the names that the first has for them."""
    if not isinstance(data_sets, Mapping) or len(data_sets) < 2:
        raise ValueError('give a dict of at least two data sets, such as {"native": a, "copasi": b}')
    require_known("data set", [*(selections or ()), *factors], data_sets)
    if (selections or factors) and len(selections or ()) != len(data_sets):
        raise ValueError("selections must list the columns of every data set, and factors need them")
    tables = {}
    for label, data in data_sets.items():
        with within(f"cannot compare `{label}`"):
            table = table_of(data)
            if selections:
                names = selections[next(iter(data_sets))]
                table = table.renamed(selections[label], names, factors.get(label))
        tables[str(label)] = table
    return tables


def choose_columns(
    tables: Mapping[str, Table], is_wanted: Callable[[str], bool] | None, needs_time: bool
) -> tuple[list[str], dict[str, list[str]]]:
    """The wanted columns that all tables have, with the time first; and those that each table lacks."""
    names = sorted({name for table in tables.values() for name in table.columns} - {TIME})
    wanted = [name for name in names if is_wanted is None or is_wanted(name)]
    shared = [name for name in wanted if all(name in table.columns for table in tables.values())]
    if not shared:
        own = "; ".join(f"`{label}` has {abridge(list(table.columns))}" for label, table in tables.items())
        raise ValueError(f"no column is left to compare: {own}; match other names with `selections`")
    timeless = [label for label, table in tables.items() if TIME not in table.columns]
    is_scalars = len(timeless) == len(tables) and all(table.shape[1] == 1 for table in tables.values())
    if timeless and needs_time and not is_scalars:
        raise ValueError(f"`{timeless[0]}` has no column `time`; time_column=False compares row by row")
    lacking = {label: [n for n in wanted if n not in table.columns] for label, table in tables.items()}
    return shared if timeless else [TIME, *shared], {label: own for label, own in lacking.items() if own}


def align(tables: Mapping[str, Table], columns: Sequence[str]) -> list[Table]:
    """The tables with these columns alone, each in the first unit that any of them has for it."""
    first, reference = next(iter(tables.items()))
    units = {name: next(filter(None, (t.units.get(name) for t in tables.values())), None) for name in columns}
    aligned = []
    for label, table in tables.items():
        with within(f"cannot compare `{label}`"):
            _require_same_shape(table, reference, first)
            chosen = Table({name: table.columns[name] for name in columns}, table.units, table.points)
            converted = chosen.ordered_like(reference).in_units(units)
            if TIME in columns:
                _require_same_times(converted, reference, first)
        aligned.append(Table(converted.columns, units, reference.points))
    return aligned


def _require_same_shape(table: Table, reference: Table, first: str) -> None:
    def dimensions(of: Table) -> str:
        return ", ".join(f"`{dim}`" for dim in of.points) or "nothing"

    if table.points.keys() != reference.points.keys():
        raise ValueError(f"it scans {dimensions(table)}, and `{first}` scans {dimensions(reference)}")
    for dim, labels in table.points.items():
        if labels != reference.points[dim]:
            own, other = (abridge([*map(str, of.points[dim])]) for of in (table, reference))
            raise ValueError(f"its points along `{dim}` are {own}, and those of `{first}` are {other}")
    if table.shape != reference.shape:
        raise ValueError(f"it has {table.shape[1]} rows, and `{first}` has {reference.shape[1]}; {_REMEDY}")


def _require_same_times(table: Table, reference: Table, first: str) -> None:
    own, other = table.columns[TIME], reference.columns[TIME]
    known = other[np.isfinite(other)]
    slack = _TIME_SLACK * np.ptp(known) if known.size else 0.0
    is_same = np.isclose(own, other, rtol=1e-12, atol=slack, equal_nan=True)
    if not is_same.all():
        at = np.unravel_index(is_same.argmin(), is_same.shape)
        raise ValueError(
            f"its row {at[1]} is at the time {own[at]:.10g}, and that of `{first}` at {other[at]:.10g}; "
            + _REMEDY
        )
