"""Running many experiments into one folder."""

from __future__ import annotations

import multiprocessing
import os
from collections import deque
from collections.abc import Iterable
from contextlib import closing
from copy import copy

from kinetra._arguments import to_names, to_path
from kinetra._messages import require_known, warn
from kinetra.experiment._execution import Execution, Step
from kinetra.experiment._experiment import Experiment, to_experiments
from kinetra.experiment._folder import drafts_in
from kinetra.experiment._index import write_index
from kinetra.experiment._names import file_names
from kinetra.experiment._result import ExperimentResult
from kinetra.experiment._study import Study
from kinetra.experiment._workers import Workers
from kinetra.simulation import Scan
from kinetra.simulator import Simulator
from kinetra.simulator._progress import Progress, ProgressChoice
from kinetra.simulator._simulator import to_simulator

_FORMATS = ("png", "svg", "pdf")


class ExperimentRunner:
    """Runs experiments. What fails is reported, and all that does not need it goes on.

    Args:
        experiments: Subclasses of `SimulationExperiment` or instances, with distinct ids.
        simulator: Gives all tasks their engine, method, settings and seed. Its `n_workers` is the number of
            processes that run tasks and draw figures. With `n_workers=1` or an executor, this process does.
    """

    def __init__(
        self, experiments: Iterable[Experiment] | Experiment, *, simulator: Simulator | None = None
    ) -> None:
        self._experiments = to_experiments(experiments)
        self._simulator = to_simulator(simulator)

    def run_experiments(
        self,
        output_path: str | os.PathLike[str],
        *,
        figure_formats: Iterable[str] | str = ("png", "svg"),
        progress: ProgressChoice = None,
    ) -> list[ExperimentResult]:
        """Check all definitions, run them, and return what is stored of each. Each failure is also a warning.

        Args:
            output_path: Gets `index.html` and a folder for each experiment, in which the files of an earlier
                run are replaced. No other file is deleted.
            figure_formats: Of `"png"`, `"svg"` and `"pdf"`. There is always a PNG, which the report shows.
            progress: As in `Simulator.run`; it counts tasks and figures.
        """
        folder = to_path(output_path, "output_path", "a folder").absolute()
        formats = to_names(figure_formats, "figure_formats")
        require_known("format", formats, _FORMATS)
        formats = list(dict.fromkeys(["png", *formats]))
        studies = [Study(experiment) for experiment in self._experiments]
        names = file_names(study.id for study in studies)
        count, simulator = self._share_cores(studies)
        total = sum(len(study.tasks) + len(study.figures) for study in studies)

        with closing(Progress(progress, total, "steps")) as reporter, drafts_in(folder) as drafts:
            executions = [
                Execution(study, simulator, formats, drafts / names[study.id], folder / names[study.id])
                for study in studies
            ]
            try:
                with closing(Workers[Step](count)) as workers:
                    _run(executions, workers, reporter)
            finally:
                results = [execution.result for execution in executions if execution.result is not None]
                messages = write_index(folder, drafts / "index.draft", results)
        for message in [
            *messages,
            *(message for execution in executions for message in execution.messages()),
        ]:
            warn(message)
        return results

    def _share_cores(self, studies: list[Study]) -> tuple[int, Simulator]:
        """The number of processes, and the simulator for each. Only a scan has a use for several threads."""
        simulator = copy(self._simulator)
        simulator._settings = copy(simulator._settings)
        is_daemon = multiprocessing.current_process().daemon  # Which may have no children.
        if simulator.n_workers == 1 or simulator._executor is not None or is_daemon:
            return 0, simulator
        import loky

        cores = simulator.n_workers or int(loky.cpu_count())
        scans = sum(isinstance(run.simulation, Scan) for study in studies for run in study.tasks.values())
        simulator._n_workers = max(cores // max(scans, 1), 1)
        return cores, simulator


def _run(executions: list[Execution], workers: Workers[Step], progress: Progress) -> None:
    """Figures go first, so that experiments are finished and stored one after another."""
    waiting = deque(step for execution in executions for step in execution.begin())
    progress.report(0)
    while waiting or workers.is_busy:
        while waiting and workers.has_room:
            step = waiting.popleft()
            workers.start(step, step.work)
        step, outcome = workers.next_outcome()
        waiting.extendleft(reversed(step.execution.finish(step, outcome)))
        progress.report(sum(execution.finished_steps for execution in executions))


def run_experiments(
    experiments: Iterable[Experiment] | Experiment,
    output_path: str | os.PathLike[str],
    *,
    simulator: Simulator | None = None,
    figure_formats: Iterable[str] | str = ("png", "svg"),
    progress: ProgressChoice = None,
) -> list[ExperimentResult]:
    """`ExperimentRunner(experiments, simulator=simulator).run_experiments(output_path, ...)`."""
    runner = ExperimentRunner(experiments, simulator=simulator)
    return runner.run_experiments(output_path, figure_formats=figure_formats, progress=progress)
