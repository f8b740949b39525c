import inspect
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import kinetra
from api_reference import public_modules
from kinetra.resources import OSCILLATOR_SBML, PBPK_SBML

SCRIPT = [Path(sysconfig.get_path("scripts"), "kinetra")]
MODULE = [sys.executable, "-m", "kinetra"]


def output_of(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.strip()


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("pass", ""),
        ("kinetra.Simulation(end=1, time_unit='hr', changes=[kinetra.Change(0, {'x': 1})]).to_json()", ""),
        ("repr(kinetra.Simulator().run(kinetra.resources.PBPK_SBML, kinetra.Simulation(end=1)))", "numpy"),
        ("kinetra.OptimizationProblem.from_petab(kinetra.resources.PBPK_PETAB).evaluate()", "numpy"),
        ("kinetra.Q(1, 'mg')", "numpy pint"),
    ],
)
def test_libraries_are_imported_only_when_used(code, expected):
    heavy = ["numpy", "pint", "xarray", "pandas", "matplotlib", "scipy.special", "SALib"]
    assert (
        output_of(f"import kinetra, sys; {code}; print(*(m for m in {heavy} if m in sys.modules))")
        == expected
    )


def test_quantities_of_a_result_plot_whenever_matplotlib_is_imported():
    code = """
import kinetra
res = kinetra.Simulator().run(kinetra.resources.PBPK_SBML, kinetra.Simulation(end=1))
time = res.q["time"].to("min")
from matplotlib.figure import Figure
ax = Figure().add_subplot()
ax.plot(time, time)
print(ax.xaxis.get_units())
"""
    assert output_of(code) == "minute"


def test_every_public_name_exists_and_no_other():
    assert all(hasattr(kinetra, name) and name in dir(kinetra) for name in kinetra.__all__)
    with pytest.raises(AttributeError, match="no attribute 'Simulater'"):
        _ = kinetra.Simulater


@pytest.mark.parametrize("module", public_modules(), ids=lambda module: module.__name__)
def test_a_public_module_lists_what_it_offers(module):
    def is_offered(name, value):
        """A package offers all of Kinetra that it imports, and a plain module what it defines."""
        origin = getattr(value, "__module__", "") if callable(value) else ""
        is_own = origin.startswith("kinetra") if hasattr(module, "__path__") else origin == module.__name__
        is_constant = isinstance(value, Path)
        return not name.startswith("_") and not inspect.ismodule(value) and (is_own or is_constant)

    listed = {name: getattr(module, name) for name in module.__all__}
    assert {name for name, value in vars(module).items() if is_offered(name, value)} <= listed.keys()


@pytest.mark.parametrize("path", [PBPK_SBML, OSCILLATOR_SBML])
def test_the_example_models_declare_every_unit(simulator, path):
    assert None not in simulator.run(path, kinetra.Simulation(end=24)).units.values()


@pytest.mark.parametrize("command", [SCRIPT, MODULE])
def test_the_command_runs_and_reports_wrong_usage(command):
    info = subprocess.run([*command, "info", PBPK_SBML], capture_output=True, text=True, check=True)
    assert "oral_dose" in info.stdout
    wrong = subprocess.run(
        [*command, "simulate", "--no-such-flag"], capture_output=True, text=True, check=False
    )
    assert wrong.returncode == 2
    assert "--no-such-flag" in wrong.stderr


def test_amici_names_the_python_that_it_needs(monkeypatch):
    from kinetra._engines.amici.library import Amici

    monkeypatch.setattr(sys, "version_info", (3, 11, 9))
    with pytest.raises(ImportError, match=r"needs Python 3\.12.*kinetra\[amici\]"):
        Amici.version()
