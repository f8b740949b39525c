"""A model with its simulations as a COMBINE archive."""

import os
from collections.abc import Mapping

from kinetra import _core
from kinetra._arguments import to_path
from kinetra._files import replacing
from kinetra._messages import warn
from kinetra.model import Model
from kinetra.model._source import SbmlText, Source
from kinetra.simulation import Scan, Simulation
from kinetra.simulator import Simulator
from kinetra.simulator._simulator import ModelSource, to_simulator


def export(
    model: ModelSource,
    simulations: Simulation | Scan | Mapping[str, Simulation | Scan],
    path: str | os.PathLike[str],
    *,
    simulator: Simulator | None = None,
) -> None:
    """Write a COMBINE archive in which SED-ML runs the simulations, each with a report and plots.

    What would give other numbers there is a `ValueError`, and what else is lost is a `KinetraWarning`.

    Args:
        model: The model, with its changes and selections.
        simulations: A simulation or a scan, or several by their names.
        path: The archive, whose name ends in `.omex`.
        simulator: Gives the method, the settings and the seed; by default the one that loaded the model.
    """
    if to_path(path).suffix.lower() != ".omex":
        raise ValueError(f'path must be a file name such as "study.omex", not {path!r:.80}')
    scans = _named_scans(simulations)
    loaded = model if isinstance(model, Model) else Simulator().load(model)
    settings = loaded._settings if simulator is None else to_simulator(simulator)._settings

    archive = _begin(loaded._source)
    for name, scan in scans:
        archive.add(name, loaded._native, scan._native, settings.native)
    content = archive.to_bytes()
    for message in archive.warnings:
        warn(message)
    with replacing(path) as draft:
        draft.write_bytes(content)


def _named_scans(simulations: object) -> list[tuple[str | None, Scan]]:
    named = simulations if isinstance(simulations, Mapping) else {None: simulations}
    scans = []
    for name, simulation in named.items():
        if not isinstance(simulation, Simulation | Scan):
            raise ValueError(f"expected a simulation, a scan or a dict of them, not {simulation!r:.80}")
        if not isinstance(name, str | None):
            raise ValueError(f"the name of a simulation must be text, not {name!r:.80}")
        scans.append((name, simulation if isinstance(simulation, Scan) else Scan(simulation)))
    return scans


def _begin(source: Source) -> _core.Export:
    if isinstance(source, SbmlText):
        return _core.Export.from_sbml(source.text)
    with source.on_disk() as path:
        return _core.Export.load(path)
