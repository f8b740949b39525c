"""Time virtual populations of the HCTZ model, with Cmax and AUC, and measure their memory."""

from collections.abc import Iterator
from timeit import timeit

import numpy as np
from measure import DATA, Row, duration, in_fresh_process, peak_megabytes

from kinetra import Dimension, Dose, Formula, Q, Scan, Simulation, Simulator

LARGEST = 1_000_000


def population(patients: int, threads: int) -> Row:
    """Give each patient a 25 mg tablet and follow it for a day."""
    simulator = Simulator(threads, relative_tolerance=1e-5, absolute_tolerance=1e-10)
    model = simulator.load(DATA / "models" / "hctz_body_flat.xml")
    random = np.random.default_rng(1)
    values = {
        "BW": random.uniform(50, 120, patients),
        "Ka_dis_hctz": 0.35 * 10 ** random.uniform(-1, 1, patients),
    }
    tablet = Simulation(time_unit="hr", end=24, changes=[Dose("PODOSE_hctz", Q(25, "mg"))])
    scan = Scan(tablet, [Dimension("patient", values=values)])
    exposure = [Formula("cmax", "max([Cve_hctz])"), Formula("auc", "auc([Cve_hctz])")]

    def run() -> None:
        result = simulator.run(model, scan, exposure, progress=False)
        assert np.isfinite(result["cmax"].values).all()

    # A mean over equal work, since the best of many short runs would flatter them on a noisy machine.
    repeats = LARGEST // patients
    seconds = timeit(run, number=repeats) / repeats
    times = duration(seconds), duration(seconds / patients)
    return [f"{patients:,}", str(threads), *times, f"{peak_megabytes():.0f} MB"]


def table() -> Iterator[Row]:
    """Measure each population in a process of its own."""
    yield ["patients", "threads", "time", "per patient", "peak memory"]
    for patients in (10_000, LARGEST):
        for threads in (1, 2):
            yield in_fresh_process(population, patients, threads)
