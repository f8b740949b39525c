import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from fits import rates_problem
from kinetra import KinetraWarning, OptimizationProblem, Q, Simulator
from kinetra.resources import PBPK_PETAB


@pytest.fixture(scope="module")
def problem():
    return rates_problem()


@pytest.fixture(scope="module")
def whole(problem):
    return problem.optimize(size=6, seed=3, n_workers=1)


def assert_same(result, expected):
    assert result.start_parameters.equals(expected.start_parameters)
    assert result.starts.drop(columns="seconds").equals(expected.starts.drop(columns="seconds"))
    assert result.attrs["ending"] == "finished"


def test_the_example_finds_the_parameters_of_its_synthetic_data():
    result = OptimizationProblem.from_petab(PBPK_PETAB).optimize(size=4, seed=1)
    true = {"ka": 0.8, "Vmax": 90, "Km": 2.5, "Kp_rest": 1.2}
    assert result.best.llh > result.problem.evaluate(true | {"sd_plasma": 0.1, "sd_urine": 1.5}).llh
    for name, (value, error, _) in result.estimates().loc[list(true)].iterrows():
        assert abs(value - true[name]) < 3 * error < true[name]
    assert result.best.llh == pytest.approx(result.problem.evaluate(result.best.parameters).llh)


def test_threads_and_the_global_method_find_the_same(problem, whole):
    assert_same(problem.optimize(size=6, seed=3, n_workers=2), whole)
    assert whole.reached_best == sum(whole.starts["cost"] <= whole.best.cost + 0.01) > 1
    assert problem.optimize(size=1, method="cma-es").best.llh == pytest.approx(whole.best.llh, abs=1e-4)


def test_the_first_start_is_at_the_start_values_unless_others_are_given(problem):
    def first_point(**options):
        return problem.optimize(size=1, max_iterations=0, **options).best.parameters

    assert first_point() == pytest.approx(problem.nominal_values)
    assert first_point(initial={"V": Q(3e4, "ml")}) == pytest.approx(problem.nominal_values | {"V": 30})
    assert first_point(initial=[]) != pytest.approx(problem.nominal_values)


@pytest.mark.parametrize("kind", ["threads", "processes"])
def test_an_executor_gives_the_same(problem, whole, kind):
    spawn, seen = multiprocessing.get_context("spawn"), []
    with ThreadPoolExecutor(2) if kind == "threads" else ProcessPoolExecutor(2, spawn) as pool:
        assert_same(problem.optimize(6, seed=3, executor=pool, progress=lambda *it: seen.append(it)), whole)
    assert seen == [(done, 6) for done in range(7)]


def test_dask_gives_the_same(whole, tmp_path):
    from distributed import Client, LocalCluster

    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options = {
        "protocol": "tcp://",
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": scheduler,
    }
    cluster = LocalCluster(n_workers=1, processes=False, local_directory=tmp_path, **options)
    with cluster, Client(cluster) as client:
        problem = rates_problem()
        problem.set_simulator(Simulator(executor=client))
        assert_same(problem.optimize(6, seed=3), whole)


def test_resuming_adds_starts_with_the_earlier_seed(problem, whole):
    part = problem.optimize(size=2, seed=3)
    assert_same(problem.optimize(size=6, resume=part), whole)
    with pytest.raises(ValueError, match="the seed 3, not 4"):
        problem.optimize(size=6, seed=4, resume=part)


@pytest.mark.parametrize("has_executor", [False, True])
def test_ctrl_c_keeps_the_finished_starts(problem, whole, has_executor):
    def interrupt(done, total):
        if done >= 6:
            raise KeyboardInterrupt

    with ThreadPoolExecutor(1) as pool, pytest.warns(KinetraWarning, match=r"interrupted after \d+ of 20000"):
        part = problem.optimize(
            20_000, seed=3, n_workers=1, executor=pool if has_executor else None, progress=interrupt
        )
    assert part.attrs["ending"] == "interrupted"
    assert part.start_parameters.loc[whole.starts.index].equals(whole.start_parameters)


@pytest.mark.parametrize("has_executor", [False, True])
def test_the_time_limit_returns_what_is_finished(problem, has_executor):
    with ThreadPoolExecutor(1) as pool, pytest.warns(KinetraWarning, match="reached its time limit"):
        part = problem.optimize(100_000, time_limit=Q(50, "ms"), executor=pool if has_executor else None)
    assert part.attrs["ending"] == "time_limit"


def test_an_error_of_the_progress_function_is_raised(problem):
    with pytest.raises(ZeroDivisionError):
        problem.optimize(size=1, progress=lambda done, total: 1 / 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 0}, "`size` is 0"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"method": "cmaes"}, "did you mean `cma-es`"),
        ({"time_limit": 0}, "time_limit must be positive"),
        ({"n_workers": 0}, "n_workers must be at least 1"),
        ({"executor": 4}, "executor must be"),
        ({"resume": "fit.json"}, "resume must be a FitResult"),
        ({"initial": {"V": 1e6}}, "`V`"),
    ],
)
def test_bad_options_are_refused(problem, options, message):
    with pytest.raises(ValueError, match=message):
        problem.optimize(**options)
