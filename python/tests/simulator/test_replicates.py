"""Stochastic runs as users reach them: seeds, replicates, and what works on their results."""

import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import sbml
from kinetra import (
    PK,
    Custom,
    Dimension,
    Dose,
    Formula,
    KinetraWarning,
    Scan,
    ScanResult,
    Simulation,
    Simulator,
    sensitivity,
)
from kinetra.fit import OptimizationProblem
from kinetra.resources import GENE_SBML, PBPK_PETAB
from kinetra.simulation import sampling

DAY = Simulation(end=24, steps=6)
STRENGTHS = Dimension("strength", values={"k_m": [20, 40, 40]})
each_method = pytest.mark.parametrize("method", ["ssa", "langevin"])


@pytest.fixture(scope="module")
def gene():
    return Simulator().load(GENE_SBML, selections=["mRNA", "protein"])


def cells(n, *others, simulation=DAY):
    return Scan(simulation, [*others, sampling.replicates(n)])


def protein(result):
    return result["protein"].values


@each_method
def test_a_replicate_depends_on_the_seed_and_its_index_alone(gene, method):
    simulator = Simulator(1, method=method, seed=5)
    many = protein(simulator.run(gene, cells(40, STRENGTHS)))
    assert len(np.unique(many.reshape(120, -1), axis=0)) == 120
    assert np.array_equal(protein(simulator.run(gene, cells(7, STRENGTHS))), many[:, :7])
    slowest = simulator.run(gene, Scan(DAY, [sampling.replicates(9), STRENGTHS]))
    assert np.array_equal(protein(slowest).swapaxes(0, 1), many[:, :9])
    assert np.array_equal(simulator.simulate(gene, DAY)["protein"], protein(simulator.run(gene, cells(3)))[0])
    other = protein(Simulator(method=method, seed=6).run(gene, cells(40, STRENGTHS)))
    assert len(np.unique(np.concatenate([many, other]).reshape(240, -1), axis=0)) == 240


@each_method
def test_threads_chunks_and_workers_give_the_same_bits(gene, method):
    scan = cells(20, Dimension("protocol", simulations=[DAY, DAY.replace(preinit_changes={"mRNA": 9})]))
    with ThreadPoolExecutor(2) as threads, ProcessPoolExecutor(1, get_context("spawn")) as processes:
        for options in ({"n_workers": 3}, {"executor": threads}, {"executor": processes}):
            drawn = Simulator(method=method, **options).run(gene, scan, chunk_size=7)
            again = Simulator(1, method=method, seed=drawn.attrs["seed"]).run(gene, scan)
            assert np.array_equal(protein(drawn), protein(again))


def test_a_dask_cluster_gives_the_same_bits(gene, tmp_path):
    from distributed import Client, LocalCluster

    # Without a dashboard, the scheduler still serves its health page.
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": scheduler}
    cluster = LocalCluster(n_workers=1, threads_per_worker=2, local_directory=tmp_path, **options)
    with cluster, Client(cluster) as client:
        for method in ("ssa", "langevin"):
            drawn = Simulator(method=method, executor=client).run(gene, cells(20), chunk_size=3)
            again = Simulator(1, method=method, seed=drawn.attrs["seed"]).run(gene, cells(20))
            assert np.array_equal(protein(drawn), protein(again))


@each_method
def test_each_call_draws_a_seed_that_repeats_it(gene, method):
    simulator = Simulator(method=method)
    first, second = (simulator.simulate(gene, DAY) for _ in range(2))
    assert (simulator.seed, first.attrs["method"], first.attrs["seed"]) == (None, method, first.seed)
    assert first.seed != second.seed
    assert not np.array_equal(first.values, second.values)
    assert np.array_equal(Simulator(method=method, seed=first.seed).simulate(gene, DAY).values, first.values)
    assert Simulator().simulate(gene, DAY).seed is None


def test_a_resumed_store_keeps_its_drawn_seed(gene, tmp_path):
    simulator = Simulator(method="ssa")
    first = simulator.run(gene, cells(10), store=tmp_path, chunk_size=4)
    seed, values = first.attrs["seed"], protein(first)
    max(tmp_path.glob("chunk-*")).unlink()
    resumed = simulator.run(gene, cells(10), store=tmp_path)
    assert resumed.attrs["seed"] == ScanResult.from_store(tmp_path).attrs["seed"] == seed
    assert np.array_equal(protein(resumed), values)
    with pytest.raises(ValueError, match="a different set of settings"):
        Simulator(method="ssa", seed=seed + 1).run(gene, cells(10), store=tmp_path)


def test_the_seed_survives_netcdf_and_pickling(gene, tmp_path):
    simulator = pickle.loads(pickle.dumps(Simulator(method="ssa", seed=2**64 - 1)))
    simulator.set_integrator_settings(maximum_num_steps=10**6)
    assert f"method='ssa', seed={2**64 - 1}," in repr(simulator)
    simulator.run(gene, cells(2)).to_netcdf(tmp_path / "cells.nc")
    attrs = ScanResult.from_netcdf(tmp_path / "cells.nc").attrs
    assert (attrs["method"], attrs["seed"]) == ("ssa", 2**64 - 1)


def test_a_summary_has_the_moments_of_a_bursting_gene(gene):
    result = Simulator(method="ssa", seed=1).run(
        gene, cells(2000, STRENGTHS, simulation=Simulation(end=6, steps=1))
    )
    mean, sd = result.summary("replicate", ["mean", "sd"])["mRNA"].isel(time=-1).values
    rate, on, off, decay = np.array([20, 40, 40]), 0.5, 2, 2
    expected = rate / decay * on / (on + off)
    assert mean == pytest.approx(expected, rel=0.1)
    assert sd**2 / mean == pytest.approx(1 + rate * off / (on + off) / (on + off + decay), rel=0.12)


def test_an_exact_run_is_steps_to_all_that_reads_it(gene):
    simulator, scan = Simulator(method="ssa", seed=2), cells(3, simulation=Simulation(end=12))
    jumps, grid = simulator.run(gene, scan), np.linspace(0, 12, 49)
    on_grid = simulator.run(gene, scan, time=grid)
    assert np.array_equal(protein(jumps.interpolate(grid)), protein(on_grid))
    assert np.array_equal(protein(on_grid.interpolate(grid[:-1] + 0.2)), protein(on_grid)[:, :-1])
    assert np.array_equal(protein(on_grid.interpolate(grid[1:] - 1e-12)), protein(on_grid)[:, 1:])
    assert {line.get_drawstyle() for line in on_grid.plot("protein").axes[0].lines} == {"steps-post"}

    mean = on_grid.summary(statistics="mean")
    assert protein(mean.interpolate(11.875)) == pytest.approx(protein(mean)[:, -2:].mean())

    def area(time, values):
        return np.diff(time) @ values["protein"][:-1]

    observables = [
        Formula("peak", "max(protein)"),
        Formula("area", "auc(protein)"),
        Formula("noon", "at(protein, 6)"),
        Custom("by_hand", area, "item*hr", symbols=["protein"]),
    ]
    found = simulator.run(gene, scan, observables)
    assert np.array_equal(found["peak"], np.nanmax(protein(jumps), axis=1))
    assert np.array_equal(found["noon"], protein(on_grid)[:, 24])
    assert found["area"].values == pytest.approx(found["by_hand"].values, rel=1e-9)


def molecules(law, *parts):
    """`S` decays by `law`, and is counted as it is."""
    species = sbml.species("S", "cell", amount=0, only_substance=True)
    parts = (sbml.compartment("cell", 1), species, sbml.removal("loss", "S", law), *parts)
    return sbml.model(*parts, declare_units=False)


@pytest.mark.parametrize("law", ["0.2 * S", "0.04 * time * S"])
def test_pk_parameters_are_those_of_the_steps(law):
    simulator, names = (
        Simulator(method="ssa", seed=1),
        ["cmax", "tmax", "clast", "auc_last", "auc_tau", "dose"],
    )
    scan = cells(1, simulation=Simulation(end=8, changes=[Dose("S", 30, duration=1, every=4, count=2)]))
    steps = simulator.run(molecules(law), scan)
    found = simulator.run(
        molecules(law), scan, PK("pk", "S", dose="S", route="iv_infusion", parameters=names)
    )
    time, counts = (steps[name].values.ravel() for name in ("time", "S"))
    time, counts = time[time >= 4] - 4, counts[time >= 4]
    area = np.diff(time) @ counts[:-1]
    expected = [counts.max(), time[counts.argmax()], counts[-1], area, area, 30]
    assert [found[f"pk.{name}"].item() for name in names] == pytest.approx(expected, rel=1e-9)


def test_a_terminal_slope_needs_many_particles():
    simulator, pk = Simulator(method="ssa", seed=1), PK("pk", "S", parameters=["lambda_z"])

    def slope(particles):
        bolus = Simulation(end=10, changes=[Dose("S", particles)])
        return simulator.run(molecules("0.2 * S"), bolus, pk)["pk.lambda_z"].item()

    assert slope(1e6) == pytest.approx(0.2, rel=0.04)
    with pytest.warns(KinetraWarning, match="no steady decline"):
        assert np.isnan(slope(2))


def test_a_plot_pools_the_replicates_of_each_condition(gene):
    simulator, scan = Simulator(method="ssa", seed=3), cells(30, STRENGTHS)
    result = simulator.run(gene, scan)
    lines = result.plot("protein").axes[0].lines
    assert np.array_equal([line.get_ydata() for line in lines], np.median(protein(result), axis=1))

    peaks = simulator.run(gene, scan, Formula("peak", "max(protein)"))
    (dots,) = peaks.plot().axes[0].lines
    assert np.array_equal(dots.get_xydata().T, [np.repeat([20, 40, 40], 30), peaks["peak"].values.ravel()])


def test_replicates_of_a_deterministic_method_differ_in_the_order_of_events():
    events = (sbml.event(f"e{y}", "time > 1", priority=1, y=y) for y in (1, 2))
    result = Simulator().run(sbml.model(sbml.parameter("y", 0), *events), cells(20))
    assert set(result["y"].values[:, -1]) == {1, 2}


def test_a_setting_without_meaning_warns_once():
    simulator = Simulator(method="ssa", seed=1, maximum_bdf_order=2)
    model = simulator.load(GENE_SBML)
    with pytest.warns(KinetraWarning, match="the method `ssa` ignores .*: maximum_bdf_order"):
        simulator.simulate(model, DAY)
    simulator.simulate(model, DAY)


@each_method
def test_what_needs_a_deterministic_run_refuses_by_name(gene, method):
    simulator = Simulator(method=method)
    design = Scan(DAY, sampling.local(["k_m"], model=gene))
    for attempt in (
        lambda: Simulator(engine="roadrunner", method=method),
        lambda: simulator.sensitivities(gene, DAY, "k_m"),
        lambda: simulator.check_balances(gene, DAY),
        lambda: OptimizationProblem.from_petab(PBPK_PETAB).set_simulator(simulator),
        lambda: sensitivity.local(simulator.run(gene, design)),
    ):
        with pytest.raises(ValueError, match=f"method `{method}`"):
            attempt()


def test_the_mean_of_replicates_has_sensitivities(gene):
    scan = cells(1500, sampling.local(["k_m"], 0.5, model=gene), simulation=Simulation(end=4, times=[4]))
    mean = Simulator(method="ssa", seed=4).run(gene, scan).summary("replicate", "mean")
    assert sensitivity.local(mean, "mRNA")["mRNA.normalized"].item() == pytest.approx(1, abs=0.2)
