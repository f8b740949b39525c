"""One experiment during a run: which steps may start, and storing it when none is left."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from kinetra._files import write_text
from kinetra.experiment._folder import publish
from kinetra.experiment._names import file_names
from kinetra.experiment._outcome import Outcome, attempt
from kinetra.experiment._record import RECORD, REPORT, record_of
from kinetra.experiment._report import report_of
from kinetra.experiment._result import ExperimentResult
from kinetra.experiment._steps import render, simulate
from kinetra.experiment._study import Study
from kinetra.simulator import Simulator
from kinetra.simulator._engine import caches_of


class Step(NamedTuple):
    """A task or a figure."""

    execution: Execution
    kind: str
    id: str
    work: Callable[[], object]


class Execution:
    """Files gather in `drafts`, and move to `folder` together.

    Attributes:
        result: What has been stored, once all steps have ended.
    """

    def __init__(
        self, study: Study, simulator: Simulator, formats: Sequence[str], drafts: Path, folder: Path
    ) -> None:
        self._study, self._simulator, self._formats = study, simulator, formats
        self._drafts, self._folder = drafts, folder
        self._ended: dict[str, dict[str, Any]] = {"task": {}, "figure": {}}
        """The value of each step that has ended; `None` if it has failed."""
        self._waiting_figures = dict(study.figures)
        self._figure_names = file_names(study.figures)
        self._renamings: list[str] = []
        self.result: ExperimentResult | None = None

    @property
    def finished_steps(self) -> int:
        """Also those that have failed."""
        return sum(map(len, self._ended.values()))

    def begin(self) -> list[Step]:
        """The steps that need no other."""
        self._drafts.mkdir()
        names, caches = file_names(self._study.tasks), caches_of(self._simulator.engine)
        tasks = [
            Step(
                self,
                "task",
                id,
                partial(simulate, run, self._simulator, caches, self._drafts, f"results/{names[id]}.nc"),
            )
            for id, run in self._study.tasks.items()
        ]
        return tasks + self._advance()

    def finish(self, step: Step, outcome: Outcome) -> list[Step]:
        """The steps that may start now that `step` has ended."""
        self._end(step.kind, step.id, outcome)
        return self._advance()

    def _end(self, kind: str, id: str, outcome: Outcome) -> None:
        self._ended[kind][id] = self._study.note(f"{kind} `{id}`", outcome)

    def _advance(self) -> list[Step]:
        tasks, steps = self._ended["task"], []
        for id, layout in list(self._waiting_figures.items()):
            if not all(task in tasks for task in layout.tasks):
                continue
            del self._waiting_figures[id]
            if failed := [task for task in layout.tasks if tasks[task] is None]:
                self._end("figure", id, Outcome(failure=f"it needs the task `{failed[0]}`, which failed"))
                continue
            results = {task: tasks[task]["file"] for task in layout.tasks}
            files = [f"figures/{self._figure_names[id]}.{format}" for format in self._formats]
            steps.append(Step(self, "figure", id, partial(render, layout, results, self._drafts, files)))
        if self.finished_steps == len(self._study.tasks) + len(self._study.figures):
            self.result = self._study.note("storing it", attempt(self._store))
            self.result = self.result or ExperimentResult._unstored(self._study, self._folder)
        return steps

    def _store(self) -> ExperimentResult:
        tasks, figures = ({id: it for id, it in ended.items() if it} for ended in self._ended.values())
        complete = {task["file"] for task in tasks.values()}.union(*figures.values())
        for path in self._drafts.glob("*/*"):  # A step that failed may have left some of its files.
            if path.relative_to(self._drafts).as_posix() not in complete:
                path.unlink()
        record = record_of(self._study, self._simulator, tasks, figures, self._drafts)
        page = self._study.note("the report", attempt(partial(report_of, record, self._study, self._drafts)))
        if page is not None:
            write_text(page, self._drafts / REPORT)
        record["failures"] = dict(self._study.failures)
        write_text(json.dumps(record, indent=1, allow_nan=False), self._drafts / RECORD)
        self._renamings = publish(self._drafts, self._folder, last=RECORD)
        return ExperimentResult(record, self._folder)

    def messages(self) -> list[str]:
        """What the user is warned of."""
        study = self._study
        failures = [f"{part} failed: {message}" for part, message in study.failures.items()]
        return [f"in the experiment `{study.id}`, {it}" for it in failures + study.warnings] + self._renamings
