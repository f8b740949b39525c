"""Archives, and the folder of results."""

import subprocess
import sys

import pandas as pd
import pytest

from kinetra import KinetraWarning, sedml
from sbml import DECAY
from sedml_files import TIME, course, document, element, generator, report, source, task, write_archive

PARTS = [course(1, 4), task(), *report(time=TIME, S="S")]
STUDY = document(source(), PARTS)


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_a_report_is_a_table_under_the_path_of_its_file(tmp_path):
    entries = {"a/b/study.sedml": document(source(file="../my%20model.xml"), PARTS), "a/my model.xml": DECAY}
    result = sedml.run(write_archive(tmp_path / "x.omex", entries), tmp_path / "out")
    assert result.files == (tmp_path / "out/a/b/study.sedml/out.csv",)
    table = pd.read_csv(result.files[0])
    pd.testing.assert_frame_equal(table, result["a/b/study.sedml/out"].to_dataframe(), rtol=1e-15)
    assert list(table) == ["time", "S"]


@pytest.mark.parametrize(
    ("masters", "expected"),
    [
        ({"./a.sedml": False, "./b.sedml": True}, "b"),
        ({"a.sedml": True, "b.sedml": True, "c.sedml": None}, "ab"),
        ({"a.sedml": None, "b.sedml": False}, "ab"),
        (None, "abc"),
    ],
)
def test_masters_run_or_else_all(tmp_path, masters, expected):
    entries = {f"{name}.sedml": STUDY for name in "abc"} | {"model.xml": DECAY}
    result = sedml.run(write_archive(tmp_path / "x.omex", entries, masters))
    assert list(result.reports) == [f"{name}.sedml/out" for name in expected]
    if len(expected) > 1:
        with pytest.raises(KeyError, match="several files have a report `out`"):
            result["out"]


def test_a_broken_or_missing_file_does_not_stop_the_others(tmp_path):
    entries = {"a.sedml": STUDY[:-30], "b.sedml": STUDY, "model.xml": DECAY}
    path = write_archive(tmp_path / "x.omex", entries, dict.fromkeys(["a.sedml", "b.sedml", "c.sedml"]))
    with pytest.warns(KinetraWarning, match=r"truncated|no SED-ML at `c\.sedml`"):
        result = sedml.run(path)
    assert (list(result.reports), len(result.failures)) == (["b.sedml/out"], 2)


@pytest.mark.parametrize("name", ["../../s.sedml", "/s.sedml", "..\\s.sedml"])
def test_no_entry_is_written_outside(tmp_path, name):
    path = write_archive(tmp_path / "x.omex", {name: STUDY, "model.xml": DECAY}, {name: True})
    sedml.run(path, tmp_path / "a" / "b" / "out")
    assert files_in(tmp_path) == ["a/b/out/s.sedml/out.csv", "x.omex"]


@pytest.mark.parametrize(
    "file", ["model.xml", "../{name}/model.xml", "{path}/model.xml", "file://{path}/model.xml"]
)
def test_only_a_plain_file_reads_from_disk(tmp_path, file):
    (tmp_path / "model.xml").write_text(DECAY)
    study = document(source(file=file.format(name=tmp_path.name, path=tmp_path.as_posix())), PARTS)
    with pytest.warns(KinetraWarning, match="is not in the archive|has failed"):
        assert not sedml.run(write_archive(tmp_path / "x.omex", {"s.sedml": study})).reports
    (tmp_path / "s.sedml").write_text(study)
    assert sedml.run(tmp_path / "s.sedml").reports


@pytest.mark.parametrize("sid", ["../../up", "/root", "..", "a\\b", "x" * 300])
def test_an_id_is_never_a_path(run, tmp_path, sid):
    result = run(source(), PARTS, report(sid=sid, S="S"), output_path=tmp_path / "out", fails=True)
    assert files_in(tmp_path) == ["model.xml", "out/study.sedml/out.csv", "study.sedml"]
    assert "is no valid id" in result.failures[0]


def test_a_link_in_the_folder_is_not_followed(run, tmp_path):
    for name in ("out", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "out" / "study.sedml").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(OSError, match="it is a link"):
        run(source(), PARTS, output_path=tmp_path / "out")
    assert files_in(tmp_path / "elsewhere") == []


def test_a_zip_bomb_meets_the_limit(tmp_path):
    path = write_archive(tmp_path / "x.omex", {"s.sedml": b"<sedML>" + b" " * (256 << 20)})
    with pytest.raises(ValueError, match="larger than the limit"):
        sedml.run(path)


def test_other_files_are_told_apart(tmp_path):
    (tmp_path / "model.xml").write_text(DECAY)
    with pytest.raises(ValueError, match="run a model with `kinetra simulate`"):
        sedml.run(tmp_path / "model.xml")
    with pytest.raises(ValueError, match="holds no SED-ML file"):
        sedml.run(write_archive(tmp_path / "x.omex", {"model.xml": DECAY}))


def test_a_plot_has_its_styles_and_keeps_text_as_text(run, tmp_path):
    styles = [
        ("Styles", element("style", element("line", color="12AB34"), id="base")),
        ("Styles", element("style", element("line", type="dash"), id="dashed", baseStyle="base")),
    ]
    curve = element(
        "curve", id="c", name="&lt;script>", xDataReference="out_time", yDataReference="out_S", style="dashed"
    )
    axis = element("yAxis", type="log10", name="substrate")
    plot = "Outputs", element("plot2D", axis + element("listOfCurves", curve), id="p")
    (file,) = run(source(), PARTS, styles, plot, output_path=tmp_path / "out", plots="svg").plots
    svg = file.read_text("utf-8")
    assert all(part in svg for part in ("#12ab34", "stroke-dasharray", "&lt;script", "substrate"))
    assert "<script" not in svg


def test_the_command_carries_on_and_says_so(run, tmp_path):
    partly = report(sid="partly", S="S", lost="nothing")
    run(
        source(),
        PARTS,
        partly,
        ("Outputs", element("plot3D", id="cube")),
        generator("unused", "q"),
        fails=True,
    )
    command = [sys.executable, "-m", "kinetra", "run", "study.sedml", "--out", "out"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert done.stdout.replace("\\", "/").split() == ["out/study.sedml/out.csv", "out/study.sedml/partly.csv"]
    lacks, unsupported = done.stderr.splitlines()
    assert lacks.startswith("error: study.sedml: the report `partly` lacks `lost`: the target")
    assert "<plot3D> is not supported" in unsupported


def test_a_changed_model_finds_its_submodels_in_the_archive(tmp_path):
    comp = 'xmlns:comp="http://www.sbml.org/sbml/level3/version1/comp/version1" comp:required="true"'
    whole = f"""<sbml xmlns="http://www.sbml.org/sbml/level3/version2/core" level="3" version="2" {comp}>
      <model id="whole">
        <comp:listOfSubmodels><comp:submodel comp:id="a" comp:modelRef="part"/></comp:listOfSubmodels>
      </model>
      <comp:listOfExternalModelDefinitions>
        <comp:externalModelDefinition comp:id="part" comp:source="parts/decay.xml"/>
      </comp:listOfExternalModelDefinitions></sbml>"""
    renamed = element("changeAttribute", target="//comp:submodel/@comp:id", newValue="b")
    study = document(source(renamed), course(1, 1), task(), report(S="b__S"))
    entries = {"s.sedml": study, "model.xml": whole, "parts/decay.xml": DECAY}
    assert sedml.run(write_archive(tmp_path / "x.omex", entries))["out"]["S"] == pytest.approx([5, 4.524187])
