"""What the reactions of a model conserve."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True, repr=False)
class Moiety:
    """A weighted sum of amounts that no reaction changes. It prints as `E + C = 1 mmol`."""

    id: str
    """The id of one of its species, which no other moiety is named after."""
    coefficients: Mapping[str, float] = field(hash=False)
    """The weight of the amount of each species."""
    total: float
    """The sum in the model as loaded."""
    unit: str | None
    """The unit of the amounts, if all declare the same."""
    _equation: str

    def __str__(self) -> str:
        return self._equation

    def __repr__(self) -> str:
        return f"Moiety({self.id!r}: {self})"
