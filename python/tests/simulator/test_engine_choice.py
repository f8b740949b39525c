"""What a simulator does around any other engine, shown with roadrunner."""

import math
import pickle
import subprocess
import sys
import threading
from _thread import interrupt_main

import numpy as np
import pytest

import kinetra
import sbml
from kinetra import Change, Dimension, KinetraWarning, Scan, ScanError, Simulation, Simulator
from kinetra.simulation import Formula
from scans import POLE

roadrunner = pytest.importorskip("roadrunner")

SHORT = Simulation(end=10, times=[10])


@pytest.fixture
def other():
    return Simulator(engine="roadrunner", n_workers=1)


def python(script):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout


def test_the_native_engine_imports_no_library():
    script = f"""
import sys, kinetra
kinetra.Simulator().run({sbml.DECAY!r}, kinetra.Simulation(end=1))
print(sys.modules.keys() & {{"roadrunner", "COPASI", "amici", "libsbml", "loky", "kinetra._engines"}})"""
    assert python(script) == "set()\n"


def test_a_missing_library_names_its_extra():
    script = """
import sys, kinetra
sys.modules["roadrunner"] = None
try:
    kinetra.Simulator(engine="roadrunner")
except ImportError as error:
    print(error)"""
    assert 'pip install "kinetra[roadrunner]"' in python(script)


def test_every_result_names_its_engine(simulator, other, decay):
    native = {
        "engine": "native",
        "engine_version": kinetra.__version__,
        "integrator": "Radau IIA, Rodas5P or NDF",
    }
    foreign = {"engine": "roadrunner", "engine_version": roadrunner.__version__, "integrator": "CVODE"}
    for chosen, expected in ((simulator, native), (other, foreign)):
        assert chosen.simulate(decay, SHORT).attrs == expected | {"method": "auto", "seed": None}
        assert chosen.run(decay, SHORT).attrs.items() >= expected.items()
    assert other.simulate(decay, SHORT).statistics == {}


def test_a_model_keeps_its_changes_and_selections_in_another_engine(simulator, other):
    model = simulator.load(sbml.DECAY, changes={"k": 0.2, "[S]": 3}, selections=["[S]", "initial(S)"])
    for same in (model, other.load(model), pickle.loads(pickle.dumps(model))):
        result = pickle.loads(pickle.dumps(other)).simulate(same, SHORT)
        assert (result.attrs["engine"], result.columns) == ("roadrunner", ("[S]", "initial(S)"))
        assert result.values[0] == pytest.approx([3 * math.exp(-2), 6])


def test_each_model_of_a_dimension_is_read_from_its_own_source(other):
    models = [sbml.model(sbml.parameter("x", 0), sbml.rate("x", speed)) for speed in (1, 2)]
    scan = Scan(SHORT, Dimension("model", models={str(at): other.load(it) for at, it in enumerate(models)}))
    assert other.run(None, scan)["x"].values.ravel() == pytest.approx([10, 20])


def test_an_ignored_setting_warns_once_for_each_model():
    other = Simulator(engine="roadrunner", method="bdf", reduced=True, maximum_time_step=1)
    for model in (other.load(sbml.DECAY), other.load(sbml.DECAY)):
        with pytest.warns(KinetraWarning, match="roadrunner engine ignores .*: method, reduced$"):
            other.simulate(model, SHORT)
        assert np.diff(other.simulate(model, Simulation(end=1000)).time).max() <= 1 + 1e-9
    with pytest.raises(ValueError, match="unknown setting `stif`"):
        other.set_integrator_settings(stif=True)


def test_a_derived_selection_is_refused_and_not_flagged(other, decay):
    scan = Scan(SHORT, Dimension("k", values={"k": [1, 2]}))
    flux = next(it.selection for it in decay.layout() if it.selection.endswith("(loss)") and not it.initial)
    with pytest.raises(ValueError, match=r"roadrunner engine cannot give `\w+\(loss\)`"):
        other.run(decay, scan, keep=flux, on_error="flag")


def test_a_failure_of_the_library_is_that_of_one_point(other):
    scan = Scan(SHORT, Dimension("k", values={"k": [-1, 1, -2]}))
    with pytest.raises(ScanError, match=r"\(k = 1\).* from the time 0.*: the roadrunner engine failed"):
        other.run(POLE, scan)
    with pytest.warns(KinetraWarning, match="1 of 3 points failed"):
        result = other.run(POLE, scan, on_error="flag")
    assert result["x"].values.ravel() == pytest.approx([1 / 11, np.nan, 1 / 21], nan_ok=True)


def test_observables_and_balances_see_the_solution(other, decay):
    simulation = Simulation(end=20, changes=[Change(10, {"[S]": 5})])
    result = other.run(decay, simulation, Formula("area", "auc([S])"))
    assert result["area"].item() == pytest.approx(100 * (1 - math.exp(-1)), rel=1e-8)

    closed = sbml.model(
        sbml.compartment("cell", 1),
        sbml.species("A", "cell", amount=1),
        sbml.species("B", "cell", amount=0),
        sbml.removal("turn", "A", "A", into="B"),
        sbml.event("spill", "time > 1", B="B / 2"),
    )
    (balance,) = other.check_balances(closed, Simulation(end=2), refine=True).values()
    (native,) = Simulator().check_balances(closed, Simulation(end=2)).values()
    assert balance.verdict == native.verdict
    assert balance.max_abs == pytest.approx(native.max_abs, abs=1e-8)


def test_a_store_belongs_to_one_engine(simulator, other, decay, tmp_path):
    for first, second in ((simulator, other), (other, simulator)):
        first.run(decay, SHORT, store=tmp_path / first.engine)
        with pytest.raises(ValueError, match="belongs to a different engine"):
            second.run(decay, SHORT, store=tmp_path / first.engine)


def test_ctrl_c_ends_a_flagged_scan_and_spoils_no_later_run(other, decay):
    before = other.simulate(decay, SHORT).values
    scan = Scan(SHORT, Dimension("k", values={"k": np.linspace(0, 1, 100_000)}))
    timer = threading.Timer(0.3, interrupt_main)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        other.run(decay, scan, on_error="flag")
    assert np.array_equal(other.simulate(decay, SHORT).values, before)
