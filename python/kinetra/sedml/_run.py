"""Running a SED-ML file or a COMBINE archive."""

from __future__ import annotations

import os
from copy import copy
from typing import Literal

from kinetra import _core
from kinetra._arguments import require_choice, to_path
from kinetra._messages import warn
from kinetra.model._source import SbmlText
from kinetra.sedml._result import SedmlReport, SedmlResult
from kinetra.simulator import Simulator
from kinetra.simulator._settings import draw_seed
from kinetra.simulator._simulator import to_simulator


def run(
    path: str | os.PathLike[str],
    output_path: str | os.PathLike[str] | None = None,
    *,
    simulator: Simulator | None = None,
    plots: Literal["png", "svg"] | None = "png",
) -> SedmlResult:
    """Run a SED-ML file, or those of a COMBINE archive.

    What fails or is not supported gives a warning and an entry in `failures`, and the rest still runs.

    Args:
        path: The file. Nothing is ever fetched from a network.
        output_path: A folder. It gets `<path of the SED-ML file>/<id>.csv` for each report, and the plots.
        simulator: Its engine and its threads are used. A method, a seed or a setting that it was given
            takes the place of the file's.
        plots: The format of the plots, or `None` for no plots.
    """
    simulator = to_simulator(simulator)
    require_choice(plots, "plots", ("png", "svg", None))
    settings = copy(simulator._settings)
    fixed = sorted(settings.given)
    if settings.seed is None:
        settings.seed = draw_seed()
        settings.update({})
    else:
        fixed.append("seed")
    output = None if output_path is None else (to_path(output_path, "output_path", "a folder"), plots)
    fields = _core.run_sedml(to_path(path), settings.native, fixed, simulator.n_workers, SbmlText, output)
    for message in (*fields["warnings"], *fields["failures"]):
        warn(message)
    reports = [SedmlReport(*row) for row in fields["reports"]]
    return SedmlResult(
        reports={f"{report.file}/{report.id}": report for report in reports},
        files=tuple(fields["files"]),
        substitutions=tuple(fields["substitutions"]),
        warnings=tuple(fields["warnings"]),
        failures=tuple(fields["failures"]),
        seed=fields["seed"],
    )
