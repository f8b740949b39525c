"""COPASI: interpreted formulas and LSODA."""

import COPASI
import numpy as np
from workloads import Workload

from simulators import MOST_STEPS, Call


class Driver:
    """Records the columns alone, and not COPASI's time series of everything."""

    def __init__(self, workload: Workload) -> None:
        data = self._data = COPASI.CRootContainer.addDatamodel()
        if not data.importSBMLFromString(workload.sbml):
            raise RuntimeError(COPASI.CCopasiMessage.getAllMessageText())
        self._task = data.getTask("Time-Course")
        self._task.setMethodType(COPASI.CTaskEnum.Method_deterministic)
        self._task.getMethod().getParameter("Max Internal Steps").setUIntValue(MOST_STEPS)
        problem = self._task.getProblem()
        problem.setTimeSeriesRequested(False)
        problem.setDuration(float(workload.end))
        problem.setStepNumber(workload.steps)
        parameters = {it.getSBMLId(): it for it in data.getModel().getModelValues()}
        names = [parameters[id].getValueReference().getCN().getString() for id in workload.columns]
        self._names = [COPASI.CRegisteredCommonName(name, data) for name in names]

    def single(self, relative: float, absolute: float) -> Call:
        """Prepare one run of the task."""
        method = self._task.getMethod()
        method.getParameter("Relative Tolerance").setDblValue(relative)
        method.getParameter("Absolute Tolerance").setDblValue(absolute)
        return self._run

    def _run(self):
        recorder = COPASI.CDataHandler()
        for name in self._names:
            recorder.addDuringName(name)
        self._data.addInterface(recorder)
        is_done = self._task.initializeRaw(COPASI.CCopasiTask.OUTPUT_UI) and self._task.processRaw(True)
        self._task.restore(True)
        self._data.removeInterface(recorder)
        if not is_done:
            raise RuntimeError(self._task.getProcessError())
        return np.array([tuple(recorder.getNthRow(row)) for row in range(recorder.getNumRowsDuring())])
