"""Simulations and scans in the JSON of an experiment."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kinetra._quantities import from_pair
from kinetra.experiment._encoding import restore_pair, store_pair
from kinetra.experiment._stored_models import restore_model, store_model
from kinetra.simulation import Dimension, Scan, Simulation
from kinetra.simulation._dimension import restore_dimension

_SCAN = "Scan"


def store_simulation(simulation: Simulation | Scan, folder: Path) -> Any:
    """The models that a scan lists are copied into `folder`."""
    if isinstance(simulation, Simulation):
        return json.loads(simulation.to_json())
    return {
        "type": _SCAN,
        "simulation": simulation.simulation and store_simulation(simulation.simulation, folder),
        "dimensions": [_store_dimension(dimension, folder) for dimension in simulation.dimensions],
    }


def _store_dimension(dimension: Dimension, folder: Path) -> dict[str, Any]:
    return {
        "id": dimension.id,
        "size": len(dimension),
        "values": {
            target: {"values": numbers.tolist(), "unit": unit and unit.label}
            for target, (numbers, unit) in dimension._values.items()
        },
        "simulations": dimension.simulations
        and [store_simulation(it, folder) for it in dimension.simulations],
        "models": dimension._models and [store_model(model, folder) for model in dimension._models],
        "at": dimension._at and store_pair(dimension._at),
        "labels": None if dimension._labels is None else dimension._labels.tolist(),
        "design": dimension.design,
    }


def restore_simulation(stored: Mapping[str, Any], folder: Path) -> Simulation | Scan:
    """What `store_simulation` was given."""
    if stored["type"] != _SCAN:
        return _restore_single(stored)
    dimensions = [_restore_dimension(dimension, folder) for dimension in stored["dimensions"]]
    return Scan(stored["simulation"] and _restore_single(stored["simulation"]), dimensions)


def _restore_single(stored: Mapping[str, Any]) -> Simulation:
    return Simulation.from_json(json.dumps(stored))


def _restore_dimension(stored: Mapping[str, Any], folder: Path) -> Dimension:
    import numpy as np

    values = {
        target: (np.array(it["values"], dtype=float), it["unit"]) for target, it in stored["values"].items()
    }
    arguments = {
        "simulations": stored["simulations"] and [_restore_single(it) for it in stored["simulations"]],
        "models": stored["models"] and [restore_model(it, folder) for it in stored["models"]],
        "at": None if stored["at"] is None else from_pair(restore_pair(stored["at"])),
        "labels": stored["labels"],
    }
    design = None if stored["design"] is None else json.dumps(stored["design"])
    return restore_dimension(stored["id"], stored["size"], values, arguments, design)
