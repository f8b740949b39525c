"""The work of a run, in pieces that any process can do. Each writes its files into the folder of drafts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from time import monotonic
from typing import Any

from kinetra._files import replacing
from kinetra.experiment._folder import sha256_of
from kinetra.experiment._panel import Layout
from kinetra.experiment._run import Run
from kinetra.result import ScanResult
from kinetra.result._layout import POINT, TIME
from kinetra.simulator import Simulator
from kinetra.simulator._engine import inherit_caches

DOTS_PER_INCH = 200


def simulate(run: Run, simulator: Simulator, caches: list[Path], drafts: Path, file: str) -> dict[str, Any]:
    """Run a task into a netCDF file, and return what the record says of it."""
    inherit_caches(caches)
    began = monotonic()
    result = run.run(simulator)
    seconds = monotonic() - began
    (drafts / file).parent.mkdir(exist_ok=True)
    result.to_netcdf(drafts / file)
    ds = result.ds
    return {
        "file": file,
        "sha256": sha256_of(drafts / file),
        "seed": result.attrs["seed"],
        "seconds": round(seconds, 4),
        "sizes": {str(dim): size for dim, size in ds.sizes.items()},
        "scalars": {
            name: {"value": float(ds[name]), "unit": result.units.get(name)}
            for name in result.variables
            if not ds[name].dims and name not in (TIME, POINT)
        },
    }


def render(layout: Layout, results: Mapping[str, str], drafts: Path, files: Sequence[str]) -> list[str]:
    """Draw a figure from the files of its tasks' `results`. It looks the same in every process."""
    import matplotlib.style
    from matplotlib.figure import Figure

    from kinetra.experiment._drawing import draw

    loaded = {id: ScanResult.from_netcdf(drafts / file) for id, file in results.items()}
    with matplotlib.style.context(["default", {"svg.hashsalt": "kinetra"}]):
        figure = draw(layout, loaded, Figure())
        for file in files:
            path = drafts / file
            path.parent.mkdir(exist_ok=True)
            undated = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}.get(path.suffix)
            with replacing(path) as draft:
                figure.savefig(draft, format=path.suffix[1:], dpi=DOTS_PER_INCH, metadata=undated)
    return list(files)
