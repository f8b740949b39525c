"""Warnings and the recurring parts of error messages."""

import sys
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from kinetra.errors import KinetraWarning


def warn(message: str) -> None:
    """Warn at the line that called into the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "kinetra":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, KinetraWarning, stacklevel=level)


def suggest(name: object, known: Iterable[str]) -> str:
    """The remedy for an unknown name: the nearest known ones, or else a list of them."""
    from difflib import get_close_matches

    names = list(known)
    if nearest := get_close_matches(str(name), names):
        return f"did you mean {' or '.join(f'`{match}`' for match in nearest)}?"
    return f"choose from {abridge(names, 16)}" if names else "there is none to choose from"


def require_known(kind: str, names: Iterable[object], known: Collection[str]) -> None:
    """Refuse the first of `names` that is not `known`."""
    for name in names:
        if name not in known:
            raise ValueError(f"unknown {kind} `{name}`; {suggest(name, known)}")


def abridge(names: Sequence[str], limit: int = 8) -> str:
    """The first `limit` names, and an ellipsis for the rest."""
    return ", ".join([*names[:limit], "..."] if len(names) > limit else names)


def counted(count: int, noun: str) -> str:
    """`1 task` or `2 tasks`."""
    return f"{count} {noun}{'s' * (count != 1)}"


@contextmanager
def within(place: object) -> Iterator[None]:
    """Put the place before the message of a bad definition."""
    try:
        yield
    except (ValueError, KeyError) as error:
        raise ValueError(f"{place}: {error.args[0] if isinstance(error, KeyError) else error}") from None
