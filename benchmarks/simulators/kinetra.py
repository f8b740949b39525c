"""Kinetra, with the method that it chooses itself."""

import numpy as np
from workloads import Points, Workload

from kinetra import Dimension, Scan, Simulation, Simulator
from simulators import Call


class Driver:
    """Uses the public interface alone."""

    def __init__(self, workload: Workload) -> None:
        sbml, *doses = workload.dosing or [workload.sbml]
        self._columns = workload.columns
        self._model = Simulator().load(sbml, selections=workload.columns)
        self._simulation = Simulation(end=workload.end, steps=workload.steps, changes=doses)

    def single(self, relative: float, absolute: float) -> Call:
        """Prepare `simulate`."""
        simulator = Simulator(1, relative_tolerance=relative, absolute_tolerance=absolute)
        return lambda: simulator.simulate(self._model, self._simulation).values[:, -len(self._columns) :]

    def scan(self, points: Points, relative: float, absolute: float) -> Call:
        """Prepare `run`. Stating the scan is part of the time."""
        simulator = Simulator(1, relative_tolerance=relative, absolute_tolerance=absolute)

        def call():
            scan = Scan(self._simulation, [Dimension("point", values=points)])
            result = simulator.run(self._model, scan, progress=False)
            return np.stack([result[id].values for id in self._columns], axis=-1)

        return call
