"""The derivatives of a time course, as labelled results."""

from typing import Any

from kinetra import _core
from kinetra._arguments import to_names
from kinetra._messages import warn
from kinetra.model import Model
from kinetra.result import ScanResult
from kinetra.result._layout import TIME
from kinetra.result._recording import Recording
from kinetra.simulation import Simulation
from kinetra.simulator._plan import plan_for
from kinetra.simulator._settings import Settings


def differentiate(
    model: Model, simulation: Simulation, parameters: object, settings: Settings
) -> dict[str, ScanResult]:
    """By parameter, the derivative of each selection."""
    names = to_names(parameters, "parameters", once=False)
    columns = plan_for(model._native, simulation).columns
    time, flat, units, warnings = _core.sensitivities(
        model._native, simulation._native, names, settings.native
    )
    for message in warnings:
        warn(message)
    by_parameter = flat.reshape(len(time), len(columns), len(names)).T

    def result(name: str, derivatives: Any, own_units: list[str | None]) -> ScanResult:
        attrs = {
            **settings.provenance,
            "model": model.id,
            "parameter": name,
            "integrator_settings": settings.describe(),
            "units": dict(zip(columns, own_units, strict=True)) | {TIME: model.unit_of(TIME)},
            "simulation_time_unit": simulation.time_unit,
        }
        variables = {
            column: rows for column, rows in zip(columns, derivatives, strict=True) if column != TIME
        }
        return ScanResult._of(Recording({TIME: len(time)}, variables, {TIME: (TIME, time)}, attrs))

    return dict(zip(names, map(result, names, by_parameter, units), strict=True))
