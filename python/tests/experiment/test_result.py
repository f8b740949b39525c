import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import kinetra
from experiments import experiment, run_here
from kinetra import Change, Dimension, Q, Scan, Simulation, Simulator, sampling
from kinetra.experiment import ExperimentResult, Task, run_experiments
from kinetra.resources import GENE_SBML
from sbml import DECAY

SAMPLE = Path(__file__).parents[1] / "samples" / "experiment-1"
DOSED = Simulation(end=Q(0.1, "hr"), steps=3, changes=Change(1, {"[S]": Q(2, "mM")}))


def test_what_is_stored_runs_again_with_the_same_bits_from_another_place(tmp_path):
    faster = Simulator().load(DECAY, changes={"k": Q(30, "1/hr")}, selections=["[S]"])
    scans = {
        "drawn": Scan(DOSED, sampling.lhs({"k": sampling.Uniform(0.1, 1)}, 3, seed=1)),
        "late": Scan(DOSED, Dimension("k", values={"k": Q([6, 7], "1/hr")}, at=2, labels=["a", "b"])),
        "listed": Scan(None, Dimension("case", simulations=[DOSED] * 2, models=[faster, faster])),
    }
    tasks = {id: Task(None if id == "listed" else "faster", id) for id in [*scans, "run"]}
    run_here(experiment(models={"faster": faster}, simulations=scans | {"run": DOSED}, tasks=tasks), tmp_path)

    stored = ExperimentResult.from_json(shutil.move(tmp_path / "Decay", tmp_path / "moved"))
    assert stored.simulations["run"] == DOSED
    for id in tasks:
        again = Simulator().run(stored.models["faster"], stored.simulations[id])
        assert again.ds.identical(stored.results[id].ds)


def test_the_provenance_has_what_repeats_a_stochastic_run(tmp_path):
    definition = experiment(models={"gene": GENE_SBML}, simulations={"run": Simulation(end=50, steps=50)})
    (result,) = run_experiments(
        definition, tmp_path, simulator=Simulator(1, method="ssa", maximum_num_steps=10**7)
    )
    record = json.loads((result.path / "experiment.json").read_text())
    origin = record["provenance"]
    assert (origin["engine"], origin["versions"]["kinetra"]) == ("native", kinetra.__version__)
    assert origin["settings"]["maximum_num_steps"] == 10**7
    assert record["models"]["gene"]["sha256"] == hashlib.sha256(GENE_SBML.read_bytes()).hexdigest()
    again = Simulator(
        method=origin["method"], seed=record["tasks"]["run"]["result"]["seed"], **origin["settings"]
    )
    assert again.run(result.models["gene"], result.simulations["run"]).ds.equals(result.results["run"].ds)


def test_the_files_that_a_model_includes_are_copied_with_it(tmp_path):
    comp = 'xmlns:comp="http://www.sbml.org/sbml/level3/version1/comp/version1" comp:required="true"'
    (tmp_path / "models/whole").mkdir(parents=True)
    (tmp_path / "models/part.xml").write_text(DECAY)
    (tmp_path / "models/whole/main.xml").write_text(f"""
        <sbml xmlns="http://www.sbml.org/sbml/level3/version2/core" level="3" version="2" {comp}>
        <model><comp:listOfSubmodels><comp:submodel comp:id="a" comp:modelRef="part"/></comp:listOfSubmodels>
        </model><comp:listOfExternalModelDefinitions>
        <comp:externalModelDefinition comp:id="part" comp:source="../part.xml"/>
        </comp:listOfExternalModelDefinitions></sbml>""")
    (result,) = run_here(experiment(models={"whole": tmp_path / "models/whole/main.xml"}), tmp_path / "out")
    shutil.rmtree(tmp_path / "models")
    assert result.models["whole"].loaded_value("[a__S]") == 5


def test_version_1_opens():
    stored = ExperimentResult.from_json(SAMPLE / "experiment.json")
    assert (stored.id, list(stored.failures), stored.provenance["engine"]) == (
        "Decay",
        ["task `typo`"],
        "native",
    )
    assert stored.simulations["run"] == Simulation(end=Q(10, "min"), steps=2)
    assert stored.models["decay"].changes == {"[S]": Q(4, "mmol/l")}
    expected = 4 * np.exp(-np.outer([0.1, 0.2], [0, 5, 10]))
    assert stored.results["scan"]["[S]"].values == pytest.approx(expected)
    again = Simulator().run(stored.models["decay"], stored.simulations["scan"])
    assert again["[S]"].values == pytest.approx(expected)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "format version 2, and this release reads 1"),
        ('"SimulationExperiment"', '"Simulation"', "not the JSON that a run of an experiment writes"),
        ('"tasks"', '"jobs"', "damaged at 'tasks'"),
        ('"results/scan.nc"', '"../scan.nc"', "outside its folder"),
        ('"results/scan.nc"', '"experiment.json"', "has changed since"),
    ],
)
def test_a_record_that_does_not_fit_is_refused(tmp_path, old, new, message):
    path = shutil.copytree(SAMPLE, tmp_path / "copy") / "experiment.json"
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(ValueError, match=message):
        ExperimentResult.from_json(path).results["scan"]
