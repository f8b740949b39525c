import pickle

import numpy as np
import pytest

import sbml
from kinetra import KinetraWarning, Q, Simulation, Simulator

TEN_MINUTES = Simulation(end=10)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            {"relative_tolerence": 1e-6},
            "unknown setting `relative_tolerence`; did you mean `relative_tolerance`",
        ),
        ({"rtol": 1e-6}, "unknown setting `rtol`; choose from absolute_tolerance, relative_tolerance"),
        ({"relative_tolerance": np.nan}, r"relative.tolerance.*NaN"),
        ({"absolute_tolerance": "tight"}, "must be a number or an AbsoluteTolerance"),
        ({"maximum_time_step": Q(1, "s")}, "a number in the model's time unit"),
        ({"maximum_bdf_order": 9}, "maximum_bdf_order"),
        ({"maximum_num_steps": -1}, "maximum_num_steps must be a whole number"),
        ({"reduced": (0, 1)}, r"reduced must be True, False or a list of \(start, end\)"),
        ({"reduced": "yes"}, "reduced must be True, False or a list"),
        ({"reduced": [(0, Q(1, "h"))]}, "a time in reduced must be a number in the model's time unit"),
        ({"reduced": [(2, 1)]}, "`reduced` has a window from 2 to 1"),
        ({"stiff": "yes"}, "stiff must be True or False"),
        ({"method": "euler"}, r"euler.*bdf"),
        ({"engine": "COPASI"}, "unknown engine `COPASI`; choose from native, roadrunner, copasi, amici"),
        ({"engine": "roadruner"}, "did you mean `roadrunner`"),
        ({"engine": None}, "engine must be a name"),
        ({"n_workers": 0}, "n_workers must be at least 1"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"seed": 2**64}, "seed must be a whole number below 2"),
    ],
)
def test_a_bad_setting_is_refused_at_once(arguments, message):
    with pytest.raises(ValueError, match=message):
        Simulator(**arguments)


def test_a_refused_call_changes_no_setting(simulator):
    with pytest.raises(ValueError, match="maximum_bdf_order"):
        simulator.set_integrator_settings(relative_tolerance=1e-3, maximum_bdf_order=9)
    assert simulator.integrator_settings == {"absolute_tolerance": 1e-10, "relative_tolerance": 1e-10}


def test_a_setting_without_effect_warns_once_for_each_model():
    simulator = Simulator(stiff=True)
    for model in (simulator.load(sbml.DECAY), simulator.load(sbml.PENDULUM)):
        with pytest.warns(KinetraWarning, match="ignores.*stiff") as warned:
            simulator.run(model, TEN_MINUTES)
        assert [warning.filename for warning in warned] == [__file__]
        simulator.run(model, TEN_MINUTES)


@pytest.mark.parametrize("method", ["auto", "bdf", "rosenbrock", "radau"])
def test_the_error_follows_the_tolerance(method):
    simulator = Simulator(method=method)
    errors = []
    for tolerance in (1e-4, 1e-10):
        simulator.set_integrator_settings(relative_tolerance=tolerance, absolute_tolerance=tolerance)
        result = simulator.simulate(sbml.PENDULUM, Simulation(end=10, steps=10))
        errors.append(np.abs(result["x"] - np.cos(result.time)).max())
    assert errors[1] < 1e-7 < errors[0] < 1e-2


def test_the_limits_of_the_steps_hold(decay):
    short = Simulator(maximum_time_step=0.01).simulate(decay, TEN_MINUTES)
    assert np.diff(short.time).max() <= 0.01 + 1e-12
    with pytest.raises(RuntimeError, match="maximum_num_steps"):
        Simulator(maximum_num_steps=3).simulate(sbml.PENDULUM, Simulation(end=100))


def test_a_step_of_zero_leaves_the_choice_to_the_integrator(simulator, decay):
    free = Simulator(initial_time_step=0, maximum_time_step=0.0).simulate(decay, TEN_MINUTES)
    assert np.array_equal(free.values, simulator.simulate(decay, TEN_MINUTES).values)


def test_a_simulator_survives_pickle_and_repr():
    simulator = Simulator(method="bdf", relative_tolerance=1e-6)
    expected = "Simulator(engine='native', method='bdf', absolute_tolerance=1e-10, relative_tolerance=1e-06)"
    assert repr(pickle.loads(pickle.dumps(simulator))) == repr(eval(expected)) == expected
