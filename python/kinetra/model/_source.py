"""The SBML that a model came from, from which another process can compile it again."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from kinetra import _core


class SbmlText(NamedTuple):
    """SBML that was given as text."""

    text: str

    def compile(self) -> _core.Model:
        """Read and compile the model."""
        return _core.Model.from_sbml(self.text)

    def contents(self) -> list[bytes]:
        """All that decides the model."""
        return [self.text.encode(errors="surrogatepass")]


class SbmlFile(NamedTuple):
    """An SBML file and the files that it includes, with the content that they had when they were loaded."""

    path: Path
    content: bytes
    included: tuple[tuple[Path, bytes], ...] = ()

    def compile(self) -> _core.Model:
        """Read and compile the model, also if the files have changed since or are on another machine."""
        with self.on_disk() as path:
            model = _core.Model.load(path)
            # A file that is named by an absolute path is read in its place, and not from the copy.
            for other in model.included_files if path != self.path else ():
                if other.read_bytes() not in self.contents():
                    raise ValueError(f"{other} has changed since the model was loaded; load the model again")
            return model

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """The path of the file, or of a copy if any of the files no longer has its content."""
        files = [(self.path, self.content), *self.included]
        if all(_has_content(path, content) for path, content in files):
            yield self.path
            return
        from tempfile import TemporaryDirectory

        with TemporaryDirectory() as folder:
            copies = [Path(folder, *path.parts[1:]) for path, _ in files]
            for copy, (_, content) in zip(copies, files, strict=True):
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(content)
            yield copies[0]

    def contents(self) -> list[bytes]:
        """All that decides the model."""
        return [self.content, *sorted(content for _, content in self.included)]


Source = SbmlText | SbmlFile


def load_source(source: object) -> tuple[Source, _core.Model]:
    """Tell SBML text from a path, and compile it."""
    if isinstance(source, str) and source.lstrip("\ufeff \t\r\n").startswith("<"):
        text = SbmlText(source.lstrip("\ufeff \t\r\n"))
        return text, text.compile().with_source(text)
    if not isinstance(source, str | os.PathLike) or source == "":
        raise ValueError(f"a model must be a path, SBML text or a loaded model, not {source!r:.80}")
    path = Path(source).expanduser().absolute()
    content = path.read_bytes()
    file = SbmlFile(path.parent.resolve() / path.name, content)
    model = file.compile()
    file = file._replace(included=tuple((other, other.read_bytes()) for other in model.included_files))
    return file, model.with_source(file)


@lru_cache(maxsize=16)
def compile_once(source: Source) -> _core.Model:
    """For a worker that is sent the same model again and again."""
    return source.compile().with_source(source)


def _has_content(path: Path, content: bytes) -> bool:
    try:
        return path.is_file() and path.read_bytes() == content
    except OSError:
        return False
