import numpy as np
import pandas as pd
import pytest

import sbml
from kinetra import Balance, Change, Dose, Q, Simulation, Simulator
from kinetra.balance import Leak, check_table
from kinetra.resources import PBPK_SBML

DRUG = Balance("drug", ["*_drug", "*_dose"], inflow="infusion_rate")
SUM = Balance("sum", ["A", "B"])
CLEARED = Balance("S", ["S"], outflow="k * S")


@pytest.fixture(scope="module")
def course():
    changes = [Dose("oral_dose", 100, every=12, count=2), Change(3, {"infusion_rate": 5})]
    return Simulator().simulate(PBPK_SBML, Simulation(end=24, changes=changes))


@pytest.fixture
def frame(course):
    return pd.DataFrame(course.values, columns=course.columns)


def decay_rows(count):
    time = np.linspace(0, 20, count)
    return {"time": time, "[S]": 5 * np.exp(-0.1 * time)}


def test_every_kind_of_table_gives_the_same(course, frame, tmp_path):
    frame.to_csv(tmp_path / "run.csv")
    first = check_table(course, DRUG, model=PBPK_SBML)["drug"]
    assert (first.verdict, first.inflow[-1], first.total[-1]) == pytest.approx(("conserved", 105, 305))
    assert [(jump.time, jump.target, round(jump.added)) for jump in first.jumps] == [(12, "oral_dose", 100)]
    for table in (frame, frame.set_index("time"), frame.to_dict("list"), tmp_path / "run.csv"):
        assert check_table(table, DRUG, model=PBPK_SBML)["drug"].residual.tolist() == first.residual.tolist()


def test_a_leak_that_only_the_parameters_of_the_table_open(course):
    result = check_table(course, Balance("drug", DRUG.terms), model=PBPK_SBML)["drug"]
    assert (result.verdict, result.leaks) == (
        "structural",
        (Leak("infusion", "the reaction `infusion`", None),),
    )
    assert result.residual[-1] == pytest.approx(105)


def test_rounded_rows_are_numerical(frame):
    states = frame[["time", "infusion_rate", *(name for name in frame if name.endswith(("_drug", "_dose")))]]
    rounded = states.round(2).assign(time=frame["time"])
    assert check_table(rounded, DRUG, model=PBPK_SBML)["drug"].verdict == "numerical"


def test_a_dose_between_two_rows_is_not_blamed_on_the_solver(frame):
    result = check_table(frame.drop_duplicates("time"), DRUG, model=PBPK_SBML)["drug"]
    assert (result.verdict, result.holds) == ("undecided", False)


def test_a_step_of_the_residual_is_named():
    table = {"time": range(6), "A": [1, 1, 1, 2, 2, 2], "B": [0] * 6}
    assert "steps between the times 2 and 3" in check_table(table, SUM)["sum"].explanation


def test_concentrations_become_amounts_by_the_size_of_the_model(decay):
    result = check_table(decay_rows(4001), CLEARED, model=decay)["S"]
    assert (result.verdict, result.scale, result.unit) == ("conserved", 10, "mmol")
    assert "`cell`" in result.explanation


def test_a_size_that_varies_needs_its_column():
    growing = sbml.model(
        sbml.compartment("cell", 1), sbml.species("S", "cell", amount=6), sbml.rate("cell", 1)
    )
    table = {"time": [0, 1, 2], "[S]": [6, 3, 2]}
    with pytest.raises(ValueError, match="no column `cell`"):
        check_table(table, Balance("S", "S"), model=growing)
    result = check_table(table | {"cell": [1, 2, 3]}, Balance("S", "S"), model=growing)["S"]
    assert (result.verdict, result.total.tolist()) == ("conserved", [6, 6, 6])


def test_columns_are_converted_to_the_units_of_the_model(decay):
    rows = decay_rows(4001)
    table = {"time (h)": rows["time"] / 60, "[S]": Q(rows["[S]"], "mM").to("uM")}
    result = check_table(table, CLEARED, model=decay)["S"]
    assert (result.verdict, result.scale, result.time[-1]) == pytest.approx(("conserved", 10, 20))


def test_a_coarse_grid_is_not_blamed_on_the_solver(decay):
    rows = decay_rows(11)
    result = check_table(rows, CLEARED, model=decay)["S"]
    assert (result.verdict, result.holds) == ("undecided", False)
    estimate = float(result.explanation.partition("off by about ")[2].split()[0])
    assert result.max_abs < estimate < 1.5 * result.max_abs

    rows["gone"] = 10 - 2 * rows["[S]"]
    assert check_table(rows, CLEARED, model=decay, cumulative={"k * S": "gone"})["S"].verdict == "conserved"


def test_a_dose_in_a_cumulative_column_counts_once():
    table = {"time": [0, 1, 1, 2], "A": [1, 2, 7, 8], "given": [10, 11, 16, 17]}
    result = check_table(table, Balance("A", "*", inflow="given"), cumulative="given")["A"]
    assert (result.max_abs, result.inflow[-1], result.jumped[-1], result.holds) == (0, 2, 5, True)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"A": [1, 1], "B": [1, 1]}, "no column `time`"),
        ({"time": [], "A": [], "B": []}, "spans no time"),
        ({"time": [0, 1, 0], "A": [1] * 3, "B": [1] * 3}, "falls from 1 to 0 in row 3"),
        ({"time": [0, 1], "A": [1, 1], "B": [1]}, "`B` has 1 values for 2 times"),
        ({"time": [0, 1], "A": [1, np.nan], "B": [1, 1]}, "`A` has NaN in row 2"),
        ({"time": [0, 1], "A": [1, 1], "[B]": [1, 1]}, "is a concentration"),
        ({"time": [0, 1], "A (mg)": [1, 1], "B (mol)": [1, 1]}, "molar mass"),
        ([[0, 1], [1, 1]], "expected a DataFrame"),
    ],
)
def test_a_bad_table_is_refused(table, message):
    with pytest.raises(ValueError, match=message):
        check_table(table, SUM)


def test_a_state_is_never_taken_from_the_model(frame):
    with pytest.raises(ValueError, match="no column `iv_dose`"):
        check_table(frame.drop(columns=["iv_dose", "[iv_dose]"]), DRUG, model=PBPK_SBML)


def test_a_mistyped_cumulative_flow_is_refused(frame):
    with pytest.raises(ValueError, match="no balance has the flow `infusion`"):
        check_table(frame, DRUG, cumulative=["infusion"])
