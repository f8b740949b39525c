"""A fit to the data of experiments."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from kinetra.experiment._experiment import Experiment, to_experiments
from kinetra.experiment._measurements import formulas_of
from kinetra.experiment._study import Study
from kinetra.fit import FitParameter, OptimizationProblem
from kinetra.simulation import Formula
from kinetra.simulator._fingerprint import identity_of


def fit_problem(
    experiments: Iterable[Experiment] | Experiment,
    parameters: Iterable[FitParameter] | FitParameter,
    **options: Any,
) -> OptimizationProblem:
    """The problem of fitting the `fit_mappings` of one or more experiments, all on one model.

    Each task is an experiment of the problem. With several experiments it is named `<experiment>_<task>`.

    Args:
        experiments: Subclasses of `SimulationExperiment`, or instances.
        parameters: What to estimate.
        **options: Those of `OptimizationProblem`, such as `noise`, `loss` and `engine`.
    """
    import pandas as pd

    studies = [Study(experiment) for experiment in to_experiments(experiments)]
    tables = []
    simulations: dict[str, Any] = {}
    models: dict[str, Any] = {}
    formulas: dict[str, Formula] = {}
    for study in studies:
        study.require_sound()
        if not study.measurements:
            raise ValueError(f"the experiment `{study.id}` has no data to fit; override `fit_mappings()`")
        for rows in study.measurements.values():
            task, observable = rows.iloc[0][["experiment", "observable"]]
            run, name = study.tasks[task], task if len(studies) == 1 else f"{study.id}_{task}"
            if simulations.setdefault(name, run.simulation) != run.simulation:
                raise ValueError(f"two tasks would be named `{name}` in the fit; rename one")
            models[name] = run.model
            for formula in _needed(observable, formulas_of(run.task)):
                if formulas.setdefault(formula.id, formula) != formula:
                    raise ValueError(f"two tasks have different formulas `{formula.id}`; rename one")
            tables.append(rows.assign(experiment=name))

    (first, model), *others = models.items()
    for name, other in others:
        if identity_of(other) != identity_of(model):
            raise ValueError(
                f"the tasks `{first}` and `{name}` differ in their model or its changes, and a fit has one "
                "model; move the changes into the `preinit_changes` of the simulations"
            )
    options = {"id": ", ".join(study.id for study in studies), **options}
    observables = formulas.values()
    return OptimizationProblem(
        model, simulations, pd.concat(tables), parameters, observables=observables, **options
    )


def _needed(observable: str, formulas: Mapping[str, Formula]) -> list[Formula]:
    """The formula of that id, after those that it reads. A formula reads earlier ones only."""
    names = {observable}
    for formula in reversed(list(formulas.values())):
        if formula.id in names:
            names.update(re.findall(r"\w+", formula.formula))
    return [formula for formula in formulas.values() if formula.id in names]
