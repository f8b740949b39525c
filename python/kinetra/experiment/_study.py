"""The definition of an experiment, read once and checked part by part."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from kinetra._messages import require_known, warn
from kinetra.experiment._data_set import DataSet
from kinetra.experiment._experiment import Experiment, SimulationExperiment
from kinetra.experiment._figure import Figure, Plot
from kinetra.experiment._measurements import measurements_of
from kinetra.experiment._outcome import Outcome, attempt
from kinetra.experiment._panel import Layout, lay_out
from kinetra.experiment._run import Run
from kinetra.experiment._task import FitMapping, Task
from kinetra.simulation import Scan, Simulation
from kinetra.simulator import Simulator

if TYPE_CHECKING:
    import pandas as pd

    from kinetra.result._chunk import Frame

_T = TypeVar("_T")
_NOUNS = {
    "models": "model",
    "datasets": "data set",
    "simulations": "simulation",
    "tasks": "task",
    "figures": "figure",
    "fit_mappings": "fit mapping",
}


class Study:
    """The sound parts of an experiment by id, and what is wrong with the others.

    Attributes:
        failures: By the part, such as "task `low`". A part that needs a failed one fails too.
        declared: By method, the ids of all its parts; nothing for a method that has failed.
    """

    def __init__(self, experiment: Experiment) -> None:
        kind = experiment if isinstance(experiment, type) else type(experiment)
        self.id = experiment.id
        self.description = inspect.cleandoc(kind.__doc__ or "") if kind is not SimulationExperiment else ""
        self.failures: dict[str, str] = {}
        self.warnings: list[str] = []
        self.declared: dict[str, list[str]] = {}
        self._frames: dict[str, Frame] = {}
        is_class = isinstance(experiment, type)
        self._experiment = self.note(f"`{kind.__name__}()`", attempt(kind)) if is_class else experiment

        self.models = self._read("models", lambda _, source: Simulator().load(source))
        self.datasets = self._read("datasets", lambda _, it: it if isinstance(it, DataSet) else DataSet(it))
        self.simulations = self._read("simulations", _to_simulation)
        self.tasks = self._read("tasks", self._to_run)
        self.figures = self._read("figures", self._to_layout)
        self.measurements = self._read("fit_mappings", self._to_measurements)
        if not self.failures and not self.tasks and not self.figures:
            self.failures["the definition"] = "it has no task and no figure; override `simulations()`"

    def note(self, part: str, outcome: Outcome) -> Any:
        """Keep the failure and the warnings of a part, and pass on its value."""
        self.warnings += [f"{part}: {message}" for message in outcome.warnings]
        if outcome.failure is not None:
            self.failures[part] = outcome.failure
        return outcome.value

    def require_sound(self) -> None:
        """Give the warnings, and raise all failures as one error."""
        for message in self.warnings:
            warn(f"in the experiment `{self.id}`, {message}")
        if self.failures:
            lines = "".join(f"\n- {part}: {message}" for part, message in self.failures.items())
            raise ValueError(f"the experiment `{self.id}` has errors:{lines}")

    def _read(self, method: str, convert: Callable[[str, Any], _T]) -> dict[str, _T]:
        if self._experiment is None:
            return {}
        given = self.note(f"`{method}()`", attempt(partial(self._call, method)))
        if given is None:
            return {}
        self.declared[method] = list(given)
        parts = {
            id: self.note(f"{_NOUNS[method]} `{id}`", attempt(partial(convert, id, item)))
            for id, item in given.items()
        }
        return {id: part for id, part in parts.items() if part is not None}

    def _call(self, method: str) -> dict[str, Any]:
        member = getattr(self._experiment, method)
        given = member() if callable(member) else member
        if method == "tasks" and getattr(member, "__func__", None) is SimulationExperiment.tasks:
            return self._default_tasks()
        if not isinstance(given, Mapping):
            raise ValueError(f"it must return a dict by id, not {given!r:.80}")
        for id in given:
            if not isinstance(id, str) or not id:
                raise ValueError(f"an id must be a text that is not empty, not {id!r:.80}")
        return dict(given)

    def _default_tasks(self) -> dict[str, Task]:
        models, simulations = self._ids("models"), self._ids("simulations")
        if len(models) > 1 and simulations:
            raise ValueError("there are several models; override it to say which simulation runs on which")
        return {id: Task(models[0] if models else None, id) for id in simulations}

    def _ids(self, method: str) -> list[str]:
        if method not in self.declared:
            raise ValueError(f"it needs `{method}()`, which failed")
        return self.declared[method]

    def _find(self, method: str, parts: Mapping[str, _T], id: str) -> _T:
        require_known(_NOUNS[method], [id], self._ids(method))
        if id not in parts:
            raise ValueError(f"it needs the {_NOUNS[method]} `{id}`, which failed")
        return parts[id]

    def _to_run(self, id: str, task: object) -> Run:
        if not isinstance(task, Task):
            raise ValueError(f'expected a task, such as Task("model", "simulation"), not {task!r:.80}')
        model = None if task.model is None else self._find("models", self.models, task.model)
        run = Run(task, model, self._find("simulations", self.simulations, task.simulation))
        self._frames[id] = run.frame()
        return run

    def _to_layout(self, _: str, given: object) -> Layout:
        figure = Figure(given) if isinstance(given, Plot) else given
        if not isinstance(figure, Figure):
            raise ValueError(f"expected a Figure or a Plot of kinetra.experiment, not {given!r:.80}")
        frames = {id: self._find("tasks", self._frames, id) for id in figure._sources(simulated=True)}
        datasets = {id: self._find("datasets", self.datasets, id) for id in figure._sources(simulated=False)}
        return lay_out(figure, frames, datasets)

    def _to_measurements(self, _: str, mapping: object) -> pd.DataFrame:
        if not isinstance(mapping, FitMapping):
            raise ValueError(f"expected a FitMapping, not {mapping!r:.80}")
        run = self._find("tasks", self.tasks, mapping.task)
        return measurements_of(mapping, run, self._find("datasets", self.datasets, mapping.dataset))


def _to_simulation(_: str, given: object) -> Simulation | Scan:
    if not isinstance(given, Simulation | Scan):
        raise ValueError(f"expected a Simulation or a Scan, not {given!r:.80}")
    return given
