import pickle

import numpy as np
import pytest

from engines.installed import ENGINES, require
from fits import tablet_problem
from kinetra import KinetraWarning, OptimizationProblem, Simulation, Simulator
from sbml import DECAY


@pytest.mark.parametrize("engine", ENGINES)
def test_stored_parameters_are_evaluated_on_a_second_engine(engine):
    require(engine)
    problem = tablet_problem()
    result = problem.optimize(size=1)
    problem.set_simulator(Simulator(engine=engine))
    for twin in (
        problem,
        OptimizationProblem.from_json(problem.to_json()),
        pickle.loads(pickle.dumps(problem)),
    ):
        second = twin.evaluate(result.best.parameters)
        assert second.attrs["engine"] == twin.engine == engine
        assert second.llh == pytest.approx(result.best.llh, abs=1e-4)
        assert second.llh != result.best.llh
    assert OptimizationProblem.from_json(problem.to_json(), engine="native").engine == "native"


def test_the_report_names_the_second_engine(tmp_path):
    require("roadrunner")
    result = tablet_problem().optimize(size=1)
    result.problem.set_simulator(Simulator(engine="roadrunner"))
    result.to_html(tmp_path / "fit.html")
    assert "roadrunner" in (tmp_path / "fit.html").read_text("utf-8")


def test_differences_stand_in_for_the_gradient_with_one_warning():
    require("roadrunner")
    problem = tablet_problem(engine="roadrunner")
    with pytest.warns(KinetraWarning, match="differences"):
        gradient = problem.evaluate(gradient=True).gradient
    assert gradient == problem.evaluate(gradient=True).gradient
    assert gradient == pytest.approx(tablet_problem().evaluate(gradient=True).gradient, rel=1e-3)


def test_differences_stand_in_for_sensitivities():
    require("roadrunner")
    simulation = Simulation(end=10, steps=5, preinit_changes={"k": 0})
    with pytest.warns(KinetraWarning, match="finite differences"):
        found = Simulator(engine="roadrunner").sensitivities(DECAY, simulation, ["k", "[S]"])
    np.testing.assert_allclose(found["k"]["[S]"], -5 * found["k"]["time"], rtol=1e-4)
    np.testing.assert_allclose(found["[S]"]["S"], 2, rtol=1e-6)
