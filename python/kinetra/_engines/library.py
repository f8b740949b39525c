"""What a session asks of another simulator's library."""

import importlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, ClassVar, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kinetra._engines.features import Feature

Array: TypeAlias = NDArray[np.float64]

COMMON_SETTINGS = frozenset(
    {"relative_tolerance", "absolute_tolerance", "maximum_num_steps", "maximum_time_step"}
)
"""Those that every library has a use for."""


@dataclass(frozen=True)
class Tolerances:
    """The absolute tolerances of a run."""

    by_state: Mapping[str, float]
    """Of the integrated amount or value of each state, as `Model.tolerances` lists them."""
    smallest: float
    """The smallest number of the `AbsoluteTolerance`."""


class Library(Protocol):
    """One instance of an instrumented model in a library, whose clock rests at 0 between the calls.

    A name is an id, which means an amount, a value, a size or the rate of a reaction, or else `[S]`.
    No call prints, and none depends on an earlier one except through the values of the model.
    """

    name: ClassVar[str]
    integrator: ClassVar[str]
    used_settings: ClassVar[frozenset[str]]
    refused: ClassVar[frozenset[Feature]]
    has_unlimited_steps: ClassVar[bool]
    """Whether `steps` may never return where `integrate` fails by its limit."""

    @staticmethod
    def version() -> str:
        """Import the library, and tell its release."""

    def __init__(self, sbml: str, settable: Sequence[str]) -> None:
        """Load the instrumented `sbml`, of which `write` may get the ids `settable`."""

    def configure(self, settings: Mapping[str, Any], tolerances: Tolerances) -> None:
        """Replace all settings. They have roadrunner's names, and one that is absent has its default."""

    def write(self, values: Mapping[str, float]) -> None:
        """Set parameters, species references, sizes and the amounts of species.

        The amounts in a resized compartment are undefined until they are written, in a later call.
        """

    def read(self, names: Sequence[str]) -> Array:
        """The values in the current state."""

    def rates(self, ids: Sequence[str]) -> Array:
        """The rates of the amounts or values of states, in the current state."""

    def integrate(self, times: Array, names: Sequence[str]) -> Array:
        """One row for each of the ascending, positive `times`, at the last of which the state is left.

        The integrator starts afresh, with all sentinels false. A failure is a `RuntimeError`.
        """

    def steps(self, end: float, names: Sequence[str]) -> tuple[Array, Array]:
        """The same at the integrator's own steps after 0, the last of them at `end`: times and rows."""


def import_library(engine: str, module: str) -> ModuleType:
    """Import a `module` that the extra of `engine` installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        remedy = f'install it with `pip install "kinetra[{engine}]"`'
        raise ImportError(f"the engine `{engine}` needs the module `{module}` ({error}); {remedy}") from error
