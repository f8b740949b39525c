"""Running a scan of another engine in worker processes, since its sessions hold the GIL.

The workers are loky's. They are not forked, do not import the main script, and take lambdas.
"""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from time import monotonic, sleep
from typing import Any

from kinetra._messages import warn
from kinetra.result._chunk import Chunk
from kinetra.simulator._executor import run_chunks
from kinetra.simulator._job import Job

_SECONDS_WORTH_WORKERS = 4.0
"""A worker takes a second or two to import the library and to load the model."""


def run_here_or_in_workers(
    job: Job, spans: Iterable[tuple[int, int]], most_workers: int | None, progress: Callable[[int], None]
) -> Generator[Chunk]:
    """The chunks as they finish. They run here until their pace shows that workers would pay."""
    waiting, seconds, finished = deque(spans), 0.0, 0
    while waiting and seconds * len(waiting) <= _SECONDS_WORTH_WORKERS * finished:
        began = monotonic()
        chunk = job.run(*waiting.popleft(), 1, progress)
        seconds, finished = seconds + monotonic() - began, finished + 1
        yield chunk
    if len(waiting) > 1 and (workers := _count_workers(job, most_workers)) > 1:
        yield from _run_in_workers(job, waiting, min(workers, len(waiting)))
    else:
        yield from (job.run(*span, 1, progress) for span in waiting)


def _count_workers(job: Job, most_workers: int | None) -> int:
    if most_workers == 1 or multiprocessing.current_process().daemon:  # A daemon may have no children.
        return 1
    import cloudpickle
    import loky

    try:
        cloudpickle.dumps(job)
    except Exception as error:
        warn(f"the scan runs in one process, since the function of an observable cannot be pickled: {error}")
        return 1
    return most_workers or int(loky.cpu_count())


def start_workers(count: int) -> Any:
    """An executor whose processes leave Ctrl-C to this one, and end with it."""
    import loky

    return loky.ProcessPoolExecutor(count, initializer=_prepare_worker, initargs=(os.getpid(),))


def _run_in_workers(job: Job, spans: Iterable[tuple[int, int]], workers: int) -> Generator[Chunk]:
    pool = start_workers(workers)
    is_complete = False
    try:
        yield from run_chunks(pool, job, spans, 1)
        is_complete = True
    finally:
        pool.shutdown(kill_workers=not is_complete)


def _prepare_worker(parent: int) -> None:
    # Ctrl-C reaches all processes of a terminal, and the parent answers it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A parent that is killed dismisses nobody, and its workers would wait for tasks forever."""
    while os.getppid() == parent:
        sleep(1)
    os._exit(1)
