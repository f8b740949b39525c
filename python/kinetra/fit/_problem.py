"""Models, data, and the parameters that are to explain them."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Mapping
from contextlib import closing
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from kinetra import _core
from kinetra._arguments import require_choice, to_path
from kinetra._files import read_json, write_text
from kinetra._messages import require_known, warn
from kinetra._quantities import Scalar, to_number, to_pair
from kinetra.fit._definitions import FitParameter, FitSettings, Noise
from kinetra.fit._evaluation import Evaluation
from kinetra.fit._multistart import Multistart, Search
from kinetra.fit._objective import Objective
from kinetra.fit._result import FitResult
from kinetra.fit._study import to_study
from kinetra.model import AbsoluteTolerance
from kinetra.simulation import Formula, Simulation
from kinetra.simulator import Simulator
from kinetra.simulator._progress import Progress, ProgressChoice
from kinetra.simulator._simulator import to_simulator

if TYPE_CHECKING:
    import pandas as pd

    from kinetra.model._source import Source
    from kinetra.simulator._simulator import ModelSource

_LOSSES = ("likelihood", "least_squares", "soft_l1", "huber", "cauchy")


class OptimizationProblem:
    """An estimation problem. `from_petab` reads one, and the constructor states one without PEtab.

    Args:
        model: The model, its path or its SBML.
        simulations: What was done in each experiment, by its name, or one simulation for all. The times of
            the data take the place of their output.
        data: A row for each measurement, with the columns `experiment`, `observable`, `time` and `value`, and
            optionally `time_unit`, `unit`, `sd` and `weight`.
        parameters: What to estimate.
        observables: Formulas that the data name beside the selections of the model.
        noise: That of each observable, or one for all. An observable without one takes the column `sd`.
        loss: `"likelihood"`, `"least_squares"`, or the robust `"soft_l1"`, `"huber"` or `"cauchy"`.
        loss_scale: The residual, in sigmas, up to which a robust loss is about a square.
        at_change: Whether data at the time of a dose or a change sees the state `"before"` or `"after"` it.
        id: The name of the problem in reports; by default that of the model.
        settings: The accuracy of the simulations.
        engine: The simulator that integrates.
    """

    def __init__(
        self,
        model: ModelSource,
        simulations: Mapping[Any, Simulation] | Simulation,
        data: pd.DataFrame,
        parameters: Iterable[FitParameter] | FitParameter,
        *,
        observables: Iterable[Formula] | Formula = (),
        noise: Mapping[str, Noise] | Noise | None = None,
        loss: str = "likelihood",
        loss_scale: float = 1.0,
        at_change: Literal["before", "after"] = "before",
        id: str | None = None,
        settings: FitSettings | None = None,
        engine: str = "native",
    ) -> None:
        require_known("loss", [loss], _LOSSES)
        require_choice(at_change, "at_change", ("before", "after"))
        simulator = Simulator(engine=engine)
        loaded = simulator.load(model)
        study = to_study(simulations, data, parameters, observables, noise) | {
            "id": loaded.id if id is None else str(id),
            "model": loaded._native,
            "sbml": loaded._source.contents()[0],
            "loss": (loss, to_number(loss_scale, "loss_scale")),
            "is_before_changes": at_change == "before",
        }
        self._begin(_core.Problem(study), settings, simulator, [loaded._source])

    @classmethod
    def from_petab(
        cls, yaml_path: str | os.PathLike[str], *, engine: str = "native", settings: FitSettings | None = None
    ) -> Self:
        """Read a problem in version 1 or 2 of PEtab."""
        path = to_path(yaml_path, "yaml_path", "a YAML file")
        problem, simulator = cls.__new__(cls), Simulator(engine=engine)
        problem._begin(_core.Problem.from_petab(path), settings, simulator)
        return problem

    @classmethod
    def from_json(cls, source: str | os.PathLike[str], *, engine: str | None = None) -> Self:
        """Read JSON text, or the file at a path. `engine` takes the place of the stored one."""
        problem, native = cls.__new__(cls), read_json(source, _core.Problem.from_json)
        relative, (amount, concentration, other, ids), steps = native.accuracy
        is_one_number = amount == concentration == other and not ids
        absolute = amount if is_one_number else AbsoluteTolerance(amount, concentration, other, dict(ids))
        settings = FitSettings(
            relative_tolerance=relative, absolute_tolerance=absolute, maximum_num_steps=steps
        )
        problem._begin(native, settings, Simulator(engine=engine or native.engine or "native"))
        return problem

    def _begin(
        self, native: _core.Problem, settings: object, simulator: Simulator, sources: Iterable[Source] = ()
    ) -> None:
        if not isinstance(settings, FitSettings | None):
            raise ValueError(f"settings must be a FitSettings, not {settings!r:.80}")
        self._settings = settings or FitSettings()
        self._prepare(native, simulator, list(sources))

    def _prepare(self, native: _core.Problem, simulator: Simulator, sources: list[Source]) -> None:
        settings = copy(simulator._settings)
        settings.update(vars(self._settings))
        self._objective = Objective(native, settings, sources)
        self._n_workers, self._executor = simulator.n_workers, simulator._executor

    def set_simulator(self, simulator: Simulator) -> None:
        """Use the engine, the method, the workers and the settings of `simulator` from now on.

        The tolerances and the most steps stay those of the problem's `FitSettings`.
        """
        simulator = to_simulator(simulator)
        self._prepare(self._objective.problem, simulator, self._objective.sources)
        if ignored := ", ".join(sorted(simulator._settings.ignored)):
            warn(f"the {simulator.engine} engine ignores the settings that it has no use for: {ignored}")

    @property
    def id(self) -> str:
        """Its name in reports."""
        return self._objective.problem.id

    @property
    def engine(self) -> str:
        """The simulator that integrates."""
        return self._objective.settings.engine

    @property
    def settings(self) -> FitSettings:
        """The accuracy of its simulations."""
        return self._settings

    @property
    def nominal_values(self) -> dict[str, float]:
        """The estimated parameters by id, on the linear scale."""
        return dict(zip(self._objective.ids, self._objective.nominal, strict=True))

    @property
    def parameters(self) -> pd.DataFrame:
        """All parameters, with their `nominal` value, `lower`, `upper`, `scale`, `estimate` and `unit`."""
        import pandas as pd

        rows = [(*row, unit and unit.label) for *row, unit in self._objective.problem.parameters]
        columns = ["parameter", "nominal", "lower", "upper", "scale", "estimate", "unit"]
        return pd.DataFrame(rows, columns=columns).set_index("parameter")

    def evaluate(self, parameters: Mapping[str, Scalar] | None = None, gradient: bool = False) -> Evaluation:
        """Simulate all experiments and compare them with the data. The bounds are not enforced.

        Args:
            parameters: Values on the linear scale. Those that are left out keep their nominal value.
            gradient: Whether to differentiate the likelihood too.
        """
        objective = self._objective
        values = objective.values_of(parameters)
        sums, slopes, by_measurement, warnings = objective.native.evaluate(values, bool(gradient))
        for message in warnings:
            warn(message)
        if gradient:
            objective.warn_of_differences()
        by_id = dict(zip(objective.ids, slopes, strict=True)) if gradient else None
        return Evaluation(objective, sums, by_id, by_measurement)

    def optimize(
        self,
        size: int = 20,
        *,
        seed: int | None = None,
        method: Literal["trust-region", "cma-es"] | None = None,
        initial: Iterable[Mapping[str, Scalar]] | Mapping[str, Scalar] | None = None,
        max_iterations: int | None = None,
        time_limit: Scalar | None = None,
        resume: FitResult | None = None,
        n_workers: int | None = None,
        executor: Any = None,
        progress: ProgressChoice = None,
    ) -> FitResult:
        """Search from many starts. Ctrl-C and the time limit return what is finished, with a warning.

        Args:
            size: The number of starts, with those of `resume`.
            seed: Decides the points that the starts draw; by default 0.
            method: `"trust-region"`, the default, descends from each start. `"cma-es"` searches globally.
            initial: The points of the first starts. By default that is the `start` of the `FitParameter`s,
                and for a PEtab problem there is none.
            max_iterations: The most steps of a start; by default 1000.
            time_limit: In seconds, or a quantity.
            resume: An earlier result. Its finished starts are kept, and it supplies the four defaults above.
            n_workers: The most threads; by default one for each core, and 1 for each task of an executor.
            executor: A Dask `Client` or a `concurrent.futures.Executor` that runs the starts.
            progress: As in `Simulator.run`, with the number of finished starts.
        """
        if not isinstance(resume, FitResult | None):
            raise ValueError(f"resume must be a FitResult, not {resume!r:.80}; FitResult.from_json reads one")
        objective, earlier = self._objective, resume._native if resume else None
        workers = self._workers(n_workers, executor)
        given = {"seed": seed, "method": method, "initial": initial, "max_iterations": max_iterations}
        search = Search.of(objective, resume._stored["search"] if resume else None, size, **given)
        multistart = Multistart(objective, search, None if time_limit is None else _deadline_in(time_limit))
        objective.warn_of_differences()
        with closing(Progress(progress, search.size, "starts")) as bar:
            if workers._executor is None:
                native = multistart.run_here(earlier, workers.n_workers, bar.report)
            else:
                native = multistart.run_on(workers._executor, earlier, workers.n_workers or 1, bar.report)
        objective.warn_of_differences()
        result = FitResult(self, native)
        result._warn_if_incomplete()
        return result

    def _workers(self, n_workers: int | None, executor: Any = None) -> Simulator:
        """A simulator checks both, and that of `set_simulator` has the defaults."""
        n_workers = self._n_workers if n_workers is None else n_workers
        return Simulator(n_workers, executor=self._executor if executor is None else executor)

    def to_json(self, path: str | os.PathLike[str] | None = None) -> str:
        """The problem with its SBML, settings and engine, which is also written to `path` if there is one."""
        return write_text(self._objective.problem.to_json(), path)

    def to_petab(self, folder: str | os.PathLike[str]) -> Path:
        """Write the problem in version 2 of PEtab, and return the path of its YAML file."""
        path, notes = self._objective.problem.to_petab(to_path(folder, "folder", "a folder"))
        for note in notes:
            warn(note)
        return path

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_executor": None}

    def __repr__(self) -> str:
        native = self._objective.problem
        counts = f"experiments={len(native.experiments)}, measurements={len(native.measurements)}"
        return f"OptimizationProblem({self.id!r}, {counts}, estimated={len(self._objective.ids)})"


def _deadline_in(time_limit: object) -> float:
    value, unit = to_pair(time_limit, "time_limit")
    seconds = value if unit is None else unit.convert(value, _core.Unit.parse("s"))
    if not seconds > 0:
        raise ValueError(f"time_limit must be positive or None, not {time_limit!r}")
    return time.time() + seconds
