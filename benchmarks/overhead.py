"""What a call from Python costs, apart from the integration."""

import subprocess
import sys
from collections.abc import Iterator

from measure import Row, duration, least_seconds

from kinetra import Simulation, Simulator
from kinetra.resources import ENZYME_SBML

FIRST_RUN = (
    "from kinetra import Simulation, Simulator; Simulator().run(path, Simulation(end=1e-12, steps=1)).ds"
)


def seconds_in_new_interpreter(code: str) -> float:
    """Return the best of a few times."""
    preparation = f"from time import perf_counter as now; path = {str(ENZYME_SBML)!r}"
    timed = f"{preparation}; start = now(); {code}; print(now() - start)"
    runs = (subprocess.run([sys.executable, "-c", timed], capture_output=True, check=True) for _ in range(5))
    return min(float(run.stdout) for run in runs)


def table() -> Iterator[Row]:
    """Time a run that is one step long."""
    simulator, instant = Simulator(), Simulation(end=1e-12, steps=1)
    model = simulator.load(ENZYME_SBML)
    yield ["call", "time"]
    yield ["`import kinetra`", duration(seconds_in_new_interpreter("import kinetra"))]
    yield ["the import, and the `ds` of a first `run`", duration(seconds_in_new_interpreter(FIRST_RUN))]
    yield ["`simulate`", duration(least_seconds(lambda: simulator.simulate(model, instant), 1))]
    yield ["`run`", duration(least_seconds(lambda: simulator.run(model, instant), 2))]
