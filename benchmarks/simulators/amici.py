"""AMICI: generated C++, CVODES and KLU."""

import hashlib
import logging

import amici
import numpy as np
from amici.importers.sbml import SbmlImporter
from amici.sim import sundials
from measure import AMICI_MODELS
from workloads import Workload

from simulators import MOST_STEPS, Call

logging.disable(logging.ERROR)


class Driver:
    """Compiles no sensitivities, and reports the columns alone, as observables."""

    def __init__(self, workload: Workload) -> None:
        name = "model_" + hashlib.sha256((amici.__version__ + workload.sbml).encode()).hexdigest()[:16]
        folder = AMICI_MODELS / name
        if not any(folder.glob(f"{name}/_{name}*")):
            channels = [amici.MeasurementChannel(f"observed_{id}", formula=id) for id in workload.columns]
            lean = {"observation_model": channels, "generate_sensitivity_code": False}
            importer = SbmlImporter(workload.sbml, from_file=False)
            importer.sbml2amici(name, folder, compute_conservation_laws=False, **lean)
        self._model = amici.import_model_module(name, folder).get_model()
        self._model.set_parameter_list([])
        self._model.set_timepoints(np.linspace(0, workload.end, workload.steps + 1))

    def single(self, relative: float, absolute: float) -> Call:
        """Prepare a solver."""
        solver = self._model.create_solver()
        solver.set_relative_tolerance(relative)
        solver.set_absolute_tolerance(absolute)
        solver.set_max_steps(MOST_STEPS)
        solver.set_return_data_reporting_mode(sundials.RDataReporting.observables_likelihood)

        def call():
            result = sundials.run_simulation(self._model, solver)
            if result.status != sundials.AMICI_SUCCESS:
                raise RuntimeError(f"AMICI stopped with status {result.status}")
            return result.y

        return call
