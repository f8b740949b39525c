"""What a fit found, and how well the data determine it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from kinetra import _core
from kinetra._arguments import to_names, to_path
from kinetra._files import read_json, write_text
from kinetra._messages import abridge, warn
from kinetra._quantities import to_count, to_number
from kinetra.fit import _tables
from kinetra.simulator._progress import Progress, ProgressChoice

if TYPE_CHECKING:
    import pandas as pd

    from kinetra.fit._problem import OptimizationProblem


@dataclass(frozen=True)
class Optimum:
    """The best point of a fit: its log-likelihood, what was minimized, and its values on the linear scale."""

    llh: float
    cost: float
    parameters: dict[str, float]


class FitResult:
    """The starts of an optimization. What is computed at the best of them joins its JSON and its report.

    Attributes:
        problem: What was fitted. Errors, profiles, bands and reports use the engine that it has then.
    """

    def __init__(self, problem: OptimizationProblem, native: _core.FitResult) -> None:
        self.problem = problem
        self._keep(native)

    def _keep(self, native: _core.FitResult) -> None:
        self._native = native
        self._stored: dict[str, Any] = json.loads(native.to_json())["result"]

    @property
    def best(self) -> Optimum:
        """The end of the start with the lowest cost. It is a `RuntimeError` if none could be simulated."""
        index = self._native.best
        start = next(start for start in self._stored["starts"] if start["index"] == index)
        values = dict(zip(self._stored["parameters"], map(float, start["values"]), strict=True))
        return Optimum(float(start["llh"]), float(start["cost"]), values)

    @property
    def reached_best(self) -> int:
        """How many starts ended within 0.01 of the best log-posterior, or within 0.01 % of the best loss."""
        return self._native.reached_best

    @property
    def starts(self) -> pd.DataFrame:
        """A row for each start, the best first: its `cost`, `llh`, `status` and work."""
        return _tables.starts(self._stored)

    @property
    def start_parameters(self) -> pd.DataFrame:
        """The parameters at which each start ended, in the order of `starts`."""
        return _tables.start_parameters(self._stored)

    @property
    def attrs(self) -> dict[str, Any]:
        """The `engine`, its `engine_version` and `integrator`, and how the optimization ran and ended."""
        stored, engine = self._stored, self._stored["engine"]
        return {
            "engine": engine["name"],
            "engine_version": engine["version"],
            "integrator": engine["integrator"],
            **{name: stored["search"][name] for name in ("method", "seed")},
            "relative_tolerance": stored["settings"]["relative_tolerance"],
            **{name: stored[name] for name in ("size", "ending", "seconds")},
        }

    def estimates(self) -> pd.DataFrame:
        """The best `value` of each parameter, with its `standard_error` from the Fisher information.

        The error is infinite for a parameter that the data do not determine, and NaN for one at a bound.
        """
        return _tables.estimates(self.best.parameters, self._uncertainty(), self.problem._objective)

    def correlations(self) -> pd.DataFrame:
        """The correlations of the estimates, from the Fisher information."""
        return _tables.correlations(self._stored["parameters"], self._uncertainty())

    def intervals(
        self,
        parameters: Iterable[str] | str | None = None,
        *,
        conf_level: float = 0.95,
        n_workers: int | None = None,
        progress: ProgressChoice = None,
    ) -> pd.DataFrame:
        """Confidence intervals from profile likelihoods, which fit the other parameters anew at each value.

        `lower_end` and `upper_end` say why an interval ends. It is open unless that is the `threshold`.
        """
        objective, level = self.problem._objective, to_number(conf_level, "conf_level")
        names = objective.ids if parameters is None else to_names(parameters, "parameters")
        wanted = list(map(objective.index_of, names))
        known = {it["parameter"] for it in self._stored["profiles"] if it["level"] == level}
        if missing := [index for index in wanted if index not in known]:
            threads = self.problem._workers(n_workers).n_workers
            with closing(Progress(progress, len(missing), "profiles")) as bar:
                self._keep(self._native.with_profiles(objective.native, missing, level, threads, bar.report))
        profiles = {it["parameter"]: it for it in self._stored["profiles"]}
        if better := [objective.ids[index] for index in wanted if profiles[index]["better"]]:
            warn(
                f"the profile of {abridge([f'`{name}`' for name in better])} passes a better fit than the "
                "best start, so the intervals are not valid; optimize again with more starts"
            )
        return _tables.intervals(self.best.parameters, [profiles[index] for index in wanted])

    @property
    def profiles(self) -> pd.DataFrame:
        """The points of the profiles that `intervals` has computed: `parameter`, `value` and `cost`."""
        return _tables.profiles(self._stored)

    def bands(self, *, conf_level: float = 0.95, points: int = 200) -> pd.DataFrame:
        """The fitted curves, at about `points` times each, with bands from the Fisher information.

        `lower` and `upper` are to hold the true curve, and `prediction_lower` and `prediction_upper` a new
        measurement. `curve` numbers them: rows with parameters of their own have their own curve.
        """
        objective, level = self.problem._objective, to_number(conf_level, "conf_level")
        self._keep(self._native.with_bands(objective.native, level, to_count(points, "points")))
        return _tables.bands(self._stored["bands"], objective)

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML file with the fits, the residuals, the starts, the errors and any profiles."""
        self._uncertainty()
        if self._stored["bands"] is None:
            self.bands()
        write_text(self._native.report(self.problem._objective.native), to_path(path))

    def to_json(self, path: str | os.PathLike[str] | None = None) -> str:
        """The result as JSON, without its problem, which is also written to `path` if there is one."""
        return write_text(self._native.to_json(), path)

    @classmethod
    def from_json(cls, source: str | os.PathLike[str], problem: OptimizationProblem) -> Self:
        """Read JSON text, or the file at a path, that holds a result of `problem`."""
        from kinetra.fit._problem import OptimizationProblem

        if not isinstance(problem, OptimizationProblem):
            raise ValueError(f"problem must be an OptimizationProblem, not {problem!r:.80}")
        native = read_json(source, _core.FitResult.from_json)
        if not native.is_of(problem._objective.native):
            raise ValueError(f"the result is not one of `{problem.id}`, or the problem has changed since")
        return cls(problem, native)

    def _uncertainty(self) -> dict[str, Any]:
        if self._stored["uncertainty"] is None:
            self._keep(self._native.with_uncertainty(self.problem._objective.native))
        return dict(self._stored["uncertainty"])

    def _warn_if_incomplete(self) -> None:
        size, starts = self._stored["size"], self._stored["starts"]
        if missing := len(self._native.missing):
            cause = "was interrupted" if self._stored["ending"] == "interrupted" else "reached its time limit"
            warn(f"the optimization {cause} after {size - missing} of {size} starts; resume= continues it")
        elif starts and not self.reached_best:
            warn(f"no start could be simulated; at the first, {starts[0]['message']}")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_json, (self.to_json(), self.problem)

    def __repr__(self) -> str:
        count, reached = len(self._stored["starts"]), self.reached_best
        if not reached:
            return f"FitResult(no value from {count} starts)"
        return f"FitResult(cost={self.best.cost:.6g}, reached by {reached} of {count} starts)"
