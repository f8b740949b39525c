import numpy as np
import pytest

from compartment_models import KE, ONE_COMPARTMENT, after_bolus, after_tablet
from kinetra import Change, Dose, KinetraWarning, PeriodicSteadyState, Q, ScanResult, Simulation

TIMES = np.array([0.0, 5, 10, 20])


def test_a_decay_has_its_closed_form_with_units(simulator, decay):
    found = simulator.sensitivities(decay, Simulation(end=20, times=TIMES), ["k", "[S]", "unitless"])
    by_rate = found["k"].q["[S]"].m_as("mM * min")
    np.testing.assert_allclose(by_rate, -5 * TIMES * np.exp(-0.1 * TIMES), rtol=1e-7)
    np.testing.assert_allclose(found["k"]["half_life"], -np.log(2) / 0.1**2)
    np.testing.assert_allclose(found["[S]"].q["S"].m_as("l"), 2 * np.exp(-0.1 * TIMES), rtol=1e-7)
    assert found["unitless"].units["S"] is None
    assert found["k"].ds["time"].values.tolist() == TIMES.tolist()


def test_a_dosed_target_stands_for_its_amount(simulator):
    simulation = Simulation(end=20, times=TIMES, changes=[Dose("gut", Q(0.1, "g"))])
    found = simulator.sensitivities(ONE_COMPARTMENT, simulation, "gut")["gut"]
    np.testing.assert_allclose(found.q["C"].m_as("1/l"), after_tablet(TIMES, dose=1), rtol=1e-7, atol=1e-12)


def test_a_change_to_zero_is_differentiated_at_zero(simulator, decay):
    simulation = Simulation(end=20, times=[20], changes=[Change(10, {"k": 0})])
    found = simulator.sensitivities(decay, simulation, "k")["k"]
    np.testing.assert_allclose(found["[S]"], [-10 * 5 * np.exp(-1)], rtol=1e-7)


def test_differences_stand_in_where_there_are_no_exact_derivatives(simulator):
    doses = [Dose("body", 100, every=60)]
    simulation = Simulation(end=30, times=TIMES, changes=doses, presimulation=PeriodicSteadyState())
    with pytest.warns(KinetraWarning, match="finite differences.*periodic steady state"):
        found = simulator.sensitivities(ONE_COMPARTMENT, simulation, ["V", "ke"])
    level = after_bolus(TIMES) / (1 - np.exp(-60 * KE))
    np.testing.assert_allclose(found["V"]["C"], -level / 40, rtol=1e-4)
    np.testing.assert_allclose(found["ke"]["C"], -level * (TIMES + 60 / np.expm1(60 * KE)), rtol=1e-3)


def test_they_are_results_like_any_other(simulator, decay, tmp_path):
    found = simulator.sensitivities(decay, Simulation(end=20, times=TIMES), "k")["k"]
    found.to_netcdf(tmp_path / "k.nc")
    assert ScanResult.from_netcdf(tmp_path / "k.nc").ds.identical(found.ds)
    assert found.sel(time=Q(600, "s"))["S"] == pytest.approx(-100 * np.exp(-1))
    assert len(found.plot("[S]").axes) == 1


@pytest.mark.parametrize(
    ("simulation", "parameters", "message"),
    [
        (Simulation(end=1), "k", "need output times"),
        (Simulation(end=1, steps=1), [], "at least one parameter"),
        (Simulation(end=1, steps=1), ["k", "k"], "`k` is twice"),
        (Simulation(end=1, steps=1), "doze", "did you mean `dose`"),
        (Simulation(end=1, steps=1), [1], "must be a name or a list of names"),
        (Simulation(end=1, steps=1, changes=[Change(0.5, {"k": "2 * k"})]), "k", "no one value"),
    ],
)
def test_what_has_no_derivative_is_refused(simulator, decay, simulation, parameters, message):
    with pytest.raises(ValueError, match=message):
        simulator.sensitivities(decay, simulation, parameters)
