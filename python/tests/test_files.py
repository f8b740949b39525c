import pytest

from kinetra import ScanResult, Simulation
from kinetra._files import replacing


def test_a_failed_write_keeps_the_old_file_and_leaves_no_draft(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("old")

    def write_half():
        with replacing(path) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


def test_the_permissions_of_the_old_file_stay(tmp_path):
    path = tmp_path / "private.txt"
    path.touch(mode=0o600)
    mode = path.stat().st_mode
    with replacing(path) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode) == ("new", mode)


def test_a_missing_folder_is_named(tmp_path):
    with (
        pytest.raises(FileNotFoundError, match=r"folder does not exist.*absent"),
        replacing(tmp_path / "absent/x"),
    ):
        pass


def test_every_reader_and_writer_knows_the_home_folder(tmp_path, monkeypatch, simulator, decay):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    simulation = Simulation(end=1, steps=1)
    result = simulator.run(decay, simulation)
    simulation.to_json("~/run.json")
    result.to_netcdf("~/run.nc")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["run.json", "run.nc"]
    assert Simulation.from_json("~/run.json") == simulation
    assert ScanResult.from_netcdf("~/run.nc").ds.identical(result.ds)


@pytest.mark.parametrize("path", [3, "", ["run.json"]])
def test_what_is_no_path_is_refused(path):
    with pytest.raises(ValueError, match="must be the path of a file"):
        Simulation(end=1).to_json(path)
