import numpy as np
import pytest

from engines.installed import ENGINES, require
from experiments import experiment
from kinetra import Simulator, run_experiments


@pytest.mark.parametrize("engine", ENGINES)
def test_the_workers_use_the_engine_of_the_simulator(engine, tmp_path):
    require(engine)
    (result,) = run_experiments(experiment(), tmp_path, simulator=Simulator(2, engine=engine))
    course = result.results["run"]
    assert course.attrs["engine"] == result.provenance["engine"] == engine
    assert course.attrs["engine_version"] == result.provenance["engine_version"]
    assert course["[S]"].values == pytest.approx(5 * np.exp(-0.1 * np.arange(11)))
