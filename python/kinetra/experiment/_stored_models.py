"""Copies of the models of an experiment, from which its tasks can run again."""

import gzip
import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from kinetra._files import replacing
from kinetra._quantities import from_pair
from kinetra.experiment._encoding import restore_pair, store_pair, verified
from kinetra.model import Model
from kinetra.model._source import SbmlText
from kinetra.simulator import Simulator

_BLOCKS = {"p", "div", "li", "tr", "br", "pre", "h1", "h2", "h3", "h4", "h5", "h6"}


def store_model(model: Model, folder: Path) -> dict[str, Any]:
    """Copy its files into `folder`, and describe it. The files keep their places relative to each other."""
    source = model._source
    if isinstance(source, SbmlText):
        files = {"model.xml": source.contents()[0]}
    else:
        contents = {
            Path(os.path.normpath(path)): it for path, it in [(source.path, source.content), *source.included]
        }
        root = os.path.commonpath([path.parent for path in contents])
        files = {path.relative_to(root).as_posix(): content for path, content in contents.items()}
    hashes = [hashlib.sha256(content).hexdigest() for content in files.values()]
    whole = hashlib.sha256("".join(hashes).encode()).hexdigest() if len(hashes) > 1 else hashes[0]
    names = [f"models/{whole[:12]}/{name}" for name in files]
    for name, content in zip(names, files.values(), strict=True):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(folder / name) as draft:
            draft.write_bytes(content)
    return {
        "sbml_id": model.id,
        "name": model.name,
        "file": names[0],
        "sha256": hashes[0],
        "included": [{"file": name, "sha256": it} for name, it in zip(names[1:], hashes[1:], strict=True)],
        "changes": {target: store_pair(value) for target, value in model._native.changes},
        "selections": list(model.selections),
    }


def restore_model(stored: Mapping[str, Any], folder: Path) -> Model:
    """Load what `store_model` has described."""
    path, *_ = (verified(part, folder) for part in [stored, *stored["included"]])
    changes = {target: from_pair(restore_pair(value)) for target, value in stored["changes"].items()}
    return Simulator().load(path, changes=changes, selections=stored["selections"])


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
