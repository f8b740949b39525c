"""Each simulator through its own Python interface, by the fastest route that we know."""

from collections.abc import Callable
from importlib import import_module
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from workloads import Points, Workload

MOST_STEPS = 10_000_000

Call = Callable[[], NDArray[np.float64]]
"""Gives the values by time and column; for a scan, by point, time and column."""


class Driver(Protocol):
    """A simulator that has loaded one workload. A call holds until the next one is prepared."""

    def single(self, relative: float, absolute: float) -> Call:
        """Prepare one run at these tolerances."""

    def scan(self, points: Points, relative: float, absolute: float) -> Call:
        """Prepare a run for each point, on one thread. The drivers of COPASI and AMICI have none."""


def load(simulator: str, workload: Workload) -> Driver:
    """Read and compile the model. Only AMICI, which takes minutes, has a cache."""
    return import_module(f"simulators.{simulator.lower().replace('-', '_')}").Driver(workload)
