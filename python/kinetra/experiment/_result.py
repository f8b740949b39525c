"""What a run has stored of an experiment."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from kinetra._arguments import to_path
from kinetra._files import read_json
from kinetra._messages import suggest
from kinetra.experiment._encoding import inside, verified
from kinetra.experiment._record import RECORD, REPORT, TYPE, VERSION, summary_of
from kinetra.experiment._stored_models import restore_model
from kinetra.experiment._stored_simulations import restore_simulation
from kinetra.result import ScanResult

if TYPE_CHECKING:
    from kinetra.experiment._study import Study
    from kinetra.model import Model
    from kinetra.simulation import Scan, Simulation

_T = TypeVar("_T")
_SHAPE = {"id": str, "description": str, "warnings": list} | dict.fromkeys(
    ["failures", "provenance", "models", "simulations", "tasks", "figures"], dict
)


class ExperimentResult:
    """The folder of an experiment. A model, a simulation or a result is read when it is first used.

    Attributes:
        id: That of the experiment.
        path: The folder.
        failures: By the part, such as "task `low`", why it failed.
        warnings: What deserves a look.
        provenance: The engine with its version and integrator, the method, the settings, the seed that was
            given, the versions of Kinetra, Python and the libraries, and the date.
        models: With their changes and selections, from the copies in the folder.
        simulations: The simulations and scans.
        results: By task, for those that did not fail.
    """

    def __init__(self, record: Mapping[str, Any], path: Path) -> None:
        self._record = record
        self.id: str = record["id"]
        self.path = path
        self.failures: dict[str, str] = dict(record["failures"])
        self.warnings: list[str] = list(record["warnings"])
        self.provenance: dict[str, Any] = deepcopy(record["provenance"])
        self.models: Mapping[str, Model] = _Parts("model", self, record["models"], restore_model)
        self.simulations: Mapping[str, Simulation | Scan] = _Parts(
            "simulation", self, record["simulations"], restore_simulation
        )
        files = {id: task["result"] for id, task in record["tasks"].items() if task["result"]}
        self.results: Mapping[str, ScanResult] = _Parts("task", self, files, _restore_result)

    @classmethod
    def from_json(cls, path: str | os.PathLike[str]) -> Self:
        """Open an `experiment.json`, or the folder that holds it."""
        file = to_path(path, of=f"an {RECORD} or of its folder").absolute()
        file = file / RECORD if file.is_dir() else file
        record = read_json(file, _parse)
        try:
            if wrong := [key for key, kind in _SHAPE.items() if not isinstance(record[key], kind)]:
                raise KeyError(wrong[0])
            return cls(record, file.parent)
        except (KeyError, TypeError) as error:
            raise ValueError(f"{file} is damaged at {error}; run the experiment again") from None

    @classmethod
    def _unstored(cls, study: Study, path: Path) -> Self:
        return cls(summary_of(study), path)

    @property
    def ok(self) -> bool:
        """Whether nothing failed."""
        return not self.failures

    @property
    def report(self) -> Path:
        """The HTML page."""
        return self.path / REPORT

    @property
    def figures(self) -> dict[str, list[Path]]:
        """The files of each figure, the PNG first."""
        figures = self._record["figures"]
        return {id: [inside(self.path, name) for name in figure["files"]] for id, figure in figures.items()}

    def __repr__(self) -> str:
        counts = f"results={len(self.results)}, figures={len(self.figures)}, failures={len(self.failures)}"
        return f"ExperimentResult({self.id!r}, {counts})"


def _parse(text: str) -> dict[str, Any]:
    record = json.loads(text)
    if not isinstance(record, dict) or record.get("type") != TYPE:
        raise ValueError("this is not the JSON that a run of an experiment writes")
    if (version := record.get("version")) != VERSION:
        raise ValueError(f"it has format version {version}, and this release reads {VERSION}; update kinetra")
    return record


def _restore_result(stored: Mapping[str, Any], folder: Path) -> ScanResult:
    return ScanResult.from_netcdf(verified(stored, folder))


class _Parts(Mapping[str, _T]):
    def __init__(
        self,
        kind: str,
        owner: ExperimentResult,
        stored: Mapping[str, Any],
        restore: Callable[[Any, Path], _T],
    ) -> None:
        self._kind, self._stored, self._restore = kind, stored, restore
        self._folder, self._failures = owner.path, owner.failures
        self._restored: dict[str, _T] = {}

    def __getitem__(self, id: str) -> _T:
        part = f"{self._kind} `{id}`"
        if id not in self._stored:
            if part in self._failures:
                raise KeyError(f"the {part} failed: {self._failures[part]}")
            raise KeyError(f"there is no {part}; {suggest(id, self._stored)}")
        if id not in self._restored:
            try:
                self._restored[id] = self._restore(self._stored[id], self._folder)
            except (KeyError, TypeError, AttributeError) as error:
                raise ValueError(f"the {part} in {self._folder / RECORD} is damaged at {error}") from None
        return self._restored[id]

    def __contains__(self, id: object) -> bool:
        return id in self._stored

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)

    def __repr__(self) -> str:
        return f"<{self._kind}s {', '.join(self)}>"
