"""What all distributions share: their units, their centre and their truncation."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kinetra import _core
from kinetra._quantities import Pair, Quantity, Scalar, show, to_pair
from kinetra.result._layout import Array

_LEAST_PROBABILITY = 1e-9
"""In less than this, the quantiles of a truncated distribution would have few correct digits."""


class Frame(NamedTuple):
    """The unit in which a distribution is evaluated, and the target's value in it."""

    unit: _core.Unit | None
    centre: float = math.nan

    def number(self, pair: Pair) -> float:
        """The magnitude of an argument of the distribution."""
        value, unit = pair
        if unit is None:
            return value
        if self.unit is None:
            raise ValueError(f"the value at the centre has no unit, so write {show(pair)} as a bare number")
        return unit.convert(value, self.unit)

    def nonzero_centre(self) -> float:
        """The centre of a spread that is relative to it."""
        if self.centre == 0:
            raise ValueError(
                "its value is 0, so a spread relative to it is 0 too; "
                "pass the simulation that sets it as simulation=, or give the distribution a location"
            )
        return self.centre

    def labelled(self, values: Array) -> Array | Quantity:
        """`values` with the unit, if there is one."""
        if self.unit is None:
            return values
        from kinetra._registry import with_unit

        return with_unit(values, self.unit.label)


class Distribution(ABC):
    """The values that a target may take. One without a location is centred on the target's value."""

    def ppf(self, probabilities: ArrayLike, *, reference: Scalar | None = None) -> Array | Quantity:
        """The quantiles. `reference` is the centre of a distribution that has no location."""
        levels = np.asarray(probabilities, dtype=float)
        if not ((levels >= 0) & (levels <= 1)).all():
            raise ValueError("probabilities must be from 0 to 1")
        if reference is None and self._is_centred():
            raise ValueError(f"{self!r} has no location; give its centre as reference=")
        frame = self._frame(None if reference is None else to_pair(reference, "reference"))
        return frame.labelled(self._quantiles(levels, frame))

    def _frame(self, centre: Pair | None) -> Frame:
        if centre is not None and self._is_centred():
            if not math.isfinite(centre[0]):
                raise ValueError(f"its value is {centre[0]}; give the distribution a location")
            return Frame(centre[1], centre[0])
        given = self._dimensioned()
        unit = next((unit for _, unit in given if unit is not None), None)
        if unit is not None and any(own is None and 0 < abs(value) < math.inf for value, own in given):
            raise ValueError(f"{self!r} mixes quantities and bare numbers; give a unit to all or to none")
        return Frame(unit)

    def _check(self) -> None:
        """Finds now what would go wrong in a design, unless that depends on the centre."""
        if not self._is_centred():
            self._quantiles(np.array([0.5]), self._frame(None))

    def _is_positive(self) -> bool:
        """Whether 0 is no value, even if it is the quantile of the level 0."""
        return False

    @abstractmethod
    def _is_centred(self) -> bool:
        """Whether the location is the target's value."""

    @abstractmethod
    def _dimensioned(self) -> list[Pair]:
        """The arguments that are in the unit of the target."""

    @abstractmethod
    def _quantiles(
        self, levels: Array, frame: Frame, lower: float = -math.inf, upper: float = math.inf
    ) -> Array:
        """The quantiles of the part between `lower` and `upper`."""


class Law(NamedTuple):
    """A continuous distribution in bare numbers."""

    cumulative: Callable[[float], float]
    quantiles: Callable[[Array], Array]


class Continuous(Distribution):
    """A distribution with a density, given by named arguments."""

    def __init__(self, dimensioned: dict[str, Pair | None], relative: dict[str, float | None]) -> None:
        self._given = {name: pair for name, pair in dimensioned.items() if pair is not None}
        self._relative = {name: number for name, number in relative.items() if number is not None}
        self._check()

    @abstractmethod
    def _law(self, frame: Frame) -> Law: ...

    def _dimensioned(self) -> list[Pair]:
        return list(self._given.values())

    def _quantiles(
        self, levels: Array, frame: Frame, lower: float = -math.inf, upper: float = math.inf
    ) -> Array:
        law = self._law(frame)
        if (lower, upper) == (-math.inf, math.inf):
            return law.quantiles(levels)
        below, up_to = law.cumulative(lower), law.cumulative(upper)
        if up_to - below < _LEAST_PROBABILITY:
            raise ValueError(
                f"{self!r} has next to no values from {lower:g} to {upper:g}; check the bounds and their unit"
            )
        return np.clip(law.quantiles((1 - levels) * below + levels * up_to), lower, upper)

    def __repr__(self) -> str:
        arguments = self._given | {name: (number, None) for name, number in self._relative.items()}
        listed = ", ".join(f"{name}={show(pair)}" for name, pair in arguments.items())
        return f"{type(self).__name__}({listed})"
