"""Studies of models, data, simulations and figures that run again with one call."""

from kinetra.experiment._data_set import DataSet
from kinetra.experiment._experiment import SimulationExperiment
from kinetra.experiment._figure import Axis, Figure, Plot
from kinetra.experiment._fit import fit_problem
from kinetra.experiment._result import ExperimentResult
from kinetra.experiment._runner import ExperimentRunner, run_experiments
from kinetra.experiment._task import FitMapping, Task

__all__ = [
    "Axis",
    "DataSet",
    "ExperimentResult",
    "ExperimentRunner",
    "Figure",
    "FitMapping",
    "Plot",
    "SimulationExperiment",
    "Task",
    "fit_problem",
    "run_experiments",
]
