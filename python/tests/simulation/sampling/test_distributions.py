import numpy as np
import pytest
from scipy import stats

from kinetra import Q
from kinetra.simulation.sampling import Empirical, LogNormal, LogUniform, Normal, Truncated, Uniform

LEVELS = np.array([1e-6, 0.05, 0.5, 0.8, 1 - 1e-6])


@pytest.mark.parametrize(
    ("distribution", "expected"),
    [
        (Uniform(-1, 3), stats.uniform(-1, 4)),
        (Uniform(relative=0.2), stats.uniform(8, 4)),
        (LogUniform(0.1, 100), stats.loguniform(0.1, 100)),
        (LogUniform(factor=4), stats.loguniform(2.5, 40)),
        (Normal(70, 5), stats.norm(70, 5)),
        (Normal(-70, cv=0.1), stats.norm(-70, 7)),
        (Normal(sd=3), stats.norm(10, 3)),
        (Normal(cv=0.2), stats.norm(10, 2)),
        (Truncated(Normal(70, 10), lower=50), stats.truncnorm(-2, np.inf, 70, 10)),
        (Truncated(Normal(cv=0.5), 0, 15), stats.truncnorm(-2, 1, 10, 5)),
        (Truncated(Truncated(Normal(0, 1), -1, 5), -3, 2), stats.truncnorm(-1, 2)),
        (Truncated(LogUniform(1, 100), 0, 10), stats.loguniform(1, 10)),
    ],
    ids=lambda value: repr(value) if hasattr(value, "_frame") else "",
)
def test_quantiles_agree_with_scipy(distribution, expected):
    np.testing.assert_allclose(distribution.ppf(LEVELS, reference=10), expected.ppf(LEVELS), rtol=1e-9)


def test_a_log_normal_has_the_median_and_the_cv_that_it_is_given():
    values = LogNormal(5, 0.8).ppf((np.arange(10**6) + 0.5) / 10**6)
    assert (np.median(values), values.std() / values.mean()) == pytest.approx((5, 0.8), rel=1e-3)


def test_an_empirical_distribution_has_only_its_values():
    levels = np.linspace(0, 1, 6)
    assert Empirical([3, 1, 2]).ppf(levels).tolist() == [1, 1, 2, 2, 3, 3]
    assert Truncated(Empirical([3, 1, 2, 4]), 2, 3.5).ppf(levels).tolist() == [2, 2, 2, 3, 3, 3]


@pytest.mark.parametrize(
    ("distribution", "median"),
    [
        (Uniform(Q(500, "g"), Q(1.5, "kg")), 1),
        (Uniform(0, Q(4, "kg")), 2),
        (Empirical([Q(1, "kg"), Q(3000, "g"), Q(2, "kg")]), 2),
        (Truncated(Normal(sd=Q(100, "g")), lower=Q(70000, "g")), 70 + 0.1 * stats.norm.ppf(0.75)),
        (Truncated(Uniform(relative=0.5), upper=45), 40),
    ],
)
def test_quantities_are_converted(distribution, median):
    assert distribution.ppf(0.5, reference=Q(70, "kg")).m_as("kg") == pytest.approx(median)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Uniform(1), r"Uniform\(lower, upper\)"),
        (lambda: Uniform(1, 2, relative=0.1), r"Uniform\(lower, upper\)"),
        (lambda: Uniform(Q(1, "g"), Q(2, "mg")), "lower bound .* must be below"),
        (lambda: Uniform(1, Q(2, "mg")), "mixes quantities and bare numbers"),
        (lambda: Uniform(Q(1, "g"), Q(2, "hr")), "dimensions differ"),
        (lambda: Uniform(0, np.inf), "upper must be finite"),
        (lambda: LogUniform(0, 1), "lower must be above 0"),
        (lambda: LogUniform(factor=0.5), "above 1"),
        (lambda: Normal(1), "either sd or cv"),
        (lambda: Normal(1, 1, 0.1), "either sd or cv"),
        (lambda: Normal(0, cv=0.1), "give sd instead"),
        (lambda: Normal("70", 1), "mean must be a number"),
        (lambda: LogNormal(0.3), "needs its cv"),
        (lambda: LogNormal(cv=np.nan), "cv must be a finite number"),
        (lambda: LogNormal(cv=0.3).ppf(0.5), "reference="),
        (lambda: LogNormal(cv=0.3).ppf(0.5, reference=-1), "no logarithm"),
        (lambda: Truncated(Normal(0, 1)), "at least one of the bounds"),
        (lambda: Truncated(Normal(0, 1), np.nan), "lower bound"),
        (lambda: Truncated(Normal(Q(70, "kg"), Q(5, "kg")), upper=Q(90, "g")), "next to no values"),
        (lambda: Truncated(Empirical([1, 2]), lower=3), "no values"),
        (lambda: Empirical([1, np.nan]), "drop any NaN"),
        (lambda: Uniform(0, 1).ppf([50]), "from 0 to 1"),
    ],
)
def test_bad_arguments_are_explained(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_repr_is_the_call():
    weight = Truncated(Normal(Q(75, "kg"), cv=0.2), lower=0)
    assert repr(weight) == "Truncated(Normal(mean=Q(75, 'kg'), cv=0.2), lower=0)"
