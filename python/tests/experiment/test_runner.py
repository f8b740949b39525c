import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from experiments import experiment, files_in, overlay, run_here
from kinetra import Custom, Dimension, KinetraWarning, Scan, Simulation, Simulator, SteadyState
from kinetra.experiment import ExperimentRunner, Plot, Task, run_experiments
from sbml import DECAY, PENDULUM

NEVER_SETTLES = Simulation(end=1, presimulation=SteadyState(max_time=10))


def calling(function):
    return Task("decay", "run", Custom("value", function, None, symbols=["S"]))


def test_failures_are_reported_and_the_rest_goes_on(tmp_path):
    class NeedsAnArgument(experiment()):
        def __init__(self, dose): ...

    mixed = experiment(
        models={"decay": DECAY, "pendulum": PENDULUM},
        simulations={"run": Simulation(end=10), "settle": NEVER_SETTLES},
        tasks={
            "swing": Task("pendulum", "settle"),
            "typo": Task("decay", "ran"),
            "run": Task("decay", "run"),
        },
        figures={"swing": Plot().add_data(task="swing", yid="x"), "fine": overlay()},
    )
    seen = []
    with pytest.warns(KinetraWarning) as caught:
        broken, partial, sound = run_here(
            [NeedsAnArgument, mixed, experiment("Sound")()], tmp_path, progress=lambda *it: seen.append(it)
        )
    assert "dose" in broken.failures["`NeedsAnArgument()`"]
    assert list(partial.failures) == ["task `typo`", "task `swing`", "figure `swing`"]
    assert (list(partial.results), list(partial.figures), sound.ok) == (["run"], ["fine"], True)
    assert len(caught) == 4
    assert (seen[0], seen[-1]) == ((0, 5), (5, 5))
    with pytest.raises(KeyError, match=r"the task `swing` failed: .*steady state"):
        partial.results["swing"]


def test_workers_give_the_same_result_and_a_crash_costs_one_task(tmp_path):
    lock = threading.Lock()
    tasks = {
        "crash": calling(lambda *_: os._exit(7)),
        "run": Task("decay", "run"),
        "where": calling(lambda *_: os.getpid()),
        "unpicklable": calling(lambda *_: lock.locked() or os.getpid()),
    }
    runner = ExperimentRunner(experiment(tasks=tasks, figures={"a": overlay()}), simulator=Simulator(2))
    with pytest.warns(KinetraWarning):
        (result,) = runner.run_experiments(tmp_path / "workers")
    assert list(result.failures) == ["task `crash`"]
    assert "its worker process ended with EXIT(7)" in result.failures["task `crash`"]
    assert result.results["where"]["value"] != os.getpid()
    assert result.results["unpicklable"]["value"] == os.getpid()
    assert "ran in the main process" in result.warnings[0]

    (here,) = run_here(experiment(figures={"a": overlay()}), tmp_path / "here")
    assert result.results["run"].ds.identical(here.results["run"].ds)
    assert result.figures["a"][0].read_bytes() == here.figures["a"][0].read_bytes()


def test_scans_go_to_the_executor_of_the_simulator(tmp_path):
    scan = Scan(Simulation(end=10, steps=1), Dimension("rate", values={"k": [0.1, 0.2]}))
    task = calling(lambda *_: threading.current_thread().name.startswith("cluster"))
    with ThreadPoolExecutor(2, "cluster") as pool:
        definition = experiment(simulations={"run": scan}, tasks={"run": task})
        (result,) = run_experiments(definition, tmp_path, simulator=Simulator(executor=pool))
    assert np.all(result.results["run"]["value"] == 1)


SCRIPT = """
import os, pathlib, time
from experiments import experiment
from kinetra import Custom, Simulator, run_experiments
from kinetra.experiment import Task

def wait(*_):
    pathlib.Path("draft").write_text(str(os.getpid()))
    os.rename("draft", "worker")
    time.sleep(600)

class Slow(experiment()):
    def tasks(self):
        return {"run": Task("decay", "run", Custom("value", wait, None, symbols=["S"]))}

run_experiments([experiment("Quick"), Slow], "out", simulator=Simulator(2))
"""


@pytest.mark.skipif(os.name != "posix", reason="it signals a process group")
def test_ctrl_c_in_a_script_ends_the_workers_and_keeps_what_is_finished(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    paths = os.pathsep.join([str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])])
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": paths}, "start_new_session": True}
    with subprocess.Popen(
        [sys.executable, "script.py"], stderr=subprocess.PIPE, text=True, **options
    ) as script:
        try:
            deadline = time.monotonic() + 180
            while not all((tmp_path / name).exists() for name in ("worker", "out/Quick/experiment.json")):
                assert script.poll() is None, script.stderr.read()
                assert time.monotonic() < deadline
                time.sleep(0.05)
            os.killpg(script.pid, signal.SIGINT)
            errors = script.communicate(timeout=60)[1]
        finally:
            script.kill()
    assert errors.count("Traceback") == 1
    assert errors.endswith("KeyboardInterrupt\n")
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "worker").read_text()), 0)
    stored = {"index.html", "Quick/experiment.json", "Quick/report.html", "Quick/results/run.nc"}
    assert files_in(tmp_path / "out") == stored


@pytest.mark.parametrize(
    ("experiments", "options", "message"),
    [
        ([], {}, "there is no experiment"),
        ([int], {}, "expected a subclass of SimulationExperiment"),
        ([experiment(), experiment()], {}, "two experiments have the id `Decay`"),
        (experiment(), {"simulator": "copasi"}, "expected a simulator"),
        (experiment(), {"figure_formats": "jpg"}, "unknown format `jpg`"),
    ],
)
def test_a_wrong_call_writes_nothing(tmp_path, experiments, options, message):
    with pytest.raises(ValueError, match=message):
        run_experiments(experiments, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
