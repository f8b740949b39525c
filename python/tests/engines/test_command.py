"""`kinetra compare`."""

import sys

import pytest

from engines.installed import require
from kinetra import Simulator
from kinetra.__main__ import main
from kinetra.comparison import _command
from kinetra.resources import PBPK_SBML
from sbml import algebraic, model, parameter

TABLET = (PBPK_SBML, "--end", "24h", "--dose", "oral_dose=100mg", "--select", "[plasma_drug],urine_drug")


@pytest.fixture
def compare(monkeypatch, capsys):
    require("roadrunner", "copasi")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["kinetra", "compare", *map(str, arguments)])
        return main(), *capsys.readouterr()

    return run


def break_amici(monkeypatch, error):
    def simulator(engine="native", **settings):
        if engine == "amici":
            raise error
        return Simulator(engine=engine, **settings)

    monkeypatch.setattr(_command, "Simulator", simulator)


def test_engines_that_agree(compare, tmp_path):
    plot = tmp_path / "differences.png"
    status, out, err = compare(*TABLET, "--engines", "native,roadrunner,copasi", "--plot", plot)
    assert (status, err) == (0, "")
    verdicts = [line for line in out.splitlines() if ":" in line]
    assert verdicts == [f"native | {other}: equal in 2 columns" for other in ("roadrunner", "copasi")]
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_a_difference_is_printed_in_the_units_asked_for(compare):
    flags = ("--engines", "copasi", "--rtol", "1e-2", "--unit", "ng/ml", "--time-unit", "min")
    status, out, _ = compare(*TABLET, *flags)
    verdict, headings, *rows = out.splitlines()
    assert (status, verdict.startswith("native | copasi: different"), "differs from" in headings) == (
        3,
        True,
        True,
    )
    assert any("ng/ml" in row and " min " in row for row in rows)
    assert compare(*TABLET, *flags, "--tol-rel", "0.5", "--tol-abs", "1")[0] == 0


def test_a_refusal_is_reported(compare, tmp_path):
    path = tmp_path / "algebraic.xml"
    path.write_text(model(parameter("x", 1), algebraic("x - 2")))
    status, out, err = compare(path, "--end", "1", "--engines", "native,copasi")
    assert (status, out) == (1, "")
    assert "copasi is not compared" in err
    assert "an algebraic rule" in err


@pytest.mark.parametrize(("flags", "expected"), [((), 0), (("--engines", "amici,native,copasi"), 1)])
def test_a_missing_engine_fails_only_if_it_was_named(compare, monkeypatch, flags, expected):
    break_amici(monkeypatch, ImportError("install it"))
    status, out, err = compare(*TABLET, *flags)
    assert status == expected
    assert "native | copasi: equal" in out
    assert "amici is not compared: install it" in err


def test_ctrl_c(compare, monkeypatch):
    break_amici(monkeypatch, KeyboardInterrupt())
    assert compare(*TABLET, "--engines", "amici")[:2] == (130, "")
