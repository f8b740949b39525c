"""A scan on disk, in chunks that survive an interruption.

Version 1 is a folder of these files, each of which appears whole or not at all:

- `scan.json`: the version, the fingerprint of the job, the names of the outputs, the size of a chunk, and
  the seed if there is one.
- `frame.nc`: the result without its variables.
- `chunk-<first point>.npz`: the arrays `series-<i>` by point and row, `scalar-<i>` by point, `time` if the
  result is ragged, and `notes`, which is JSON with the number of rows, the failures and the warnings.
"""

from __future__ import annotations

import json
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self
from zipfile import BadZipFile

import numpy as np
import xarray as xr

from kinetra._arguments import to_path
from kinetra._files import is_draft, replacing
from kinetra.result import _netcdf
from kinetra.result._chunk import Chunk, Failure, Frame, PointWarning, merge_warnings
from kinetra.result._layout import TIME, Array
from kinetra.result._lazy import lazy_array

_VERSION = 1
_VERSION_KEY = "kinetra_store_version"
_MANIFEST = "scan.json"
_FRAME = "frame.nc"
_DAMAGE = (BadZipFile, EOFError, KeyError, ValueError)


class Notes(NamedTuple):
    """What chunks hold beside their arrays."""

    rows: int
    failures: list[Failure]
    warnings: list[PointWarning]


class Store(NamedTuple):
    """A folder with some or all chunks of one scan."""

    folder: Path
    frame: Frame
    chunk_size: int

    @classmethod
    def prepare(
        cls, path: str | os.PathLike[str], frame: Frame, fingerprint: Mapping[str, str], chunk_size: int
    ) -> Self:
        """A new store, or the one that the same job has begun, which keeps the size of its chunks."""
        folder = to_path(path, of="a folder").absolute()
        if (folder / _MANIFEST).exists():
            earlier = _read_manifest(folder)
            for part in {**fingerprint, **earlier["fingerprint"]}:
                if earlier["fingerprint"].get(part) != fingerprint.get(part):
                    raise ValueError(
                        f"the store {folder} belongs to a different {part}; delete it or choose another"
                    )
            chunk_size = earlier["chunk_size"]
        elif folder.exists() and not (folder.is_dir() and all(map(is_draft, folder.iterdir()))):
            raise ValueError(f"{folder} exists and is not the store of a scan; choose a new or empty folder")
        folder.mkdir(parents=True, exist_ok=True)
        manifest = {
            _VERSION_KEY: _VERSION,
            "fingerprint": fingerprint,
            "chunk_size": chunk_size,
            "sizes": frame.sizes,
            "series": frame.series,
            "scalars": frame.scalars,
            "is_flagged": frame.is_flagged,
            "seed": frame.attrs.get("seed"),
        }
        with replacing(folder / _MANIFEST) as draft:
            draft.write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
        _netcdf.write(frame._replace(is_flagged=False).around({}, 0, []).dataset(), folder / _FRAME)
        return cls(folder, frame, chunk_size)

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        """An existing store."""
        folder = to_path(path, of="a folder").absolute()
        manifest = _read_manifest(folder)
        ds = _netcdf.read(folder / _FRAME)
        coordinates = {str(name): (str(array.dims[0]), array.values) for name, array in ds.coords.items()}
        names = manifest["series"], manifest["scalars"]
        frame = Frame(manifest["sizes"], coordinates, *names, manifest["is_flagged"], dict(ds.attrs))
        return cls(folder, frame, manifest["chunk_size"])

    @staticmethod
    def seed_at(path: str | os.PathLike[str]) -> int | None:
        """The seed of the scan that has begun a store at `path`, if any has."""
        folder = to_path(path, of="a folder").absolute()
        seed: int | None = _read_manifest(folder).get("seed") if (folder / _MANIFEST).exists() else None
        return seed

    def missing_spans(self) -> list[tuple[int, int]]:
        """The chunks that are absent or damaged, or have failures that this run must raise."""

        def is_usable(start: int) -> bool:
            notes = self._notes_at(start, verify=True)
            return notes is not None and (self.frame.is_flagged or not notes.failures)

        return [span for span in self._spans() if not is_usable(span[0])]

    def write(self, chunk: Chunk) -> None:
        """Add a chunk."""
        arrays: dict[str, Any] = {} if chunk.time is None else {TIME: chunk.time}
        arrays |= {f"series-{index}": values for index, values in enumerate(chunk.series)}
        arrays |= {f"scalar-{index}": values for index, values in enumerate(chunk.scalars)}
        notes = json.dumps(Notes(chunk.series.shape[-1], chunk.failures, chunk.warnings)._asdict())
        with replacing(self._file(chunk.start)) as draft, draft.open("wb") as file:
            np.savez(file, notes=np.frombuffer(notes.encode(), dtype=np.uint8), **arrays)

    def notes(self) -> Notes:
        """The notes of all chunks, which must be there."""
        found = [self._notes_at(start) for start, _ in self._spans()]
        notes = [one for one in found if one is not None]
        if len(notes) < len(found):
            raise ValueError(
                f"the store {self.folder} has {len(notes)} of its {len(found)} chunks; "
                "run the same scan with this store to complete it"
            )
        failures = [(point, message) for one in notes for point, message in one.failures]
        warnings = merge_warnings(warning for one in notes for warning in one.warnings)
        return Notes(max(one.rows for one in notes), failures, warnings)

    def dataset(self, notes: Notes) -> xr.Dataset:
        """The result, which reads its values when they are used."""
        frame, shape = self.frame, tuple(self.frame.sizes.values())
        is_ragged = TIME not in frame.coordinates and (frame.series or not frame.scalars)
        members = {TIME: (TIME, notes.rows)} if is_ragged else {}
        members |= {name: (f"series-{index}", notes.rows) for index, name in enumerate(frame.series)}
        arrays = {name: lazy_array(self, member, shape, rows) for name, (member, rows) in members.items()}
        arrays |= {name: lazy_array(self, f"scalar-{i}", shape, None) for i, name in enumerate(frame.scalars)}
        # Failures are never hidden, whatever the last run on the store was told.
        frame = frame._replace(is_flagged=frame.is_flagged or bool(notes.failures))
        return frame.around(arrays, notes.rows, notes.failures).dataset()

    def read(self, start: int, member: str) -> Array:
        """One array of the chunk that begins at `start`."""
        try:
            with self._file(start).open("rb") as file, np.load(file) as archive:
                values: Array = archive[member]
        except (FileNotFoundError, *_DAMAGE) as error:
            raise ValueError(
                f"{self._file(start)} is missing or damaged ({error}); run the scan on this store again"
            ) from error
        return values

    def _spans(self) -> list[tuple[int, int]]:
        size = math.prod(self.frame.sizes.values())
        return [(start, min(start + self.chunk_size, size)) for start in range(0, size, self.chunk_size)]

    def _file(self, start: int) -> Path:
        return self.folder / f"chunk-{start:012d}.npz"

    def _notes_at(self, start: int, *, verify: bool = False) -> Notes | None:
        try:
            with self._file(start).open("rb") as file, np.load(file) as archive:
                if verify and archive.zip.testzip() is not None:
                    return None
                return Notes(**json.loads(archive["notes"].tobytes()))
        except (FileNotFoundError, *_DAMAGE):
            return None


def _read_manifest(folder: Path) -> dict[str, Any]:
    file = folder / _MANIFEST
    if folder.exists() and not file.is_file():
        raise ValueError(f"{folder} is not the store of a scan, which has a file {_MANIFEST}")
    fault = f"{file} is damaged, or was not written by a scan; choose another folder"
    try:
        manifest = dict(json.loads(file.read_bytes()))
        version = manifest[_VERSION_KEY]
    except (KeyError, TypeError, ValueError):
        raise ValueError(fault) from None
    if version != _VERSION:
        raise ValueError(
            f"{folder} has format version {version!r}, and this release reads {_VERSION}; update kinetra"
        )
    kinds = {"fingerprint": dict, "chunk_size": int, "sizes": dict, "series": list, "scalars": list}
    is_typed = all(
        isinstance(manifest.get(key), kind) for key, kind in (kinds | {"is_flagged": bool}).items()
    )
    seed = manifest.get("seed")
    is_seed = seed is None or (isinstance(seed, int) and 0 <= seed < 2**64)
    if not is_typed or not is_seed or manifest["chunk_size"] < 1:
        raise ValueError(fault)
    return manifest
