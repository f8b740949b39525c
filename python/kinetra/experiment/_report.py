"""The page of an experiment."""

from __future__ import annotations

import base64
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kinetra._core import Markup
from kinetra._messages import counted
from kinetra._quantities import show, show_values, to_pair
from kinetra.experiment._notes import notes_of
from kinetra.experiment._page import Cell, date_of, paragraphs, table
from kinetra.experiment._record import RECORD
from kinetra.experiment._steps import DOTS_PER_INCH
from kinetra.result._layout import POINT, TIME
from kinetra.simulation import Scan, Simulation

if TYPE_CHECKING:
    from kinetra.experiment._data_set import DataSet
    from kinetra.experiment._study import Study

_Record = Mapping[str, Any]
_PIXELS_PER_INCH = 100
_WIDTH_IN_PNG = slice(16, 20)
_MOST_CHANGES = 12


def report_of(record: _Record, study: Study, folder: Path) -> str:
    """It holds its figures, and links to the other files."""
    origin = record["provenance"]
    sections = {
        "Summary": _summary(record, study),
        "Figures": _figures(record, study, folder),
        "Tasks": _tasks(record),
        "Simulations": _simulations(study),
        "Data": _data(study),
        "Models": _models(record, study),
        "Engine and settings": _settings(origin),
    }
    subtitle = f"A simulation experiment, run with the engine {origin['engine']} on {date_of(origin)}"
    return Markup.page(study.id, subtitle, [(heading, list(parts)) for heading, parts in sections.items()])


def _summary(record: _Record, study: Study) -> Iterator[Cell]:
    yield from map(Markup.paragraph, paragraphs(study.description))
    results = sum(task["result"] is not None for task in record["tasks"].values())
    done = {"tasks": results, "figures": len(record["figures"])}
    numbers = [(kind, f"{count} of {len(study.declared.get(kind, ()))}") for kind, count in done.items()]
    yield Markup.highlights([*numbers, ("failures", str(len(study.failures)))])
    yield Markup.failures([f"{part}: {message}" for part, message in study.failures.items()])
    yield Markup.warnings(record["warnings"])


def _figures(record: _Record, study: Study, folder: Path) -> Iterator[Cell]:
    for id, figure in record["figures"].items():
        layout, png = study.figures[id], (folder / figure["files"][0]).read_bytes()
        width = int.from_bytes(png[_WIDTH_IN_PNG]) * _PIXELS_PER_INCH // DOTS_PER_INCH
        description = "; ".join(
            f"{panel.scales[1].label} over {panel.scales[0].label}" for panel in layout.panels
        )
        links: list[Cell] = [
            it for file in figure["files"] for it in (Markup.link(Path(file).suffix[1:].upper(), file), " ")
        ]
        yield Markup.heading(id)
        yield Markup.image(base64.b64encode(png).decode(), width, description, layout.caption, links)


def _tasks(record: _Record) -> Iterator[Cell]:
    rows, scalars = [], []
    for id, task in record["tasks"].items():
        result = task["result"] or {}
        sizes = result.get("sizes", {}).items()
        row: dict[str, Cell] = {
            "task": id,
            "model": task["model"] or "",
            "simulation": task["simulation"],
            "observables": ", ".join(task["observables"]),
            "size": ", ".join(f"{'rows' if dim in (TIME, POINT) else dim}: {size}" for dim, size in sizes),
            "seed": "" if result.get("seed") is None else str(result["seed"]),
            "seconds": f"{result['seconds']:.3f}" if result else "",
            "result": Markup.link("netCDF", result["file"]) if result else "failed",
        }
        rows.append(row)
        scalars += [
            {"task": id, "observable": name, "value": f"{float(it['value']):.5g}", "unit": it["unit"] or ""}
            for name, it in result.get("scalars", {}).items()
        ]
    yield table(rows, numbers=["seed", "seconds"])
    yield table(scalars, numbers=["value"])


def _simulations(study: Study) -> Iterator[Cell]:
    for id, given in study.simulations.items():
        scan = given if isinstance(given, Scan) else Scan(given)
        facts = [] if scan.simulation is None else _facts_of(scan.simulation)
        yield Markup.heading(id)
        yield Markup.facts(facts + [("scanned", f"`{dimension!r}`") for dimension in scan.dimensions])


def _facts_of(simulation: Simulation) -> list[tuple[str, str]]:
    start, end = (show(to_pair(time, "a time")) for time in (simulation.start, simulation.end))
    facts = [("time", f"{start} to {end} {simulation.time_unit or ''}")]
    if values := simulation._native.preinit_changes:
        facts.append(("before the initialization", f"`{show_values(values)}`"))
    if simulation.presimulation is not None:
        facts.append(("starts from", f"`{simulation.presimulation!r}`"))
    changes = simulation.changes
    facts += [("during the run", f"`{change!r}`") for change in changes[:_MOST_CHANGES]]
    if len(changes) > _MOST_CHANGES:
        facts.append(("during the run", f"{len(changes) - _MOST_CHANGES} more, which {RECORD} lists"))
    return facts


def _data(study: Study) -> Iterator[Cell]:
    for id, data in study.datasets.items():
        source = f" from {data._file['name']}" if data._file else ""
        yield Markup.heading(id)
        yield Markup.note(f"{counted(len(data), 'row')}{source}. {data._description}")
        yield _cells(data)


def _cells(data: DataSet) -> Markup:
    columns = []
    for name, cells in data._table.items():
        texts = [
            "" if is_empty else f"{cell:.7g}" if isinstance(cell, float) else str(cell)
            for cell, is_empty in zip(cells, cells.isna(), strict=True)
        ]
        unit = data._units.get(str(name))
        columns.append((f"{name} ({unit})" if unit else str(name), cells.dtype.kind in "iuf", texts))
    return Markup.table(str(data._table.index.name), [str(row) for row in data._table.index], columns)


def _models(record: _Record, study: Study) -> Iterator[Cell]:
    for id, model in study.models.items():
        stored = record["models"][id]
        facts = {
            "name": model.name,
            "id in the SBML": model.id and f"`{model.id}`",
            # Not a link, since a browser would run the scripts in its notes.
            "copy": f"`{stored['file']}`",
            "SHA-256": f"`{stored['sha256']}`",
            "changes": model._native.changes and f"`{show_values(model._native.changes)}`",
        }
        yield Markup.heading(id)
        yield Markup.facts([(name, value) for name, value in facts.items() if value])
        yield from map(Markup.note, notes_of(model))


def _settings(origin: _Record) -> Iterator[Cell]:
    libraries = ", ".join(f"{name} {version}" for name, version in origin["versions"].items())
    facts = [
        ("engine", f"{origin['engine']} {origin['engine_version']}"),
        ("integrator", origin["integrator"]),
    ]
    facts += [(name.replace("_", " "), str(value)) for name, value in origin["settings"].items()]
    facts += [] if origin["seed"] is None else [("seed", str(origin["seed"]))]
    yield Markup.facts([*facts, ("versions", libraries), ("platform", origin["platform"])])
    yield Markup.link(RECORD, RECORD)
