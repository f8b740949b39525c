"""What the report and the index share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from kinetra._core import Markup

Cell = Markup | str


def table(rows: Sequence[Mapping[str, Cell]], numbers: Iterable[str] = ()) -> Markup:
    """Rows with the same headings, of which the first names the row. An empty column is left out."""
    if not rows:
        return Markup([])
    first, *others = rows[0]
    columns = [(heading, heading in numbers, [row[heading] for row in rows]) for heading in others]
    return Markup.table(first, [row[first] for row in rows], columns)


def paragraphs(text: str) -> list[str]:
    """The parts between empty lines."""
    return [" ".join(part.split()) for part in text.split("\n\n") if part.strip()]


def date_of(provenance: Mapping[str, Any]) -> str:
    """When an experiment ran."""
    return str(provenance.get("created", "")).replace("T", " ").replace("+00:00", " UTC")
