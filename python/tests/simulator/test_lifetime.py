"""A simulator in a program that runs for long, has threads, or forks."""

import gc
import multiprocessing
import os
import signal
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest

import sbml
from kinetra import Change, Dimension, Formula, Scan, Simulation, Simulator
from kinetra.resources import PBPK_SBML

PATIENTS = Dimension("patient", values={"BW": range(50, 90)})

ignores_forks_with_threads = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def tablets(milligrams):
    return Simulation(end=24, steps=4, changes=[Change([0, 12], {"oral_dose": milligrams})])


def bits(model, milligrams=100):
    """Of a single run, and of a scan on two threads."""
    simulator, simulation = Simulator(2), tablets(milligrams)
    scan = simulator.run(model, Scan(simulation, PATIENTS), keep="[plasma_drug]")
    return simulator.simulate(model, simulation).values.tobytes(), scan["[plasma_drug]"].values.tobytes()


def load_and_run(simulator, model, index):
    fresh = sbml.model(sbml.parameter("x", 1), sbml.rate("x", f"-{index + 1} * x"))
    simulator.simulate(fresh, Simulation(end=1))


def simulate(simulator, model, index):
    simulator.simulate(model, Simulation(end=1, steps=50, preinit_changes={"k": index % 3}))


def scan(simulator, model, index):
    rates = Dimension("rate", values={"k": [index % 3, 0.5]})
    simulator.run(model, Scan(Simulation(end=1), rates), Formula("peak", "max([S])"))


def memory():
    """Resident bytes, bytes of executable memory that no file backs, and Python's objects."""
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    mappings = [line.split() for line in Path("/proc/self/maps").read_text().splitlines()]
    spans = [fields[0].split("-") for fields in mappings if "x" in fields[1] and len(fields) == 5]
    code = sum(int(end, 16) - int(start, 16) for start, end in spans)
    return pages * os.sysconf("SC_PAGESIZE"), code, sys.getallocatedblocks()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(("work", "count"), [(load_and_run, 300), (simulate, 1000), (scan, 300)])
def test_memory_stays_flat(work, count):
    simulator = Simulator(2)
    model = simulator.load(sbml.DECAY)

    def growth():
        before = memory()
        for index in range(count):
            work(simulator, model, index)
        return [late - early for early, late in zip(before, memory(), strict=True)]

    # Caches fill, and allocators grow in leaps, but only a leak grows in every round.
    resident, code, objects = map(min, zip(*(growth() for _ in range(3)), strict=True))
    assert resident < 256 * count
    assert code <= 0
    assert objects < count / 2


def test_threads_share_a_model_from_its_first_run(simulator):
    model, doses = simulator.load(PBPK_SBML), [10, 20, 30, 40]
    together = Barrier(len(doses), timeout=60)

    def run(dose):
        together.wait()
        return bits(model, dose)

    with ThreadPoolExecutor(len(doses)) as pool:
        parallel = list(pool.map(run, doses))
    alone = simulator.load(PBPK_SBML)
    assert parallel == [bits(alone, dose) for dose in doses]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@ignores_forks_with_threads
def test_a_forked_process_runs_what_its_parent_has_run(simulator):
    model = simulator.load(PBPK_SBML)
    expected = bits(model)
    if (child := os.fork()) == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(60)
            os._exit(0 if bits(model) == bits(Simulator().load(PBPK_SBML)) == expected else 1)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
    assert bits(model) == expected


@ignores_forks_with_threads
@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_a_pool_of_processes_gives_the_same_bits(simulator, method):
    model = simulator.load(PBPK_SBML, changes={"ka": 2})
    expected, single = bits(model), simulator.simulate(model, tablets(100))
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        scanned = pool.submit(simulator.run, model, Scan(tablets(100), PATIENTS), keep="[plasma_drug]")
        assert scanned.result(timeout=60)["[plasma_drug]"].values.tobytes() == expected[1]
        sent = pool.submit(simulator.simulate, model, tablets(100)).result(timeout=60)
    assert sent.values.tobytes() == single.values.tobytes()
