"""What a call from Python costs, apart from the integration."""

import subprocess
import sys
from collections.abc import Iterator

from measure import Row, duration, least_seconds

from kinetra import Simulation, Simulator
from kinetra.resources import ENZYME_SBML

TIMED_IMPORT = "from time import perf_counter as now; start = now(); import kinetra; print(now() - start)"


def import_seconds() -> float:
    """Time the import in a new interpreter."""
    return float(subprocess.run([sys.executable, "-c", TIMED_IMPORT], capture_output=True, check=True).stdout)


def table() -> Iterator[Row]:
    """Time a run that is one step long."""
    simulator, instant = Simulator(), Simulation(end=1e-12, steps=1)
    model = simulator.load(ENZYME_SBML)
    yield ["call", "time"]
    yield ["`import kinetra`", duration(min(import_seconds() for _ in range(10)))]
    yield ["`simulate`", duration(least_seconds(lambda: simulator.simulate(model, instant), 1))]
    yield ["`run`", duration(least_seconds(lambda: simulator.run(model, instant), 2))]
