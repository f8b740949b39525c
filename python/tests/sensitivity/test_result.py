from pathlib import Path

import numpy as np
import pytest
import xarray as xr

from kinetra import Change, Dimension, Formula, Q, Scan, ScanResult, Simulation, Simulator, sensitivity
from kinetra.sensitivity import SensitivityResult
from kinetra.simulation import sampling
from kinetra.simulation.sampling import Uniform
from sbml import DECAY

SAMPLES = Path(__file__).parents[1] / "samples"
RANGES = {"k": Uniform(0.05, 0.15), "S": Uniform(9, 11)}
OBSERVABLES = [Formula("course", "[S]"), Formula("last", "at([S], 10)")]
SPEED = Dimension("speed", values={"loss.f": [1, 2]}, labels=["<slow>", "$fast$"])


def scan_over(design):
    simulation = Simulation(end=10, steps=2, changes=[Change(5, {"dose": 1})])
    return Simulator().run(DECAY, Scan(simulation, [SPEED, design]), OBSERVABLES)


@pytest.fixture(scope="module")
def local():
    return sensitivity.local(scan_over(sampling.local(["k", "S"], 1e-3, model=DECAY)))


@pytest.mark.parametrize("method", ["sobol", "fast", "morris"])
def test_scans_and_indices_survive_netcdf(method, tmp_path):
    result, analyse = scan_over(getattr(sampling, method)(RANGES, 65, seed=1)), getattr(sensitivity, method)
    result.to_netcdf(tmp_path / "scan.nc")
    analyse(ScanResult.from_netcdf(tmp_path / "scan.nc")).to_netcdf(tmp_path / "indices.nc")
    xr.testing.assert_identical(SensitivityResult.from_netcdf(tmp_path / "indices.nc").ds, analyse(result).ds)
    with pytest.raises(ValueError, match="holds no sensitivity indices"):
        SensitivityResult.from_netcdf(tmp_path / "scan.nc")


def test_a_stored_design_and_stored_indices_of_version_1_are_read():
    stored = SensitivityResult.from_netcdf(SAMPLES / "indices-1.nc")
    xr.testing.assert_allclose(
        sensitivity.morris(ScanResult.from_netcdf(SAMPLES / "design-1.nc")).ds, stored.ds
    )
    assert (stored.method, stored.unit_of("last.mu")) == ("morris", "mmol/l")


def test_units(local):
    assert local["last.normalized"].attrs["units"] == "dimensionless"
    assert Q(1, local.unit_of("last.raw", "k")) == Q(1, "mmol * min / l")
    assert Q(1, local.sel(parameter="S").unit_of("last.raw")).m_as("1/l") == 1
    with pytest.raises(ValueError, match="differs between the parameters"):
        local.unit_of("last.raw")


def test_an_index_of_all_scalars_is_joined_by_courses_at_one_time(local):
    assert local.index("normalized").sizes == {"parameter": 2, "observable": 1, "speed": 2}
    at_end = local.sel(time=Q(600, "s"), speed="$fast$").index("normalized")
    np.testing.assert_allclose(at_end, [[-2, -2], [1, 1]], atol=1e-4)


def test_the_table_has_a_row_for_each_value(local):
    table = local.to_dataframe()
    assert list(table) == ["observable", "parameter", "speed", "time", "loss.f", "normalized", "raw", "unit"]
    assert len(table) == 2 * 2 * (4 + 1)
    rows = table.query("parameter == 'k' and speed == '$fast$'")
    np.testing.assert_allclose(
        rows[["time", "normalized"]].T, [[0, 5, 5, 10, np.nan], [0, -1, -1, -2, -2]], atol=1e-4
    )


def test_reprs_show_the_table(local):
    assert repr(local).startswith("SensitivityResult(local; parameter: 2, speed: 2, time: 4; course, last)\n")
    assert "&lt;slow&gt;" in local._repr_html_()
    with pytest.raises(KeyError, match=r"did you mean `last\.normalized`"):
        local["last.normalised"]


def test_a_plot_has_lines_for_courses_and_ranked_bars_for_scalars(local):
    axes = local.plot().axes
    assert [ax.get_title("left") for ax in axes[1:3]] == ["course, speed=$fast$", "last, speed=<slow>"]
    assert axes[1].get_xlabel() == "time [min]"
    np.testing.assert_allclose(axes[1].lines[0].get_ydata(), [0, -1, -1, -2], atol=1e-4)
    assert [label.get_text() for label in axes[3].get_yticklabels()] == ["k", "S"]
    assert [bar.get_width() for bar in axes[3].patches] == pytest.approx([-2, 1], abs=1e-4)


def test_a_plot_shows_the_intervals():
    indices = sensitivity.sobol(scan_over(sampling.sobol(RANGES, 64, seed=1))).isel(speed=0)
    course, last = indices.plot().axes
    assert len(course.collections) == 2
    (left, _), (right, _) = last.collections[0].get_segments()[0]
    assert (right - left) / 2 == pytest.approx(indices["last.ST_conf"][0])


def test_the_ticks_of_small_effects_do_not_overlap():
    effects = sensitivity.morris(scan_over(sampling.morris(RANGES, 8, seed=1))).isel(speed=0)
    largest = effects["last.mu_star"].max().item()
    for index in effects.indices:
        effects.ds[f"last.{index}"] *= 1.5e-4 / largest
    figure = effects.plot("last")
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in figure.axes[0].get_xticklabels()]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(boxes)
