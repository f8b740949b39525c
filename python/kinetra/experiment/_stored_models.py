"""Copies of the models of an experiment, from which its tasks can run again."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kinetra._files import replacing
from kinetra._quantities import from_pair
from kinetra.experiment._encoding import restore_pair, store_pair, verified
from kinetra.model import Model
from kinetra.model._source import SbmlText
from kinetra.simulator import Simulator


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
