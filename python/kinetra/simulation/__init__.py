"""What to simulate, independent of any model. Definitions are immutable and checked when they are made."""

from importlib import import_module
from typing import TYPE_CHECKING

from kinetra.simulation._change import Change
from kinetra.simulation._dimension import Dimension
from kinetra.simulation._dose import Dose
from kinetra.simulation._nonmem import read_nonmem
from kinetra.simulation._observables import PK, Custom, Formula
from kinetra.simulation._periodic_steady_state import PeriodicSteadyState
from kinetra.simulation._scan import Scan
from kinetra.simulation._simulation import Simulation
from kinetra.simulation._steady_state import SteadyState

__all__ = [
    "PK",
    "Change",
    "Custom",
    "Dimension",
    "Dose",
    "Formula",
    "PeriodicSteadyState",
    "Scan",
    "Simulation",
    "SteadyState",
    "read_nonmem",
    "sampling",
]

if TYPE_CHECKING:
    from kinetra.simulation import sampling
else:

    def __getattr__(name: str) -> object:
        if name != "sampling":  # It needs NumPy, so it is imported when it is first used.
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module(f"{__name__}.sampling")
