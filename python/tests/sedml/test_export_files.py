"""What an export writes, warns of and refuses."""

import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest

from kinetra import (
    AbsoluteTolerance,
    Change,
    Dimension,
    Dose,
    KinetraWarning,
    PeriodicSteadyState,
    Scan,
    Simulation,
    Simulator,
    SteadyState,
    sedml,
)
from kinetra.resources import GENE_SBML, PBPK_SBML
from kinetra.simulation import sampling
from sbml import DECAY

PLAIN = Simulation(end=4, steps=4)
DOSED = PLAIN.replace(changes=[Dose("S", 1, time=0.5)])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.omex"


def elements(path, entry, tag):
    return ElementTree.fromstring(zipfile.ZipFile(path).read(entry)).findall(f".//{{*}}{tag}")


def test_new_values_of_parameters_need_no_copy(path):
    sedml.export(DECAY, PLAIN.replace(preinit_changes={"k": 0.25}), path)
    assert zipfile.ZipFile(path).namelist() == ["manifest.xml", "simulation.sedml", "model.xml"]
    assert [it.get("newValue") for it in elements(path, "simulation.sedml", "changeAttribute")] == ["0.25"]
    listed = {it.get("location"): it.get("master") for it in elements(path, "manifest.xml", "content")}
    assert listed == {".": "false", "./simulation.sedml": "true", "./model.xml": "false"}


def test_the_bytes_depend_on_the_input_alone(path):
    contents = set()
    for _ in range(2):
        sedml.export(DECAY, {"plain": PLAIN, "dosed": DOSED}, path)
        contents.add(path.read_bytes())
    assert len(contents) == 1
    assert {entry.date_time[0] for entry in zipfile.ZipFile(path).infolist()} == {1980}


def test_names_stay_text(path):
    names = ['<b a="1">&amp;</b>', "../../up", "Up", "up", "µ", "time"]
    sbml = DECAY.replace('id="example"', 'id="example" name="&lt;script&gt; &amp; &quot;"')
    sedml.export(sbml, dict.fromkeys(names, DOSED), path)
    assert [it.get("name") for it in elements(path, "simulation.sedml", "report")] == names
    assert elements(path, "model_up.xml", "model")[0].get("name") == '<script> & "'
    files = {name.lower() for name in zipfile.ZipFile(path).namelist() if "/" not in name}
    assert len(files) == 3 + len(names)
    assert len(sedml.run(path).reports) == len(names)


def test_no_two_plots_have_one_name(path):
    sedml.export(DECAY, {"": PLAIN, "example": PLAIN, None: PLAIN}, path)
    titles = [it.get("name") for it in elements(path, "simulation.sedml", "plot2D")]
    assert len(set(titles)) == len(titles) > 3


@pytest.mark.parametrize(
    ("simulation", "settings", "message"),
    [
        (Simulation(end=4), {}, "1000 equal steps"),
        (Simulation(end=4, times=[1, 2, 4]), {}, "has 4, which include the 3"),
        (PLAIN.replace(changes=[Dose("S", 1, time=1)]), {}, "only the row after it"),
        (PLAIN.replace(presimulation=SteadyState()), {}, "values of the steady state"),
        (Scan(PLAIN, [Dimension("d", values={"S": [1, 2]})]), {}, "follows the scanned `S`"),
        (PLAIN, {"absolute_tolerance": AbsoluteTolerance(ids={"S": 1e-12})}, "the smallest, 1e-12"),
        (PLAIN, {"reduced": True}, "`reduced` is left out"),
        ({"even": PLAIN, "odd": Simulation(end=4)}, {}, "^the simulation `odd`: SED-ML cannot"),
    ],
)
def test_warnings(path, simulation, settings, message):
    with pytest.warns(KinetraWarning, match=message):
        sedml.export(DECAY, simulation, path, simulator=Simulator(**settings))
    assert elements(path, "simulation.sedml", "notes")


def test_other_random_numbers_are_a_warning(path):
    scan = Scan(PLAIN, [Dimension("d", values={"protein": [0, 9]}, at=0.5), sampling.replicates(2)])
    with pytest.warns(KinetraWarning, match="other random numbers"):
        sedml.export(GENE_SBML, scan, path, simulator=Simulator(method="ssa", seed=1))


UNDER_WAY = PeriodicSteadyState([Dose("S", 1, time=1.5, duration=1, every=2)])


@pytest.mark.parametrize(
    ("simulation", "selections", "message"),
    [
        (Simulation(end=4, times=[0, 1e-6, 4]), None, "no grid of up to 100000 steps"),
        (PLAIN, ["initial(S)"], r"a term for `initial\(S\)`"),
        (PLAIN, ["rateOf(half_life)"], "no `rateOf` for what a rule"),
        (PLAIN.replace(changes=[Change(1, {"S": "initial(S)"})]), None, r"a term for `initial\(S\)`"),
        (PLAIN.replace(presimulation=UNDER_WAY), None, "infusion into `S` under way"),
        (Scan(PLAIN, [Dimension("m", models=[DECAY, DECAY])]), None, "archive of its own"),
        ({"bad": PLAIN.replace(preinit_changes={"kk": 1})}, None, "the simulation `bad`: .* no `kk`"),
        ({}, None, "nothing to export"),
        ([PLAIN], None, "a dict of them"),
        ({1: PLAIN}, None, "must be text"),
    ],
)
def test_an_error_keeps_the_old_file(path, simulator, simulation, selections, message):
    path.write_text("old")
    with pytest.raises(ValueError, match=message):
        sedml.export(simulator.load(DECAY, selections=selections), simulation, path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def test_a_model_is_not_overwritten_by_mistake(tmp_path):
    with pytest.raises(ValueError, match=r"study\.omex"):
        sedml.export(DECAY, PLAIN, tmp_path / "model.xml")


def command(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "kinetra", *map(str, arguments)], capture_output=True, text=True
    )


@pytest.mark.parametrize("verb", [["simulate"], ["scan", "--vary", "ka=0.5,2"]])
def test_the_command_line(path, verb):
    flags = "--end", "12h", "--steps", 6, "--dose", "oral_dose=100mg", "--select", "urine_drug"
    done = command(*verb, PBPK_SBML, *flags, "-o", path, "-o", "-")
    assert (done.returncode, done.stderr) == (0, "")
    table = [float(line.split(",")[-1]) for line in done.stdout.splitlines()[1:]]
    np.testing.assert_allclose(sedml.run(path)["report"]["urine_drug"].ravel(), table, rtol=1e-9)


def test_the_command_line_refuses_observables(path):
    done = command("scan", PBPK_SBML, "--end", 4, "--vary", "ka=1,2", "--observe", "top=max(GFR)", "-o", path)
    assert (done.returncode, path.exists()) == (2, False)
    assert "an archive has no observables" in done.stderr
