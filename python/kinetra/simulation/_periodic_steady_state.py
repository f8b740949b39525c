"""The steady state of a repeated regimen."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from kinetra import _core
from kinetra._arguments import to_id, to_list
from kinetra._messages import abridge
from kinetra._quantities import (
    Quantity,
    Scalar,
    from_fixed_values,
    show_values,
    to_count,
    to_fixed_values,
    to_number,
)
from kinetra.simulation._definition import Definition
from kinetra.simulation._dose import Dose


class PeriodicSteadyState(Definition[_core.PeriodicSteadyState]):
    """Starts a run in the state that a regimen leads to if it has been given since long before the start.

    The regimen ends just before the start: the doses of the run itself are those in its `changes`. States
    that only accumulate, such as the drug in urine, start at their initial values.

    Args:
        doses: The regimen. Each dose needs `every`; its `time` places it in the cycle, and its `count` is not
            used. By default, the simulation's doses that have `every` and begin within their first interval.
        preinit_changes: Set before the initialization, together with those of the simulation.
        absolute_tolerance: The absolute part of the distance that a state may have from its limit.
        relative_tolerance: The relative part of that distance.
        max_cycles: A model that has not settled after this many periods raises a `SteadyStateError`.
        accumulating: More states that only accumulate. Those that no equation reads are found without this.
    """

    __slots__ = ()

    def __init__(
        self,
        doses: Iterable[Dose] | Dose = (),
        *,
        preinit_changes: Mapping[str, Scalar] | None = None,
        absolute_tolerance: float = 1e-9,
        relative_tolerance: float = 1e-6,
        max_cycles: int = 10_000,
        accumulating: Iterable[str] | str = (),
    ) -> None:
        listed = to_list(doses)
        if not all(isinstance(dose, Dose) for dose in listed):
            raise ValueError(f"doses must be a list of Dose(target, amount, every=...), not {doses!r}")
        self._native = _core.PeriodicSteadyState(
            [dose._native for dose in listed],
            to_fixed_values(preinit_changes, "preinit_changes"),
            (
                to_number(absolute_tolerance, "absolute_tolerance"),
                to_number(relative_tolerance, "relative_tolerance"),
            ),
            to_count(max_cycles, "max_cycles"),
            [to_id(state, "an accumulating state") for state in to_list(accumulating)],
        )

    @property
    def doses(self) -> tuple[Dose, ...]:
        """The regimen; empty if it is that of the simulation."""
        return tuple(map(Dose._wrap, self._native.doses))

    @property
    def preinit_changes(self) -> Mapping[str, float | Quantity]:
        """The values that are set before the initialization."""
        return from_fixed_values(self._native.preinit_changes)

    @property
    def absolute_tolerance(self) -> float:
        """The absolute part of the distance that a state may have from its limit."""
        return self._native.tolerances[0]

    @property
    def relative_tolerance(self) -> float:
        """The relative part of that distance."""
        return self._native.tolerances[1]

    @property
    def max_cycles(self) -> int:
        """The most periods that the model may take to settle."""
        return self._native.max_cycles

    @property
    def accumulating(self) -> tuple[str, ...]:
        """The states that were declared to only accumulate."""
        return tuple(self._native.accumulating)

    def _limits(self) -> dict[str, Any]:
        names = ("absolute_tolerance", "relative_tolerance", "max_cycles", "accumulating")
        return {name: getattr(self, name) for name in names}

    def __reduce__(self) -> tuple[Any, ...]:
        restore = partial(PeriodicSteadyState, preinit_changes=dict(self.preinit_changes), **self._limits())
        return restore, (self.doses,)

    def __repr__(self) -> str:
        doses = abridge([repr(dose) for dose in self.doses])
        limits = ", ".join(f"{name}={value!r}" for name, value in self._limits().items())
        changes = show_values(self._native.preinit_changes)
        return f"PeriodicSteadyState([{doses}], preinit_changes={changes}, {limits})"
