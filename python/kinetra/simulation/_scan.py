"""A simulation at many points."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from kinetra import _core
from kinetra._arguments import to_list_of
from kinetra.simulation._dimension import Dimension
from kinetra.simulation._simulation import Simulation

if TYPE_CHECKING:
    from kinetra.model import Model


class Scan:
    """A simulation at every combination of the points of some dimensions, the last of which is the fastest.

    Args:
        simulation: What each point simulates; `None` if a dimension lists the simulations.
        dimensions: The axes of the result.
    """

    __slots__ = ("_dimensions", "_native", "_simulation")

    def __init__(
        self, simulation: Simulation | None, dimensions: Iterable[Dimension] | Dimension = ()
    ) -> None:
        expected = 'a dimension, such as Dimension("k", values={"k1": [1, 2]})'
        self._dimensions = tuple(to_list_of(Dimension, dimensions, expected))
        if not isinstance(simulation, Simulation | None):
            raise ValueError(f"expected a simulation, such as Simulation(end=24), not {simulation!r:.80}")
        self._simulation = simulation
        if not (simulations := self._simulations()):
            raise ValueError(
                "expected a simulation, such as Simulation(end=24), or a dimension of simulations"
            )
        self._native = _core.Scan(simulations[0]._native, [it._native for it in self._dimensions])

    @property
    def simulation(self) -> Simulation | None:
        """What each point simulates, unless a dimension lists the simulations."""
        return self._simulation

    @property
    def dimensions(self) -> tuple[Dimension, ...]:
        """The axes, the slowest first."""
        return self._dimensions

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of points along each dimension."""
        return tuple(map(len, self._dimensions))

    def _simulations(self) -> tuple[Simulation, ...]:
        """The simulations that run."""
        for dimension in self._dimensions:
            if dimension.simulations:
                return dimension.simulations
        return () if self._simulation is None else (self._simulation,)

    def _models(self) -> tuple[Model, ...]:
        """The models that a dimension lists, if one does."""
        return next((dimension._models for dimension in self._dimensions if dimension._models), ())

    def __reduce__(self) -> tuple[Any, ...]:
        return Scan, (self._simulation, self._dimensions)

    def __repr__(self) -> str:
        return f"Scan({self._simulation!r}, {list(self._dimensions)!r})"
