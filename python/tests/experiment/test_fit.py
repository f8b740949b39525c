import numpy as np
import pytest

from experiments import experiment
from kinetra import Formula, Q, Simulation, Simulator
from kinetra.experiment import FitMapping, Task, fit_problem
from kinetra.fit import FitParameter
from sbml import DECAY

K = FitParameter("k", lower=0.01, upper=1)
MINUTES = np.array([1.0, 4, 9])
LEVELS = {
    "time": Q(60 * MINUTES, "s"),
    "level": Q(5000 * np.exp(-0.25 * MINUTES), "uM"),
    "sd (mM)": [0.1] * 3,
}
MAPPINGS = {"level": FitMapping("run", "[S]", dataset="levels", yid="level", yid_sd="sd")}


def test_the_data_are_fitted_in_their_units():
    problem = fit_problem(experiment(datasets={"levels": LEVELS}, fit_mappings=MAPPINGS), K)
    misfit = 5 * (np.exp(-0.1 * MINUTES) - np.exp(-0.25 * MINUTES)) / 0.1
    assert problem.evaluate().chi2 == pytest.approx(np.sum(misfit**2), rel=1e-6)
    assert problem.optimize(size=1).best.parameters["k"] == pytest.approx(0.25, rel=1e-4)


def test_several_experiments_with_formulas_and_missing_values():
    formulas = [Formula("half", "[S] / 2"), Formula("peak", "max([S])"), Formula("quarter", "half / 2")]
    other = experiment(
        "Other",
        datasets={"levels": {"time (min)": [4, 5], "level (mM)": [2 * np.exp(-1), None], "sd": [0.1, 0.1]}},
        simulations={"run": Simulation(end=10, preinit_changes={"[S]": 8})},
        tasks={"run": Task("decay", "run", formulas)},
        fit_mappings={"level": FitMapping("run", "quarter", dataset="levels", yid="level", yid_sd="sd")},
    )
    problem = fit_problem([experiment(datasets={"levels": LEVELS}, fit_mappings=MAPPINGS), other], K)
    found = problem.evaluate({"k": 0.25})
    assert found.chi2 == pytest.approx(0, abs=1e-8)
    assert found.simulations["experiment"].tolist() == ["Decay_run"] * 3 + ["Other_run"]


def test_a_fit_has_one_model():
    changed = experiment(
        "B", models={"decay": Simulator().load(DECAY, changes={"S": 1})}, fit_mappings=MAPPINGS
    )
    with pytest.raises(ValueError, match="`A_run` and `B_run` differ in their model or its changes"):
        fit_problem([experiment("A", fit_mappings=MAPPINGS), changed], K)
    with pytest.raises(ValueError, match=r"no data to fit; override `fit_mappings\(\)`"):
        fit_problem(experiment(), K)
