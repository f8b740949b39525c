"""Time exact stochastic simulation on one core, beside roadrunner, COPASI and the package rebop.

All record the same species at the same times, and the fastest variant of each is shown, by its best CPU time.
Loading the model is not timed. The means of each variant must agree with Kinetra's.
"""

import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import COPASI
import numpy as np
import rebop
import roadrunner
from measure import Row, duration
from networks import Network, random_network, repressed_gene
from numpy.typing import NDArray

from kinetra import Scan, Simulation, Simulator
from kinetra.simulation import sampling

STEPS = 100
ROUNDS = 5
SECONDS_PER_ROUND = 0.5
COMPARED_ROWS = [STEPS // 10, STEPS // 2, STEPS]
MOST_STANDARD_ERRORS = 5

Counts = NDArray[np.float64]
"""By replicate, time and species."""
Runner = Callable[[int], tuple[float, Counts]]
"""Gives the seconds and the counts of a number of new replicates."""
Variants = Iterator[tuple[str, Runner]]


class Timing(NamedTuple):
    """What one variant of a simulator did."""

    seconds_per_replicate: float
    variant: str
    counts: Counts


def timed(run: Callable[[int], Any]) -> Runner:
    """Time a function that gives the counts."""

    def runner(replicates: int) -> tuple[float, Counts]:
        start = time.process_time()
        counts = run(replicates)
        return time.process_time() - start, np.array(counts, dtype=float)

    return runner


def of_kinetra(network: Network) -> Variants:
    """Run the replicates as one scan."""
    simulator = Simulator(1, method="ssa")
    model = simulator.load(network.sbml(), selections=network.recorded)

    def run(replicates: int) -> Counts:
        scan = Scan(Simulation(end=network.end, steps=STEPS), [sampling.replicates(replicates)])
        result = simulator.run(model, scan, progress=False)
        return np.stack([result[id].values for id in network.recorded], axis=-1)

    run(1)  # The first run compiles, and imports xarray.
    yield "ssa", timed(run)


def of_roadrunner(network: Network) -> Variants:
    """Reset one compiled model for each replicate."""
    runner = roadrunner.RoadRunner(network.sbml())
    runner.setIntegrator("gillespie")
    runner.integrator.variable_step_size = False
    runner.timeCourseSelections = network.recorded

    def once() -> Counts:
        runner.reset()
        return np.array(runner.simulate(0, network.end, STEPS + 1))

    yield "gillespie", timed(lambda replicates: [once() for _ in range(replicates)])


def of_copasi(network: Network) -> Variants:
    """Time the steps alone. COPASI also prepares each replicate, for seconds in a large network."""
    # It knows mass action only by laws over concentrations.
    data = COPASI.CRootContainer.addDatamodel()
    if not data.importSBMLFromString(network.sbml(in_concentrations=True)):
        raise RuntimeError(COPASI.CCopasiMessage.getAllMessageText())
    task = data.getTask("Time-Course")
    problem = task.getProblem()
    problem.setDuration(network.end)
    problem.setStepNumber(STEPS)
    problem.setTimeSeriesRequested(False)
    species = {it.getSBMLId(): it for it in data.getModel().getMetabolites()}

    def run(replicates: int) -> tuple[float, Counts]:
        seconds, counts = 0.0, np.empty((replicates, STEPS + 1, len(network.recorded)))
        for rows in counts:
            task.processStart(True)
            for row, until in enumerate(np.linspace(0, network.end, STEPS + 1).tolist()):
                start = time.process_time()
                task.processStep(until)
                seconds += time.process_time() - start
                task.getMathContainer().pushState()
                rows[row] = [species[id].getValue() for id in network.recorded]
        return seconds, counts

    methods = {
        "direct": COPASI.CTaskEnum.Method_directMethod,
        "Gibson-Bruck": COPASI.CTaskEnum.Method_stochastic,
    }
    for name, method in methods.items():
        task.setMethodType(method)
        task.initializeRaw(COPASI.CCopasiTask.NO_OUTPUT)
        yield name, run


def of_rebop(network: Network) -> Variants:
    """Call the extension itself, without the xarray dataset that the package builds for each replicate."""
    system = rebop.Gillespie().gillespie
    for reaction in network.reactions:
        system.add_reaction(*reaction, None)
    system.set_init(network.counts)

    def runner(is_sparse: bool) -> Runner:
        def once() -> Any:
            _, columns = system.run(
                network.end, STEPS, params={}, sparse=is_sparse, var_names=network.recorded
            )
            return np.transpose([columns[id] for id in network.recorded])

        return timed(lambda replicates: [once() for _ in range(replicates)])

    yield "sparse", runner(True)
    if len(network.counts) < 100:  # A dense firing visits every species of every reaction.
        yield "dense", runner(False)


def measure(variant: str, run: Runner) -> Timing:
    """Return the best of some rounds, or of two replicates if one takes longer than a round."""
    start = time.process_time()
    first = run(1)
    replicates = round(SECONDS_PER_ROUND / (time.process_time() - start))
    rounds = [run(replicates) for _ in range(ROUNDS)] if replicates else [first, run(1)]
    best = min(took / len(counts) for took, counts in rounds)
    return Timing(best, variant, np.concatenate([counts for _, counts in rounds]))


def distance(counts: Counts, reference: Counts) -> float:
    """Return the largest difference between two means, in its standard errors."""
    own, other = counts[:, COMPARED_ROWS], reference[:, COMPARED_ROWS]
    error = other.std(axis=0, ddof=1) * np.sqrt(1 / len(own) + 1 / len(other))
    return float(np.max(np.abs(own.mean(axis=0) - other.mean(axis=0)) / error))


def mean_firings(network: Network) -> float:
    """Return the firings of a replicate, which all exact methods share."""
    model = Simulator().load(network.sbml())
    simulation = Simulation(end=network.end, steps=1)
    runs = (Simulator(method="ssa", seed=seed).simulate(model, simulation) for seed in range(100))
    return float(np.mean([run.statistics["steps"] for run in runs]))


SIMULATORS = {"Kinetra": of_kinetra, "roadrunner": of_roadrunner, "COPASI": of_copasi, "rebop": of_rebop}


def compare(network: Network) -> Iterator[Row]:
    """Yield a row of the table for each simulator."""
    firings, ours = mean_firings(network), None
    title = f"{len(network.reactions):,} reactions, {firings:,.0f} firings"
    for name, variants in SIMULATORS.items():
        timings = [measure(variant, run) for variant, run in variants(network)]
        ours = ours or timings[0]
        worst = max(distance(timing.counts, ours.counts) for timing in timings)
        if not worst <= MOST_STANDARD_ERRORS:
            raise RuntimeError(f"a mean of {name} is {worst:.1f} standard errors from Kinetra's")
        each, variant, _ = min(timings, key=lambda timing: timing.seconds_per_replicate)
        times = duration(each), f"{1e9 * each / firings:,.0f} ns"
        ratio = each / ours.seconds_per_replicate
        yield [title, f"{name}, {variant}", *times, f"{ratio:.1f}", f"{worst:.1f}"]
        title = ""


def table() -> Iterator[Row]:
    """Compare on a small network and on a large one."""
    yield ["network", "simulator", "per replicate", "per firing", "relative time", "largest z of a mean"]
    for network in (repressed_gene(), random_network(400)):
        yield from compare(network)
