"""The rows that a fit mapping adds to the table of a fit."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kinetra._messages import require_known
from kinetra.experiment._data_set import DataSet
from kinetra.experiment._run import Run
from kinetra.experiment._task import FitMapping, Task
from kinetra.experiment._units import factor
from kinetra.fit._study import COLUMNS
from kinetra.result._layout import TIME
from kinetra.simulation import Formula, Simulation

if TYPE_CHECKING:
    import pandas as pd


def formulas_of(task: Task) -> dict[str, Formula]:
    """The observables of a task that a fit can take."""
    return {it.id: it for it in task.observables if isinstance(it, Formula)}  # type: ignore[union-attr]


def measurements_of(mapping: FitMapping, run: Run, data: DataSet) -> pd.DataFrame:
    """The rows that have a value. They keep their other columns, for the `per` of a parameter."""
    import numpy as np

    if run.model is None or not isinstance(run.simulation, Simulation):
        raise ValueError(f"the task `{mapping.task}` is a scan; a fit needs one simulation")
    if not run.model.has_selection(mapping.observable):
        require_known(
            "selection or formula", [mapping.observable], [*formulas_of(run.task), *run.model.selections]
        )
    task = Task(run.task.model, run.task.simulation, run.task.observables, keep=mapping.observable)
    simulated = run._replace(task=task).frame().attrs["units"]
    time_unit, unit = data.unit_of(mapping.xid), data.unit_of(mapping.yid)
    factor(f"the column `{mapping.xid}`", time_unit, simulated[TIME])
    factor(f"the column `{mapping.yid}`", unit, simulated[mapping.observable])

    others = [name for name in data.columns if name.strip().lower() not in COLUMNS]
    sd = np.nan if mapping.yid_sd is None else data._values(mapping.yid_sd, unit, error_of=mapping.yid)
    rows = data.to_dataframe()[others].assign(
        experiment=mapping.task,
        observable=mapping.observable,
        time=data._values(mapping.xid, time_unit),
        time_unit=time_unit,
        value=data._values(mapping.yid, unit),
        unit=unit,
        sd=sd,
    )
    rows.index = [f"{row} of `{mapping.dataset}` ({mapping.yid})" for row in rows.index]
    if (rows := rows[rows["value"].notna()]).empty:
        raise ValueError(f"the column `{mapping.yid}` has no value")
    return rows
