"""Catching the failure and the warnings of one part, so that the others go on."""

import sysconfig
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

_LIBRARIES = [str(Path(__file__).parents[1]), *map(sysconfig.get_path, ("stdlib", "purelib", "platlib"))]


class Outcome(NamedTuple):
    """A value or the reason why there is none, and the warnings on the way."""

    value: Any = None
    failure: str | None = None
    warnings: tuple[str, ...] = ()


def attempt(work: Callable[[], object]) -> Outcome:
    """Only Ctrl-C gets through."""
    value, failure = None, None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            value = work()
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            failure = _explain(error)
    relevant = (it for it in caught if issubclass(it.category, UserWarning | RuntimeWarning))
    return Outcome(value, failure, tuple(dict.fromkeys(str(it.message) for it in relevant)))


def _explain(error: BaseException) -> str:
    """The message, with the line of the user's code that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    users = [frame for frame in frames if not _is_of_library(frame.filename)]
    text = str(error.args[0]) if isinstance(error, KeyError) and error.args else str(error)
    if frames[-1] in users or not isinstance(error, ValueError | RuntimeError | OSError):
        text = f"{type(error).__name__}: {text}".removesuffix(": ")
    return f"{text} ({Path(users[-1].filename).name}, line {users[-1].lineno})" if users else text


def _is_of_library(file: str) -> bool:
    return file.startswith("<frozen") or any(Path(file).is_relative_to(folder) for folder in _LIBRARIES)
