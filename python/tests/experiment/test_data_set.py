import pandas as pd
import pytest

from experiments import experiment
from kinetra import Q
from kinetra.experiment import Axis, DataSet, Plot


def shown(data, yid="level", **options):
    """The points in minutes and mmol/l."""
    plot = Plot(Axis(unit="min"), Axis(unit="mmol/l")).add_data(dataset="data", yid=yid, **options)
    figure = experiment(datasets={"data": data}, figures={"plot": plot})().plot("plot")
    return figure.axes[0].lines[-1].get_xydata().ravel().tolist()


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "data.csv").write_bytes(text.encode(encoding))
        return tmp_path / "data.csv"

    return write


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("time (h),level (uM)\n0.5,2000\n1,NA\n2,500\n", "utf-8"),
        ("Levels, study 3\r\n\r\ntime [h];level [µM]\r\n0,5;2000\r\n2;500\r\n", "cp1252"),
        ("group\ttime\tlevel\n\th\tuM\nlow dose\t0.5\t2000\nlow dose\t2\t500\n", "utf-16"),
        ("time,time_unit,level,level_unit\n30,min,2,mM\n2,h,500,uM\n", "utf-8-sig"),
    ],
)
def test_files_as_people_save_them(file, text, encoding):
    assert shown(file(text, encoding)) == pytest.approx([30, 2, 120, 0.5])


@pytest.mark.parametrize(
    "make",
    [
        lambda: {"time": Q([0.5, 2], "hr"), "mean": Q([2000, 500], "uM")},
        lambda: pd.DataFrame({"time (h)": [0.5, 2], "mean": [2, 500], "unit": ["mM", "uM"]}),
        lambda: pd.DataFrame({"time (h)": [0.5, 2], "mean (mM)": [2, 0.5]}).set_index("time (h)"),
        lambda: DataSet({"time": [0.5, 2], "mean": [2, 0.5]}, units={"time": "h", "mean": "mM"}),
    ],
)
def test_tables_in_memory(make):
    assert shown(make(), "mean") == pytest.approx([30, 2, 120, 0.5])


def test_a_cell_must_be_a_number_only_where_it_is_read(file):
    path = file("group,time (min),level (mM)\nlow,1,BLQ\nhigh,2,3\n")
    assert shown(path, sel={"group": "high"}) == [2, 3]
    with pytest.raises(ValueError, match=r"data.csv: line 2: level \(mM\) is `BLQ`"):
        shown(path)
    with pytest.raises(ValueError, match="no row has 'mid' in `group`; there are 'low', 'high'"):
        DataSet(path).where(group="mid")


def test_an_ambiguous_number_needs_the_decimal_sign(file):
    path = file("time (min);level (mM)\n1;1,250\n")
    with pytest.raises(ValueError, match="either a fraction or thousands"):
        shown(path)
    assert shown(DataSet(path, decimal=",")) == [1, 1.25]


@pytest.mark.parametrize(
    ("source", "units", "message"),
    [
        ({"time (h)": [1]}, {"time": "min"}, "has `time` in h.*, but it is to be read in min"),
        ({"time": [1]}, {"tme": "min"}, "unknown column `tme`; did you mean `time`"),
        ({"time (h)": [1], "time (s)": [1]}, None, "two columns `time`"),
        ({"time": []}, None, "no rows"),
        ([1, 2], None, "a data set is a path, a DataFrame or a dict"),
    ],
)
def test_bad_tables(source, units, message):
    with pytest.raises(ValueError, match=message):
        DataSet(source, units=units)


def test_a_negative_error_is_refused():
    with pytest.raises(ValueError, match="`sd` in row 1 is -1; an error must be"):
        shown({"time (min)": [1, 2], "level (mM)": [1, 2], "sd": [1, -1]}, yid_sd="sd")
