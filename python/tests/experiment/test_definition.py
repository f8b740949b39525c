import pytest

from experiments import experiment, overlay
from kinetra import Change, Custom, Dimension, Formula, Q, Scan, Simulation
from kinetra.experiment import Axis, FitMapping, Plot, Task
from sbml import DECAY

SCAN = Scan(Simulation(end=1), Dimension("rate", values={"k": [1, 2]}))


def plotting(**options):
    return lambda self: {"a": Plot().add_data(**{"task": "run", "yid": "[S]"} | options)}


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"models": {"decay": "none.xml"}}, r"model `decay`: .*none.xml.*\n- task `run`: it needs the model"),
        ({"models": [DECAY]}, r"`models\(\)`: it must return a dict by id"),
        ({"models": {"a": DECAY, "b": DECAY}}, r"`tasks\(\)`: there are several models"),
        ({"models": {}}, "task `run`: it has no model"),
        ({"datasets": lambda self: 1 / 0}, r"ZeroDivisionError: .* \(test_definition.py, line \d+\)"),
        ({"simulations": {1: SCAN}}, "an id must be a text"),
        ({"simulations": {}}, "no task and no figure"),
        ({"simulations": {"run": 24}}, "simulation `run`: expected a Simulation or a Scan"),
        (
            {"simulations": {"run": Simulation(end=1, changes=Change(0, {"k": Q(1, "mg")}))}},
            "task `run`: .*mg",
        ),
        ({"tasks": lambda self: None}, r"`tasks\(\)`: it must return a dict"),
        ({"tasks": {"run": Task("decai", "run")}}, "unknown model `decai`; did you mean `decay`"),
        ({"figures": {"a": Plot()}}, "figure `a`: plot 1: it is empty"),
        ({"figures": {"a": overlay(None, Axis(unit="mg/l"))}}, r"plot 1: task `run`: `\[S\]`: .*mg/l"),
        ({"figures": {"a": overlay(Axis(min=2, max=1))}}, "`min` must be less"),
        ({"figures": plotting(yid="[s]")}, r"no `\[s\]`.*did you mean `\[S\]`"),
        ({"figures": plotting(task="ran")}, "unknown task `ran`; did you mean `run`"),
        ({"figures": plotting(band="sd")}, "the task is one simulation"),
        ({"figures": plotting(band=(5, 95))}, "two quantiles such as"),
        (
            {
                "figures": plotting(yid="top"),
                "tasks": {"run": Task("decay", "run", Formula("top", "max(S)"))},
            },
            "`top` has one value for each run",
        ),
        ({"figures": plotting(color="bleu")}, "bleu"),
        ({"figures": plotting(sel={"k": 3}), "simulations": {"run": SCAN}}, "no point has rate.k = 3[^(]*$"),
        (
            {"figures": {"a": overlay()}, "datasets": {"levels": {"time": [1], "level": [1], "sd": [1]}}},
            "data set `levels`: `time` has no unit, so it cannot be converted to min",
        ),
        (
            {"fit_mappings": {"a": FitMapping("run", "S", dataset="levels", yid="level")}},
            "fit mapping `a`: the column `level`: .*mmol",
        ),
    ],
)
def test_what_is_wrong_is_named(parts, message):
    with pytest.raises(ValueError, match=f"(?s)the experiment `Decay` has errors:.*{message}"):
        experiment(**parts)().check()


def test_a_check_simulates_nothing():
    calls = []
    task = Task("decay", "run", Custom("seen", lambda *it: calls.append(it), None, symbols=["S"]))
    experiment(tasks={"run": task})().check()
    assert calls == []


def test_a_subclass_does_not_inherit_the_id():
    class Child(experiment("Parent")):
        pass

    assert Child.id == "Child"
