"""A folder that runs share with the user.

Its ledger lists the files that runs have written, with their hashes. Any other file is the user's, and so is
one that has been edited. Files arrive whole, by a rename from a folder of drafts.
"""

import hashlib
import json
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from kinetra._files import write_text

_LEDGER = ".kinetra-files.json"
_LEDGER_VERSION = 1
_DRAFTS = ".kinetra-drafts-"


def sha256_of(path: Path) -> str:
    """The hash of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def drafts_in(folder: Path) -> Iterator[Path]:
    """An empty folder that is removed at the end, as are those of runs that were killed."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        _lock(folder, stack)
        for abandoned in folder.glob(f"{_DRAFTS}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        drafts = Path(tempfile.mkdtemp(prefix=_DRAFTS, dir=folder))
        stack.callback(shutil.rmtree, drafts, ignore_errors=True)
        yield drafts


def _lock(folder: Path, stack: ExitStack) -> None:
    if os.name != "posix":
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    stack.callback(os.close, descriptor)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise RuntimeError(
            f"another run is writing to {folder}; wait for it, or choose another folder"
        ) from None
    except OSError:  # Some network file systems have no locks.
        pass


def publish(drafts: Path, folder: Path, *, last: str) -> list[str]:
    """Put the files in `drafts` in the place of those of the earlier run.

    The file `last` leaves first and arrives last, so it never stands beside the files of another run.

    Returns:
        A message for each of the user's files that was in the way, and has been renamed.
    """
    files = sorted(path.relative_to(drafts).as_posix() for path in drafts.rglob("*") if path.is_file())
    new = {name: [sha256_of(drafts / name)] for name in sorted(files, key=lambda name: name == last)}
    old, messages = _read_ledger(folder), _make_folder(folder)
    ours = [name for name, hashes in old.items() if _is_ours(folder, name, hashes)]
    with _uninterrupted():
        # If the process is killed from here on, the next run knows the files of both.
        _write_ledger(drafts, folder, {name: old.get(name, []) + new.get(name, []) for name in old | new})
        for name in sorted(ours, key=lambda name: name != last):
            (folder / name).unlink()
            for parent in Path(name).parents[:-1]:
                with suppress(OSError):
                    (folder / parent).rmdir()
        for name in new:
            target = folder / name
            for parent in reversed(Path(name).parents):
                messages += _make_folder(folder / parent)
            if os.path.lexists(target) and not _is_ours(folder, name, new[name]):
                messages.append(_set_aside(target))
            (drafts / name).replace(target)
        _write_ledger(drafts, folder, new)
    return messages


def _is_ours(folder: Path, name: str, hashes: list[str]) -> bool:
    path = folder / name
    is_inside = not Path(name).is_absolute() and ".." not in Path(name).parts
    return is_inside and path.is_file() and not path.is_symlink() and sha256_of(path) in hashes


def _make_folder(path: Path) -> list[str]:
    messages = [_set_aside(path)] if os.path.lexists(path) and not path.is_dir() else []
    path.mkdir(exist_ok=True)
    return messages


def _set_aside(path: Path) -> str:
    names = (path.with_name(f"{path.stem}.kept-{number}{path.suffix}") for number in count(1))
    kept = path.rename(next(name for name in names if not os.path.lexists(name)))
    return f"{path} was edited, or not written by a run, and is in the way; it is now {kept.name}"


def _read_ledger(folder: Path) -> dict[str, list[str]]:
    """Without a sound one, every file is the user's."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        ledger = json.loads((folder / _LEDGER).read_bytes())
        if ledger["version"] == _LEDGER_VERSION:
            return {name: list(hashes) for name, hashes in ledger["sha256"].items()}
    return {}


def _write_ledger(drafts: Path, folder: Path, hashes: dict[str, list[str]]) -> None:
    write_text(json.dumps({"version": _LEDGER_VERSION, "sha256": hashes}, indent=1), drafts / _LEDGER)
    (drafts / _LEDGER).replace(folder / _LEDGER)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C takes effect at the end."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is None:
        yield
        return
    caught: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: caught.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if caught:
            signal.raise_signal(signal.SIGINT)
