"""Running a SED-ML file or a COMBINE archive."""

from __future__ import annotations

import os
from copy import copy
from pathlib import Path
from typing import Literal

from kinetra import _core
from kinetra._messages import require_known, warn
from kinetra.model._source import SbmlText
from kinetra.sedml._result import Report, Result
from kinetra.simulator import Simulator
from kinetra.simulator._settings import draw_seed


def run(
    path: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    simulator: Simulator | None = None,
    plots: Literal["png", "svg"] | None = "png",
) -> Result:
    """Run a SED-ML file, or those of a COMBINE archive.

    What fails or is not supported gives a warning and an entry in `Result.failures`, and the rest still runs.

    Args:
        path: The file. Nothing is ever fetched from a network.
        out: A folder. A report goes to `<out>/<path of the SED-ML file>/<id>.csv`, and the plots beside it.
        simulator: Its engine and its threads are used. A method, a seed or a setting that it was given
            takes the place of the file's.
        plots: The format of the plots in `out`, or `None` for no plots.
    """
    simulator = Simulator() if simulator is None else simulator
    if not isinstance(simulator, Simulator):
        raise ValueError(f"simulator must be a Simulator, not {simulator!r:.80}")
    if plots is not None:
        require_known("format of plots", [plots], ("png", "svg"))
    settings = copy(simulator._settings)
    fixed = sorted(settings.given)
    if settings.seed is None:
        settings.seed = draw_seed()
        settings.update({})
    else:
        fixed.append("seed")
    output = None if out is None else (Path(out).expanduser(), plots)
    fields = _core.run_sedml(
        Path(path).expanduser(), settings.native, fixed, simulator.n_workers, SbmlText, output
    )
    for message in (*fields["warnings"], *fields["failures"]):
        warn(message)
    reports = [Report(*row) for row in fields["reports"]]
    return Result(
        reports={f"{report.file}/{report.id}": report for report in reports},
        files=tuple(fields["files"]),
        substitutions=tuple(fields["substitutions"]),
        warnings=tuple(fields["warnings"]),
        failures=tuple(fields["failures"]),
        seed=fields["seed"],
    )
