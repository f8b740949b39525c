"""Reads a source with libsbml, in all the forms of a file that the native engine takes."""

import gzip
import io
import os
import re
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import unquote

import libsbml

from kinetra.model._source import SbmlText, Source

_DECLARATION = re.compile(r"\A\s*?<\?xml[^>]*\?>")
_SBML_ROOT = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)*+<(?:[\w.-]+:)?sbml[\s>]", re.DOTALL)
_EXTERNAL = re.compile(r"""externalModelDefinition\b[^>]*?\bsource\s*=\s*["'](?:file:)?([^"']*)""")


def read_document(source: Source) -> Any:
    """The `SBMLDocument`, with its submodels flattened."""
    main, texts = _texts(source)
    if len(texts) == 1:
        return _flatten(libsbml.readSBMLFromString(texts[main]))
    with TemporaryDirectory() as folder:
        for path, text in texts.items():
            copy = Path(folder, *path.parts[1:])
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(text, encoding="utf-8", newline="")
        return _flatten(libsbml.readSBMLFromFile(str(Path(folder, *main.parts[1:]))))


def _texts(source: Source) -> tuple[Path, dict[Path, str]]:
    """The absolute path of the model, and the text of it and of all that it may include."""
    if isinstance(source, SbmlText):
        return Path("/model"), {Path("/model"): _declare(source.text)}
    content = _unzip(source.content)
    if not content.startswith(b"PK"):
        files = [(source.path, content), *source.included]
        return source.path, {path: _decode(_unzip(content)) for path, content in files}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        texts = {
            _resolve(Path("/"), name): _decode(archive.read(name))
            for name in archive.namelist()
            if _is_sbml(archive, name)
        }
    included = {
        part
        for path, text in texts.items()
        for name in _EXTERNAL.findall(text)
        if (part := _resolve(path.parent, unquote(name))) != path
    }
    return next(path for path in texts if path not in included), texts


def _is_sbml(archive: zipfile.ZipFile, name: str) -> bool:
    with archive.open(name) as entry:
        return _SBML_ROOT.match(_decode(entry.read(16 << 10))) is not None


def _resolve(folder: Path, name: str) -> Path:
    """No `..` leads above the root."""
    return Path(os.path.normpath(folder / name.replace("\\", "/").lstrip("/")))


def _unzip(content: bytes) -> bytes:
    return gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content


def _decode(content: bytes) -> str:
    if content.startswith((b"\xff\xfe", b"<\0")):
        return _declare(content.decode("utf-16-le", errors="replace"))
    if content.startswith((b"\xfe\xff", b"\0<")):
        return _declare(content.decode("utf-16-be", errors="replace"))
    try:
        return _declare(content.decode())
    except UnicodeDecodeError:
        return _declare(content.decode("latin-1"))


def _declare(text: str) -> str:
    """As UTF-8, which alone libsbml takes, with each line keeping its number."""
    return '<?xml version="1.0" encoding="UTF-8"?>' + _DECLARATION.sub("", text.lstrip("\ufeff"))


def _flatten(document: Any) -> Any:
    if document.getModel() is None:
        raise ValueError(f"libsbml cannot read the model: {_first_error(document)}")
    hierarchy = document.getModel().getPlugin("comp")
    if hierarchy is None or not hierarchy.getNumSubmodels():
        return document
    options = libsbml.ConversionProperties()
    options.addOption("flatten comp", True)
    options.addOption("performValidation", False)
    options.addOption("abortIfUnflattenable", "none")
    document.getErrorLog().clearLog()
    if document.convert(options) != libsbml.LIBSBML_OPERATION_SUCCESS:
        raise ValueError(f"libsbml cannot flatten the submodels: {_first_error(document)}")
    return document


def _first_error(document: Any) -> str:
    errors = (document.getError(index) for index in range(document.getNumErrors()))
    messages = (error.getMessage() for error in errors if error.isError() or error.isFatal())
    return " ".join(next(messages, "it gives no reason").split())
