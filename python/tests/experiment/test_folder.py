import json
from xml.etree import ElementTree

import pytest

from experiments import experiment, files_in, overlay, run_here
from kinetra import KinetraWarning, Simulation
from kinetra.experiment import ExperimentResult, Plot

RUN = Simulation(end=1, steps=1)
PAGES = {"index.html", "Decay/experiment.json", "Decay/report.html"}


def test_a_rerun_removes_what_is_stale_and_keeps_what_is_the_users(tmp_path):
    run_here(experiment(simulations={"run": RUN, "old": RUN}, figures={"a": overlay()}), tmp_path)
    theirs = {"notes.txt", "Decay/results/mine.nc", "Decay/figures/a.svg"}
    for name in theirs:
        (tmp_path / name).write_text("mine")
    (tmp_path / ".kinetra-drafts-killed").mkdir()
    (tmp_path / ".kinetra-drafts-killed/half.nc").touch()
    run_here(experiment(), tmp_path)
    assert files_in(tmp_path) == PAGES | theirs | {"Decay/results/run.nc"}


@pytest.mark.parametrize("name", ["index.html", "Decay/report.html", "Decay/results", "Decay"])
def test_a_file_of_the_user_that_is_in_the_way_is_renamed(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.warns(KinetraWarning, match=r"is in the way; it is now \w+\.kept-1"):
        (result,) = run_here(experiment(), tmp_path)
    assert result.ok
    assert [path.read_text() for path in tmp_path.rglob("*.kept-1*")] == ["mine"]


def test_a_rerun_that_fails_leaves_no_result_of_the_run_before(tmp_path):
    run_here(experiment(), tmp_path)
    with pytest.warns(KinetraWarning):
        run_here(experiment(models={"decay": "<sbml"}), tmp_path)
    assert files_in(tmp_path) == PAGES
    assert not (tmp_path / "Decay/models").exists()


def test_other_experiments_stay_and_are_listed_as_earlier(tmp_path):
    run_here(experiment("First"), tmp_path)
    run_here(experiment("Second"), tmp_path)
    latest, _, earlier = (tmp_path / "index.html").read_text("utf-8").partition("<h2>From earlier runs")
    assert ("First" in latest, "First" in earlier, "Second" in earlier) == (False, True, False)
    assert ExperimentResult.from_json(tmp_path / "First").results["run"].variables


def test_a_ledger_removes_nothing_outside_its_folder(tmp_path):
    run_here(experiment(), tmp_path / "out")
    ledger = tmp_path / "out/.kinetra-files.json"
    stored = json.loads(ledger.read_text())
    (tmp_path / "copy.html").write_bytes((tmp_path / "out/index.html").read_bytes())
    stored["sha256"]["../copy.html"] = stored["sha256"]["index.html"]
    ledger.write_text(json.dumps(stored))
    run_here(experiment(), tmp_path / "out")
    assert (tmp_path / "copy.html").exists()


def test_two_runs_do_not_share_a_folder(tmp_path):
    with pytest.raises(RuntimeError, match="another run is writing to"):
        run_here(experiment(), tmp_path, progress=lambda *_: run_here(experiment(), tmp_path))


def test_any_id_becomes_a_file_of_its_own_inside_the_folder(tmp_path):
    ids = ["../up", "/root", "a", "A", "a b", "a_b", "nul", ".", "µ" * 300, "-rf"]
    (result,) = run_here(experiment("../..", simulations=dict.fromkeys(ids, RUN)), tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    names = {path.name.lower() for path in (result.path / "results").iterdir()}
    assert len(names) == len(ids)
    assert "nul.nc" not in names
    assert all(result.results[id].variables for id in ids)


def test_figures_are_sound_files_that_a_rerun_does_not_change(tmp_path):
    plot = Plot(title="$\\oops{$ --> \x01").add_data(task="run", yid="[S]", label="$^$")

    def contents():
        (result,) = run_here(experiment(figures={"a": plot}), tmp_path, figure_formats=["svg", "pdf"])
        return [path.read_bytes() for path in result.figures["a"]]

    png, svg, pdf = contents()
    assert (png[1:4], ElementTree.fromstring(svg).tag[-3:], pdf[1:4]) == (b"PNG", "svg", b"PDF")
    assert contents() == [png, svg, pdf]
