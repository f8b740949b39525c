"""Times, memory and the public data, for the benchmarks. The memory needs Linux or macOS."""

import multiprocessing
import os
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("KINETRA_TEST_DATA", ROOT.parent / "shared" / "data"))
AMICI_MODELS = ROOT / "target" / "benchmarks" / "amici"

Result = TypeVar("Result")
Row = list[str]
"""The cells of a row; the first row of a table is its header."""


def petab_benchmark(name: str) -> Path:
    """Return the YAML file of the published problem whose name starts with `name`."""
    return min((DATA / "petab-benchmarks").glob(f"{name}*/*.yaml"), key=lambda path: len(path.name))


def best_seconds(call: Callable[[], object], repeats: int = 5) -> float:
    """Return the shortest time of several calls."""

    def seconds() -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    return min(seconds() for _ in range(repeats))


def least_seconds(call: Callable[[], object], budget: float = 0.1) -> float:
    """Return the shortest time of as many calls as begin within `budget` seconds."""
    deadline, least = time.perf_counter() + budget, float("inf")
    while (start := time.perf_counter()) < deadline:
        call()
        least = min(least, time.perf_counter() - start)
    return least


def duration(seconds: float) -> str:
    """Write a time with two or three digits."""
    unit, size = next((it for it in (("s", 1), ("ms", 1e-3)) if seconds >= it[1]), ("µs", 1e-6))
    return f"{seconds / size:.{1 if seconds < 10 * size else 0}f} {unit}"


def power(number: float) -> str:
    """Write a power of ten, such as 1e-5."""
    return f"{number:.0e}".replace("-0", "-")


def peak_megabytes() -> float:
    """Return the most memory that this process has held."""
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e6


def in_fresh_process(function: Callable[..., Result], *arguments: object) -> Result:
    """Call `function` in a process whose peak memory is its own."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
