"""libroadrunner: LLVM and CVODE."""

import numpy as np
import roadrunner
from workloads import Points, Workload

from simulators import MOST_STEPS, Call

roadrunner.Config.setValue(roadrunner.Config.LOADSBMLOPTIONS_RECOMPILE, True)
roadrunner.Logger.setLevel(roadrunner.Logger.LOG_FATAL)


class Driver:
    """Resets one compiled model for each run."""

    def __init__(self, workload: Workload) -> None:
        self._workload = workload
        self._runner = roadrunner.RoadRunner(workload.sbml)
        self._runner.timeCourseSelections = workload.columns
        self._runner.integrator.setValue("maximum_num_steps", MOST_STEPS)
        # It goes through the executable model, where a new initial value compiles nothing.
        self._set = self._runner.model.setValue
        self._nominal = {id: self._runner.model.getValue(f"init({id})") for id in workload.ranges}

    def single(self, relative: float, absolute: float) -> Call:
        """Prepare a reset and a run."""
        self._runner.integrator.setValue("relative_tolerance", relative)
        self._runner.integrator.setValue("absolute_tolerance", absolute)
        for id, value in self._nominal.items():
            self._set(f"init({id})", value)

        def call():
            self._runner.resetAll()
            return np.array(self._runner.simulate(0, self._workload.end, self._workload.steps + 1))

        return call

    def scan(self, points: Points, relative: float, absolute: float) -> Call:
        """Prepare a loop over the points."""
        run, targets = self.single(relative, absolute), [f"init({id})" for id in points]
        rows = np.column_stack(list(points.values())).tolist()

        def run_at(row: list[float]):
            for target, value in zip(targets, row, strict=True):
                self._set(target, value)
            return run()

        return lambda: np.stack([run_at(row) for row in rows])
