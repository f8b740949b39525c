"""From points in the unit cube to a dimension that records how it was drawn."""

from __future__ import annotations

import secrets
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from kinetra import _core
from kinetra._messages import abridge, warn, within
from kinetra._quantities import Pair, to_count
from kinetra.result._layout import Array
from kinetra.simulation import Dimension, Simulation
from kinetra.simulation.sampling._distribution import Distribution
from kinetra.simulation.sampling._families import Normal
from kinetra.simulator._centres import nominal_values
from kinetra.simulator._simulator import ModelSource, Simulator

Distributions: TypeAlias = Mapping[str, Distribution]

RECORD_VERSION = 1
"""Of the record of a design, which results store, and with it of the order of the points."""

_LEAST_LEVEL = 2.0**-53
"""The levels 0 and 1 are infinite values of an unbounded distribution."""


class Design:
    """The targets of a design with their distributions, ready to be drawn."""

    def __init__(
        self,
        distributions: Distributions,
        seed: int | None,
        model: ModelSource | None,
        simulation: Simulation | None,
    ) -> None:
        self._distributions = _checked(distributions)
        self.targets = list(distributions)
        self.seed = secrets.randbits(32) if seed is None else to_count(seed, "seed")
        centred = [target for target in self.targets if distributions[target]._is_centred()]
        if centred and model is None:
            raise ValueError(
                f"the distribution of {abridge([f'`{target}`' for target in centred])} has no location, "
                "so it is centred on the value in the model; pass model= and simulation=, or give it one"
            )
        self._centres = {} if model is None or not centred else centres_of(centred, model, simulation)

    def generators(self) -> list[np.random.Generator]:
        """A stream for each target, so that one more target leaves the values of the others as they are."""
        return np.random.default_rng(self.seed).spawn(len(self.targets))

    def is_bounded(self, target: str) -> bool:
        """Whether the target has a least and a greatest value."""
        distribution = self._distributions[target]
        with within(f"cannot draw `{target}` from {distribution!r}"):
            ends = distribution._quantiles(
                np.array([0.0, 1.0]), distribution._frame(self._centres.get(target))
            )
        # A log-normal value comes as near to 0 as to infinity, and is neither.
        return bool(np.isfinite(ends).all()) and not (ends[0] == 0 and distribution._is_positive())

    def dimension(self, id: str, method: str, levels: Iterable[Array], /, **options: Any) -> Dimension:
        """The quantiles of each target at its `levels`, which may be made one target at a time."""
        values = {}
        for (target, distribution), own in zip(self._distributions.items(), levels, strict=True):
            with within(f"cannot draw `{target}` from {distribution!r}"):
                frame = distribution._frame(self._centres.get(target))
                drawn = distribution._quantiles(own, frame)
            _warn_of_changed_sign(target, distribution, drawn)
            values[target] = frame.labelled(drawn)
        shown = {target: repr(distribution) for target, distribution in self._distributions.items()}
        return recorded(id, method, values, self._centres, seed=self.seed, distributions=shown, **options)


def recorded(
    id: str, method: str, values: Mapping[str, Any], centres: Mapping[str, Pair], **options: Any
) -> Dimension:
    """A dimension with all that an analysis of its result needs to know."""
    # A dimension with the name of a target would have its values as labels, which hide the order.
    dimension = Dimension(id, values=values, labels=range(len(values[id])) if id in values else None)
    references = {
        target: {"value": value, "unit": unit and unit.label} for target, (value, unit) in centres.items()
    }
    record = {"method": method, "version": RECORD_VERSION, "targets": list(values), "points": len(dimension)}
    return dimension._with_design(record | options | {"centres": references})


def centres_of(targets: list[str], model: ModelSource, simulation: Simulation | None) -> dict[str, Pair]:
    """The values that the simulation, or else the model, gives the targets."""
    return {
        target: (value, None if label is None else _core.Unit.parse(label))
        for target, (value, label) in nominal_values(Simulator().load(model), simulation, targets).items()
    }


def inside(levels: Array) -> Array:
    """`levels`, moved off 0 and 1 in place."""
    return np.clip(levels, _LEAST_LEVEL, 1 - _LEAST_LEVEL, out=levels)


def at_least(least: int, value: object, role: str) -> int:
    """A count of points, levels or the like."""
    if (count := to_count(value, role)) < least:
        raise ValueError(f"{role} must be at least {least}, not {count}")
    return count


def _checked(distributions: object) -> dict[str, Distribution]:
    example = '{"k": LogNormal(cv=0.3)}'
    if not isinstance(distributions, Mapping) or not distributions:
        raise ValueError(f"a design takes a dict such as {example}, not {distributions!r:.80}")
    for target, distribution in distributions.items():
        if not isinstance(target, str) or not isinstance(distribution, Distribution):
            raise ValueError(
                f"a design takes ids and the distributions of kinetra.simulation.sampling, "
                f"as in {example}, not {target!r}: {distribution!r:.80}"
            )
    return dict(distributions)


def _warn_of_changed_sign(target: str, distribution: Distribution, values: Array) -> None:
    """A spread that is stated as a cv is meant for something that keeps its sign, such as a rate."""
    if isinstance(distribution, Normal) and "cv" in distribution._relative:
        negative = np.count_nonzero(values < 0)
        if crossed := min(negative, values.size - negative):
            warn(
                f"{distribution!r} takes `{target}` across 0 at {crossed} of {values.size} points; "
                "LogNormal and Truncated keep the sign"
            )
