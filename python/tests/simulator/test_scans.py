import io
import pickle
import signal
import sys
import threading
import time

import numpy as np
import pytest

import sbml
from kinetra import Change, Dimension, KinetraWarning, Q, Scan, ScanError, ScanResult, Simulation, Simulator
from kinetra.resources import PBPK_SBML
from scans import POLE

GRID = Simulation(end=10, steps=5)
RATES = Dimension("rate", values={"k": Q([6, 12, 18], "1/hr")})
LEVELS = Dimension("level", values={"[S]": [1, 2], "unitless": [7, 8]}, labels=["low", "high"])
ENDLESS = Scan(Simulation(end=1e9, steps=1), [Dimension("n", values={"x": [1] * 100})])


def decayed(start, k, time):
    return pytest.approx(np.multiply.outer(start, np.exp(-np.multiply.outer(k, time))), rel=1e-7)


def test_dimensions_combine_and_targets_are_coordinates(simulator, decay):
    res = simulator.run(decay, Scan(GRID, [LEVELS, RATES]), keep=["[S]", "k"])
    assert res["[S]"].dims == ("level", "rate", "time")
    assert res["[S]"].values == decayed([1, 2], [0.1, 0.2, 0.3], np.arange(0, 11, 2))
    assert set(res.ds.coords) == {"level", "rate", "time", "level.[S]", "unitless", "rate.k"}
    assert res.q["rate.k"].m_as("1/hr") == pytest.approx([6, 12, 18])
    assert res["unitless"].values.tolist() == [7, 8]


@pytest.mark.parametrize("simulation", [GRID, Simulation(end=10)])
def test_a_variable_is_what_the_dataset_holds(simulator, decay, simulation):
    quick, full = (simulator.run(decay, Scan(simulation, [LEVELS, RATES]), on_error="flag") for _ in "ab")
    for name in ["[S]", "status", "time"]:
        assert quick[name].identical(full.ds[name])
    assert quick["[S]"].sel(level="high").identical(full.ds["[S]"].sel(level="high"))
    quick["[S]"].coords["rate"].attrs["note"] = "mine"
    assert quick["[S]"].coords["rate"].attrs == {}


@pytest.mark.parametrize("n_workers", [1, 3])
@pytest.mark.parametrize("steps", [12, None])
def test_each_point_has_the_bits_of_its_single_run(n_workers, steps):
    simulator = Simulator(n_workers)
    model = simulator.load(PBPK_SBML, selections=["time", "[plasma_drug]"])
    grams = np.linspace(0.011, 0.7, 21)

    def dosed(dose):
        return Simulation(end=24, steps=steps, changes=[Change([0, 8], {"oral_dose": dose})])

    res = simulator.run(model, Scan(dosed(1), Dimension("d", values={"oral_dose": Q(grams, "g")})))
    assert res.ragged == (steps is None)
    for row, dose in zip(res["[plasma_drug]"].values, grams, strict=True):
        single = simulator.simulate(model, dosed(Q(dose, "g"))).values[:, 1]
        assert np.array_equal(row[: single.size], single)
        assert np.isnan(row[single.size :]).all()


def test_one_target_at_two_times(simulator, decay):
    first, second = (Dimension(f"at{t}", values={"[S]": [1, 2]}, at=t) for t in (2, 6))
    res = simulator.run(decay, Scan(GRID, [first, second]), time=[4, 8], keep="S")
    assert res["S"].sel(time=4).values == pytest.approx(np.array([[2, 2], [4, 4]]) * np.exp(-0.2))
    assert res["S"].sel(time=8).values == pytest.approx(np.array([[2, 4], [2, 4]]) * np.exp(-0.2))
    assert {"at2.[S]", "at6.[S]"} <= set(res.ds.coords)
    assert res.attrs["change_times"] == [2, 6]


def test_simulations_are_ragged_unless_they_share_their_times(simulator, decay):
    scan = Scan(
        None, [Dimension("run", simulations={"short": GRID.replace(end=4, steps=1), "long": GRID}), RATES]
    )
    res = simulator.run(decay, scan)
    assert res["time"].dims == ("run", "rate", "_point")
    np.testing.assert_array_equal(res["time"].sel(run="short", rate=0), [0, 4, *[np.nan] * 4])
    assert simulator.run(decay, scan, time=[1, 3])["[S]"].values == decayed([5, 5], [0.1, 0.2, 0.3], [1, 3])


def test_models_are_converted_to_the_units_of_the_first(simulator, decay):
    in_hours = sbml.DECAY.replace('multiplier="60"', 'multiplier="3600"').replace('scale="-3"', 'scale="0"')
    variants = Dimension("variant", models=[decay, in_hours])
    simulation = Simulation(end=30, steps=3, time_unit="min", preinit_changes={"[S]": Q(5, "mM")})
    scan = Scan(simulation, [variants, Dimension("rate", values={"k": [0.1, 0.2]})])
    res = Simulator(absolute_tolerance=1e-16).run(None, scan)
    assert res["[S]"].values == decayed([5, 5], [0.1, 0.2], [0, 10, 20, 30])
    with pytest.warns(KinetraWarning, match="give the simulation a `time_unit`"):
        assert simulator.run(None, Scan(GRID, variants)).sel(variant=1)["time"].values[-1] == 600


def test_models_that_do_not_match(simulator, decay):
    def run(other, **options):
        return simulator.run(None, Scan(GRID, Dimension("m", models={"a": decay, "b": other})), **options)

    renamed = sbml.DECAY.replace("unitless", "other")
    with pytest.warns(KinetraWarning, match="lacks `unitless`, which not all models have"):
        assert "unitless" not in run(renamed)
    with pytest.raises(ValueError, match=r"m=b: .*unitless"):
        run(renamed, keep=["unitless"])
    with pytest.raises(ValueError, match="m=b: `dose` has the unit mmol, but the unit mg in the first model"):
        run(sbml.DECAY.replace('units="mg"', 'units="mmol"'))


def test_names_that_collide(simulator, decay):
    res = simulator.run(decay, Scan(GRID, Dimension("k", values={"k": [0.1, 0.2]})))
    assert res.sel(k=Q(12, "1/hr"))["value(k)"].values.tolist() == [0.2] * 6
    with pytest.raises(ValueError, match="`dose` is both a dimension and a variable"):
        simulator.run(decay, Scan(GRID, Dimension("dose", values={"k": [1]})))


def test_a_selection_that_is_listed_twice_is_returned_once(simulator):
    res = simulator.run(simulator.load(sbml.DECAY, selections=["S", "S", "time", "k"]), Scan(GRID, RATES))
    assert res.variables == ["S", "k"]
    assert res["k"].isel(time=0).values == pytest.approx([0.1, 0.2, 0.3])


@pytest.mark.parametrize("keep", ["S", "dose"])
def test_selecting_by_a_scanned_value(simulator, decay, keep):
    res = simulator.run(decay, Scan(GRID, Dimension("d", values={"dose": [30, 10, 20, 10]})), keep=keep)
    assert res.sel(dose=Q(0.02, "g"))["d"].values.tolist() == 2
    assert res.sel(dose=10)["d"].values.tolist() == [1, 3]
    assert res.sel(dose=[20, 30])["d"].values.tolist() == [2, 0]
    assert res.sel(dose=slice(15, None))["d"].values.tolist() == [0, 2]
    assert res.sel(dose=28, method="nearest")["d"].values.tolist() == 0
    with pytest.raises(KeyError, match=r"no point has .*dose = 28"):
        res.sel(dose=28)


@pytest.mark.parametrize("simulation", [GRID, Simulation(end=10)])
def test_a_scan_is_summarized_plotted_and_saved(simulator, decay, simulation, tmp_path):
    rates = Dimension("rate", values={"k": np.linspace(0.1, 0.3, 11)})._with_design({"method": "line"})
    res = simulator.run(decay, Scan(simulation, [LEVELS, rates]), keep=["[S]"], on_error="flag")
    medians = res.summary("rate", "median")["[S]"].isel(time=-1, statistic=0)
    assert medians.values == decayed([1, 2], 0.2, 10)
    assert len(res.plot().axes[0].collections) == 2
    labels = [line.get_label() for line in res.isel(rate=[0, 5]).plot().axes[0].lines]
    assert labels[1:3] == ["[S] level=low, k=0.2 1/min", "[S] level=high, k=0.1 1/min"]
    res.to_netcdf(tmp_path / "scan.nc")
    for twin in (ScanResult.from_netcdf(tmp_path / "scan.nc"), pickle.loads(pickle.dumps(res))):
        assert twin.ds.identical(res.ds)
        assert twin.attrs["designs"] == {"rate": {"method": "line"}}


def test_failed_points(simulator):
    scan = Scan(GRID, [Dimension("x0", values={"x": [1, 2]}), Dimension("rate", values={"k": [-1, 0.07, 5]})])
    with pytest.raises(ScanError, match=r"^the point x0=0 \(x = 1\), rate=2 \(k = 5\) failed: at the time"):
        simulator.run(POLE, scan)
    with pytest.warns(KinetraWarning, match="3 of 6 points failed"):
        res = simulator.run(POLE, scan, on_error="flag")
    assert res["status"].values.tolist() == [[0, 0, 1], [0, 1, 1]]
    assert (res["x"].isnull() == res["status"]).all()
    assert res.attrs["errors"][1].startswith("the point x0=1 (x = 2), rate=1 (k = 0.07) failed")


def test_a_ragged_scan_in_which_every_point_fails(simulator):
    with pytest.warns(KinetraWarning, match="2 of 2 points failed"):
        res = simulator.run(
            POLE, Scan(Simulation(end=1), Dimension("d", values={"k": [5, 6]})), on_error="flag"
        )
    np.testing.assert_array_equal(res.interpolate([0.5])["x"], [[np.nan], [np.nan]])
    with pytest.raises(ValueError, match="no point of this result has a time course"):
        res.summary()


def test_overwriting_different_doses_warns(simulator, decay):
    simulation = GRID.replace(changes=[Change(0, {"dose": 10}), Change(4, {"dose": 5})])
    with pytest.warns(KinetraWarning, match=r"`dose` replaces different values .*\(10 and 5\)"):
        simulator.run(decay, Scan(simulation, Dimension("d", values={"dose": [1]})))


@pytest.mark.parametrize("chunk_size", [None, 2])
def test_a_warning_of_many_points_is_given_once(simulator, chunk_size):
    model = sbml.model(sbml.parameter("x", 0), sbml.rate("x", 1), sbml.constraint("x < 20"))
    with pytest.warns(KinetraWarning) as caught:
        simulator.run(
            model, Scan(GRID, Dimension("d", values={"x": [0, 12, 13, 1, 15]})), chunk_size=chunk_size
        )
    (warning,) = caught
    assert str(warning.message).startswith("at the point d=1 (x = 12) and 2 more: the constraint")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"on_error": "ignore"}, '"raise" or "flag"'),
        ({"keep": []}, "one or more names"),
        ({"keep": ["[s]"]}, "`s`|`\\[s\\]`"),
        ({"progress": "yes"}, "progress must be"),
        ({"chunk_size": 0}, "at least 1"),
        ({"store": 3}, "path of a folder"),
    ],
)
def test_bad_options(simulator, decay, options, message):
    with pytest.raises(ValueError, match=message):
        simulator.run(decay, Scan(GRID, RATES), **options)


@pytest.mark.parametrize("chunk_size", [None, 100_000])
@pytest.mark.parametrize("steps", [100_000, None])
def test_a_result_too_large_for_memory_is_refused(simulator, decay, steps, chunk_size):
    scan = Scan(Simulation(end=1, steps=steps), [Dimension._replicates(id, 100_000) for id in "ab"])
    with pytest.raises(ValueError, match=r"GB of memory.*store="):
        simulator.run(decay, scan, chunk_size=chunk_size)


def test_progress_ends_at_the_total(simulator, decay):
    calls = []
    simulator.run(decay, Scan(GRID, RATES), progress=lambda *counts: calls.append(counts), chunk_size=2)
    assert calls == sorted(calls)
    assert calls[-2:] == [(2, 3), (3, 3)]


def test_an_error_in_the_progress_function_ends_the_scan(simulator):
    with pytest.raises(ZeroDivisionError):
        simulator.run(sbml.PENDULUM, ENDLESS, progress=lambda done, total: total / done)


@pytest.mark.parametrize(
    ("progress", "is_terminal", "is_long", "is_shown"),
    [
        (None, True, True, True),
        (None, True, False, False),
        (None, False, True, False),
        (True, False, False, True),
        (False, True, True, False),
    ],
)
def test_when_the_bar_shows(simulator, decay, monkeypatch, progress, is_terminal, is_long, is_shown):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr("kinetra.simulator._progress._QUIET_SECONDS", -1 if is_long else 1e9)
    simulator.run(decay, Scan(GRID, RATES), progress=progress, chunk_size=1)
    assert ("points" in stream.getvalue()) == is_shown


@pytest.mark.parametrize("n_workers", [1, 2])
def test_ctrl_c_stops_a_scan(n_workers):
    simulator = Simulator(n_workers)
    model = simulator.load(sbml.PENDULUM)
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    timer.start()
    started = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        simulator.run(model, ENDLESS)
    assert time.monotonic() - started < 5
