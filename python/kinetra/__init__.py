"""A fast, exact simulator for SBML models.

NumPy, pint, xarray, pandas, matplotlib, SciPy and SALib are imported when they are first needed.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from kinetra import _core
from kinetra.errors import KinetraWarning, ScanError, SteadyStateError
from kinetra.model import AbsoluteTolerance, Model
from kinetra.result import ScanResult, TimecourseResult
from kinetra.simulation import (
    PK,
    Change,
    Custom,
    Dimension,
    Dose,
    Formula,
    PeriodicSteadyState,
    Scan,
    Simulation,
    SteadyState,
    read_nonmem,
)
from kinetra.simulator import Simulator

__version__ = _core.VERSION
__all__ = [
    "PK",
    "AbsoluteTolerance",
    "Balance",
    "Change",
    "Custom",
    "DataSetsComparison",
    "Dimension",
    "Dose",
    "ExperimentRunner",
    "FitParameter",
    "FitSettings",
    "Formula",
    "KinetraWarning",
    "Model",
    "OptimizationProblem",
    "PeriodicSteadyState",
    "Q",
    "Scan",
    "ScanError",
    "ScanResult",
    "Simulation",
    "SimulationExperiment",
    "Simulator",
    "SteadyState",
    "SteadyStateError",
    "TimecourseResult",
    "label_axes",
    "read_nonmem",
    "run_experiments",
    "sampling",
    "sedml",
    "sensitivity",
]

_LAZY_MODULES = ("balance", "comparison", "experiment", "fit", "plot", "resources", "sedml", "sensitivity")
_MODULES_OF_LAZY_NAMES = {
    "Balance": "kinetra.balance",
    "DataSetsComparison": "kinetra.comparison",
    "ExperimentRunner": "kinetra.experiment",
    "FitParameter": "kinetra.fit",
    "FitSettings": "kinetra.fit",
    "OptimizationProblem": "kinetra.fit",
    "Q": "kinetra._registry",
    "SimulationExperiment": "kinetra.experiment",
    "label_axes": "kinetra.plot",
    "run_experiments": "kinetra.experiment",
    "sampling": "kinetra.simulation",
}

if TYPE_CHECKING:
    from kinetra import sedml, sensitivity
    from kinetra._registry import Q
    from kinetra.balance import Balance
    from kinetra.comparison import DataSetsComparison
    from kinetra.experiment import ExperimentRunner, SimulationExperiment, run_experiments
    from kinetra.fit import FitParameter, FitSettings, OptimizationProblem
    from kinetra.plot import label_axes
    from kinetra.simulation import sampling
else:

    def __getattr__(name: str) -> object:
        if name in _LAZY_MODULES:
            return import_module(f"kinetra.{name}")
        if name not in _MODULES_OF_LAZY_NAMES:
            raise AttributeError(f"module 'kinetra' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(_MODULES_OF_LAZY_NAMES[name]), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__, *_LAZY_MODULES} - {"TYPE_CHECKING", "import_module"})
