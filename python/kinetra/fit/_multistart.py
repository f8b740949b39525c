"""Running the starts of an optimization, here or on an executor."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any, NamedTuple, Self

from kinetra import _core
from kinetra._arguments import to_list
from kinetra._quantities import to_count
from kinetra.fit._objective import Objective

_TASKS_PER_FIT = 256
"""An interruption loses the tasks that run, and each task costs a message."""


class Search(NamedTuple):
    """How many starts there are, and what decides each of them."""

    size: int
    seed: int
    method: str
    max_iterations: int
    initial: list[list[float]]

    @classmethod
    def of(cls, objective: Objective, earlier: Mapping[str, Any] | None, size: object, **given: Any) -> Self:
        """What is not `given` is as in the `earlier` search, or else the default."""
        if (initial := given.pop("initial")) is not None:
            points = [initial] if hasattr(initial, "keys") else to_list(initial)
            given["initial"] = [objective.values_of(point) for point in points]
        own = [objective.nominal] if objective.problem.has_start_values else []
        chosen = dict(
            earlier or {"seed": 0, "method": "trust-region", "max_iterations": 1000, "initial": own}
        )
        chosen |= {name: value for name, value in given.items() if value is not None}
        seed, iterations = (to_count(chosen[name], name) for name in ("seed", "max_iterations"))
        return cls(to_count(size, "size"), seed, str(chosen["method"]), iterations, chosen["initial"])


class Multistart(NamedTuple):
    """All that a process needs to run any of the starts.

    Attributes:
        deadline: By the wall clock, which is the only one that the machines of a cluster share.
        indices: The starts that tasks are to run.
    """

    objective: Objective
    search: Search
    deadline: float | None
    indices: Sequence[int] = ()

    def run_here(
        self,
        resume: _core.FitResult | None,
        threads: int | None,
        progress: Callable[[int], None] | None = None,
        only: Sequence[int] | None = None,
    ) -> _core.FitResult:
        """The result, also after Ctrl-C unless it is `only` a part."""
        seconds = None if self.deadline is None else self.deadline - time.time()
        result, raised = self.objective.native.optimize(self.search, only, resume, seconds, threads, progress)
        if raised is not None and (only is not None or not isinstance(raised, KeyboardInterrupt)):
            raise raised
        return result

    def run_on(
        self, executor: Any, resume: _core.FitResult | None, threads: int, progress: Callable[[int], None]
    ) -> _core.FitResult:
        """The result of tasks that each run a few starts. Ctrl-C keeps those that have returned."""
        from kinetra.simulator._executor import run_chunks

        began = time.monotonic()
        earlier = self.run_here(resume, 1, only=[])
        indices = earlier.missing
        step = max(threads, math.ceil(len(indices) / _TASKS_PER_FIT))
        spans = [(at, at + step) for at in range(0, len(indices), step)]
        parts, finished, is_interrupted = [], self.search.size - len(indices), False
        try:
            progress(finished)
            with closing(run_chunks(executor, self._replace(indices=indices), spans, threads)) as chunks:
                for text in chunks:
                    parts.append(part := _core.FitResult.from_json(text))
                    finished += part.finished
                    progress(finished)
        except KeyboardInterrupt:
            is_interrupted = True
        return earlier.merged(parts, time.monotonic() - began, is_interrupted)

    def run(self, start: int, stop: int, threads: int) -> str:
        """The task of a worker."""
        return self.run_here(None, threads, only=self.indices[start:stop]).to_json()
