"""Where steps run. Each worker has its own executor, so a crash costs only the step that caused it."""

from __future__ import annotations

import pickle
import re
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Any, Generic, TypeVar

from kinetra.experiment._outcome import Outcome, attempt
from kinetra.simulator._processes import start_workers

_Key = TypeVar("_Key")
_Work = Callable[[], object]
_SECONDS_BETWEEN_LOOKS = 0.5
"""On Windows, a wait without an end does not notice Ctrl-C."""


class Workers(Generic[_Key]):
    """Up to `count` processes, which start when they are needed. With 0, all runs in this one."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._executors: list[Any] = []
        self._running: dict[Future[Outcome | str], tuple[Any, _Key, _Work]] = {}
        self._finished: list[tuple[_Key, Outcome]] = []

    @property
    def has_room(self) -> bool:
        """Whether a step would start now."""
        return not self._finished and len(self._running) < max(self._count, 1)

    @property
    def is_busy(self) -> bool:
        """Whether `next_outcome` has one to give."""
        return bool(self._running or self._finished)

    def start(self, key: _Key, work: _Work) -> None:
        """Begin a step."""
        if not self._count:
            self._finished.append((key, attempt(work)))
            return
        import cloudpickle

        try:
            pickled = cloudpickle.dumps(work)
        except Exception as error:
            self._finished.append((key, _here_instead(work, str(error))))
            return
        busy = [executor for executor, *_ in self._running.values()]
        for executor in [it for it in self._executors if it not in busy]:
            try:
                self._running[executor.submit(_do, pickled)] = executor, key, work
                return
            except BrokenExecutor:  # It was killed while it was idle.
                self._dismiss(executor)
        self._executors.append(executor := start_workers(1))
        self._running[executor.submit(_do, pickled)] = executor, key, work

    def next_outcome(self) -> tuple[_Key, Outcome]:
        """Wait for any step to end."""
        if self._finished:
            return self._finished.pop()
        while not (done := wait(self._running, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done):
            pass
        future = done.pop()
        executor, key, work = self._running.pop(future)
        try:
            outcome = future.result()
        except BrokenExecutor as error:
            self._dismiss(executor)
            code = re.search(r"\{(.*)\}", str(error))
            status = f" with {code[1]}" if code else ""
            return key, Outcome(failure=f"its worker process ended{status}, by a crash or for lack of memory")
        return key, _here_instead(work, outcome) if isinstance(outcome, str) else outcome

    def _dismiss(self, executor: Any) -> None:
        self._executors.remove(executor)
        executor.shutdown(kill_workers=True)

    def close(self) -> None:
        """End all processes now."""
        for executor in list(self._executors):
            self._dismiss(executor)


def _do(pickled: bytes) -> Outcome | str:
    """The outcome, or why the step cannot be restored here."""
    restored = attempt(lambda: pickle.loads(pickled))
    return attempt(restored.value) if restored.failure is None else restored.failure


def _here_instead(work: _Work, cause: str) -> Outcome:
    outcome = attempt(work)
    note = f"it ran in the main process, since it cannot be sent to a worker: {cause}"
    return outcome._replace(warnings=(*outcome.warnings, note))
