import pickle

import numpy as np
import pytest

from compartment_models import after_tablet
from fits import SCATTER, TIMES, VOLUME, levels, rates_problem, tablet_problem
from kinetra import FitParameter, Formula
from kinetra.fit import FitResult

TRUE, Z = after_tablet(TIMES), 1.959964
GAIN = FitParameter("gain", 2, lower=-10, upper=10)
SIGNAL = {"data": levels(TRUE + SCATTER, observable="signal"), "observables": Formula("signal", "gain * C")}


def test_a_linear_model_has_the_errors_of_a_regression():
    result = tablet_problem(parameters=GAIN, **SIGNAL).optimize(size=1)
    gain, error = 1 + SCATTER @ TRUE / (TRUE @ TRUE), 0.05 / np.sqrt(TRUE @ TRUE)
    assert result.estimates().loc["gain"].tolist()[:2] == pytest.approx([gain, error], rel=1e-5)

    interval = result.intervals().loc["gain"]
    assert [interval.lower, interval.upper] == pytest.approx(
        [gain - Z * error, gain + Z * error], abs=error / 50
    )
    assert interval.lower_end == interval.upper_end == "threshold"
    profile = result.profiles
    np.testing.assert_allclose(
        profile.cost - result.best.cost, ((profile.value - gain) / error) ** 2 / 2, atol=1e-3
    )

    bands = result.bands(points=20)
    spread = error * after_tablet(bands.time)
    np.testing.assert_allclose(bands.upper - bands.simulation, Z * spread, atol=1e-5)
    np.testing.assert_allclose(
        bands.prediction_upper - bands.simulation, Z * np.hypot(spread, 0.05), atol=1e-5
    )


def test_what_the_data_do_not_determine_has_an_infinite_error():
    result = tablet_problem(parameters=[GAIN, VOLUME], **SIGNAL).optimize(size=1)
    assert result.estimates()["standard_error"].tolist() == [np.inf, np.inf]
    assert result.correlations().isna().all(axis=None)


def test_a_stored_result_keeps_what_was_computed(tmp_path):
    result = rates_problem().optimize(size=2)
    correlations, intervals = result.correlations(), result.intervals("ke")
    assert correlations.loc["V", "ke"] < -0.5
    result.to_json(tmp_path / "fit.json")
    for twin in (
        FitResult.from_json(tmp_path / "fit.json", rates_problem()),
        pickle.loads(pickle.dumps(result)),
    ):
        assert (twin.best, twin.attrs) == (result.best, result.attrs)
        assert twin.profiles.equals(result.profiles)
        assert twin.intervals("ke").equals(intervals)
    with pytest.raises(ValueError, match="the problem has changed"):
        FitResult.from_json(tmp_path / "fit.json", rates_problem(at_change="after"))


def test_the_report_names_the_engine(tmp_path):
    result = rates_problem().optimize(size=2)
    result.to_html(tmp_path / "fit.html")
    page = (tmp_path / "fit.html").read_text("utf-8")
    assert f"native {result.attrs['engine_version']}" in page
    assert result.attrs["integrator"] in page
