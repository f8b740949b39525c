"""Amounts that are added during a run."""

from __future__ import annotations

from functools import partial
from typing import Any, Self

from kinetra import _core
from kinetra._arguments import to_id
from kinetra._quantities import Quantity, Scalar, from_pair, show, to_count, to_pair
from kinetra.simulation._definition import Definition

_ARGUMENTS = ("target", "amount", "time", "duration", "every", "count", "body_weight", "molar_mass")


class Dose(Definition[_core.Dose]):
    """Adds `amount` to what `target` already holds, at once or as an infusion, once or repeatedly.

    It goes into the `changes` of a simulation. Times that are numbers are in the simulation's `time_unit`.

    Args:
        target: A species, whose amount grows, or a parameter.
        amount: What each dose adds: a number in the unit of the target, or a quantity.
        time: When the first dose starts.
        duration: How long each infusion takes, at a constant rate; by default the dose is a bolus.
        every: The time from the start of one dose to that of the next.
        count: The number of doses, the first included.
        body_weight: The parameter that an amount such as `Q(2, "mg/kg")` is multiplied by.
        molar_mass: The parameter that converts between mass and moles, if amount and target differ in that.
    """

    __slots__ = ()

    def __init__(
        self,
        target: str,
        amount: Scalar,
        *,
        time: Scalar = 0,
        duration: Scalar | None = None,
        every: Scalar | None = None,
        count: int = 1,
        body_weight: str | None = None,
        molar_mass: str | None = None,
    ) -> None:
        self._native = _core.Dose(
            to_id(target, "the target of a dose"),
            to_pair(amount, "the amount of a dose"),
            (
                to_pair(time, "the time of the first dose"),
                None if duration is None else to_pair(duration, "duration"),
                None if every is None else to_pair(every, "every"),
                to_count(count, "count"),
            ),
            None if body_weight is None else to_id(body_weight, "body_weight"),
            None if molar_mass is None else to_id(molar_mass, "molar_mass"),
        )

    @property
    def target(self) -> str:
        """What is dosed."""
        return self._native.target

    @property
    def amount(self) -> float | Quantity:
        """What each dose adds."""
        return from_pair(self._native.amount)

    @property
    def time(self) -> float | Quantity:
        """When the first dose starts."""
        return from_pair(self._native.timing[0])

    @property
    def duration(self) -> float | Quantity | None:
        """How long each infusion takes; `None` for a bolus."""
        duration = self._native.timing[1]
        return None if duration is None else from_pair(duration)

    @property
    def every(self) -> float | Quantity | None:
        """The time from the start of one dose to that of the next."""
        every = self._native.timing[2]
        return None if every is None else from_pair(every)

    @property
    def count(self) -> int:
        """The number of doses."""
        return self._native.timing[3]

    @property
    def body_weight(self) -> str | None:
        """The parameter that the amount is multiplied by."""
        return self._native.body_weight

    @property
    def molar_mass(self) -> str | None:
        """The parameter that converts between mass and moles."""
        return self._native.molar_mass

    def replace(self, **arguments: Any) -> Self:
        """A copy with other values for some of the arguments."""
        return type(self)(**self._arguments() | arguments)

    def _arguments(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _ARGUMENTS}

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Dose, **self._arguments()), ()

    def __repr__(self) -> str:
        time, duration, every, count = self._native.timing
        keywords = {
            "time": time[0] != 0 and show(time),
            "duration": duration and show(duration),
            "every": every and show(every),
            "count": count > 1 and count,
            "body_weight": self.body_weight and repr(self.body_weight),
            "molar_mass": self.molar_mass and repr(self.molar_mass),
        }
        given = "".join(f", {name}={value}" for name, value in keywords.items() if value)
        return f"Dose({self.target!r}, {show(self._native.amount)}{given})"
