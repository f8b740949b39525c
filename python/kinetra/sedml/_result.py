"""What comes of running a SED-ML file."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from kinetra._messages import suggest

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray


class SedmlReport(Mapping[str, "NDArray[np.float64]"]):
    """The array of each data set, by its id.

    A task gives one axis, the rows. A repeated task puts two before those of its subtasks, for the iterations
    and the subtasks, unless it concatenates them. NaN pads a run that is shorter than others.

    Attributes:
        file: The path of the SED-ML file in its archive, or else its name.
        id: The id of the report.
        labels: The label of each data set.
    """

    def __init__(
        self,
        file: Path,
        id: str,
        rows: NDArray[np.uintp],
        data_sets: Sequence[tuple[str, str, Sequence[int], NDArray[np.float64]]],
    ) -> None:
        self.file = file.as_posix()
        self.id = id
        self.labels = {name: label for name, label, _, _ in data_sets}
        self._rows = rows
        self._arrays = {name: values.reshape(shape) for name, _, shape, values in data_sets}

    def __getitem__(self, data_set: str) -> NDArray[np.float64]:
        if data_set not in self._arrays:
            raise KeyError(f"the report has no data set `{data_set}`; {suggest(data_set, self)}")
        return self._arrays[data_set]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        return f"SedmlReport('{self.file}/{self.id}', rows={len(self._rows)}, data_sets={len(self)})"

    def to_dataframe(self) -> pd.DataFrame:
        """The table of the CSV file: a column for each data set, with one run after the other."""
        import pandas as pd

        table = pd.DataFrame({name: pd.Series(values.ravel()) for name, values in self.items()})
        return table.iloc[self._rows].reset_index(drop=True)


@dataclass(frozen=True, eq=False, repr=False)
class SedmlResult:
    """The reports of a run, and all that is to be said of it. `result[id]` is the report with that id.

    Attributes:
        reports: By `<path of the SED-ML file>/<id>`.
        files: The reports and the plots that were written.
        substitutions: Where an algorithm or one of its parameters is not the one that the file names.
        warnings: What may not be as its author meant it.
        failures: What has failed or is not supported, and what the outputs lack because of that.
        seed: The seed that repeats the stochastic runs for which the file has none.
    """

    reports: Mapping[str, SedmlReport]
    files: tuple[Path, ...]
    substitutions: tuple[str, ...]
    warnings: tuple[str, ...]
    failures: tuple[str, ...]
    seed: int | None

    @property
    def ok(self) -> bool:
        """Whether nothing failed."""
        return not self.failures

    @property
    def plots(self) -> tuple[Path, ...]:
        """The files of the plots."""
        return tuple(file for file in self.files if file.suffix != ".csv")

    def _keys_of(self, report: object) -> list[str]:
        return [key for key, it in self.reports.items() if report in (key, it.id)]

    def __contains__(self, report: object) -> bool:
        return bool(self._keys_of(report))

    def __iter__(self) -> Iterator[str]:
        return iter(self.reports)

    def __getitem__(self, report: str) -> SedmlReport:
        keys = self._keys_of(report)
        if len(keys) > 1:
            raise KeyError(f"several files have a report `{report}`; use one of {', '.join(keys)}")
        if not keys:
            ids = [it.id for it in self.reports.values()]
            raise KeyError(f"there is no report `{report}`; {suggest(report, ids)}")
        return self.reports[keys[0]]

    def __repr__(self) -> str:
        counts = f"reports={len(self.reports)}, plots={len(self.plots)}, failures={len(self.failures)}"
        return f"SedmlResult({counts})"
