import numpy as np
import pandas as pd
import pytest
import xarray as xr

from kinetra import Change, Dimension, Formula, KinetraWarning, Q, Scan, Simulation, Simulator
from kinetra.comparison.diff import DataSetsComparison
from sbml import DECAY

GRID = Simulation(end=4, steps=4)


def frame(**columns):
    return pd.DataFrame({"time": np.arange(len(next(iter(columns.values()))))} | columns)


def dataset(unit, **columns):
    ds = frame(**columns).set_index("time").to_xarray()
    return ds.assign_attrs(units=dict.fromkeys(columns, unit))


def compare(*data_sets, **options):
    return DataSetsComparison(dict(zip("abc", data_sets, strict=False)), **options)


def run(simulation=GRID, *observables, **settings):
    return Simulator(absolute_tolerance=1e-16, **settings).run(DECAY, simulation, observables or None)


class TestVerdict:
    def test_the_tables_hold_each_difference(self):
        comparison = compare(frame(y=[1, 1], x=[1, 3]), frame(x=[1, 5], y=[1, 1]), tol_abs=0.5, tol_rel=0.1)
        assert comparison.columns == list(comparison.diff.columns) == ["time", "x", "y"]
        assert comparison.diff["x"].tolist() == [0, -2]
        assert comparison.diff_abs["x"].tolist() == [0, 2]
        assert comparison.diff_rel.max().tolist() == [0, 0.5, 0]
        assert comparison.diff_tol["x"].tolist() == pytest.approx([-0.6, 1.2])
        assert comparison.diff_tol_bool.sum().tolist() == [0, 1, 0]
        assert comparison.is_equal() is False

    @pytest.mark.parametrize("scale", [1e-20, 1e-4, 1e20])
    def test_the_defaults_follow_the_size_of_a_column(self, scale):
        x = scale * np.array([0, 1, 0.5])
        assert not compare(frame(x=x, k=[1, 1, 1]), frame(x=1.001 * x, k=[1, 1, 1])).is_equal()
        assert compare(frame(x=x), frame(x=x + 1e-7 * scale)).is_equal()

    def test_two_doses_differ_and_two_methods_agree(self, public_data):
        def tablet(mg, method):
            change = Change(0, {"PODOSE_hctz": Q(mg, "mg")})
            simulation = Simulation(time_unit="hr", end=24, steps=48, changes=[change])
            return Simulator(method=method).run(public_data / "models" / "hctz_body_flat.xml", simulation).ds

        assert compare(tablet(25, "bdf"), tablet(25, "rosenbrock")).is_equal()
        assert not compare(tablet(25, "bdf")[["[Cve_hctz]"]], tablet(30, "bdf")[["[Cve_hctz]"]]).is_equal()

    def test_tolerances_can_be_set_later_by_column_and_on_the_class(self, monkeypatch):
        comparison = compare(dataset("mg", x=[1, 2]), dataset("mg", x=[1, 2.1]))
        for tolerance, is_equal in [(0.2, True), ({"x": Q(50, "µg")}, False), ({"x": Q(1e-3, "g")}, True)]:
            comparison.tol_abs = tolerance
            assert comparison.is_equal() == is_equal
        monkeypatch.setattr(DataSetsComparison, "tol_rel", 0.1)
        assert compare(frame(x=[1]), frame(x=[1.05])).is_equal()

    def test_a_third_data_set_counts(self):
        comparison = compare(frame(x=[1, 1]), frame(x=[1, 1]), frame(x=[1, 3]))
        assert (comparison.is_equal(), comparison.diff["x"].tolist()) == (False, [0, -2])
        assert str(comparison).split()[-4:] == ["c", "1", "|", "3"]

    @pytest.mark.parametrize("a", [np.nan, np.inf, -np.inf, 1.0])
    @pytest.mark.parametrize("b", [np.nan, np.inf, -np.inf, 0.0])
    def test_what_is_not_finite_equals_only_itself(self, a, b):
        comparison = compare(frame(x=[a, 1]), frame(x=[b, 1]))
        assert comparison.is_equal() == (str(a) == str(b)) == (comparison.diff_rel["x"][0] == 0)
        assert comparison.plot_diff().axes

    def test_an_infinity_does_not_widen_the_tolerance(self):
        assert not compare(frame(x=[np.inf, 1]), frame(x=[np.inf, 2])).is_equal()


class TestResidue:
    @pytest.mark.parametrize("others", [{}, {"y": [1, 2]}])
    def test_beside_zero_it_is_no_difference(self, others):
        comparison = compare(frame(x=[0, 0], **others), frame(x=[1e-19, -2e-16], **others))
        assert (comparison.is_equal(), comparison.diff_rel["x"].max()) == (True, 0)
        assert "rounding residue, taken for 0: x" in str(comparison)

    def test_in_both_it_is_none_beside_larger_columns_of_its_unit(self):
        assert compare(dataset("mg", x=[1e-17], y=[1]), dataset("mg", x=[-3e-18], y=[1])).is_equal()

    def test_a_tiny_column_among_tiny_ones_is_real(self):
        assert not compare(dataset("mol", x=[0], y=[1e-19]), dataset("mol", x=[1e-20], y=[1e-19])).is_equal()

    def test_a_given_tolerance_holds_as_it_is(self):
        assert not compare(frame(x=[0]), frame(x=[1e-19]), tol_abs=0).is_equal()


class TestInputs:
    def test_every_kind_of_result_compares_with_every_other(self):
        simulation = GRID.replace(changes=[Change(2, {"k": 1})])
        result = run(simulation)
        kinds = [result, result.ds, result.ds.to_dataframe(), Simulator().simulate(DECAY, simulation)]
        comparison = DataSetsComparison(dict(enumerate(kinds)))
        assert (comparison.is_equal(), comparison.diff.shape) == (True, (6, 1 + len(result.variables)))

    def test_units_are_converted(self):
        minutes = pd.DataFrame({"time (min)": [0, 60], "x (mg)": [1, 2]})
        hours = pd.DataFrame({"time (hr)": [0, 1], "x (µg)": [1000, 2500]})
        assert compare(minutes, hours).diff["x"].tolist() == pytest.approx([0, -0.5])

    def test_other_names_are_matched_by_position(self):
        a, b = frame(x=[1, 2], y=[5, 6]), frame(X=[10, 20])
        assert compare(a, b, selections={"a": ["x"], "b": ["X"]}, factors={"b": [0.1]}).is_equal()

    def test_a_missing_column_is_reported_unless_it_is_filtered(self):
        a, b = frame(x=[1], y=[2]), frame(x=[1], note=["text"])
        with pytest.warns(KinetraWarning, match="`b` lacks y"):
            assert "not compared: `b` lacks y" in str(compare(a, b))
        assert compare(a, b, columns_filter=lambda name: name != "y").columns == ["time", "x"]

    def test_rows_without_a_time(self):
        assert "row 1" in str(compare({"x": [1, 2]}, {"x": [1, 3]}, time_column=False))

    @pytest.mark.parametrize(
        ("b", "options", "message"),
        [
            (frame(x=[1, 2, 3]), {}, "`b`: it has 3 rows, and `a` has 2; give the simulations the same"),
            ({"time": [0, 2], "x": [1, 2]}, {}, "row 1 is at the time 2, and that of `a` at 1"),
            ({"x": [1, 2]}, {}, "`b` has no column `time`"),
            (frame(y=[1, 2]), {}, "no column is left to compare: `a` has"),
            (frame(x=[]), {}, "`b`: it has no numbers"),
            (dataset("l", x=[1, 2]), {}, "`b`: `x` is in l, not in mg"),
            (xr.concat([dataset("mg", x=[1, 2])] * 2, "dose"), {}, "scans `dose`, and `a` scans nothing"),
            ([1, 2], {}, "`b`: expected a result"),
            (frame(x=[1, 2]), {"tol_rel": np.nan}, "tol_rel must be finite"),
            (frame(x=[1, 2]), {"tol_abs": {"xx": 1}}, "did you mean `x`"),
            (frame(x=[1, 2]), {"selections": {"a": ["x"]}}, "the columns of every data set"),
        ],
    )
    def test_what_cannot_be_compared(self, b, options, message):
        with pytest.raises(ValueError, match=message):
            compare(dataset("mg", x=[1, 2]), b, **options)

    def test_one_data_set_is_too_few(self):
        with pytest.raises(ValueError, match="at least two"):
            compare(frame(x=[1]))


class TestScans:
    DIMENSIONS = (Dimension("start", values={"S": [1e-9, 1]}), Dimension("rate", values={"k": [1, 2, 3]}))

    def test_each_run_has_its_own_scale_in_any_order_of_dimensions(self):
        ds = run(Scan(GRID, self.DIMENSIONS)).ds[["S"]]
        other = ds.copy(deep=True)
        other["S"][0, 2, 0] *= 2
        comparison = compare(ds, other.transpose("time", "rate", "start"))
        assert comparison.diff.index[comparison.diff_tol_bool["S"]].tolist() == [(0, 2, 0)]
        assert "start=0, rate=2" in str(comparison)

    def test_other_points_are_refused(self):
        result = run(Scan(GRID, self.DIMENSIONS))
        with pytest.raises(ValueError, match="points along `rate` are 2, 1, 0, and those of `a` are 0, 1, 2"):
            compare(result, result.isel(rate=[2, 1, 0]))

    def test_padded_runs_and_scalars(self):
        scan = Scan(Simulation(end=4), self.DIMENSIONS)
        assert compare(run(scan), run(scan)).is_equal()
        peak = Formula("peak", "max(S)")
        assert compare(run(scan, peak), run(scan, peak, method="bdf")).diff.shape == (6, 1)


class TestReport:
    @pytest.fixture
    def comparison(self):
        results = [
            run(GRID.replace(changes=[Change(2, {"k": k})])).ds[["S", "k", "cell"]] for k in (0.1, 0.2)
        ]
        return compare(*results)

    def test_it_says_how_much_when_and_since_when(self, comparison):
        assert comparison.report_str().splitlines() == [
            "a | b: different in 2 of 3 columns",
            "column  of peak  difference  unit   at      differs from  values",
            "k       0.5      0.1         1/min  2+ min  2+ min        0.1 | 0.2",
            "S       0.12     1.22        mmol   4 min   3 min         6.70320046 | 5.48811636",
        ]
        assert comparison.report_str(limit=1).endswith("and 1 more that differ")

    def test_the_plot_has_a_row_for_each_column_that_differs(self, comparison, capsys):
        figure = comparison.report()
        assert capsys.readouterr().out == f"{comparison}\n"
        assert [ax.get_title("left") for ax in figure.axes[::2]] == ["k", "S"]
        assert figure.axes[3].get_ylabel() == "difference [mmol]"

    def test_labels_stay_text(self):
        DataSetsComparison({r"$\nope$": frame(x=[0]), "_b": frame(x=[0])}).plot_diff().canvas.draw()
