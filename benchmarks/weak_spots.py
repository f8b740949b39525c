"""The cases in which Kinetra loses, or gains least."""

import random
from collections.abc import Iterator

import roadrunner
import workloads
from accuracy import load_peers, race
from measure import Row, duration, least_seconds, power

from kinetra import Simulation, Simulator, SteadyState

RUNS = {518: "a run of three steps", 574: "194 densely coupled states"}
STEADY_STATES = [28, 62]


def steady_state(workload: workloads.Workload) -> Row:
    """Each side has its default settings."""
    simulator, runner = Simulator(), roadrunner.RoadRunner(workload.sbml)
    model = simulator.load(workload.sbml, selections=workload.columns)
    settled = Simulation(end=1e-9, times=[0], presimulation=SteadyState())
    runner.conservedMoietyAnalysis = True
    ours = least_seconds(lambda: simulator.simulate(model, settled))
    theirs = least_seconds(lambda: (runner.reset(), runner.steadyState()))
    return [workload.name, "a steady state", "", duration(ours), f"{theirs / ours:.1f}"]


def table() -> Iterator[Row]:
    """Single runs at equal accuracy, and steady states."""
    yield ["model", "case", "error", "time", "speed-up"]
    for number, case in RUNS.items():
        workload = workloads.biomodel(number, random.Random(1))
        races = race({name: it.single for name, it in load_peers(workload).items()}, 1)
        for target, (seconds, speedup) in races.items():
            yield [workload.name, case, power(target), duration(seconds), f"{speedup:.1f}"]
    for number in STEADY_STATES:
        yield steady_state(workloads.biomodel(number, random.Random(1)))
