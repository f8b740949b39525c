"""The balances of a table from any simulator."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from kinetra import _core
from kinetra._arguments import require_choice, to_names, to_path
from kinetra._quantities import is_quantity, is_table, to_number, to_unit
from kinetra.balance._definition import Balance, to_native
from kinetra.balance._report import BalanceReport
from kinetra.result import TimecourseResult

if TYPE_CHECKING:
    import pandas as pd

    from kinetra.result._layout import Array
    from kinetra.simulator._simulator import ModelSource


def check_table(
    table: pd.DataFrame | Mapping[str, Any] | TimecourseResult | str | os.PathLike[str],
    balances: Iterable[Balance] | Balance | None = None,
    *,
    model: ModelSource | None = None,
    cumulative: Mapping[str, str] | Iterable[str] = (),
    threshold: float = 1e-6,
    decimal: Literal[".", ","] | None = None,
) -> BalanceReport:
    """Check balances on the rows of any simulator. Two rows at one time are a jump.

    Args:
        table: A DataFrame, a mapping of columns, the path of a CSV, a `TimecourseResult` or an array of
            roadrunner. It has a column `time`. A unit comes with a quantity, or in a heading: `A (mg)`.
        balances: By default the moieties of the model.
        model: Lends its ids, units, constants and equations. Without it the columns are the amounts, and
            the verdict is `"undecided"`.
        cumulative: From a flow, as a balance states it, to the column that holds its integral; or the flows
            that are such columns themselves. Any other flow is integrated by trapezoids over the rows.
        threshold: The largest residual, as a share of the scale, that counts as conserved.
        decimal: The decimal sign of a file, if its numbers leave a doubt.
    """
    from kinetra.simulator import Simulator

    require_choice(decimal, "decimal", (".", ",", None))
    if not isinstance(cumulative, Mapping):
        cumulative = {flow: flow for flow in to_names(cumulative, "cumulative")}
    loaded = None if model is None else Simulator().load(model)
    findings = _core.check_table(
        to_path(table, "table") if isinstance(table, str | os.PathLike) else _columns_of(table),
        to_native(balances),
        None if loaded is None else loaded._native,
        list(cumulative.items()),
        to_number(threshold, "threshold"),
        decimal,
    )
    return BalanceReport(*findings)


def _columns_of(table: Any) -> list[tuple[str, Array, _core.Unit | None]]:
    units: Mapping[str, str | None] = {}
    named: Iterable[tuple[Any, Any]]
    if isinstance(table, TimecourseResult):
        named, units = [(name, table[name]) for name in dict.fromkeys(["time", *table.columns])], table.units
    elif is_table(table):
        index = [] if table.index.name in (None, *table) else [(table.index.name, table.index)]
        named = [*index, *table.items()]
    elif isinstance(table, Mapping):
        named = table.items()
    elif hasattr(table, "colnames"):
        named = [(name, table[name]) for name in table.colnames]
    else:
        raise ValueError(f"expected a DataFrame, a dict of columns or the path of a table, not {table!r:.80}")
    return [_column_of(str(name), values, units.get(str(name))) for name, values in named]


def _column_of(name: str, values: Any, unit: Any) -> tuple[str, Array, _core.Unit | None]:
    import numpy as np

    if is_quantity(values):
        values, unit = values.magnitude, values.units
    array = np.asarray(values)
    if array.ndim != 1:
        raise ValueError(f"the column `{name}` has the shape {array.shape}; give one value for each time")
    # A column of notes is refused only where a balance reads it.
    numbers = array.astype(float) if array.dtype.kind in "biuf" else np.full(array.shape, np.nan)
    return name, numbers, None if unit is None else to_unit(unit, f"the unit of `{name}`")
