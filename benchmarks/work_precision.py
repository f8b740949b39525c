"""The time of one run against its error, for every simulator and tolerance."""

import time
from collections.abc import Iterator
from itertools import takewhile

import matplotlib.pyplot as plt
import numpy as np
import simulators
import workloads
from accuracy import TARGETS, Reference, Rung
from measure import ROOT, Row, duration, least_seconds

FIGURE = ROOT / "docs" / "images" / "work_precision.png"
STYLES = {"Kinetra": "ko", "sbmlsim-core": "C0s", "roadrunner": "C1^", "COPASI": "C2v", "AMICI": "C4D"}
# Below it, the error of the reference shows.
SMALLEST_ERROR = 1e-10
SECONDS_PER_LADDER = 20


def affordable(ladder: Iterator[Rung]) -> Iterator[Rung]:
    """End a ladder once it has taken long."""
    deadline = time.perf_counter() + SECONDS_PER_LADDER
    return takewhile(lambda _: time.perf_counter() < deadline, ladder)


def curves(workload: workloads.Workload) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the errors and the seconds of each simulator."""
    drivers = {name: simulators.load(name, workload) for name in STYLES}
    reference = Reference(drivers["roadrunner"].single)
    for name, driver in drivers.items():
        ladder = affordable(reference.ladder(driver.single))
        rungs = [it for it in ladder if SMALLEST_ERROR <= it.error < 1e-2]
        times = np.min([[least_seconds(it.prepare(), 0.01) for it in rungs] for _ in range(3)], axis=0)
        yield name, np.array([[it.error for it in rungs], times])


def table() -> Iterator[Row]:
    """Draw the figure, and yield the least time in which each simulator meets the tighter target."""
    yield ["model", *STYLES]
    figure, panels = plt.subplots(2, 3, figsize=(11, 6.5), sharex=True, layout="constrained")
    for workload, panel in zip(workloads.published(), panels.flat, strict=True):
        row = [workload.name]
        for name, (errors, seconds) in curves(workload):
            panel.loglog(errors, 1e3 * seconds, f"{STYLES[name]}-", label=name, markersize=3.5, linewidth=0.8)
            sufficient = seconds[errors <= min(TARGETS)]
            row.append(duration(sufficient.min()) if sufficient.size else "")
        panel.set(title=workload.name, xlim=(1e-2, SMALLEST_ERROR))
        panel.grid(alpha=0.3)
        yield row
    figure.supxlabel("largest error, as a share of the column's peak")
    figure.supylabel("time of one run (ms)")
    figure.legend(*panel.get_legend_handles_labels(), loc="outside upper center", ncols=len(STYLES))
    figure.savefig(FIGURE, dpi=90)
