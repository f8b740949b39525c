"""A task with its model and its simulation, checked against each other."""

from __future__ import annotations

from typing import NamedTuple

from kinetra.experiment._task import Task
from kinetra.model import Model
from kinetra.result import ScanResult
from kinetra.result._chunk import Frame
from kinetra.simulation import Custom, Scan, Simulation
from kinetra.simulator import Simulator
from kinetra.simulator._frame import frame_of
from kinetra.simulator._job import Job
from kinetra.simulator._observables import Observables


class Run(NamedTuple):
    """All that another process needs for a task."""

    task: Task
    model: Model | None
    simulation: Simulation | Scan

    def frame(self) -> Frame:
        """The names and units of its result. With a custom observable, any output may be a series."""
        scan = self.simulation if isinstance(self.simulation, Scan) else Scan(self.simulation)
        model = next(iter(scan._models()), self.model)
        if model is None:
            raise ValueError("it has no model; name one, or list the models in a dimension of the scan")
        task, settings = self.task, Simulator()._settings
        observables = Observables(task.observables, is_tried=False)
        frame = frame_of(
            Job(model, scan, observables, task.keep, task.time, settings, task.on_error == "flag")
        )
        if any(isinstance(observable, Custom) for observable in observables.definitions):
            return frame._replace(series=[*frame.series, *frame.scalars], scalars=[])
        return frame

    def run(self, simulator: Simulator) -> ScanResult:
        """Simulate."""
        task = self.task
        options = {"time": task.time, "keep": task.keep, "on_error": task.on_error, "progress": False}
        return simulator.run(self.model, self.simulation, task.observables, **options)  # type: ignore[arg-type]
