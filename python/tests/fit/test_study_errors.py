import numpy as np
import pytest

from fits import TABLET, VOLUME, levels, tablet_problem
from kinetra import FitParameter, Formula, Q, Simulation
from kinetra.fit import Noise


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("value", np.nan, "it is empty"),
        ("value", "BLQ", "it must be a number.*'BLQ'"),
        ("value", np.inf, "inf is no measurement"),
        ("value", Q(1, "mg/l"), "it has a unit, as has the column `unit`"),
        ("time", 400, "400 is outside the simulation `oral`"),
        ("time_unit", "mg", None),
        ("unit", "mM", "cannot convert `mM` to `mg/l`"),
        ("unit", "tablets", ".*tablets"),
        ("unit", None, "other rows of `C` have a unit"),
        ("sd", None, "the size of the noise is missing; fill it in, or give `C` a `Noise`"),
        ("sd", 0, "it is 0, and must be positive"),
        ("weight", -1, "it is -1"),
        ("experiment", "orall", "there is no simulation `orall`; did you mean `oral`"),
        ("observable", "bodi", ".*did you mean `body`"),
    ],
)
def test_a_bad_cell_is_named(column, cell, message):
    data = levels(experiment="oral", unit="mg/l", sd=0.1, weight=1, time_unit=None).astype(object)
    data.index += 10
    data[column] = [cell if row == 13 else old for row, old in data[column].items()]
    expected = f"column `{column}`: {message}" if message else "column `time`: cannot convert `mg`"
    with pytest.raises(ValueError, match=f"the data, row 13, {expected}"):
        tablet_problem(data, simulations={"oral": TABLET}, noise=None)


def parameter(name, *start, **options):
    return FitParameter(name, *start, **{"lower": 0.1, "upper": 100} | options)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"data": levels().drop(columns="time")}, "no column `time`"),
        ({"data": levels(SD=1)}, "column `SD`; rename it to `sd`"),
        ({"data": levels().iloc[:0]}, "no rows"),
        ({"data": {"time": [1]}}, "must be a pandas DataFrame"),
        (
            {"data": levels(0), "noise": Noise(lognormal=0.1)},
            "row 0, column `value`: log-normal noise cannot",
        ),
        ({"parameters": [VOLUME, VOLUME]}, "`V`: it is listed twice"),
        ({"parameters": parameter("kaa", 1)}, "`kaa` has no effect.*did you mean `ka`"),
        ({"parameters": parameter("kaa")}, "it needs a `start`; did you mean `ka`"),
        ({"parameters": parameter("C")}, "the parameter `C`.*rule"),
        ({"parameters": parameter("ka")}, r"starts at 0.05 \(?1/min\)?, outside its bounds"),
        ({"parameters": parameter("V", Q(1, "ml"))}, "mixes quantities and bare numbers"),
        ({"parameters": parameter("V", lower=0, upper=Q(1, "kg"))}, "`V`: cannot convert `kg`"),
        ({"parameters": parameter("V", per="subject")}, "no column `subject`"),
        (
            {"parameters": parameter("V", per="subject"), "data": levels(subject=[1, 2] * 4)},
            "row 1, column `subject`: the experiment .* has both `1` and `2`",
        ),
        (
            {"simulations": Simulation(end=360, preinit_changes={"V": 3})},
            "`V` has no effect: every simulation",
        ),
        ({"noise": {"c": Noise(additive=1)}}, "noise for `c`, but no row.*did you mean `C`"),
        ({"noise": Noise(additive="sd")}, "the noise of `C`: `sd` must be one of the parameters"),
        ({"noise": Noise(additive=Q(1, "mM"))}, "the noise of `C`: cannot convert"),
        ({"noise": Noise(additive=-1)}, "-1 is not positive"),
        ({"observables": Formula("peak", "max(C)"), "data": levels(observable="peak")}, "reduces over time"),
        ({"loss": "hubert"}, "did you mean `huber`"),
    ],
)
def test_a_bad_definition_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        tablet_problem(**arguments)


def test_the_parts_are_checked_when_they_are_made():
    with pytest.raises(ValueError, match="or else it is lognormal"):
        Noise(additive=1, lognormal=1)
    with pytest.raises(ValueError, match="the prior of `V` must be"):
        parameter("V", prior=(1, 2))
    with pytest.raises(ValueError, match="unknown scale `ln`"):
        parameter("V", scale="ln")
