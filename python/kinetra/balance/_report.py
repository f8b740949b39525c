"""What an audit finds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import starmap
from typing import TYPE_CHECKING, Any, Literal

from kinetra._arguments import to_names
from kinetra._messages import require_known, suggest, warn

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from kinetra.result._layout import Array

_SERIES = ("time", "total", "inflow", "outflow", "jumped", "residual")
_SUMMARY = ("verdict", "holds", "unit", "max_abs", "scale", "max_scaled", "scale_origin", "test")


@dataclass(frozen=True)
class Jump:
    """A line of the ledger. `set` is what the new value stands for, and `added` how much the total rose."""

    time: float
    cause: str
    target: str
    effect: str
    set: float
    added: float


@dataclass(frozen=True)
class Leak:
    """A part of the equations that nothing cancels, and what it has added to the residual, if known."""

    id: str
    source: str
    amount: float | None


@dataclass(frozen=True, eq=False)
class Refinement:
    """A run that differs from the first one in the `control` alone."""

    control: str
    relative_tolerance: float
    maximum_time_step: float | None
    max_abs: float
    max_scaled: float
    residual: Array


@dataclass(frozen=True, eq=False, repr=False)
class BalanceResult:
    """The findings for one balance. Amounts are in `unit`, and times in `time_unit`.

    Attributes:
        verdict: `"undecided"` is for tables that support none of the others.
        holds: Whether nothing leaks and `max_scaled` is within the threshold.
        explanation: The verdict and its reasons in plain words.
        terms: The weight of each id that is counted.
        initial: The total at the start, before the jumps there.
        inflow: What has flowed in up to each time; `outflow` and `jumped` are summed too.
        residual: `total - (initial + inflow - outflow + jumped)`, positive where there is too much.
        max_abs: The largest size of the residual; of a run, also between the output times.
        max_scaled: `max_abs / scale`.
        scale_origin: Where the scale comes from.
        test: How the equations were tested: `"symbolic"`, `"sampled"` or `"skipped"`.
    """

    id: str
    verdict: Literal["conserved", "numerical", "structural", "undecided"]
    holds: bool
    explanation: str
    terms: Mapping[str, float | str]
    unit: str | None
    time_unit: str | None
    time: Array
    initial: float
    total: Array
    inflow: Array
    outflow: Array
    jumped: Array
    residual: Array
    max_abs: float
    max_scaled: float
    scale: float
    scale_origin: str
    threshold: float
    test: str
    jumps: tuple[Jump, ...]
    leaks: tuple[Leak, ...]
    refinement: tuple[Refinement, ...]
    _text: str

    def to_dataframe(self) -> pd.DataFrame:
        """The total, the summed flows and jumps, and the residual, with a row for each time."""
        import pandas as pd

        return pd.DataFrame({name: getattr(self, name) for name in _SERIES})

    def __repr__(self) -> str:
        return self._text.rstrip()


class BalanceReport(Mapping[str, BalanceResult]):
    """The findings by the id of each balance. Printed, it is a table with the verdicts in plain words."""

    def __init__(
        self, findings: list[dict[str, Any]], time_unit: str | None, text: str, warnings: list[str]
    ) -> None:
        for message in warnings:
            warn(message)
        self._text = text
        self._results = {fields["id"]: _result_of(fields, time_unit) for fields in findings}

    def to_dataframe(self) -> pd.DataFrame:
        """A row for each balance."""
        import pandas as pd

        rows = [[getattr(result, name) for name in _SUMMARY] for result in self.values()]
        return pd.DataFrame(rows, pd.Index(list(self), name="balance"), list(_SUMMARY))

    def plot(self, balances: str | Iterable[str] | None = None) -> Figure:
        """Draw the residual of each balance in a panel of its own, and mark its jumps.

        Of more than six, the worst five get a panel, and a last one compares all with the threshold.
        """
        from kinetra.plot._balances import plot_balances

        ids = to_names(self if balances is None else balances, "balances")
        require_known("balance", ids, self)
        if not ids:
            raise ValueError("there is no balance to plot; state one with Balance")
        return plot_balances([self[id] for id in ids])

    def __getitem__(self, id: str) -> BalanceResult:
        if id not in self._results:
            raise KeyError(f"the report has no balance `{id}`; {suggest(id, self)}")
        return self._results[id]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def __repr__(self) -> str:
        return self._text.rstrip()


def _result_of(fields: dict[str, Any], time_unit: str | None) -> BalanceResult:
    rows: dict[str, Any] = {"jumps": Jump, "leaks": Leak, "refinement": Refinement}
    typed = {name: tuple(starmap(kind, fields[name])) for name, kind in rows.items()}
    fields = {**fields, **typed, "terms": dict(fields["terms"])}
    return BalanceResult(**fields, time_unit=time_unit)
