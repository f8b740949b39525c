"""The notes of a model, for a report."""

import gzip
from contextlib import suppress
from xml.etree import ElementTree

from kinetra.model import Model

_BLOCKS = {"p", "div", "li", "tr", "br", "pre", "h1", "h2", "h3", "h4", "h5", "h6"}


def notes_of(model: Model) -> list[str]:
    """The paragraphs of its notes, as plain text; none for a model in an archive."""
    content = model._source.contents()[0]
    with suppress(ElementTree.ParseError, ValueError, LookupError, OSError):
        root = ElementTree.fromstring(gzip.decompress(content) if content[:2] == b"\x1f\x8b" else content)
        for notes in root.iterfind("{*}model/{*}notes"):
            for element in notes.iter():
                name = element.tag.rpartition("}")[2]
                if name in ("script", "style"):
                    element.text = ""
                elif name in _BLOCKS:
                    element.text, element.tail = f"\0{element.text or ''}", f"\0{element.tail or ''}"
            return [
                text for part in "".join(notes.itertext()).split("\0") if (text := " ".join(part.split()))
            ]
    return []
