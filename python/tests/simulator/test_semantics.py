"""The rules of a simulation, each on a model with a closed form."""

import numpy as np
import pytest

from kinetra import Change, Q, Simulation, Simulator
from sbml import PENDULUM, assignment, compartment, event, initial, model, parameter, rate, species

RAMP = (parameter("x", 0), parameter("y", 0), rate("x", 1))
"""x is the time since the start until something sets it."""


def run(parts, **arguments):
    return Simulator().simulate(model(*parts), Simulation(**{"end": 4} | arguments))


def at(result, time, column):
    return result[column][np.abs(result.time - time) < 1e-8].tolist()


def near(expected):
    return pytest.approx(expected, abs=1e-8)


class TestInitialization:
    CHAIN = (parameter("a", 1), parameter("b"), parameter("c"), initial("b", "2 * a"), initial("c", "b + 1"))

    def test_initial_assignments_follow_a_preinit_change(self):
        assert run(self.CHAIN, preinit_changes={"a": 5})["c"][0] == 11

    def test_a_target_keeps_its_value_against_its_own_initial_assignment(self):
        result = run(self.CHAIN, preinit_changes={"b": 7})
        assert (result["b"][0], result["c"][0]) == (7, 8)

    def test_initial_assignments_do_not_follow_a_change_at_the_start(self):
        result = run(self.CHAIN, changes=[Change(0, {"a": 5})])
        assert (at(result, 0, "a"), at(result, 0, "c")) == ([5], [3])

    def test_a_preinit_change_triggers_a_start_event(self):
        parts = (*RAMP, parameter("dose", 0), event("give", "dose > 0", initially=False, y="dose"))
        assert at(run(parts, preinit_changes={"dose": 10}, steps=1), 0, "y") == [10]


class TestTime:
    CLOCK = (parameter("clock"), assignment("clock", "time"))

    def test_the_model_sees_a_negative_start(self):
        assert run(self.CLOCK, start=-2, steps=2)["clock"].tolist() == [-2, 1, 4]

    def test_a_shift_moves_only_the_reported_time(self):
        result = run(self.CLOCK, time_shift=10, steps=1)
        assert (result.time.tolist(), result["clock"].tolist()) == ([10, 14], [0, 4])

    def test_bare_times_are_in_the_time_unit_and_formulas_in_the_models(self):
        result = run(RAMP, time_unit="hr", times=[Q(30, "min"), 2], changes=[Change(1, {"y": "time"})])
        assert (result.time.tolist(), result["y"].tolist()) == ([30, 120], [0, 60])


class TestChanges:
    def test_all_values_are_evaluated_before_any_is_set(self):
        result = run(RAMP, changes=[Change(3, {"x": "y", "y": "x"})])
        assert (at(result, 3, "x"), at(result, 3, "y")) == (near([3, 0]), near([0, 3]))

    def test_a_repeated_formula_reads_the_state_each_time(self):
        assert run(RAMP, changes=[Change([1, 2, 3], {"y": "y + x"})])["y"][-1] == near(6)

    def test_a_late_change_loses_no_digits(self):
        parts = (parameter("x", 0), rate("x", "-1000 * x"))
        result = run(
            parts, start=1e6, end=1e6 + 1, times=[1e6 + 0.5 + 2**-9], changes=[Change(1e6 + 0.5, {"x": 1})]
        )
        assert result["x"] == pytest.approx([np.exp(-1000 * 2**-9)], rel=1e-7)


class TestCompartments:
    CELL = (
        compartment("cell", 2),
        species("by_concentration", "cell", concentration=3),
        species("by_amount", "cell", amount=6),
        species("only_substance", "cell", amount=6, only_substance=True),
    )

    def amounts(self, parts=(), **arguments):
        result = run((*self.CELL, *parts), **arguments)
        return [result[name][-1] for name in ("by_concentration", "by_amount", "only_substance")]

    def test_before_the_initialization_a_species_keeps_what_its_initial_value_states(self):
        assert self.amounts(preinit_changes={"cell": 4}) == [12, 6, 6]

    def test_the_same_holds_for_a_volume_with_a_rule(self):
        parts = (parameter("weight", 1), assignment("cell", "2 * weight"))
        assert self.amounts(parts, preinit_changes={"weight": 2}) == [12, 6, 6]

    def test_a_concentration_that_is_set_holds_in_the_new_volume(self):
        values = {"[only_substance]": 1, "cell": 4}
        assert self.amounts(preinit_changes=values)[2] == self.amounts(changes=[Change(1, values)])[2] == 4

    def test_a_change_keeps_the_concentration_of_species_that_are_not_only_substance(self):
        assert self.amounts(changes=[Change(1, {"cell": 4})]) == [12, 12, 6]

    def test_an_event_keeps_all_amounts(self):
        assert self.amounts([event("swell", "time > 1", cell=4)]) == [6, 6, 6]

    def test_a_species_with_a_rule_follows_it(self):
        parts = (*self.CELL, species("ruled", "cell"), assignment("ruled", "1 / cell"))
        assert run(parts, changes=[Change(1, {"cell": 4})])["[ruled]"][-1] == 0.25


class TestEvents:
    def test_an_event_is_two_rows_in_the_steps(self):
        assert at(run((*RAMP, event("reset", "x > 3", x=0))), 3, "x") == near([3, 0])

    def test_a_delayed_event_fires_on_time(self):
        assert at(run((*RAMP, event("late", "x > 1", delay=1.5, y=1))), 2.5, "y") == [0, 1]

    def test_events_that_a_change_triggers_fire_at_once_by_priority(self):
        parts = (
            *RAMP,
            event("second", "x > 5", priority=1, y="10 * y + 2"),
            event("first", "x > 5", priority=2, y="10 * y + 1"),
        )
        assert at(run(parts, times=[1], changes=[Change(1, {"x": 6})]), 1, "y") == [0, 12]

    @pytest.mark.parametrize("time", [2, 4])
    def test_an_event_at_the_time_of_a_change_fires_after_it(self, time):
        parts = (*RAMP, event("double", f"time >= {time}", y="2 * y"))
        assert at(run(parts, times=[time], changes=[Change(time, {"y": 3})]), time, "y") == [0, 6]

    def test_an_event_at_the_end_is_seen(self):
        parts = (*RAMP, event("last", "time >= 4", y=1))
        assert (at(run(parts), 4, "y"), at(run(parts, steps=1), 4, "y")) == ([0, 1], [1])

    def test_the_seed_decides_the_order_of_equal_priorities(self):
        racing = model(
            *RAMP, event("a", "time > 1", priority=1, y=1), event("b", "time > 1", priority=1, y=2)
        )

        def winners():
            return [Simulator(seed=seed).simulate(racing, Simulation(end=2))["y"][-1] for seed in range(20)]

        assert set(winners()) == {1, 2}
        assert winners() == winners()


class TestOutput:
    def test_a_change_is_two_rows_except_at_the_start(self):
        result = run(RAMP, steps=2, changes=[Change([0, 2, 4], {"y": "y + 1"})])
        assert (result.time.tolist(), result["y"].tolist()) == ([0, 2, 2, 4, 4], [1, 1, 2, 2, 3])

    def test_a_change_between_output_times_applies_without_a_row(self):
        result = run(RAMP, times=[0, 4], changes=[Change(1, {"x": 10})])
        assert (result.time.tolist(), result["x"]) == ([0, 4], near([0, 13]))

    def test_times_within_the_resolution_are_one_at_the_smallest(self):
        assert run(RAMP, times=[3, 2, 1.99999999999999, 2 + 1e-7]).time.tolist() == [
            1.99999999999999,
            2 + 1e-7,
            3,
        ]

    def test_a_time_within_the_resolution_of_a_change_is_at_the_change(self):
        assert run(RAMP, times=[0.1 * 3], changes=[Change(0.3, {"y": 1})])["y"].tolist() == [0, 1]

    @pytest.mark.parametrize("method", ["bdf", "rosenbrock", "radau"])
    def test_a_line_through_the_steps_is_within_1e_4_of_the_peak(self, method):
        result = Simulator(method=method).simulate(PENDULUM, Simulation(end=10))
        time = np.linspace(0, 10, 10_001)
        assert np.abs(np.interp(time, result.time, result["x"]) - np.cos(time)).max() < 1e-4


@pytest.mark.parametrize("way", ["run", "interpolate"])
class TestGrid:
    """`run(time=)` and `ScanResult.interpolate` follow the same rules."""

    def x_at(self, way, times, events=(), changes=()):
        arguments = model(*RAMP, *events), Simulation(end=4, changes=changes)
        simulator = Simulator()
        result = (
            simulator.run(*arguments, time=times)
            if way == "run"
            else simulator.run(*arguments).interpolate(times)
        )
        assert result["time"].values.tolist() == times
        return result["x"].values

    def test_a_time_before_a_change_and_one_at_it(self, way):
        assert self.x_at(way, [2 - 1e-6, 2, 3], changes=[Change(2, {"x": 10})]) == near([2 - 1e-6, 10, 11])

    def test_a_time_that_is_listed_twice_sees_both_states(self, way):
        assert self.x_at(way, [1, 1, 2, 2], changes=[Change(2, {"x": 10})]) == near([1, 1, 2, 10])

    def test_a_time_at_an_event_or_just_before_it_sees_the_state_after(self, way):
        events = [event("reset", "x > 3", x=0)]
        assert [self.x_at(way, [time], events)[0] for time in (3 - 1e-6, 3 - 1e-9, 3)] == near(
            [3 - 1e-6, 0, 0]
        )

    def test_a_change_and_its_event_are_one_jump(self, way):
        events, changes = [event("cap", "x > 9", x=5)], [Change(2, {"x": 10})]
        assert self.x_at(way, [2, 2], events, changes) == near([2, 5])
