"""Arguments that are no numbers: lists, names, choices and paths. `role` names one in its error."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

_T = TypeVar("_T")


def to_list(given: object) -> list[Any]:
    """The items of a collection, or else `given` alone. A text or a dict is one thing."""
    is_many = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    return list(given) if is_many else [given]  # type: ignore[call-overload]


def to_list_of(kind: type[_T], given: object, expected: str) -> list[_T]:
    """One `kind` or many. `expected` describes one, with an example."""
    items = to_list(given)
    for item in items:
        if not isinstance(item, kind):
            raise ValueError(f"expected {expected}, not {item!r:.80}")
    return items


def to_names(given: object, role: str, *, once: bool = True) -> list[str]:
    """One name or many, by default each once. Those of a dict are its keys."""
    names = list(given) if isinstance(given, Mapping) else to_list(given)
    if not all(isinstance(name, str) for name in names):
        raise ValueError(f"{role} must be a name or a list of names, not {given!r:.80}")
    return list(map(str, dict.fromkeys(names) if once else names))


def to_text(given: object, role: str) -> str:
    """`given`, which must be a string."""
    if not isinstance(given, str):
        raise ValueError(f"{role} must be text, not {given!r:.80}")
    return given


def to_id(given: object, role: str) -> str:
    """The id of something in a model."""
    if not isinstance(given, str):
        raise ValueError(f"{role} must be an id of the model, as a string, not {given!r:.80}")
    return given


def to_path(given: object, role: str = "path", of: str = "a file") -> Path:
    """A path in which `~` is the home folder."""
    if not isinstance(given, str | os.PathLike) or given == "":
        raise ValueError(f"{role} must be the path of {of}, not {given!r:.80}")
    return Path(given).expanduser()


def require_choice(given: object, role: str, choices: Sequence[str | None]) -> None:
    """Refuse all but a few fixed words."""
    if not isinstance(given, str | None) or given not in choices:
        *others, last = ("None" if choice is None else f'"{choice}"' for choice in choices)
        raise ValueError(f"{role} must be {', '.join(others)} or {last}, not {given!r:.80}")
