"""What tells one job from another, in any process and on any machine."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from kinetra import _core
from kinetra._quantities import show, show_values
from kinetra.model import Model
from kinetra.simulation import Dimension
from kinetra.simulator._engine import NATIVE
from kinetra.simulator._job import Job


def fingerprint_of(job: Job) -> dict[str, str]:
    """A digest of each part of the job, under the name that a message gives it."""
    dimensions = job.scan.dimensions
    models = job.scan._models() or (job.model,)
    simulations = [simulation.to_json() for simulation in job.scan._simulations()]
    settings = job.settings
    parts: dict[str, Iterable[Any]] = {
        "model": (part for model in models for part in identity_of(model)),
        "scan": [*simulations, *(part for dimension in dimensions for part in _of_dimension(dimension))],
        "output": [
            list(job.series.items()),
            list(job.scalars.items()),
            job.observables.describe(),
            [show(time) for time in job.grid or []],
        ],
        "set of settings": [settings.method, settings.seed, settings.describe()],
        "release of kinetra": [_core.VERSION],
    }
    if settings.engine != NATIVE:
        parts["engine or release of it"] = [settings.engine, settings.provenance["engine_version"]]
    return {name: _digest(items) for name, items in parts.items()}


def identity_of(model: Model) -> list[Any]:
    """What tells a model with its changes from others."""
    return [*model._source.contents(), show_values(sorted(model._native.changes, key=lambda it: it[0]))]


def _of_dimension(dimension: Dimension) -> list[Any]:
    parts: list[Any] = [dimension.id, len(dimension), dimension._at and show(dimension._at)]
    parts += [dimension.simulations is None, dimension._models is None]
    parts.append(None if dimension._labels is None else dimension._labels.tolist())
    for target, (numbers, unit) in dimension._values.items():
        parts += [target, unit and unit.label, numbers.astype("<f8").tobytes()]
    return parts


def _digest(items: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for item in items:
        content = item if isinstance(item, bytes) else json.dumps(item, sort_keys=True).encode()
        digest.update(hashlib.sha256(content).digest())
    return digest.hexdigest()
