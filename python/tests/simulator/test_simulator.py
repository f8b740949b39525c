import gc
import signal
import sys
import threading
import time

import numpy as np
import pytest

import sbml
from kinetra import Change, KinetraWarning, Q, Simulation, Simulator
from kinetra.resources import PBPK_SBML

MINUTES_OF_WORK = Simulation(end=1e7, steps=1)


def tablet(milligrams):
    return Simulation(end=24, changes=[Change([0, 12], {"oral_dose": milligrams})])


def bits(model, simulation):
    return Simulator().simulate(model, simulation).values.tobytes()


def test_simulate_and_run_give_the_closed_form(simulator, decay):
    simulation = Simulation(end=Q(0.5, "hr"), steps=6)
    raw, labelled = simulator.simulate(decay, simulation), simulator.run(decay, simulation)
    assert raw.time.tolist() == [0, 5, 10, 15, 20, 25, 30]
    assert raw["[S]"] == pytest.approx(5 * np.exp(-0.1 * raw.time), rel=1e-8)
    assert np.array_equal(labelled["[S]"], raw["[S]"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"preinit_changes": {"doze": 1}}, "`doze`.*`dose`"),
        ({"changes": [Change(0, {"k": "2 * doze"})]}, "`doze`.*`dose`"),
        ({"preinit_changes": {"dose": Q(1, "l")}}, "`dose`.*dimensions differ.*`mg`"),
        ({"preinit_changes": {"unitless": Q(1, "mg")}}, "`unitless`.*number"),
        ({"preinit_changes": {"half_life": 1}}, "`half_life`.*rule"),
        ({"changes": [Change(1, {"half_life": 1})]}, "`half_life`.*rule"),
        ({"changes": [Change(Q(1, "hr"), {"k": 1})]}, "change at 60 min is outside the run"),
        ({"changes": [Change(1, {"k": 1}), Change(Q(60, "s"), {"k": 2})]}, "`k` is set twice"),
        ({"changes": [Change(1, {"S": 1}), Change(1, {"[S]": 2})]}, r"`\[S\]` is set together with `S`"),
    ],
)
def test_a_simulation_that_does_not_fit_the_model(simulator, decay, arguments, message):
    simulation = Simulation(end=10, **arguments)
    with pytest.raises(ValueError, match=message):
        simulator.run(decay, simulation)


def test_a_time_unit_needs_a_model_that_declares_one(simulator):
    model = sbml.model(sbml.parameter("x", 1), declare_units=False)
    with pytest.raises(ValueError, match=r"declares no.*time"):
        simulator.run(model, Simulation(end=1, time_unit="hr"))


def test_what_is_no_simulation(simulator, decay):
    with pytest.raises(ValueError, match=r"expected a simulation, such as Simulation\(end=24\), not 24"):
        simulator.run(decay, 24)


def test_a_blow_up_names_the_time_and_the_variable(simulator):
    model = sbml.model(
        sbml.parameter("calm", 1),
        sbml.parameter("wild", 0.4),
        sbml.rate("calm", "-calm"),
        sbml.rate("wild", "wild**2"),
    )
    with pytest.raises(RuntimeError, match=r"(2\.5|2\.4999).*`wild`"):
        simulator.run(model, Simulation(end=5))


def test_a_rate_without_a_value_names_the_time_and_the_reaction(simulator):
    model = sbml.model(
        sbml.compartment("cell", 1),
        sbml.species("S", "cell", amount=1),
        sbml.removal("leak", "S", "(3 - time)**0.5"),
    )
    with pytest.raises(RuntimeError, match=r"(3|2\.9999).*`leak`"):
        simulator.run(model, Simulation(end=5))


def test_a_formula_without_a_value_is_a_failed_run(simulator, decay):
    with pytest.raises(RuntimeError, match=r"`k`.*NaN"):
        simulator.run(decay, Simulation(end=5, changes=[Change(2, {"k": "sqrt(0 - k)"})]))


def test_an_endless_cascade_names_its_events(simulator):
    model = sbml.model(
        sbml.parameter("x", 0), sbml.event("ping", "x > 0", x=-1), sbml.event("pong", "x < 0", x=1)
    )
    with pytest.raises(RuntimeError, match=r"`ping`|`pong`"):
        simulator.run(model, Simulation(end=2, changes=[Change(1, {"x": 1})]))


def test_a_violated_constraint_warns(simulator):
    model = sbml.model(sbml.parameter("x", 0), sbml.rate("x", 1), sbml.constraint("x < 2"))
    with pytest.warns(KinetraWarning, match="constraint"):
        simulator.run(model, Simulation(end=5))


def test_a_long_run_meets_no_default_limit(simulator):
    result = simulator.simulate(sbml.PENDULUM, Simulation(end=20_000, steps=1))
    assert result["x"][-1] == pytest.approx(np.cos(20_000), abs=1e-3)


def test_a_run_does_not_depend_on_those_before_it(simulator):
    model, simulation = simulator.load(PBPK_SBML), tablet(100)
    first = simulator.simulate(model, simulation)
    expected = first.values.tobytes()
    first.values[:] = 0
    simulator.simulate(model, tablet(5000).replace(preinit_changes={"BW": 20}))
    with pytest.raises(RuntimeError):
        Simulator(maximum_num_steps=3).simulate(model, simulation)
    assert bits(model, simulation) == bits(PBPK_SBML, tablet(100)) == expected


def test_a_simulation_does_not_keep_the_plans_of_dead_models(simulator):
    simulation = Simulation(end=1)
    simulator.simulate(sbml.DECAY, simulation)
    gc.collect()
    assert not simulation._plans


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals to a thread")
def test_ctrl_c_stops_a_run_within_a_second(simulator):
    model = simulator.load(sbml.PENDULUM)
    pressed = []

    def press():  # Only runs if the simulation releases the GIL.
        pressed.append(time.monotonic())
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    threading.Timer(0.2, press).start()
    with pytest.raises(KeyboardInterrupt):
        simulator.simulate(model, MINUTES_OF_WORK)
    assert time.monotonic() - pressed[0] < 1
    assert simulator.simulate(model, Simulation(end=np.pi, steps=1))["x"] == pytest.approx([1, -1])
