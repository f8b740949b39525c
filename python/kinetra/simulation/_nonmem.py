"""Tables of doses and observations in the layout of NONMEM."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from kinetra import _core
from kinetra._arguments import require_choice, to_id, to_list, to_path
from kinetra._messages import within
from kinetra._quantities import is_table, to_number, to_unit
from kinetra.simulation._simulation import Simulation

if TYPE_CHECKING:
    import pandas as pd
    import pint

_Unit: TypeAlias = "str | pint.Unit | None"


def read_nonmem(
    table: str | os.PathLike[str] | pd.DataFrame,
    targets: Mapping[int, str] | Mapping[str, str] | str,
    *,
    time_unit: _Unit,
    amount_unit: _Unit,
    covariates: Mapping[str, str | tuple[str, _Unit]] | None = None,
    varying_covariates: Literal["first", "locf", "nocb"] | None = None,
    body_weight: str | None = None,
    molar_mass: str | None = None,
    columns: Mapping[str, str | None] | None = None,
    ignore: Iterable[str] | str = (),
    decimal: Literal[".", ","] | None = None,
    end: float | None = None,
) -> dict[str, Simulation]:
    """One simulation for each ID of a table, ready for `Dimension(id, simulations=...)`.

    The columns are ID, TIME, AMT, RATE, DUR, II, ADDL, SS, CMT and EVID; only TIME and AMT are required.
    The observation records become the output times.

    Args:
        table: The path of a text file, or a DataFrame.
        targets: The target of the doses into each CMT, or the one target of a table that doses only one.
        time_unit: The unit of TIME, II and DUR; `None` for that of the header, else of the model.
        amount_unit: The unit of AMT; `None` for that of the header, else of each target.
        covariates: For a column, the parameter that it sets, or that and the unit of the column.
        varying_covariates: The value of a covariate between two records that differ in it: that of the later
            one as in NONMEM (`"nocb"`), that of the earlier one (`"locf"`), or the subject's `"first"`.
        body_weight: The parameter that each AMT is multiplied by, for an `amount_unit` such as `"mg/kg"`.
        molar_mass: The parameter that converts AMT between mass and moles.
        columns: For an item such as `"TIME"`, its name in the header, or `None` to do without it.
        ignore: Skips the lines that start with a mark such as `"C"`, or have a value such as `"FLAG=1"`.
        decimal: The decimal sign, for a file whose numbers leave a doubt.
        end: When the run of a subject without observations ends; by default the last time of the table.
    """
    require_choice(decimal, "decimal", (".", ",", None))
    options = {
        "targets": _to_targets(targets),
        "time_unit": _to_optional_unit(time_unit, "time_unit"),
        "amount_unit": _to_optional_unit(amount_unit, "amount_unit"),
        "covariates": [_to_covariate(*item) for item in _items(covariates, "covariates", '{"WT": "BW"}')],
        "varying_covariates": None if varying_covariates is None else str(varying_covariates),
        "body_weight": None if body_weight is None else to_id(body_weight, "body_weight"),
        "molar_mass": None if molar_mass is None else to_id(molar_mass, "molar_mass"),
        "columns": _items(columns, "columns", '{"TIME": "TAFD"}'),
        "ignore": list(map(str, to_list(ignore))),
        "decimal": decimal,
        "end": None if end is None else to_number(end, "end", "a number in the table's time_unit"),
    }
    if isinstance(table, str | os.PathLike):
        subjects = _core.read_nonmem(to_path(table, "table"), options)
    else:
        subjects = _read_frame(table, options)
    return {subject: Simulation._wrap(native) for subject, native in subjects}


def _read_frame(frame: Any, options: dict[str, Any]) -> list[tuple[str, _core.Simulation]]:
    if not is_table(frame):
        raise ValueError(f"the table must be a path or a pandas DataFrame, not a {type(frame).__name__}")
    has_items_in_index = any(name is not None and name not in frame.columns for name in frame.index.names)
    with within("the DataFrame, whose first row is line 2"):
        return _core.read_nonmem(frame.to_csv(index=has_items_in_index), options)


def _items(mapping: object, role: str, example: str) -> list[tuple[str, Any]]:
    if not isinstance(mapping, Mapping | None):
        raise ValueError(f"{role} must be a dict such as {example}, not {mapping!r}")
    return [(str(key), value) for key, value in (mapping or {}).items()]


def _to_targets(targets: object) -> list[tuple[str | None, str]]:
    if isinstance(targets, str):
        return [(None, targets)]
    items = _items(targets, "targets", '{1: "oral_dose"}')
    return [(cmt, to_id(target, f"the target of CMT {cmt}")) for cmt, target in items]


def _to_covariate(column: str, meaning: object) -> tuple[str, str, _core.Unit | None]:
    target, unit = meaning if isinstance(meaning, tuple | list) and len(meaning) == 2 else (meaning, None)
    return column, to_id(target, f"the target of {column}"), _to_optional_unit(unit, f"the unit of {column}")


def _to_optional_unit(unit: object, role: str) -> _core.Unit | None:
    return None if unit is None else to_unit(unit, role)
