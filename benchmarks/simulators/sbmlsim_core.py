"""sbmlsim-core: generated C, CVODES and KLU."""

from collections.abc import Iterable

import numpy as np
import sbmlsim_core
from workloads import Points, Workload

from simulators import MOST_STEPS, Call


class Driver:
    """Prepares each request once, and takes a scan as one batch."""

    def __init__(self, workload: Workload) -> None:
        self._workload = workload
        self._model = sbmlsim_core.Runtime(cache=False).load_sbml(workload.sbml)

    def _request(self, varying: Iterable[str], relative: float, absolute: float) -> object:
        tolerances = {"relative_tolerance": relative, "absolute_tolerance": {"scalar": absolute}}
        limits = {"maximum_num_steps": MOST_STEPS, "maximum_time_step": 0.0, "initial_time_step": 0.0}
        solver = {"stiff": True, "linear_solver": "auto", "jacobian": "auto"}
        course = {"start": 0.0, "end": float(self._workload.end), "steady_state": None}
        request = {
            "contract": sbmlsim_core.SIMULATION_CONTRACT,
            **course,
            "preinit": [],
            "changes": [],
            "selections": ["time", *self._workload.columns],
            "output": {"uniform": {"steps": self._workload.steps}},
            "settings": tolerances | limits | solver,
        }
        return self._model.prepare(request, varying=list(varying))

    def single(self, relative: float, absolute: float) -> Call:
        """Prepare one run of an instance."""
        request, instance = self._request([], relative, absolute), self._model.instance()
        return lambda: instance.simulate_prepared(request, []).values[:, 1:]

    def scan(self, points: Points, relative: float, absolute: float) -> Call:
        """Prepare a batch."""
        request, batch = self._request(points, relative, absolute), self._model.batch_executor(threads=1)
        rows = np.column_stack(list(points.values())).tolist()

        def values_of(outcome):
            if isinstance(outcome, sbmlsim_core.PointError):
                raise RuntimeError(outcome.message)
            return outcome.values[:, 1:]

        return lambda: np.stack([values_of(it) for it in batch.simulate_prepared(request, rows)])
