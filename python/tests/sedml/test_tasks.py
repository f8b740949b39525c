"""Simulations, repeats, and the state that passes from one run to the next."""

import _thread
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from kinetra import Simulator, resources
from sbml import PENDULUM, assignment, compartment, event, initial, model, parameter, rate, species
from sedml_files import (
    TIME,
    anywhere,
    calculation,
    course,
    element,
    kisao,
    one_step,
    repeated,
    report,
    set_value,
    source,
    steady_state,
    subtask,
    task,
    vector,
)

RELAXING = model(parameter("x", 0), parameter("goal", 1), rate("x", "goal - x"))
GENE = resources.GENE_SBML.read_text("utf-8")


def test_a_time_course_starts_at_its_initial_time_and_reports_later(run):
    out = run(source(), course(9, 2, initial=2, start=5), task(), report(time=TIME, S="S"))["out"]
    assert_array_equal(out["time"], [5, 7, 9])
    assert_allclose(out["S"], 5 * np.exp(-0.1 * np.array([3, 5, 7])), rtol=1e-8)


def test_a_time_course_may_have_no_length(run):
    assert_array_equal(run(source(), course(0, 2), task(), report(S="S"))["out"]["S"], [5, 5, 5])


@pytest.mark.parametrize(("kind", "values"), [("linear", [1, 2.5, 4]), ("log", [1, 2, 4])])
def test_a_scan_resets_the_model(run, kind, values):
    ranges = [element("uniformRange", id="i", start=1, end=4, numberOfPoints=2, type=kind)]
    out = run(source(), course(1, 1), task(), repeated(ranges, set_value("k", "i")), report("r", S="S"))[
        "out"
    ]
    assert_allclose(out["S"], 5 * np.exp(-np.outer(values, [0, 1]))[:, None], rtol=1e-7)


def test_initial_assignments_follow_a_value_only_before_the_first_run(run):
    sbml = model(parameter("a", 1), parameter("b"), initial("b", "10 * a"))
    for reset, expected in [(True, [20, 30]), (False, [20, 20])]:
        scan = repeated([2, 3], set_value("a", "i"), reset=reset, concatenate=True)
        assert_array_equal(
            run(source(), one_step(1), task(), scan, report("r", b="b"), sbml=sbml)["out"]["b"], expected
        )


def test_steps_go_on_in_time_and_state(run):
    scan = repeated([1, 2, 3], set_value("k", "i"), reset=False, concatenate=True)
    out = run(source(), one_step(0.5), task(), scan, report("r", time=TIME, S="S"))["out"]
    assert_array_equal(out["time"], [0.5, 1, 1.5])
    assert_allclose(out["S"], 5 * np.exp(-0.5 * np.array([1, 3, 6])), rtol=1e-7)


def test_subtasks_run_in_their_order_from_a_steady_state(run):
    simulations = [steady_state("rest"), course(1, 1), task("settle", simulation="rest"), task()]
    subtasks = [subtask("t", set_value("goal", "0"), order=2), subtask("settle", order=1)]
    scan = repeated([2, 4], set_value("goal", "i"), subtasks=subtasks)
    out = run(source(), simulations, scan, report("r", x="x"), sbml=RELAXING)["out"]
    assert_allclose(out["x"], [[[goal, np.nan], [goal, goal / np.e]] for goal in (2, 4)], rtol=1e-7)
    assert_allclose(out.to_dataframe()["x"], [2, 2, 2 / np.e, 4, 4, 4 / np.e], rtol=1e-7)


def test_an_inner_reset_keeps_what_the_outer_task_has_set(run):
    inner = repeated([1, 2], set_value("k", "j"), sid="inner", master="j")
    outer = repeated([10, 20], set_value("S", "i"), subtasks=["inner"])
    values = run(source(), one_step(1), task(), inner, outer, report("r", S="S"))["out"]["S"]
    assert values.shape == (2, 1, 2, 1, 1)
    assert_allclose(values.squeeze(), np.outer([10, 20], np.exp([-1, -2])), rtol=1e-7)


def test_a_change_reads_the_present_state_and_time(run):
    sbml = model(
        parameter("x", 1), parameter("y"), parameter("seen", 0), rate("x", "1"), assignment("y", "x + time")
    )
    changes = [set_value("x", "x + d", x="x", d={"target": "#i"}), set_value("seen", "y", y="y")]
    scan = repeated([10, 100], *changes, reset=False, concatenate=True)
    out = run(source(), one_step(2), task(), scan, report("r", x="x", seen="seen"), sbml=sbml)["out"]
    assert_allclose([out["x"], out["seen"]], [[13, 115], [11, 115]])


@pytest.mark.parametrize(("version", "expected"), [(3, [2, 6]), (4, [2, 3])])
def test_when_a_functional_range_reads_the_model(run, version, expected):
    ranges = [
        element("functionalRange", calculation("i * g", g="goal"), id="f", range="i"),
        vector("i", [2, 3]),
    ]
    scan = repeated(ranges, set_value("goal", "f"), master="f", reset=False, concatenate=True)
    result = run(
        source(), one_step(1), task(), scan, report("r", goal="goal"), sbml=RELAXING, version=version
    )
    assert_array_equal(result["out"]["goal"], expected)


@pytest.mark.parametrize(
    "cause",
    [
        event("e", "time >= 2", n="n + 1"),
        event("e", "time > 2", n="n + 1"),
        event("e", "time >= 0", initially=False, n="n + 1"),
        event("e", "time > 0.5", delay=2.25, n="n + x"),
        event("e", "x > 1.3", n="n + 1", x="0"),
        event("e", "time > 1.5", c="2 * c"),
    ],
)
def test_steps_with_events_are_one_course(run, cause):
    parts = [
        parameter("n", 0),
        parameter("x", 0),
        rate("x", "1"),
        compartment("c", 1),
        species("A", "c", amount=3),
    ]
    sbml, columns = model(*parts, cause), {"n": "n", "x": "x", "A": "A"}
    whole = run(source(), course(5, 4, start=1), task(), report(**columns), sbml=sbml)["out"]
    steps = run(
        source(), one_step(1), task(), repeated([0] * 5, reset=False), report("r", **columns), sbml=sbml
    )["out"]
    assert (whole["n"][-1], whole["A"][-1]) != (0, 3)
    assert_allclose(steps.to_dataframe(), whole.to_dataframe(), atol=1e-9)


def test_a_change_between_runs_fires_an_event(run):
    sbml = model(parameter("n", 0), parameter("p", 0), event("e", "p > 1", n="n + 1"))
    scan = repeated([0, 2, 3, 0, 2], set_value("p", "i"), reset=False, concatenate=True)
    assert_array_equal(
        run(source(), one_step(1), task(), scan, report("r", n="n"), sbml=sbml)["out"]["n"], [0, 1, 1, 1, 2]
    )


def test_a_model_with_delays_refuses_to_go_on(run):
    delay = '<csymbol definitionURL="http://www.sbml.org/sbml/symbols/delay">delay</csymbol>'
    sbml = model(parameter("x", 1), rate("x", "-delay(x, 1)")).replace("<delay/>", delay)
    result = run(
        source(),
        one_step(1),
        task(),
        repeated([0, 0], reset=False),
        report("r", x="x"),
        sbml=sbml,
        fails=True,
    )
    assert "a model with delays cannot go on" in result.failures[0]


def test_each_model_has_its_own_state(run):
    scan = repeated([0, 0], subtasks=["t", "u"], reset=False, concatenate=True)
    parts = [source(), source(sid="twin"), one_step(1), task(), task("u", "twin"), scan]
    out = run(parts, report("r", S={"target": anywhere("S"), "modelReference": "twin"}))["out"]
    assert_allclose(out["S"], 5 * np.exp([-0.1, -0.2]), rtol=1e-8)


def test_random_repeats_differ_but_not_with_the_threads(run):
    parts = [source(), course(24, 2, algorithm=29, parameters=[(488, 7)]), task(), repeated(range(40))]
    one, two = (run(parts, report("r", P="protein"), sbml=GENE, simulator=Simulator(n)) for n in (1, 2))
    assert_array_equal(one["out"]["P"], two["out"]["P"])
    assert len(np.unique(one["out"]["P"][..., -1])) > 20
    assert (one.seed, one.substitutions) == (None, ())


def test_random_steps_go_on_with_new_numbers(run):
    step = course(1, 1, algorithm=29, parameters=[(488, 7)])
    parts = [source(), step, task(), repeated([0] * 30, reset=False), *report("r", P="protein")]
    before, after = run(parts, sbml=GENE)["out"]["P"].squeeze().T
    assert_array_equal(before[1:], after[:-1])
    assert len(np.unique(after - before)) > 10


def test_ctrl_c_stops_all_threads(run):
    timer = threading.Timer(0.3, _thread.interrupt_main)
    parts = [source(), course(1e12, 1), task(), repeated([0] * 16), *report("r", x="x")]
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        run(parts, sbml=PENDULUM, simulator=Simulator(2))


def test_a_drawn_seed_repeats_the_run(run):
    parts = [
        source(),
        course(24, 9, algorithm=39),
        task(),
        task("u"),
        *report(P="protein"),
        *report("u", "other", P="protein"),
    ]
    first = run(parts, sbml=GENE)
    assert_array_equal(
        run(parts, sbml=GENE, simulator=Simulator(seed=first.seed))["out"]["P"], first["out"]["P"]
    )
    assert list(first["out"]["P"]) != list(first["other"]["P"])
    assert first.substitutions == (
        "study.sedml: the simulation `s`: KISAO:0000039 (tau-leaping) runs as `ssa`",
    )


def test_the_tolerance_of_the_file_holds_unless_one_is_given(run):
    parts = [
        source(),
        course(50, 1, algorithm=288, parameters=[(209, 1e-2), (219, 12)]),
        task(),
        *report(S="S"),
    ]
    own, given = run(parts), run(parts, simulator=Simulator(relative_tolerance=1e-10))
    own_error, given_error = (abs(it["out"]["S"][-1] / (5 * np.exp(-5)) - 1) for it in (own, given))
    assert given_error < 1e-7 < 1e-4 < own_error
    assert [len(it.substitutions) for it in (own, given)] == [1, 2]
    assert "KISAO:0000219 (maximum Adams order) = 12 has no counterpart" in own.substitutions[0]


def test_math_and_statistics(run):
    def statistic(term, *over):
        return {"target": anywhere("x"), "dimensionTerm": kisao(term), "over": over}

    columns = {
        "scaled": ("x / max(x)", {"x": "x"}),
        "total": ("sum(x)", {"x": "x"}),
        "mean": statistic(841, "r"),
        "sd": statistic(842, "r"),
        "peak": statistic(830, "t"),
        "centred": ("x - m", {"x": "x", "m": statistic(841, "r")}),
    }
    sbml = model(parameter("x", 0), parameter("v", 0), rate("x", "v"))
    out = run(
        source(),
        course(2, 2),
        task(),
        repeated([1, 2, 6], set_value("v", "i")),
        report("r", **columns),
        sbml=sbml,
    )["out"]
    x = np.outer([1, 2, 6], [0, 1, 2])
    expected = [x / 12, 27, x.mean(0), x.std(0, ddof=1), x.max(1), x - x.mean(0)]
    for name, values in zip(columns, expected, strict=True):
        assert_allclose(out[name].squeeze(), values, atol=1e-9, err_msg=name)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([one_step(1), repeated([0], subtasks=["r"])], "`r` is a subtask of itself"),
        ([one_step(1), repeated([vector("i", [1, 2]), vector("j", [1])])], "the range `j` has 1 values"),
        (
            [one_step(1), repeated([element("uniformRange", id="i", start=0, end=1, numberOfSteps=1e18)])],
            "more than 1000000 runs",
        ),
        ([course(1, 10**12), repeated([0])], "the results exceed"),
        ([one_step(1), repeated([0], set_value("half_life", "i"))], "an assignment rule defines it"),
        ([one_step(1), repeated([0], set_value("k", "q"))], "the math reads `q`"),
        ([one_step(1), repeated([1, -1e4], set_value("k", "i"))], "repeat 2, `k` = -10000: at the time"),
        (
            [course(1, 1, algorithm=437), repeated([0])],
            "KISAO:0000437 (flux balance analysis) is not supported",
        ),
        ([course(1, 1, parameters=[(209, "x")]), repeated([0])], "the value is not a number"),
        ([course(1, 1, start=2), repeated([0])], "make them ascend"),
        (
            [one_step(1), ("Tasks", element("parameterEstimationTask", id="r"))],
            "<parameterEstimationTask> is not supported",
        ),
    ],
)
def test_faults_are_named(run, parts, message):
    result = run(source(), task(), parts, report("r", S="S"), fails=True)
    assert not result.reports
    assert message in result.failures[0]
