import pickle

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import sbml
from kinetra import Change, Dimension, Q, Scan, Simulation
from kinetra.simulator._centres import nominal_values

ONE = Simulation(end=1)


@pytest.mark.parametrize(
    "values",
    [
        [1, 2],
        (1.0, 2.0),
        range(1, 3),
        np.array([1, 0, 2])[::2],
        pd.Series([1, 2], [7, 3]),
        xr.DataArray([1, 2]),
    ],
)
def test_values_in_any_container(values):
    assert Dimension("d", values={"k": values}).values["k"].tolist() == [1, 2]


@pytest.mark.parametrize(
    "values", [Q([1000, 2000], "mg"), [Q(1000, "mg"), Q(2, "g")], xr.DataArray(Q([1000, 2000], "mg"))]
)
def test_values_keep_their_unit(values):
    assert Dimension("d", values={"dose": values}).values["dose"].m_as("g").tolist() == [1, 2]


def test_a_dimension_does_not_follow_its_array():
    array = np.array([1.0, 2.0])
    dimension = Dimension("d", values={"k": array})
    array[0] = 9
    assert dimension.values["k"][0] == 1
    with pytest.raises(ValueError, match="read-only"):
        dimension.values["k"][0] = 9


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "no points"),
        ({"values": {"k": []}}, "no points"),
        ({"values": [1, 2]}, "must be a dict"),
        ({"values": {"k": 1}}, "1-d array"),
        ({"values": {"k": [[1, 2]]}}, "1-d array"),
        ({"values": {"k": [1, [2]]}}, "1-d array"),
        ({"values": {"k": ["1", "2"]}}, "1-d array"),
        ({"values": {"k": [1, None]}}, "1-d array"),
        ({"values": {"k": [1j]}}, "1-d array"),
        ({"values": {"k": [1, np.inf]}}, "entry 1 of `k` is inf"),
        ({"values": {"k": np.ma.masked_equal([1, 2], 2)}}, "entry 1 of `k` is NaN"),
        ({"values": {"k": [Q(1, "mg"), 2]}}, "only some values"),
        ({"values": {"k": [Q(1, "mg"), Q(1, "s")]}}, "dimensions differ"),
        ({"values": {"k": [1], "S": [1, 2]}}, "`k` has 1 entries and `S` has 2"),
        ({"values": {"k": [1]}, "labels": "ab"}, "labels must be a list"),
        ({"values": {"k": [1]}, "labels": ["a", "b"]}, "`labels` has 2"),
        ({"values": {"k": [1, 2]}, "labels": ["a", "a"]}, "label 'a' twice"),
        ({"values": {"k": [1]}, "labels": Q([1], "mg")}, "bare numbers"),
        ({"simulations": [ONE, 3]}, "list of Simulation"),
        ({"simulations": [ONE], "at": 1}, "`at` is when values are set"),
        ({"models": sbml.DECAY}, "models must be a list"),
    ],
)
def test_bad_dimensions(arguments, message):
    with pytest.raises(ValueError, match=message):
        Dimension("d", **arguments)


def test_bad_scans():
    amount, concentration = Dimension("a", values={"S": [1]}), Dimension("b", values={"[S]": [1]})
    for arguments, message in [
        ((ONE, [amount, concentration]), r"`\[S\]` is scanned twice, also by `a`"),
        ((ONE, [amount, amount]), "same id"),
        ((ONE, {"k": [1]}), "expected a dimension"),
        ((None, [amount]), "expected a simulation"),
        ((None, [Dimension(id, simulations=[ONE]) for id in "ab"]), "`a` lists simulations too"),
    ]:
        with pytest.raises(ValueError, match=message):
            Scan(*arguments)
    with pytest.raises(ValueError, match="its id must not"):
        Dimension("time", values={"k": [1]})


@pytest.mark.filterwarnings("ignore:.*its replicates are all the same")
def test_a_pickled_scan_gives_the_same_result(simulator, decay):
    scan = Scan(
        None,
        [
            Dimension("a", values={"k": Q([1.1, 7], "1/hr")}, at=Q(6, "s"), labels=["x", "y"]),
            Dimension("b", simulations={"short": ONE, "long": Simulation(end=2)})._with_design({"n": [1]}),
            Dimension("c", models=[decay, simulator.load(decay, changes={"S": 1})]),
            Dimension._replicates("d", 3),
        ],
    )
    twin = pickle.loads(pickle.dumps(scan))
    assert (repr(twin), twin.shape) == (repr(scan), (2, 2, 2, 3))
    assert simulator.run(None, twin).ds.identical(simulator.run(None, scan).ds)


def test_the_centre_of_a_design_is_what_the_simulation_sets(decay):
    simulation = Simulation(end=2, changes=[Change(1, {"dose": Q(2, "g")})])
    assert nominal_values(decay, simulation, ["dose", "unitless"]) == {
        "dose": (2000, "mg"),
        "unitless": (3, None),
    }
    assert nominal_values(decay, None, ["dose"]) == {"dose": (0, "mg")}


def test_a_table_is_a_dimension_and_its_row_a_patient():
    table = pd.DataFrame({"BW": [58, 92], "k": [1, 0.35]}, index=["A", "B"])
    patients = Dimension("patient", values=table)
    assert patients.labels.tolist() == ["A", "B"]
    assert patients.values["k"].tolist() == [1, 0.35]
    assert Dimension("patient", values=table, labels=[7, 8]).labels.tolist() == [7, 8]
    assert Simulation(end=1, preinit_changes=table.loc["B"]).preinit_changes == {"BW": 92, "k": 0.35}
    with pytest.raises(ValueError, match="`BW` is twice in the values of `patient`"):
        Dimension("patient", values=table[["BW", "k", "BW"]])
