"""The parts of an experiment that tie others together by their ids."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from kinetra._arguments import require_choice
from kinetra._quantities import Times, from_pair, to_pairs
from kinetra.simulation._observables import Observable
from kinetra.simulator._job import to_kept
from kinetra.simulator._observables import Observables


@dataclass(frozen=True)
class Task:
    """One call of `Simulator.run`, whose other arguments it takes.

    Args:
        model: The id of a model; `None` if a dimension of the scan lists the models.
        simulation: The id of a simulation or a scan.
    """

    model: str | None
    simulation: str
    observables: Iterable[Observable] | Observable | None = None
    _: KW_ONLY
    time: Times | None = None
    keep: Iterable[str] | str | None = None
    on_error: Literal["raise", "flag"] = "raise"

    def __post_init__(self) -> None:
        require_id(self.simulation, "simulations")
        if self.model is not None:
            require_id(self.model, "models")
        require_choice(self.on_error, "on_error", ("raise", "flag"))
        # Each is read more than once, which would exhaust a generator.
        object.__setattr__(self, "observables", Observables(self.observables).definitions)
        if self.keep is not None:
            object.__setattr__(self, "keep", to_kept(self.keep))
        if self.time is not None:
            object.__setattr__(self, "time", list(map(from_pair, to_pairs(self.time, "an entry of time"))))


@dataclass(frozen=True)
class FitMapping:
    """Says what a column of a data set has measured.

    Args:
        task: The id of a task that runs one simulation.
        observable: A selection of its model, or the id of a `Formula` among its observables.
        dataset: The id of a data set.
        yid: The column of the values.
        xid: The column of the times.
        yid_sd: The column of the standard deviation of each value; for a mean, that is its standard error.
    """

    task: str
    observable: str
    _: KW_ONLY
    dataset: str
    yid: str
    xid: str = "time"
    yid_sd: str | None = None

    def __post_init__(self) -> None:
        require_id(self.task, "tasks")
        require_id(self.dataset, "datasets")


def require_id(value: object, method: str) -> None:
    """Refuse a part itself where its id belongs."""
    if not isinstance(value, str):
        raise ValueError(f"expected one of the ids that `{method}()` returns, not {value!r:.80}")
