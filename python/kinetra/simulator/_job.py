"""All that a process needs to run any part of a scan."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from kinetra import _core
from kinetra._arguments import to_names
from kinetra._quantities import Times, from_pair, to_pairs
from kinetra.model import Model
from kinetra.result._chunk import Chunk
from kinetra.simulation import Scan
from kinetra.simulator._engine import NATIVE, caches_of, inherit_caches
from kinetra.simulator._observables import Observables
from kinetra.simulator._settings import Settings

if TYPE_CHECKING:
    from pathlib import Path

    from kinetra.result._layout import Array


class Job:
    """A scan that is checked against its model, with its outputs and settings.

    Attributes:
        series: The unit of each output that has a value at each time.
        scalars: The unit of each output that has one value for each point.
        times: The output times if all points share them; empty if no output has rows.
    """

    def __init__(
        self,
        model: Model,
        scan: Scan,
        observables: Observables,
        keep: Iterable[str] | str | None,
        time: Times | None,
        settings: Settings,
        is_flagged: bool,
    ) -> None:
        self.model = model
        self.scan = scan
        self.observables = observables
        self.keep = None if keep is None else to_kept(keep)
        self.grid = None if time is None else to_pairs(time, "an entry of time")
        self.settings = settings
        self.is_flagged = is_flagged
        self.plan = observables.plan(
            lambda natives: _core.ScanPlan(model._native, scan._native, natives, self.keep, self.grid),
            settings.native,
        )
        self.series = dict(self.plan.series)
        self.scalars = dict(self.plan.scalars)
        self.times: Array | None = self.plan.times

    def run(
        self, start: int, stop: int, threads: int | None, progress: Callable[[int], None] | None = None
    ) -> Chunk:
        """Run the points from `start` up to `stop`. `progress` is told how many of them are finished."""
        if self.settings.engine != NATIVE:
            threads = 1  # A session holds the GIL.
        outputs = self.plan.run((start, stop), self.settings.native, threads, self.is_flagged, progress)
        return Chunk(start, *outputs)

    def numbers_per_point(self, ragged_rows: int) -> int:
        """The size of the outputs of a point, which has `ragged_rows` if its times are its own."""
        if self.times is None:
            return (len(self.series) + 1) * ragged_rows + len(self.scalars)
        return len(self.series) * len(self.times) + len(self.scalars)

    def __reduce__(self) -> tuple[Any, ...]:
        time = None if self.grid is None else [from_pair(pair) for pair in self.grid]
        parts = self.model, self.scan, self.observables, self.keep, time, self.settings, self.is_flagged
        return _restore, (caches_of(self.settings.engine), *parts)


def _restore(caches: list[Path], *parts: Any) -> Job:
    inherit_caches(caches)
    return Job(*parts)


def to_kept(keep: object) -> list[str]:
    """What `keep` names, each once."""
    if not (names := to_names(keep, "keep")):
        raise ValueError('keep must be a list of one or more names, such as ["[S]"], not an empty one')
    return names
