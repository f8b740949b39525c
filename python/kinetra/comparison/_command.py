"""`kinetra compare`, after the command line has read its flags."""

import sys
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from kinetra._files import replacing
from kinetra.comparison._table import Table, table_of
from kinetra.comparison.diff import DataSetsComparison
from kinetra.model import AbsoluteTolerance, Model
from kinetra.simulation import Simulation
from kinetra.simulator import Simulator
from kinetra.simulator._engine import ENGINES, NATIVE


def compare_engines(
    *,
    model: Path,
    simulation: str,
    selections: Sequence[str],
    units: Mapping[str, str],
    engines: Sequence[str],
    settings: dict[str, Any],
    native_settings: Mapping[str, Any],
    tol_abs: float | None,
    tol_rel: float | None,
    is_full: bool,
    plot: Path | None,
) -> tuple[bool, bool]:
    """Print how each engine differs from the first. Without `engines`, these are all that are installed.

    Returns:
        Whether any differs, and whether all could be compared.
    """
    settings["absolute_tolerance"] = AbsoluteTolerance(*settings["absolute_tolerance"])
    with warnings.catch_warnings(action="ignore"):  # The command line has shown them.
        loaded = Simulator().load(model, selections=selections)
    definition = Simulation.from_json(simulation)

    tables: dict[str, Table] = {}
    is_complete = True
    for engine in engines or ENGINES:
        try:
            own = native_settings if engine == NATIVE else {}
            tables[engine] = _run(engine, loaded, definition, {**settings, **own}).in_units(units)
        except (ImportError, ValueError, RuntimeError) as error:
            is_optional = isinstance(error, ImportError) and not engines
            is_complete &= is_optional
            _tell("warning" if is_optional else "error", f"{engine} is not compared: {error}")
    if len(tables) < 2:
        _tell("error", "fewer than two engines ran, so there is nothing to compare")
        return False, False

    first, *others = tables
    pairs = [{first: tables[first], other: tables[other]} for other in others]
    comparisons = [DataSetsComparison(pair, tol_abs=tol_abs, tol_rel=tol_rel) for pair in pairs]
    with suppress(BrokenPipeError):
        print("\n\n".join(it.report_str(limit=None if is_full else 5) for it in comparisons), flush=True)
    if plot is not None:
        _save_plot(DataSetsComparison(tables, tol_abs=tol_abs, tol_rel=tol_rel), plot)
    return not all(comparison.is_equal() for comparison in comparisons), is_complete


def _run(engine: str, model: Model, simulation: Simulation, settings: Mapping[str, Any]) -> Table:
    with warnings.catch_warnings(record=True, action="always") as caught:
        result = Simulator(engine=engine, **settings).simulate(model, simulation)
    for warning in caught or ():
        if issubclass(warning.category, UserWarning):
            _tell("warning", f"{engine}: {warning.message}")
    return table_of(result)


def _save_plot(comparison: DataSetsComparison, path: Path) -> None:
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    figure = comparison.plot_diff()
    with replacing(path) as draft:
        figure.savefig(draft, format=path.suffix[1:].lower())
    plt.close(figure)


def _tell(kind: str, message: str) -> None:
    print(f"{kind}: {message}", file=sys.stderr)
