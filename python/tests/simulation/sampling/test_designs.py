import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from kinetra import Change, KinetraWarning, Q, Scan, Simulation
from kinetra.simulation import sampling
from kinetra.simulation.sampling import LogNormal, Normal, Truncated, Uniform

DRAWING = [sampling.random, sampling.lhs, sampling.sobol, sampling.fast, sampling.morris]
THREE = {"a": Uniform(0, 1), "b": LogNormal(2, 0.5), "c": Normal(0, 1)}
TABLET = Simulation(end=10, changes=[Change(2, {"dose": Q(0.025, "g")})])


def matrix(dimension):
    return np.array(list(dimension.values.values()))


@pytest.mark.parametrize("design", DRAWING)
def test_a_seed_repeats_a_design_and_one_that_was_drawn_is_recorded(design):
    first = design(THREE, 70)
    assert np.array_equal(matrix(first), matrix(design(THREE, 70, seed=first.design["seed"])))
    assert not np.array_equal(matrix(design(THREE, 70, seed=0)), matrix(design(THREE, 70, seed=1)))
    assert np.array_equal(matrix(design(THREE, 70, seed=0)), matrix(design(THREE, 70, seed=0)))


@pytest.mark.parametrize(
    ("design", "points"), list(zip(DRAWING, [70, 70, 70 * 5, 70 * 3 * 5, 70 * 4], strict=True))
)
def test_unbounded_distributions_give_finite_values(design, points):
    dimension = design(THREE, 70, seed=1)
    assert (dimension.id, len(dimension)) == (design.__name__, points)
    assert np.isfinite(matrix(dimension)).all()
    assert dimension.values["b"].min() > 0.1


def test_random_values_follow_their_distributions_independently():
    a, b, c = matrix(sampling.random(THREE, 200_000, seed=1))
    laws = [stats.uniform(), stats.lognorm(np.sqrt(np.log(1.25)), scale=2), stats.norm()]
    assert all(stats.kstest(own, law.cdf).pvalue > 0.01 for own, law in zip([a, b, c], laws, strict=True))
    np.testing.assert_allclose(stats.spearmanr([a, b, c], axis=1).statistic, np.eye(3), atol=0.01)


def test_more_points_or_targets_leave_the_earlier_values():
    few = matrix(sampling.random({"a": THREE["a"], "b": THREE["b"]}, 5, seed=1))
    assert np.array_equal(few, matrix(sampling.random(THREE, 50, seed=1))[:2, :5])


@pytest.mark.parametrize("correlation", [None, {("a", "c"): 0.9}])
def test_a_latin_hypercube_has_one_value_in_each_range(correlation):
    a, _, c = matrix(sampling.lhs(THREE, 40, seed=1, correlation=correlation))
    assert sorted(np.floor(40 * a)) == sorted(np.floor(40 * stats.norm.cdf(c))) == list(range(40))


RANKS = np.array([[1, 0.6, -0.5], [0.6, 1, 0], [-0.5, 0, 1]])


@pytest.mark.parametrize("design", [sampling.random, sampling.lhs])
@pytest.mark.parametrize(
    "correlation",
    [
        RANKS,
        {("a", "b"): 0.6, ("c", "a"): -0.5},
        pd.DataFrame(RANKS, list("abc"), list("abc")).iloc[::-1, ::-1],
    ],
    ids=["matrix", "pairs", "table"],
)
def test_rank_correlations_are_those_asked_for(design, correlation):
    values = matrix(design(THREE, 100_000, seed=1, correlation=correlation))
    # Normal scores with a correlation of 0.6 would have a rank correlation of 0.582.
    np.testing.assert_allclose(stats.spearmanr(values, axis=1).statistic, RANKS, atol=0.008)


@pytest.mark.parametrize(
    ("correlation", "message"),
    [
        ({("a", "b"): 0.9, ("b", "c"): 0.9, ("a", "c"): -0.9}, "not positive definite.* `a`, `b`, `c`"),
        ({("a", "c"): 1}, "not positive definite.* of `a`, `c` contradict"),
        ({("a", "b"): 0.5, ("b", "a"): 0.4}, "both 0.5 and 0.4"),
        ({("a", "d"): 0.5}, "unknown target of the correlation `d`"),
        ({"a": 0.5}, "pairs of two targets"),
        ({("a", "b"): np.nan}, "from -1 to 1"),
        (0.09 * np.eye(3), "divide a covariance"),
        (np.eye(2), "3 rows of 3 numbers, in the order a, b, c"),
    ],
)
def test_an_impossible_correlation_is_explained(correlation, message):
    with pytest.raises(ValueError, match=message):
        sampling.random(THREE, 10, correlation=correlation)


def test_morris_reaches_bounds_but_no_infinity():
    distributions = {"a": Uniform(0, 3), "b": Truncated(LogNormal(1, 1), upper=2), "c": Normal(0, 1)}
    a, b, c = map(np.unique, matrix(sampling.morris(distributions, 30, seed=1)))
    np.testing.assert_allclose(a, [0, 1, 2, 3])
    np.testing.assert_allclose(b, distributions["b"].ppf([0.125, 0.375, 0.625, 0.875]))
    np.testing.assert_allclose(c, stats.norm.ppf([0.125, 0.375, 0.625, 0.875]))


def test_the_centre_is_what_the_simulation_sets(decay):
    spread = dict.fromkeys(["dose", "k", "unitless"], Uniform(relative=0.1))
    values = sampling.lhs(spread, 1000, seed=1, model=decay, simulation=TABLET).values
    means = values["dose"].m_as("mg").mean(), values["k"].m_as("1/min").mean(), values["unitless"].mean()
    assert means == pytest.approx((25, 0.1, 3), rel=1e-4)


def test_a_local_design_moves_each_target_alone(decay):
    values = sampling.local(["dose", "unitless"], 0.2, model=decay, simulation=TABLET).values
    np.testing.assert_allclose(values["dose"].m_as("mg"), [25, 30, 20, 25, 25])
    np.testing.assert_allclose(values["unitless"], [3, 3, 3, 3.6, 2.4])


def test_a_scan_warns_of_a_design_that_is_centred_elsewhere(simulator, decay):
    design = sampling.random({"k": LogNormal(cv=0.1)}, 2, model=decay)
    with pytest.warns(KinetraWarning, match=r"`k` is centred on 0.1 1/min, but this run gives it 0.3 1/min"):
        simulator.run(decay, Scan(Simulation(end=1, preinit_changes={"k": 0.3}), [design]))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (
            lambda model: sampling.lhs({"dose": LogNormal(cv=0.3)}, 5, model=model),
            "`dose`.* is 0.*simulation=",
        ),
        (lambda model: sampling.lhs({"dose": Normal(cv=0.3)}, 5, model=model), "`dose`.* is 0.*simulation="),
        (lambda model: sampling.local(["k", "dose"], model=model), "`dose` is 0.*simulation="),
        (lambda model: sampling.lhs({"k": Normal(cv=0.3)}, 5), "`k` has no location.*model="),
        (lambda model: sampling.lhs({"kk": Normal(cv=0.3)}, 5, model=model), "no `kk`"),
        (lambda model: sampling.lhs({"k": Normal(sd=Q(1, "mg"))}, 5, model=model), "`k`.*dimensions differ"),
        (lambda model: sampling.lhs({"unitless": Normal(sd=Q(1, "mg"))}, 5, model=model), "bare number"),
        (lambda model: sampling.lhs({"k": stats.norm()}, 5), "distributions of kinetra"),
        (lambda model: sampling.lhs({}, 5), "takes a dict"),
        (lambda model: sampling.lhs(THREE, 0), "n must be at least 1"),
        (lambda model: sampling.lhs(THREE, 5, seed=-1), "seed must be a whole number"),
        (lambda model: sampling.fast(THREE, 64), "n must be at least 65"),
        (lambda model: sampling.morris(THREE, 5, levels=5), "levels must be even"),
        (lambda model: sampling.local(["k", "k"], model=model), "each once"),
        (lambda model: sampling.local("k", 10, model=model), "between 0 and 1"),
    ],
)
def test_a_bad_design_is_explained(decay, make, message):
    with pytest.raises(ValueError, match=message):
        make(decay)


def test_a_cv_that_changes_the_sign_is_warned_of():
    with pytest.warns(KinetraWarning, match="`k` across 0 at 2[23] of 1000 points"):
        sampling.lhs({"k": Normal(1, cv=0.5)}, 1000, seed=1)


def test_replicates_set_nothing(simulator, decay):
    with pytest.warns(KinetraWarning, match="`replicate`: its replicates are all the same.*`ssa`"):
        result = simulator.run(decay, Scan(Simulation(end=10, steps=1), [sampling.replicates(3)]))
    np.testing.assert_allclose(result["[S]"].isel(time=-1), [5 / np.e] * 3, rtol=1e-7)
    assert result["[S]"].dims == ("replicate", "time")


def test_a_large_design_needs_little_more_memory_than_its_values():
    sampling.random(THREE, 1)
    tracemalloc.start()
    sampling.random(THREE, 10**6, seed=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * (3 * 8 * 10**6)
