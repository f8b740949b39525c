"""Quantities and files in the JSON of an experiment."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kinetra import _core
from kinetra._quantities import Pair
from kinetra.experiment._folder import sha256_of


def plain(value: Any) -> Any:
    """JSON holds a number that is not finite as text, which `float` reads."""
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def store_pair(pair: Pair) -> Any:
    """A number, or one with its unit, as in the JSON of a simulation."""
    value, unit = pair
    return value if unit is None else {"value": value, "unit": unit.label}


def restore_pair(stored: Any) -> Pair:
    """What `store_pair` was given."""
    if isinstance(stored, Mapping):
        return float(stored["value"]), _core.Unit.parse(stored["unit"])
    return float(stored), None


def inside(folder: Path, name: str) -> Path:
    """The file that a record names."""
    if Path(name).anchor or ".." in Path(name).parts:
        raise ValueError(f"the record in {folder} names `{name}`, which is outside its folder")
    return folder / name


def verified(stored: Mapping[str, Any], folder: Path) -> Path:
    """The `file` of an entry, if it still has its `sha256`."""
    path = inside(folder, stored["file"])
    if sha256_of(path) != stored["sha256"]:
        raise ValueError(
            f"{path} has changed since its record was written or read; open or run the experiment again"
        )
    return path
