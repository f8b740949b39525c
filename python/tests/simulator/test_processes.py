"""Scans of another engine in worker processes."""

import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import sbml
from kinetra import Dimension, KinetraWarning, Scan, ScanError, Simulation, Simulator
from kinetra.simulation import Custom
from kinetra.simulator import _processes
from scans import POLE

pytest.importorskip("roadrunner")

SCAN = Scan(Simulation(end=10), Dimension("k", values={"k": np.linspace(0.1, 1, 8)}))
PROCESS = Custom("process", lambda time, values: os.getpid(), None, symbols=["[S]"])


@pytest.fixture
def _no_scan_is_small(monkeypatch):
    monkeypatch.setattr(_processes, "_SECONDS_WORTH_WORKERS", 0.0)


def run(model=sbml.DECAY, scan=SCAN, observable=PROCESS, **arguments):
    simulator = Simulator(engine="roadrunner", relative_tolerance=1e-5, **arguments)
    return simulator.run(model, scan, observable, keep=observable and ["[S]", "process"])


def test_a_small_scan_stays_here(monkeypatch):
    monkeypatch.setattr(_processes, "_SECONDS_WORTH_WORKERS", 600.0)
    assert set(run(n_workers=2)["process"].values) == {os.getpid()}


@pytest.mark.usefixtures("_no_scan_is_small")
def test_workers_take_a_lambda_and_give_the_serial_bits():
    serial, parallel = run(n_workers=1), run(n_workers=2)
    assert set(serial["process"].values) == {os.getpid()}
    assert os.getpid() not in parallel["process"].values[1:]
    assert parallel.ds.drop_vars("process").identical(serial.ds.drop_vars("process"))


@pytest.mark.usefixtures("_no_scan_is_small")
def test_the_lowest_failure_of_the_workers_is_raised():
    scan = Scan(Simulation(end=10), Dimension("k", values={"k": [-1, -2, 1, 2, 3]}))
    with pytest.raises(ScanError, match=r"\(k = 1\)"):
        run(POLE, scan, None, n_workers=2)


@pytest.mark.usefixtures("_no_scan_is_small")
def test_a_function_that_cannot_be_sent_runs_here():
    lock = threading.Lock()
    bound = Custom("process", lambda time, values: os.getpid() + lock.locked(), None, symbols=["[S]"])
    with pytest.warns(KinetraWarning, match="runs in one process"):
        assert set(run(observable=bound, n_workers=2)["process"].values) == {os.getpid()}


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "scan.py"
    script.write_text(f"""
import os
from kinetra import *
from kinetra.simulation import Custom
from kinetra.simulator import _processes
_processes._SECONDS_WORTH_WORKERS = 0
def process(time, values):
    return os.getpid()
scan = Scan(Simulation(end=1), Dimension("k", values={{"k": [1, 2, 3]}}))
observable = Custom("process", process, None, symbols=["[S]"])
result = Simulator(2, engine="roadrunner").run({sbml.DECAY!r}, scan, observable)
print(result["process"].values[-1] != os.getpid())
""")
    finished = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (finished.stdout, finished.stderr) == ("True\n", "")


@pytest.mark.parametrize("kind", ["threads", "processes"])
def test_an_executor_keeps_the_engine_and_its_settings(kind):
    spawn = multiprocessing.get_context("spawn")
    with ThreadPoolExecutor(2) if kind == "threads" else ProcessPoolExecutor(1, spawn) as pool:
        assert run(observable=None, executor=pool).ds.identical(run(observable=None, n_workers=1).ds)
