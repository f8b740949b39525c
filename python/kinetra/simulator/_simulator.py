"""The entry point of the package."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import closing
from copy import copy
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from kinetra._messages import warn
from kinetra._quantities import Scalar, Times, to_count
from kinetra.model import Model
from kinetra.model._source import load_source
from kinetra.result import ScanResult, TimecourseResult
from kinetra.simulation import Scan, Simulation
from kinetra.simulation._observables import Observable
from kinetra.simulator._centres import warn_of_other_centres
from kinetra.simulator._engine import NATIVE
from kinetra.simulator._frame import frame_of
from kinetra.simulator._job import Job
from kinetra.simulator._observables import Observables
from kinetra.simulator._plan import plan_for
from kinetra.simulator._progress import Progress, ProgressChoice
from kinetra.simulator._runner import Runner
from kinetra.simulator._sensitivities import differentiate
from kinetra.simulator._settings import Settings

if TYPE_CHECKING:
    from kinetra.balance import Balance, BalanceReport

ModelSource: TypeAlias = Model | str | os.PathLike[str]


class Simulator:
    """Loads models and runs simulations. Wherever it takes a model, a path or SBML text works too.

    Args:
        n_workers: The most threads to use; by default one for each core. A single run takes one.
            With an executor it is the number for each task, and 1 by default. The other engines take
            processes in place of threads.
        engine: The simulator that integrates: `"native"`, or with the extra of that name
            `"roadrunner"`, `"copasi"` or `"amici"`.
        method: The integration method; `"auto"` chooses one from the model and the tolerances.
            `"ssa"` is exact stochastic simulation, and `"langevin"` the chemical Langevin equation.
        seed: Decides the course of a stochastic run, and the order of simultaneous events of equal priority.
            Without one, each call of a stochastic method draws a seed, which its result holds.
        executor: A Dask `Client` or a `concurrent.futures.Executor` that runs the points of scans.
        **settings: See `set_integrator_settings`.
    """

    def __init__(
        self,
        n_workers: int | None = None,
        *,
        engine: str = "native",
        method: str = "auto",
        seed: int | None = None,
        executor: Any = None,
        **settings: Any,
    ) -> None:
        if n_workers is not None and to_count(n_workers, "n_workers") < 1:
            raise ValueError("n_workers must be at least 1, or None for all cores")
        if executor is not None:
            from kinetra.simulator._executor import require_executor

            require_executor(executor)
        self._executor = executor
        self._n_workers = None if n_workers is None else int(n_workers)
        self._settings = Settings(method, seed, settings, engine)
        _ = self._settings.provenance  # A missing library is an error now, and not at the first run.

    @property
    def n_workers(self) -> int | None:
        """The most threads or processes to use; `None` for one for each core."""
        return self._n_workers

    @property
    def engine(self) -> str:
        """The simulator that integrates."""
        return self._settings.engine

    @property
    def method(self) -> str:
        """The method, as it was given."""
        return self._settings.method

    @property
    def seed(self) -> int | None:
        """The seed, if one was given."""
        return self._settings.seed

    @property
    def integrator_settings(self) -> Mapping[str, Any]:
        """The tolerances, and every other setting that was given."""
        return MappingProxyType(self._settings.values)

    def set_integrator_settings(self, **settings: Any) -> None:
        """Change settings for all later runs. They keep roadrunner's names.

        `absolute_tolerance` (a number or an `AbsoluteTolerance`) and `relative_tolerance` are 1e-10 by
        default. `initial_time_step`, `minimum_time_step` and `maximum_time_step` are in the model's time
        unit. `maximum_num_steps` and `maximum_bdf_order` limit the integrator. `reduced` computes the
        dependent species from the totals of the moieties: `True`, or windows `[(start, end), ...]`. `stiff`,
        `variable_step_size`, `maximum_adams_order` and `jit_optimization` have no effect on the native
        engine. A setting that an engine or a method has no use for warns once for each model.
        """
        self._settings.update(settings)

    def load(
        self,
        source: ModelSource,
        *,
        changes: Mapping[str, Scalar] | None = None,
        selections: Iterable[str] | str | None = None,
    ) -> Model:
        """Read and compile a model.

        Args:
            source: A path, SBML text, or a model, which is copied with its changes and selections.
            changes: Values that precede the `preinit_changes` of every simulation.
            selections: What a run records; see `Model.set_selections`.
        """
        if isinstance(source, Model):
            model = Model(source._source, source._native, self._settings)
        else:
            model = Model(*load_source(source), self._settings)
            for message in model._native.warnings:
                warn(message)
        if changes is not None:
            model._add_changes(changes)
        if selections is not None:
            model.set_selections(selections)
        self._check(model)
        return model

    def simulate(self, model: ModelSource, simulation: Simulation) -> TimecourseResult:
        """Run a simulation and return the engine's array, at the least cost."""
        settings = self._settings.for_call() if self._settings.draws_seeds else self._settings
        return plan_for(self._ready(model)._native, simulation).run(settings)

    def run(
        self,
        model: ModelSource | None,
        simulation: Simulation | Scan,
        observables: Iterable[Observable] | Observable | None = None,
        *,
        time: Times | None = None,
        keep: Iterable[str] | str | None = None,
        on_error: Literal["raise", "flag"] = "raise",
        progress: ProgressChoice = None,
        store: str | os.PathLike[str] | None = None,
        chunk_size: int | None = None,
    ) -> ScanResult:
        """Run a simulation or a scan, and return labelled values with their units.

        Args:
            model: The model; `None` if a dimension of the scan lists the models.
            simulation: A simulation, or a scan of many.
            observables: What to compute and return in place of the model's selections.
            time: A grid that takes the place of the simulation's output, with one row for each entry.
                A bare number is in the simulation's `time_unit`.
            keep: The observables and selections to return.
            on_error: `"raise"` gives a `ScanError` for the lowest failing point. With `"flag"` failed points
                are NaN, the variable `status` is 1 there, and `attrs["errors"]` has their messages.
            progress: By default a bar on a terminal once a scan has run for a second. `True` or `False`
                decide; a function is called with the number of finished points and the total.
            store: A folder that takes the values chunk by chunk, in place of the memory. The same call
                resumes a scan that was interrupted.
            chunk_size: The number of points in a task of the executor and in a file of the store.
        """
        if on_error not in ("raise", "flag"):
            raise ValueError(f'on_error must be "raise" or "flag", not {on_error!r}')
        if chunk_size is not None and (chunk_size := to_count(chunk_size, "chunk_size")) < 1:
            raise ValueError("chunk_size must be at least 1, or None")
        if not isinstance(store, str | os.PathLike | None) or store == "":
            raise ValueError(f"store must be the path of a folder, not {store!r:.80}")
        scan = simulation if isinstance(simulation, Scan) else Scan(simulation)
        listed = next((dimension._models for dimension in scan.dimensions if dimension._models), ())
        first, *_ = map(self._ready, listed or [model])
        # Copies, so that what is sent to a worker later is what was checked now.
        settings = self._settings.for_call(None if store is None else _seed_of_store(store))
        job = Job(copy(first), scan, Observables(observables), keep, time, settings, on_error == "flag")
        if store is None:
            job.plan.require_memory(job.numbers_per_point(ragged_rows=1))
        frame = frame_of(job)
        if self.engine != NATIVE and job.plan.size > 1:
            job.plan.check_engine(job.settings.native)
        for message in job.plan.warnings:
            warn(message)
        if idle := job.plan.idle_replicates(settings.native):
            warn(idle)
        warn_of_other_centres(first, scan)
        with closing(Progress(progress, job.plan.size)) as reporter:
            runner = Runner(job, self._n_workers, self._executor, chunk_size, reporter)
            return runner.to_memory(frame) if store is None else runner.to_store(frame, store)

    def sensitivities(
        self, model: ModelSource, simulation: Simulation, parameters: Iterable[str] | str
    ) -> dict[str, ScanResult]:
        """By parameter, the derivative of each selection of the model at each output time, with its unit.

        They are integrated with the run. Where that is not possible they are differences, with a warning.

        Args:
            model: The model.
            simulation: One simulation with `times` or `steps`.
            parameters: Targets as in a scan: the value that the simulation sets or doses each with, or else
                its initial value. Each derivative holds the others fixed.
        """
        return differentiate(self._ready(model), simulation, parameters, self._settings)

    def check_balances(
        self,
        model: ModelSource,
        simulation: Simulation,
        balances: Iterable[Balance] | Balance | None = None,
        *,
        threshold: float = 1e-6,
        refine: bool = False,
    ) -> BalanceReport:
        """Run a simulation, and report whether it conserves what it should, and if not, why.

        Args:
            model: The model.
            simulation: One simulation, whose output times are those of the residuals.
            balances: By default the moieties of the model.
            threshold: The largest residual, as a share of the scale, that counts as conserved.
            refine: Whether to repeat the run with tighter tolerances, and then with shorter steps.
        """
        from kinetra.balance._run import check_run

        native = self._ready(model)._native
        return check_run(native, simulation, balances, self._settings.native, threshold, refine)

    def _ready(self, source: Any) -> Model:
        """The loaded model, after a warning for each setting without effect that is new to it."""
        model = source if isinstance(source, Model) else self.load(source)
        self._check(model)
        if ignored := self._settings.ignored:
            user = self._settings.user
            if new := ignored - model._ignored_settings.setdefault(user, frozenset()):
                model._ignored_settings[user] |= new
                warn(f"{user} ignores the settings that it has no use for: {', '.join(sorted(new))}")
        return model

    def _check(self, model: Model) -> None:
        """Another engine reads the SBML itself, and refuses what it would simulate differently."""
        if self._settings.engine not in model._checked_engines:
            from kinetra._engines import check_model

            check_model(self._settings.engine, model._source)
            model._checked_engines.add(self._settings.engine)

    def __repr__(self) -> str:
        seed = {} if self.seed is None else {"seed": self.seed}
        arguments = {"engine": self.engine, "method": self.method, **seed, **self._settings.values}
        return f"Simulator({', '.join(f'{name}={value!r}' for name, value in arguments.items())})"


def to_simulator(given: object) -> Simulator:
    """The argument `simulator` of another function, for which `None` is the default one."""
    if not isinstance(given, Simulator | None):
        raise ValueError(f'expected a simulator, such as Simulator(engine="copasi"), not {given!r:.80}')
    return given or Simulator()


def _seed_of_store(path: str | os.PathLike[str]) -> int | None:
    from kinetra.result._store import Store

    return Store.seed_at(path)
