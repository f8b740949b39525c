"""Writing a file without ever leaving half of it, and reading JSON."""

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from kinetra._arguments import to_path

_T = TypeVar("_T")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only if the block succeeds."""
    target = to_path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "The folder does not exist", str(target.parent))
    if target.is_dir():
        raise IsADirectoryError(errno.EISDIR, "Expected a file, not a folder", str(target))
    draft = target.with_name(f".{os.urandom(8).hex()}.draft")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def is_draft(path: Path) -> bool:
    """Whether `path` is what `replacing` leaves behind when its process is killed."""
    return path.name.startswith(".") and path.suffix == ".draft"


def write_text(text: str, path: str | os.PathLike[str] | None) -> str:
    """`text`, which is also written to `path` if there is one."""
    if path is not None:
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8", newline="")
    return text


def read_json(source: object, parse: Callable[[str], _T]) -> _T:
    """What `parse` makes of JSON text, or of the file at a path."""
    if not isinstance(source, str | os.PathLike):
        raise ValueError(f"expected JSON text or a path, not {source!r:.80}; json.dumps gives the text")
    if isinstance(source, str) and source.lstrip("\ufeff \t\r\n")[:1] in ("{", "[", ""):
        return parse(source)
    try:
        return parse(_decode(to_path(source).read_bytes()))
    except ValueError as error:
        raise ValueError(f"{os.fspath(source)}: {error}") from None


def _decode(content: bytes) -> str:
    """PowerShell redirects text as UTF-16, and Notepad marks its UTF-8."""
    return content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
