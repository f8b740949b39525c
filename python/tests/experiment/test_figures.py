import numpy as np
import pytest

from experiments import LEVELS, experiment, overlay
from kinetra import Custom, Dimension, Formula, Q, Scan, Simulation
from kinetra.experiment import Axis, DataSet, Plot, Task
from sbml import model, parameter, rate

GRID = Simulation(end=10, steps=10)
RATES = Dimension("rate", values={"k": [0.3, 0.1, 0.2]})
LAST = Formula("last", "at([S], 10)")


def drawn(plot, **parts):
    return experiment(figures={"plot": plot}, **parts)().plot("plot").axes[0]


def legend_of(ax):
    return [text.get_text().replace("\n", " ") for text in ax.get_legend().get_texts()]


def edges_at(band, x):
    vertices = band.get_paths()[0].vertices
    return np.unique(vertices[np.isclose(vertices[:, 0], x), 1])


def test_curves_data_and_error_bars_are_in_the_units_of_the_axes():
    ax = drawn(overlay(Axis("t", "hr", max=Q(30, "min")), Axis("S", "mol/l")))
    time, level = ax.lines[0].get_data()
    assert level == pytest.approx(5e-3 * np.exp(-6 * time))
    assert ax.lines[-1].get_xydata()[0] == pytest.approx([1 / 60, 4.5e-3])
    assert ax.collections[0].get_segments()[0][:, 1] == pytest.approx([4.3e-3, 4.7e-3])
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_xlim()[1]) == ("t [hr]", "S [mol/l]", 0.5)


def test_axes_default_to_the_first_trace_and_the_time_unit_of_its_simulation():
    ax = drawn(overlay(), simulations={"run": Simulation(end=600, time_unit="s")})
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("time [s]", "[S] [mmol/l]")
    assert ax.lines[-1].get_xydata()[0] == pytest.approx([60, 4.5])


def test_one_label_is_one_colour_and_one_entry():
    plot = Plot().add_data(task="run", yid="[S]", label="_a")
    ax = drawn(plot.add_data(dataset="levels", yid="level", yid_se="sd", label="_a"))
    assert legend_of(ax) == ["_a (data ± se)"]
    assert ax.lines[0].get_color() == ax.lines[-1].get_color()


@pytest.mark.parametrize(
    ("band", "edges"),
    [
        ("range", lambda it: [it.min(), it.max()]),
        ("sd", lambda it: it.mean() + np.array([-1, 1]) * it.std(ddof=1)),
        ((0.25, 0.75), lambda it: np.quantile(it, [0.25, 0.75])),
    ],
)
def test_bands(band, edges):
    plot = Plot(yaxis=Axis(unit="uM")).add_data(task="run", yid="[S]", band=band)
    ax = drawn(plot, simulations={"run": Scan(GRID, RATES)})
    assert edges_at(ax.collections[0], 10) == pytest.approx(edges(5000 * np.exp([-1, -2, -3])))


def test_a_small_scan_is_a_curve_for_each_point_unless_one_is_selected():
    scan = {"run": Scan(GRID, RATES)}
    assert legend_of(drawn(Plot().add_data(task="run", yid="[S]"), simulations=scan))[0] == "run, k=0.3 1/min"
    (line,) = drawn(Plot().add_data(task="run", yid="[S]", sel={"k": 0.2}), simulations=scan).lines
    assert line.get_ydata()[-1] == pytest.approx(5 * np.exp(-2))


def test_a_scalar_over_a_scanned_target():
    tasks, plot = {"run": Task("decay", "run", LAST)}, Plot().add_data(task="run", xid="k", yid="last")
    (line,) = drawn(plot, simulations={"run": Scan(GRID, RATES)}, tasks=tasks).lines
    assert line.get_xdata() == pytest.approx([0.1, 0.2, 0.3])
    assert line.get_ydata() == pytest.approx(5 * np.exp([-1, -2, -3]))

    starts = Dimension("start", values={"[S]": [1, 2, 6]})
    plot = Plot().add_data(task="run", xid="k", yid="last", band="range")
    ax = drawn(plot, simulations={"run": Scan(GRID, [RATES, starts])}, tasks=tasks)
    assert edges_at(ax.collections[0], 0.3) == pytest.approx(np.exp(-3) * np.array([1, 6]))


def test_one_course_over_another():
    plot = Plot().add_data(task="run", xid="[S]", yid="S")
    ax = drawn(plot, simulations={"run": Scan(Simulation(end=10), RATES)})
    assert len(ax.lines) == 3
    assert ax.lines[1].get_ydata() == pytest.approx(2 * ax.lines[1].get_xdata(), nan_ok=True)


def test_a_custom_series():
    task = Task("decay", "run", Custom("twice", lambda t, it: 2 * it["[S]"], "mmol/l", symbols=["[S]"]))
    (line,) = drawn(Plot().add_data(task="run", yid="twice"), tasks={"run": task}).lines
    assert line.get_ydata()[0] == pytest.approx(10)


def test_a_logarithmic_axis_does_not_follow_a_curve_down_to_its_start_at_0():
    rising = model(parameter("x", 0), rate("x", "2 * time"))
    plot = Plot(yaxis=Axis(scale="log")).add_data(task="run", yid="x")
    simulations = {"run": Simulation(end=10, times=[0, *np.geomspace(1e-9, 10, 200)])}
    low, high = drawn(plot, models={"rising": rising}, simulations=simulations).get_ylim()
    assert 1e-4 < low < 1e-2
    assert high > 100


def test_a_model_without_units_takes_bare_data_only():
    models = {"bare": model(parameter("x", 0), rate("x", "1"), declare_units=False)}
    plot = Plot().add_data(task="run", yid="x").add_data(dataset="levels", yid="level")
    with pytest.raises(ValueError, match="`time` is in s, beside values that have no unit"):
        drawn(plot, models=models)
    bare = DataSet(LEVELS, units={"time": None, "level": None})
    assert drawn(plot, models=models, datasets={"levels": bare}).get_xlabel() == "time"
