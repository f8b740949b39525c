"""COPASI as a library: its time course task with LSODA."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from kinetra._engines.copasi_model import CopasiModel, take_errors
from kinetra._engines.features import Feature
from kinetra._engines.library import COMMON_SETTINGS, Array, Tolerances, import_library

# Makes LSODA at least as accurate as CVODE at equal settings.
TOLERANCE_FACTOR = 1e-2
DEFAULT_RELATIVE_TOLERANCE = 1e-10
# COPASI's own limit of 100 000 ends a healthy run with few output times.
DEFAULT_STEP_LIMIT = 10_000_000
LARGEST_STEP_LIMIT = 2**31 - 1


class CopasiLibrary:
    """The `Library` of the engine `copasi`."""

    name: ClassVar[str] = "copasi"
    integrator: ClassVar[str] = "LSODA"
    used_settings: ClassVar[frozenset[str]] = COMMON_SETTINGS
    has_unlimited_steps: ClassVar[bool] = False
    refused: ClassVar[frozenset[Feature]] = frozenset(
        {Feature.ALGEBRAIC_RULE, Feature.FAST_REACTION, Feature.DELAY, Feature.ASSIGNED_RATE}
    )

    @staticmethod
    def version() -> str:
        return str(import_library("copasi", "COPASI").__version__)

    def __init__(self, sbml: str, settable: Sequence[str]) -> None:
        # Not at the top, where a missing libsbml would be reported without its remedy.
        from kinetra._engines.copasi_sbml import prepare

        self._copasi = import_library("copasi", "COPASI")
        text, ruled = prepare(sbml)
        self._model = CopasiModel(self._copasi, text)
        self._model.require_rules(ruled)
        self._task = self._model.data.getTask("Time-Course")
        self._task.setMethodType(self._copasi.CTaskEnum.Method_deterministic)
        self._problem = self._task.getProblem()
        self._problem.setTimeSeriesRequested(False)
        self._scales: dict[str, float] = {}
        self._output: Any = None

    def configure(self, settings: Mapping[str, Any], tolerances: Tolerances) -> None:
        parameter = self._task.getMethod().getParameter
        step_limit = min(int(settings.get("maximum_num_steps") or DEFAULT_STEP_LIMIT), LARGEST_STEP_LIMIT)
        parameter("Relative Tolerance").setDblValue(
            float(settings.get("relative_tolerance", DEFAULT_RELATIVE_TOLERANCE))
        )
        parameter("Absolute Tolerance").setDblValue(TOLERANCE_FACTOR * tolerances.smallest)
        parameter("Max Internal Steps").setUIntValue(step_limit)
        parameter("Max Internal Step Size").setDblValue(float(settings.get("maximum_time_step") or 0.0))
        self._scales = {id: min(1.0, own / tolerances.smallest) for id, own in tolerances.by_state.items()}

    def write(self, values: Mapping[str, float]) -> None:
        self._model.write(values)

    def read(self, names: Sequence[str]) -> Array:
        return self._model.read(names)

    def rates(self, ids: Sequence[str]) -> Array:
        return self._model.rates(ids)

    def integrate(self, times: Array, names: Sequence[str]) -> Array:
        self._problem.setAutomaticStepSize(False)
        self._problem.setUseValues(True)
        self._problem.setDuration(float(times[-1]))
        # As text, since COPASI rounds a vector to six digits.
        self._problem.setValues(" ".join(map(repr, times.tolist())))
        reached, rows = self._run(names)
        # COPASI gives one row for times that differ by a rounding error.
        return rows[np.searchsorted((reached[:-1] + reached[1:]) / 2, times)]

    def steps(self, end: float, names: Sequence[str]) -> tuple[Array, Array]:
        self._problem.setUseValues(False)
        self._problem.setDuration(float(end))
        self._problem.setStepNumber(1)
        self._problem.setAutomaticStepSize(True)
        times, rows = self._run(names)
        times[-1] = end
        is_kept = (times > 0) & (times < np.append(times[1:], np.inf))
        return times[is_kept], rows[is_kept]

    def _run(self, names: Sequence[str]) -> tuple[Array, Array]:
        """The times and rows of the task's output from the written state, the start included."""
        copasi, model = self._copasi, self._model
        # The task points to its output until it gets another one.
        previous, self._output = self._output, copasi.CDataHandler()
        for reference in (model.clock, *(model.references[name] for name in names)):
            self._output.addDuringName(
                copasi.CRegisteredCommonName(reference.getCN().getString(), model.data)
            )
        copasi.CCopasiMessage.clearDeque()
        is_ready = self._task.initializeRawWithOutputHandler(copasi.CCopasiTask.OUTPUT_UI, self._output)
        del previous
        model.lend_initial_values(self._scales)
        try:
            if not (is_ready and self._task.processRaw(False)):
                raise RuntimeError(_explain(take_errors(copasi)))
        finally:
            model.keep_current()
        model.require_no_overflow()
        table = np.array(
            [*map(self._output.getNthRow, range(self._output.getNumRowsDuring()))], dtype=np.float64
        )
        return table[:, 0], table[:, 1:]


def _explain(message: str) -> str:
    if "MXSTEP" in message or "step limit" in message:
        return "LSODA did not reach the next output within its limit of steps; raise `maximum_num_steps`"
    if "Invalid state" in message:
        return (
            "a state became NaN, as from a root or a power of a value just below 0, and LSODA does not retry"
            " such a step; lower `absolute_tolerance` or use the engine `native`"
        )
    return message
