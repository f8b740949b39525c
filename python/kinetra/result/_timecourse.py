"""The raw solution of one simulation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from kinetra._messages import abridge, suggest
from kinetra.result._layout import TIME

if TYPE_CHECKING:
    from kinetra.result._layout import Array

_COUNTS = ("steps", "rejected_steps", "evaluations", "jacobians", "factorizations", "restarts")


class TimecourseResult:
    """The array of the engine with the names of its columns, in the units of the model.

    Attributes:
        columns: The selections of the model.
        time: The time of each row, whether or not `time` is selected.
        values: One row for each time and one column for each selection.
        seed: The seed that repeats a stochastic run, whether it was given or drawn.
    """

    __slots__ = ("_counts", "_method", "_provenance", "_units", "columns", "seed", "time", "values")

    def __init__(
        self,
        columns: tuple[str, ...],
        units: tuple[str | None, ...],
        time: Array,
        values: Array,
        counts: Sequence[int],
        provenance: Mapping[str, str],
        method: str,
        seed: int | None,
    ) -> None:
        self.columns = columns
        self.time = time
        self.values = values
        self.seed = seed
        self._method = method
        self._units = units
        self._counts = counts
        self._provenance = provenance

    @property
    def attrs(self) -> dict[str, Any]:
        """The `engine`, its `engine_version` and its `integrator`, the `method` and the `seed`."""
        return {**self._provenance, "method": self._method, "seed": self.seed}

    @property
    def units(self) -> dict[str, str | None]:
        """The unit of each column; `None` where the model declares none."""
        return dict(zip(self.columns, self._units, strict=True))

    @property
    def statistics(self) -> dict[str, int]:
        """The counts of the integrator's work; empty for another engine than the native one."""
        if self._provenance["engine"] != "native":
            return {}
        return dict(zip(_COUNTS, self._counts, strict=True))

    def __getitem__(self, column: str) -> Array:
        """One column."""
        if column == TIME:
            return self.time
        if column not in self.columns:
            raise KeyError(f"the result has no column `{column}`; {suggest(column, self.columns)}")
        return self.values[:, self.columns.index(column)]

    def __contains__(self, column: object) -> bool:
        return column == TIME or column in self.columns

    def __len__(self) -> int:
        return len(self.time)

    def __repr__(self) -> str:
        return f"TimecourseResult({len(self)} rows; {abridge(self.columns)})"
