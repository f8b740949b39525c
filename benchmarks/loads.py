"""From the text of a model to its first row, beside roadrunner, without a cache."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import geometric_mean

import simulators
import workloads
from measure import Row, best_seconds, duration


def seconds_to_first_row(simulator: str, workload: workloads.Workload) -> float:
    """The row is there so that compiling on first use counts."""
    instant = replace(workload, end=workload.end * 1e-9, steps=1)
    return best_seconds(lambda: simulators.load(simulator, instant).single(1e-6, 1e-8)())


def table() -> Iterator[Row]:
    """Six published models."""
    yield ["model", "Kinetra", "roadrunner", "speed-up"]
    ratios = []
    for workload in workloads.published():
        ours, theirs = (seconds_to_first_row(name, workload) for name in ("Kinetra", "roadrunner"))
        ratios.append(theirs / ours)
        yield [workload.name, duration(ours), duration(theirs), f"{ratios[-1]:.0f}"]
    yield ["**geometric mean**", "", "", f"**{geometric_mean(ratios):.0f}**"]
