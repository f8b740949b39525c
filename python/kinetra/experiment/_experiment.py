"""The class that users derive from."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from kinetra._arguments import to_list
from kinetra._messages import require_known
from kinetra.simulator import Simulator
from kinetra.simulator._simulator import to_simulator

if TYPE_CHECKING:
    import matplotlib.figure
    import pandas as pd

    from kinetra.experiment._data_set import DataSet
    from kinetra.experiment._figure import Figure, Plot
    from kinetra.experiment._task import FitMapping, Task
    from kinetra.simulation import Scan, Simulation
    from kinetra.simulator._simulator import ModelSource


class SimulationExperiment:
    """Models, data, simulations and figures. A subclass overrides the methods that return them by id.

    Its docstring goes into its report.

    Attributes:
        id: Names its folder and its report; by default the name of the class. It is not inherited.
    """

    id: str = "SimulationExperiment"

    def __init_subclass__(cls, **arguments: Any) -> None:
        super().__init_subclass__(**arguments)
        if "id" not in vars(cls):
            cls.id = cls.__name__

    def models(self) -> Mapping[str, ModelSource]:
        """Paths, SBML texts, or loaded models with their changes and selections."""
        return {}

    def datasets(self) -> Mapping[str, DataSet | pd.DataFrame | str | os.PathLike[str]]:
        """Data sets, or what a `DataSet` is made from."""
        return {}

    def simulations(self) -> Mapping[str, Simulation | Scan]:
        """Simulations and scans."""
        return {}

    def tasks(self) -> Mapping[str, Task] | None:
        """What is run. By default each simulation is a task of the same id, on the only model."""
        return None

    def figures(self) -> Mapping[str, Figure | Plot]:
        """Figures, or single plots."""
        return {}

    def fit_mappings(self) -> Mapping[str, FitMapping]:
        """The data that `fit_problem` takes."""
        return {}

    def check(self) -> None:
        """Raise a `ValueError` that lists all that is wrong with the definition. Nothing is simulated."""
        from kinetra.experiment._study import Study

        Study(self).require_sound()

    def plot(self, figure: str, *, simulator: Simulator | None = None) -> matplotlib.figure.Figure:
        """Run the tasks of one figure in this process, and draw it with pyplot. Nothing is written."""
        import matplotlib.pyplot as plt

        from kinetra.experiment._drawing import draw
        from kinetra.experiment._study import Study

        study = Study(self)
        study.require_sound()
        require_known("figure", [figure], study.figures)
        chosen = study.figures[figure]
        results = {id: study.tasks[id].run(to_simulator(simulator)) for id in chosen.tasks}
        return draw(chosen, results, plt.figure())


Experiment: TypeAlias = type[SimulationExperiment] | SimulationExperiment


def to_experiments(given: object) -> list[Experiment]:
    """One class or instance, or many, with distinct ids."""
    listed = to_list(given)
    if not listed:
        raise ValueError("there is no experiment; give a subclass of SimulationExperiment, or a list of them")
    ids: set[str] = set()
    for item in listed:
        if not issubclass(item if isinstance(item, type) else type(item), SimulationExperiment):
            raise ValueError(f"expected a subclass of SimulationExperiment or an instance, not {item!r:.80}")
        if not isinstance(item.id, str) or not item.id:
            raise ValueError(f"the id of an experiment must be a text that is not empty, not {item.id!r:.80}")
        if item.id in ids:
            raise ValueError(f"two experiments have the id `{item.id}`; set the attribute `id` of one")
        ids.add(item.id)
    return listed
