"""The JSON of an experiment: what was run, with what, and where its files are."""

from __future__ import annotations

import hashlib
import platform
from collections.abc import Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kinetra import _core
from kinetra._quantities import to_pairs
from kinetra.experiment._encoding import plain, store_pair
from kinetra.experiment._stored_models import store_model
from kinetra.experiment._stored_simulations import store_simulation
from kinetra.simulator._observables import Observables

if TYPE_CHECKING:
    from kinetra.experiment._data_set import DataSet
    from kinetra.experiment._study import Study
    from kinetra.experiment._task import Task
    from kinetra.simulator import Simulator

RECORD = "experiment.json"
REPORT = "report.html"
TYPE = "SimulationExperiment"
VERSION = 1

_LIBRARIES = ("numpy", "scipy", "pandas", "xarray", "pint", "matplotlib")


def summary_of(study: Study) -> dict[str, Any]:
    """The record of an experiment that has left no file."""
    return {
        "type": TYPE,
        "version": VERSION,
        "id": study.id,
        "description": study.description,
        "failures": dict(study.failures),
        "warnings": sorted(study.warnings),
        "provenance": {},
        **{part: {} for part in ("models", "datasets", "simulations", "tasks", "figures")},
    }


def record_of(
    study: Study,
    simulator: Simulator,
    results: Mapping[str, Any],
    figures: Mapping[str, list[str]],
    folder: Path,
) -> dict[str, Any]:
    """The models are copied into `folder`. A task that failed in its run has no `result`."""
    parts = {
        "provenance": _provenance(simulator),
        "models": {id: store_model(model, folder) for id, model in study.models.items()},
        "datasets": {id: _of_data_set(data) for id, data in study.datasets.items()},
        "simulations": {id: store_simulation(it, folder) for id, it in study.simulations.items()},
        "tasks": {id: _of_task(run.task) | {"result": results.get(id)} for id, run in study.tasks.items()},
        "figures": {id: {"files": figures[id]} for id in study.figures if id in figures},
    }
    return dict(plain(summary_of(study) | parts))


def _provenance(simulator: Simulator) -> dict[str, Any]:
    settings = simulator._settings
    versions = {"kinetra": _core.VERSION, "python": platform.python_version()}
    return {
        **settings.provenance,
        "method": settings.method,
        "seed": settings.seed,
        "settings": settings.describe(),
        "versions": versions | {name: version(name) for name in _LIBRARIES},
        "platform": f"{platform.system()} {platform.machine()}",
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
    }


def _of_data_set(data: DataSet) -> dict[str, Any]:
    """The hash of the cells tells whether two runs had the same data, from a file or not."""
    cells = data._table.to_csv(index=False, lineterminator="\n").encode(errors="backslashreplace")
    return {
        "description": data._description,
        "source": data._file,
        "rows": len(data),
        "units": dict(data._units),
        "sha256_of_cells": hashlib.sha256(cells).hexdigest(),
    }


def _of_task(task: Task) -> dict[str, Any]:
    return {
        "model": task.model,
        "simulation": task.simulation,
        "observables": [repr(observable) for observable in Observables(task.observables).definitions],
        "time": None if task.time is None else [store_pair(pair) for pair in to_pairs(task.time, "a time")],
        "keep": task.keep,
        "on_error": task.on_error,
    }
