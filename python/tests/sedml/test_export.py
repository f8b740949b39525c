"""An exported archive gives the numbers of the simulation."""

import re
import warnings
import zipfile

import numpy as np
import pytest

from kinetra import (
    Change,
    Dimension,
    Dose,
    KinetraWarning,
    PeriodicSteadyState,
    Q,
    Scan,
    Simulation,
    Simulator,
    SteadyState,
    sedml,
)
from kinetra.resources import GENE_SBML, PBPK_SBML
from kinetra.simulation import sampling
from sbml import DECAY, assignment, compartment, event, model, parameter, rate, removal, species

DAY = Simulation(time_unit="hr", end=24, steps=12)
TABLETS = Dose("oral_dose", Q(0.1, "g"), every=8, count=3)
INFUSIONS = Dose("plasma_drug", Q(2, "mg/kg"), duration=5, every=3, count=4, body_weight="BW")
REGIMEN = DAY.replace(changes=[TABLETS])
IMPAIRED = DAY.replace(presimulation=SteadyState(), changes=[Change(0, {"renal_function": 0.3})])
WEIGHTS = Dimension("weight", values={"BW": [50, 70, 90]})
AMOUNTS = Dimension("amount", values={"oral_dose": Q([0.05, 0.2], "g")})


@pytest.fixture
def pbpk(simulator):
    selections = [
        "time",
        "[plasma_drug]",
        "liver_drug",
        "oral_dose",
        "[biomarker]",
        "GFR",
        "plasma",
        "infusion",
    ]
    return simulator.load(PBPK_SBML, selections=selections)


@pytest.fixture
def again(tmp_path):
    """Exports, and runs the archive."""

    def again(model, simulations, **options):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", KinetraWarning)
            sedml.export(model, simulations, tmp_path / "study.omex", **options)
        result = sedml.run(tmp_path / "study.omex")
        assert result.substitutions == ()
        return result

    return again


def assert_same(report, model, simulation, simulator=None, tolerance=1e-8):
    columns = {report.labels[name]: values for name, values in report.items()}
    time = columns.pop("time")
    grid = time.reshape(-1, time.shape[-1])[0]
    expected = (simulator or Simulator()).run(model, simulation, time=Q(grid, model.unit_of("time")))
    for name in expected.variables:
        values = expected[name].values.ravel()
        np.testing.assert_allclose(
            columns[name].ravel(), values, 0, tolerance * abs(values).max(), err_msg=name
        )


@pytest.mark.parametrize(
    "simulation",
    [
        DAY.replace(preinit_changes={"BW": Q(90_000, "g"), "infusion_rate": 3}),
        DAY.replace(preinit_changes={"BW": 90, "oral_dose": 50, "biomarker": 2, "[liver_drug]": 1}),
        REGIMEN,
        DAY.replace(changes=[INFUSIONS]),
        DAY.replace(changes=[Change([0, 2, 24], {"infusion_rate": "infusion_rate + sign(time - 1) + 2"})]),
        DAY.replace(changes=[TABLETS, INFUSIONS, Change(6, {"BW": 100, "liver_drug": "2 * plasma_drug"})]),
        DAY.replace(changes=[TABLETS, Change(8, {"oral_dose": "[plasma_drug] * GFR"})]),
        DAY.replace(start=-12, time_shift=100, changes=[Dose("oral_dose", 100, time=-12, every=9, count=3)]),
        REGIMEN.replace(steps=None, times=[0.5, 1, 8, 20]),
        REGIMEN.replace(steps=None),
        IMPAIRED,
        REGIMEN.replace(presimulation=PeriodicSteadyState()),
        Scan(DAY.replace(preinit_changes={"infusion_rate": 3}), [WEIGHTS]),
        Scan(DAY, [AMOUNTS]),
        Scan(DAY.replace(changes=[TABLETS, INFUSIONS]), [AMOUNTS, WEIGHTS]),
        Scan(REGIMEN, [Dimension("later", values={"BW": [50, 90], "oral_dose": [10, 20]}, at=8)]),
        Scan(REGIMEN.replace(presimulation=PeriodicSteadyState()), [AMOUNTS, WEIGHTS]),
    ],
)
def test_drug_model(again, pbpk, simulation):
    assert_same(again(pbpk, simulation)["report"], pbpk, simulation)


def test_the_report_has_the_output_times_and_the_scanned_values(again, pbpk):
    shifted = Simulation(time_unit="min", start=60, end=600, times=[120, 150, 240], time_shift=-60)
    result = again(pbpk, {"shifted": shifted, "scan": Scan(REGIMEN, [AMOUNTS])})
    np.testing.assert_allclose(result["shifted"]["shifted_time"], [1, 1.5, 2, 2.5, 3])
    np.testing.assert_allclose(result["scan"]["scan_time"][0, 0], range(0, 25, 2))
    np.testing.assert_allclose(result["scan"]["scan_scanned_oral_dose"][:, 0, 0], [50, 200])


def test_the_changes_of_the_model_precede_those_of_the_simulation(again, simulator, pbpk):
    heavy = simulator.load(pbpk, changes={"BW": 100, "infusion_rate": 1})
    simulation = DAY.replace(preinit_changes={"infusion_rate": 5})
    assert_same(again(heavy, simulation)["report"], heavy, simulation)


def test_each_listed_simulation_is_a_report(again, pbpk):
    arms = {"oral": REGIMEN, "infused": DAY.replace(changes=[INFUSIONS])}
    result = again(pbpk, Scan(None, [Dimension("arm", simulations=arms, values={"BW": [50, 90]})]))
    for (name, simulation), weight in zip(arms.items(), [50, 90], strict=True):
        assert_same(result[name], pbpk, simulation.replace(preinit_changes={"BW": weight}))


def test_local_parameters_and_rates(again, simulator):
    decay = simulator.load(DECAY, selections=["time", "loss.f", "rateOf(S)", "rateOf([S])", "value(k)"])
    simulation = Simulation(end=4, steps=4, preinit_changes={"loss.f": 2}, changes=[Change(2, {"loss.f": 3})])
    assert_same(again(decay, simulation)["report"], decay, simulation)


def test_infusions_into_rate_rules(again, simulator):
    parts = compartment("cell", 2), species("S", "cell", concentration=1), parameter("x", 1)
    ruled = simulator.load(model(*parts, rate("S", "-S"), rate("x", "-x")))
    doses = [Dose("S", 3, duration=1.5), Dose("x", 3, duration=1, every=1, count=2), Dose("S", 1, time=1.5)]
    simulation = Simulation(end=4, steps=8, changes=doses)
    assert_same(again(ruled, simulation)["report"], ruled, simulation)


def test_a_resized_compartment_states_its_concentrations_for_other_tools(again, simulator, tmp_path):
    cell = compartment("cell"), parameter("size", 1), assignment("cell", "size")
    sized = simulator.load(
        model(*cell, species("A", "cell", amount=3), species("B", "cell", concentration=3))
    )
    simulation = Simulation(end=1, steps=1, preinit_changes={"size": 2})
    assert_same(again(sized, simulation)["report"], sized, simulation)
    copy = zipfile.ZipFile(tmp_path / "study.omex").read("model_simulated.xml").decode()
    assert re.findall(r'<initialAssignment symbol="(\w+)"', copy) == ["B"]


def test_a_change_precedes_the_events_of_the_model(again, simulator):
    doubling = simulator.load(model(parameter("x", 1), event("double", "time >= 1", priority=9, x="2 * x")))
    report = again(doubling, Simulation(end=2, steps=2, changes=[Change(1, {"x": 5})]))["report"]
    assert list(report["x"]) == [1, 10, 10]


def test_an_event_that_the_copy_would_trigger_is_an_error(tmp_path):
    cell = compartment("cell"), parameter("size", 1), assignment("cell", "size")
    content = species("S", "cell", concentration=1), removal("loss", "S", "0.01 * S * cell")
    sbml = model(*cell, *content, event("refill", "S < 0.6", S=3))
    with pytest.raises(ValueError, match=r"the archive would give .* for `S` at the time 1 in place of"):
        sedml.export(sbml, Simulation(end=2, steps=2, changes=[Change(1, {"size": 2})]), tmp_path / "a.omex")


@pytest.mark.parametrize(
    "settings",
    [{}, {"method": "bdf", "maximum_bdf_order": 2}, {"method": "rosenbrock", "maximum_time_step": 0.3}],
)
def test_settings_give_the_same_bits(again, pbpk, settings):
    simulator = Simulator(relative_tolerance=1e-4, absolute_tolerance=1e-5, **settings)
    simulation = DAY.replace(preinit_changes={"infusion_rate": 3})
    assert_same(again(pbpk, simulation, simulator=simulator)["report"], pbpk, simulation, simulator, 0)


@pytest.mark.parametrize("method", ["ssa", "langevin"])
def test_the_seed_repeats_random_runs(again, method):
    simulator = Simulator(method=method, seed=11)
    gene = simulator.load(GENE_SBML, selections=["time", "mRNA", "protein"])
    single = Simulation(end=6, steps=6, changes=[Dose("protein", 20, time=1.5)])
    for simulation in (single, Scan(single, [sampling.replicates(3)])):
        assert_same(again(gene, simulation)["report"], gene, simulation, simulator)


@pytest.mark.parametrize("is_relative", [True, False])
def test_submodels(tmp_path, simulator, is_relative):
    (tmp_path / "parts").mkdir()
    part = tmp_path / "parts" / "decay.xml"
    part.write_text(DECAY)
    source = "parts/decay.xml" if is_relative else part.as_uri()
    (tmp_path / "whole.xml").write_text(f"""
        <sbml xmlns="http://www.sbml.org/sbml/level3/version2/core" level="3" version="2" comp:required="true"
              xmlns:comp="http://www.sbml.org/sbml/level3/version1/comp/version1">
          <model id="whole" timeUnits="second">
            <comp:listOfSubmodels><comp:submodel comp:id="a" comp:modelRef="part"/></comp:listOfSubmodels>
          </model>
          <comp:listOfExternalModelDefinitions>
            <comp:externalModelDefinition comp:id="part" comp:source="{source}"/>
          </comp:listOfExternalModelDefinitions>
        </sbml>""")
    whole = simulator.load(tmp_path / "whole.xml")
    simulation, path = Simulation(end=4, steps=4, preinit_changes={"a__k": 0.5}), tmp_path / "study.omex"
    if is_relative:
        part.unlink()  # The archive has the model as it was loaded.
        sedml.export(whole, simulation, path)
        assert zipfile.ZipFile(path).read("original/parts/decay.xml").decode().endswith(DECAY)
    else:
        with pytest.warns(KinetraWarning, match="only flat copies"):
            sedml.export(whole, simulation, path)
    assert_same(sedml.run(path)["report"], whole, simulation)
