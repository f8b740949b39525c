"""Sets simulators side by side at equal accuracy."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np
import simulators
from measure import Row, duration, least_seconds, power
from simulators import Call, Driver
from workloads import SCAN_POINTS, Workload

TARGETS = (1e-5, 1e-8)
TOLERANCES = (10 ** np.arange(-3, -12.6, -0.5)).tolist()
ROUNDS = 3

Preparation = Callable[[float, float], Call]
"""Takes the relative and the absolute tolerance."""


class Rung(NamedTuple):
    """A simulator at one tolerance."""

    prepare: Callable[[], Call]
    error: float


class Reference:
    """roadrunner's values at a relative tolerance of 1e-13. An error is a share of its column's peak."""

    def __init__(self, roadrunner: Preparation) -> None:
        smallest_peak = float(np.abs(roadrunner(1e-8, 1e-14)()).max(axis=-2).min())
        self._absolute_per_relative = min(1.0, smallest_peak) / 100
        self._values = roadrunner(1e-13, 1e-13 * self._absolute_per_relative)()
        self._peaks = np.abs(self._values).max(axis=-2, keepdims=True)

    def ladder(self, preparation: Preparation) -> Iterator[Rung]:
        """Yield the errors at tightening tolerances; that of a run that fails is infinite."""
        for relative in TOLERANCES:
            prepare = partial(preparation, relative, relative * self._absolute_per_relative)
            try:
                error = np.max(np.abs(prepare()() - self._values) / self._peaks)
            except RuntimeError:
                error = np.inf
            yield Rung(prepare, float(error))


def loosest(ladder: Iterator[Rung]) -> dict[float, Rung]:
    """By target, the first rung that meets it, and not by luck: the next one does too."""
    found: dict[float, Rung] = {}
    previous = next(ladder)
    for rung in ladder:
        for target in TARGETS:
            if previous.error <= target and rung.error <= target:
                found.setdefault(target, previous)
        if len(found) == len(TARGETS):
            break
        previous = rung
    return found


class Race(NamedTuple):
    """Kinetra's time for a run, and its speed-up over the fastest peer."""

    seconds: float
    speedup: float


def race(preparations: Mapping[str, Preparation], runs: int) -> dict[float, Race]:
    """By target, unless no peer meets it. The simulators take turns, so that a drift hits all alike."""
    try:
        reference = Reference(preparations["roadrunner"])
    except RuntimeError:
        return {}
    rungs = {name: loosest(reference.ladder(it)) for name, it in preparations.items()}
    races = {}
    for target in TARGETS:
        best = {name: np.inf for name in rungs if target in rungs[name]}
        for name in ROUNDS * list(best):
            best[name] = min(best[name], least_seconds(rungs[name][target].prepare()))
        ours = best.pop("Kinetra", np.inf)
        if best:
            races[target] = Race(ours / runs, min(best.values()) / ours)
    return races


def load_peers(workload: Workload) -> dict[str, Driver]:
    """Load the model into Kinetra and into those of the fastest peers that take it."""
    drivers = {name: simulators.load(name, workload) for name in ("Kinetra", "roadrunner")}
    try:
        drivers["sbmlsim-core"] = simulators.load("sbmlsim-core", workload)
    except (RuntimeError, ValueError) as refusal:
        print(f"sbmlsim-core refuses {workload.name}: {refusal}")
    return drivers


def scan_size(roadrunner: Driver) -> int:
    """As many points as roadrunner does in about a sixth of a second, which keeps the ladders short."""
    affordable = 0.15 / least_seconds(roadrunner.single(1e-8, 1e-10), 0.01)
    return int(np.clip(16 * round(affordable / 16), 16, SCAN_POINTS))


def speedups(workloads: Sequence[Workload]) -> Iterator[Row]:
    """Yield a table of single runs and scans, with the geometric means and the least speed-ups."""
    yield ["model", "error", "one run", "speed-up", "a point of a scan", "speed-up"]
    ratios: tuple[list[float], list[float]] = [], []
    for workload in workloads:
        drivers = load_peers(workload)
        singles, scans = race({name: it.single for name, it in drivers.items()}, 1), {}
        size = scan_size(drivers["roadrunner"])
        if points := {id: values[:size] for id, values in workload.points().items()}:
            scans = race({name: partial(it.scan, points) for name, it in drivers.items()}, size)
        for target in TARGETS:
            row = [workload.name if target == TARGETS[0] else "", power(target)]
            for races, column in zip((singles, scans), ratios, strict=True):
                if outcome := races.get(target):
                    column.append(outcome.speedup)
                row += [duration(outcome.seconds), f"{outcome.speedup:.1f}"] if outcome else ["", ""]
            yield row
    for title, summary in (("geometric mean", geometric_mean), ("least", min)):
        single, scan = (f"**{summary(column):.1f}**" for column in ratios)
        yield [f"**{title}**", "", "", single, "", scan]
