import numpy as np
import pandas as pd
import pytest

import sbml
from kinetra import Dimension, Formula, Scan, Simulation
from kinetra.model import LayoutEntry


def test_the_layout_is_a_table_of_records(decay):
    layout = decay.layout()
    rate = LayoutEntry("rateOf([S])", "S", False, True, "rate", "independent", "species", "mmol/l/min", None)
    assert rate in layout
    table = pd.DataFrame(layout).query("not initial and simulation_type == 'fixed' and value_type == 'value'")
    assert table["entity_type"].unique().tolist() == ["compartment", "parameter", "local parameter"]
    assert all(decay.unit_of(entry.selection) == entry.unit for entry in layout)


def test_a_particle_flux_counts_events_of_the_reaction(decay):
    assert decay.loaded_value("particleFlux(loss)") == pytest.approx(6.02214179e20, rel=1e-14)
    assert decay.unit_of("particleFlux(loss)") == "count/min"


def test_a_propensity_and_a_noise_term_have_units(decay):
    assert decay.loaded_value("propensity(loss)") == pytest.approx(6.02214179e20, rel=1e-14)
    assert decay.loaded_value("noise(S)") == pytest.approx(6.02214179e20**-0.5, rel=1e-14, abs=0)
    entries = [entry for entry in decay.layout() if "noise" in entry.value_type]
    assert [(entry.selection, entry.unit) for entry in entries] == [
        ("noise(S)", "mmol/min^0.5"),
        ("noise([S])", "mmol/l/min^0.5"),
        ("noise(loss)", "mmol/min^0.5"),
        ("particleNoise(loss)", "count/min^0.5"),
    ]


def test_each_point_of_a_scan_has_its_own_initial_values(simulator, decay):
    amounts = np.arange(1.0, 21.0)
    scan = Scan(Simulation(end=10, steps=2), [Dimension("start", values={"S": amounts})])
    left = Formula("left", "min(S / initial(S))")
    result = simulator.run(decay, scan, [left], keep=["left", "initial(rateOf(S))"])
    assert result["left"].values == pytest.approx(np.exp(-1))
    assert result["initial(rateOf(S))"].values == pytest.approx(np.outer(-0.1 * amounts, np.ones(3)))


def test_a_formula_reads_the_parts_of_an_event(simulator):
    text = sbml.model(sbml.parameter("x", 0), sbml.rate("x", 1), sbml.event("reset", "x > 2", delay=1, x=0))
    observables = [
        Formula("armed", "auc(eventTrigger(reset))"),
        Formula("overshoot", "max(eventRoot(reset.root1))"),
    ]
    result = simulator.run(text, Simulation(end=7), observables)
    assert [result[name].item() for name in ("armed", "overshoot")] == pytest.approx([2, 1])


def test_an_event_without_an_id_gets_a_name_of_its_own(simulator):
    events = [sbml.event(sid, "x > 2", x=0) for sid in (None, "event1", None)]
    layout = simulator.load(sbml.model(sbml.parameter("x", 0), *events)).layout()
    names = [entry.id for entry in layout if entry.value_type == "event trigger" and not entry.initial]
    assert names == ["event1_", "event1", "event3"]
