"""The page over all experiments in a folder."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kinetra._core import Markup
from kinetra._files import write_text
from kinetra._messages import counted
from kinetra.experiment._folder import publish
from kinetra.experiment._page import Cell, date_of, paragraphs, table
from kinetra.experiment._record import RECORD, REPORT
from kinetra.experiment._result import ExperimentResult

_INDEX = "index.html"


def write_index(folder: Path, drafts: Path, results: Sequence[ExperimentResult]) -> list[str]:
    """List `results`, and apart from them what earlier runs have left. Returns what `publish` does."""
    earlier = []
    for path in sorted({file.parent for file in folder.glob(f"*/{RECORD}")} - {it.path for it in results}):
        with suppress(OSError, ValueError):
            earlier.append(ExperimentResult.from_json(path))
    failures = [f"{it.id}, {part}: {message}" for it in results for part, message in it.failures.items()]
    numbers = [
        ("experiments without a failure", f"{sum(it.ok for it in results)} of {len(results)}"),
        ("results", str(sum(len(it.results) for it in results))),
        ("figures", str(sum(len(it.figures) for it in results))),
    ]
    sections = [
        ("Summary", [Markup.highlights(numbers), Markup.failures(failures)]),
        ("Experiments", [_listing(results)]),
        ("From earlier runs", [_listing(earlier)]),
    ]
    drafts.mkdir()
    page = Markup.page(
        "Simulation experiments", f"{counted(len(results), 'experiment')} in the last run", sections
    )
    write_text(page, drafts / _INDEX)
    return publish(drafts, folder, last=_INDEX)


def _listing(results: Sequence[ExperimentResult]) -> Markup:
    def row(result: ExperimentResult) -> dict[str, Cell]:
        is_stored = bool(result.provenance)
        return {
            "experiment": Markup.link(result.id, f"{result.path.name}/{REPORT}") if is_stored else result.id,
            "about": next(iter(paragraphs(result._record["description"])), ""),
            "results": str(len(result.results)),
            "figures": str(len(result._record["figures"])),
            "failures": str(len(result.failures)),
            "warnings": str(len(result.warnings)),
            "engine": str(result.provenance.get("engine", "")),
            "run on": date_of(result.provenance),
        }

    return table([row(result) for result in results], numbers=["results", "figures", "failures", "warnings"])
