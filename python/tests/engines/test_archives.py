"""SED-ML on the other engines, and the public archives against roadrunner on its own."""

import re
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest

import sedml_files as sed
from archives import EDELSTEIN, STORED_ERRORS, distance, stored_report
from engines.installed import require
from kinetra import Simulator, sedml
from sbml import event, model, parameter, rate


def by_roadrunner(archive, report):
    """The data sets that are one species. Nothing of Kinetra reads the files for this."""
    require("roadrunner")
    import roadrunner

    def target_of(element):
        return re.search("'(.*)'", element.get("target"))[1]

    with zipfile.ZipFile(archive) as entries:
        by_id = {it.get("id"): it for it in ElementTree.fromstring(entries.read(report.file)).iter()}
        variables = {
            data_set.get("id"): found[0]
            for data_set in by_id[report.id].findall(".//{*}dataSet")
            if len(found := by_id[data_set.get("dataReference")].findall(".//{*}variable[@target]")) == 1
        }
        task = by_id[next(iter(variables.values())).get("taskReference")]
        source, course = by_id[task.get("modelReference")], by_id[task.get("simulationReference")]
        runner = roadrunner.RoadRunner(entries.read(source.get("source")).decode())
    for change in source.findall(".//{*}changeAttribute"):
        runner[target_of(change)] = float(change.get("newValue"))
    runner.integrator.relative_tolerance, runner.integrator.absolute_tolerance = 1e-12, 1e-16
    runner.integrator.maximum_num_steps = 10**7
    start, end, steps = (
        float(course.get(it)) for it in ("outputStartTime", "outputEndTime", "numberOfPoints")
    )
    if start:
        runner.simulate(0, start, 2)
    table = runner.simulate(start, end, int(steps) + 1, [f"[{target_of(it)}]" for it in variables.values()])
    return dict(zip(variables, np.array(table).T, strict=True))


@pytest.mark.parametrize(("name", "sid"), STORED_ERRORS)
def test_the_stored_reports_have_the_stated_errors_and_ours_less(public_data, name, sid):
    archive = public_data / "omex" / f"{name}.omex"
    report = sedml.run(archive)[sid]
    solution = by_roadrunner(archive, report)
    stored_error = distance(stored_report(archive, report), solution)
    assert stored_error == pytest.approx(STORED_ERRORS[name, sid], rel=0.05)
    assert distance(report, solution) < stored_error


def test_a_model_of_tiny_amounts_is_right_where_its_stored_report_is_not(public_data):
    archive = public_data / "omex" / f"{EDELSTEIN}.omex"
    report = sedml.run(archive)["report"]
    solution = by_roadrunner(archive, report)
    assert distance(stored_report(archive, report), solution) > 0.5
    # roadrunner itself is this far from the solution with a relative tolerance of 1e-8.
    assert distance(report, solution) < 6e-6


@pytest.mark.parametrize("engine", ["roadrunner", "copasi"])
def test_another_engine_carries_state_and_events(engine, tmp_path):
    require(engine)
    parts = [
        parameter("x", 0),
        parameter("v", 0),
        rate("x", "v"),
        event("e", "time > 0.5", delay=1, x="x + 10"),
    ]
    (tmp_path / "model.xml").write_text(model(*parts))
    scan = sed.repeated([1, 2, 3], sed.set_value("v", "i"), reset=False, concatenate=True)
    study = sed.document(sed.source(), sed.one_step(1), sed.task(), scan, sed.report("r", x="x"))
    (tmp_path / "study.sedml").write_text(study)
    result = sedml.run(tmp_path / "study.sedml", simulator=Simulator(engine=engine))
    np.testing.assert_allclose(result["out"]["x"], [1, 13, 16], rtol=1e-8)
    assert f"runs as the integrator of {engine}" in result.substitutions[0]
