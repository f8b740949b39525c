"""The parts of a problem as the user states them. Each is immutable, and checked when it is made."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass, fields
from typing import TYPE_CHECKING, Any, Literal

from kinetra._arguments import to_text
from kinetra._messages import require_known
from kinetra._quantities import Pair, Scalar, to_pair
from kinetra.model import AbsoluteTolerance
from kinetra.simulator._engine import NATIVE
from kinetra.simulator._settings import Settings

if TYPE_CHECKING:
    from kinetra.simulation.sampling import LogNormal, Normal


@dataclass(frozen=True)
class FitParameter:
    """A value to estimate. Results give it in the model's unit.

    Args:
        id: A value of the model, which is then set before the initialization of each simulation that does
            not set it itself. Or a name of its own, for an observable, a `Noise` or a `Change` to read; that
            has the unit of its start.
        start: Where the first start of an optimization begins; by default the value in the model.
        lower: The least value to try.
        upper: The greatest value to try.
        scale: The scale of the search; by default `"log10"` if the lower bound is positive, else `"linear"`.
        prior: A `sampling.Normal` or `sampling.LogNormal`, which is cut off at the bounds. Without a location
            it is centred on the start.
        per: A column of the data, such as `"experiment"`. Each of its values gets a parameter of its own,
            named `<id>_<value>`.
    """

    id: str
    start: Scalar | None = None
    _: KW_ONLY
    lower: Scalar
    upper: Scalar
    scale: Literal["linear", "log", "log10"] | None = None
    prior: Normal | LogNormal | None = None
    per: str | None = None

    def __post_init__(self) -> None:
        to_text(self.id, "the id of a parameter")
        if not isinstance(self.per, str | None):
            raise ValueError(
                f'`per` of `{self.id}` must name a column, such as "experiment", not {self.per!r}'
            )
        if self.scale is not None:
            require_known("scale", [self.scale], ("linear", "log", "log10"))
        self._arguments()

    def _arguments(self) -> dict[str, Any]:
        start = None if self.start is None else to_pair(self.start, f"the start of `{self.id}`")
        bounds = tuple(to_pair(bound, f"a bound of `{self.id}`") for bound in (self.lower, self.upper))
        return {"id": self.id, "start": start, "bounds": bounds, "scale": self.scale, "prior": self._prior()}

    def _prior(self) -> tuple[bool, Pair | None, Pair | None, float] | None:
        if self.prior is None:
            return None
        from kinetra.simulation.sampling import LogNormal, Normal

        if not isinstance(self.prior, Normal | LogNormal):
            raise ValueError(
                f"the prior of `{self.id}` must be a sampling.Normal or LogNormal, not {self.prior!r:.80}"
            )
        given, cv = self.prior._given, self.prior._relative.get("cv", math.nan)
        return isinstance(self.prior, LogNormal), given.get("mean", given.get("median")), given.get("sd"), cv


@dataclass(frozen=True, kw_only=True)
class Noise:
    """How measurements scatter. Each part is a standard deviation, or the id of a `FitParameter` for one.

    Args:
        additive: Of normal noise, as a quantity or in the unit of the data.
        proportional: Of normal noise, as a share of the simulated value. With `additive`, the variances add.
        lognormal: Of the natural logarithm of the measurements.
    """

    additive: Scalar | str | None = None
    proportional: Scalar | str | None = None
    lognormal: Scalar | str | None = None

    def __post_init__(self) -> None:
        additive, proportional, lognormal = self._parts()
        if (additive is None and proportional is None) == (lognormal is None):
            raise ValueError("a Noise is additive, proportional or both, or else it is lognormal")

    def _parts(self) -> list[Pair | str | None]:
        sizes = {field.name: getattr(self, field.name) for field in fields(self)}
        return [
            size if isinstance(size, str | None) else to_pair(size, f"the {name} noise")
            for name, size in sizes.items()
        ]


@dataclass(frozen=True, kw_only=True)
class FitSettings:
    """The accuracy of the simulations of a fit, on every engine. The names are those of a `Simulator`."""

    relative_tolerance: float = 1e-8
    absolute_tolerance: float | AbsoluteTolerance = 1e-12
    maximum_num_steps: int | None = 100_000

    def __post_init__(self) -> None:
        Settings("auto", None, vars(self), NATIVE)
