"""Figures as the user states them: which results and data, on which axes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self, TypeAlias

from kinetra._arguments import to_list
from kinetra._messages import require_known
from kinetra._quantities import Scalar, to_count, to_number, to_pair, to_unit
from kinetra.experiment._task import require_id
from kinetra.experiment._units import factor

Band: TypeAlias = Literal["sd", "range"] | tuple[float, float]

_MOST_COLUMNS = 3


@dataclass(frozen=True)
class Axis:
    """What an axis shows. All that is drawn on it is converted to its unit.

    Args:
        label: By default the id of what is drawn first.
        unit: By default that of what is drawn first; for the time of a task, the simulation's `time_unit`.
        scale: `"linear"` or `"log"`.
        min: Where it starts, in its unit or as a quantity.
        max: Where it ends.
    """

    label: str | None = None
    unit: Any = None
    _: KW_ONLY
    scale: Literal["linear", "log"] = "linear"
    min: Scalar | None = None
    max: Scalar | None = None

    def __post_init__(self) -> None:
        require_known("scale", [self.scale], ("linear", "log"))
        if self.unit is not None:
            object.__setattr__(self, "unit", to_unit(self.unit, "the unit of an axis").label)

    def _limits(self, unit: str | None) -> tuple[float | None, float | None]:
        def limit(value: Scalar | None, role: str) -> float | None:
            if value is None:
                return None
            number, own = to_pair(value, role)
            if not math.isfinite(number) or (self.scale == "log" and number <= 0):
                raise ValueError(f"{role} is {number}, which a {self.scale} axis cannot show")
            return number if own is None else number * factor(role, own.label, unit)

        low, high = limit(self.min, "`min`"), limit(self.max, "`max`")
        if low is not None and high is not None and low >= high:
            raise ValueError(f"`min` is {low:g} and `max` is {high:g}; `min` must be less")
        return low, high


@dataclass(frozen=True)
class Trace:
    """One call of `Plot.add_data`."""

    source: str
    is_simulated: bool
    xid: str
    yid: str
    error: tuple[str, str] | None
    """What the bars stand for, and their column."""
    sel: Mapping[str, Any]
    band: Band | None
    label: str | None
    style: Mapping[str, Any]

    def __str__(self) -> str:
        return f"{'task' if self.is_simulated else 'data set'} `{self.source}`"


class Plot:
    """One panel of a figure."""

    def __init__(self, xaxis: Axis | None = None, yaxis: Axis | None = None, *, title: str = "") -> None:
        for axis in (xaxis, yaxis):
            if not isinstance(axis, Axis | None):
                raise ValueError(f'expected an axis, such as Axis("time", "hr"), not {axis!r:.80}')
        self._axes = xaxis or Axis(), yaxis or Axis()
        self._title = str(title)
        self._traces: list[Trace] = []

    def add_data(
        self,
        *,
        yid: str,
        xid: str = "time",
        task: str | None = None,
        dataset: str | None = None,
        yid_sd: str | None = None,
        yid_se: str | None = None,
        sel: Mapping[str, Any] | None = None,
        band: Band | None = None,
        label: str | None = None,
        color: Any = None,
        linestyle: str | None = None,
        marker: str | None = None,
    ) -> Self:
        """Draw the result of a task as curves, or a data set as points. Returns the plot.

        A few points of a scan are a curve each. Many are their median, with bands of the middle 50 and 90 %.

        Args:
            yid: A variable of the result, or a column of the data set.
            xid: The same, or a scanned target.
            task: The id of a task.
            dataset: The id of a data set, in place of `task`.
            yid_sd: The column of the error bars, if they are standard deviations.
            yid_se: The same, if they are standard errors.
            sel: Picks points of a scan as `ScanResult.sel` does, or rows as `DataSet.where` does.
            band: Pools a scan: `"sd"` around the mean, or the `"range"` or two quantiles around the median.
            label: By default the id of the task or data set; `""` stays out of the legend. What has one label
                shares a colour and an entry.
            color: As in matplotlib, and so are `linestyle` and `marker`.
        """
        source = dataset if task is None else task
        if source is None or None not in (task, dataset):
            raise ValueError("add_data takes either `task` or `dataset`")
        require_id(source, "datasets" if task is None else "tasks")
        errors = [(kind, column) for kind, column in (("sd", yid_sd), ("se", yid_se)) if column is not None]
        if len(errors) > (task is None):
            raise ValueError("a data set takes one of `yid_sd` and `yid_se`, and a task takes `band`")
        if band is not None and task is None:
            raise ValueError("`band` pools the points of a scan; a data set takes `yid_sd` or `yid_se`")
        if not isinstance(sel, Mapping | None):
            raise ValueError(f'sel must be a dict such as {{"dose": 100}}, not {sel!r:.80}')
        style = {"color": color, "linestyle": linestyle, "marker": marker}
        self._traces.append(
            Trace(
                source=source,
                is_simulated=task is not None,
                xid=str(xid),
                yid=str(yid),
                error=errors[0] if errors else None,
                sel=dict(sel or {}),
                band=_to_band(band),
                label=None if label is None else str(label),
                style={name: value for name, value in style.items() if value is not None},
            )
        )
        return self


def _to_band(band: Any) -> Band | None:
    if band is None or (isinstance(band, str) and band in ("sd", "range")):
        return band  # type: ignore[return-value]
    if isinstance(band, tuple | list) and len(band) == 2:
        lower, upper = (to_number(level, "a quantile") for level in band)
        if 0 <= lower < upper <= 1:
            return lower, upper
    raise ValueError(f'band must be "sd", "range" or two quantiles such as (0.05, 0.95), not {band!r:.80}')


class Figure:
    """Plots in rows.

    Args:
        plots: The panels.
        title: Stands above them.
        caption: Stands below the figure in the report.
        num_cols: The plots in a row; by default up to three.
    """

    def __init__(
        self, plots: Iterable[Plot] | Plot, *, title: str = "", caption: str = "", num_cols: int | None = None
    ) -> None:
        listed = to_list(plots)
        if not listed or not all(isinstance(plot, Plot) for plot in listed):
            raise ValueError(f"a figure takes one Plot or a list of them, not {plots!r:.80}")
        if num_cols is not None and to_count(num_cols, "num_cols") < 1:
            raise ValueError("num_cols must be at least 1")
        self._plots: list[Plot] = listed
        self._title, self._caption = str(title), str(caption)
        even = math.ceil(len(listed) / math.ceil(len(listed) / _MOST_COLUMNS))
        self._columns = min(int(num_cols or even), len(listed))

    def _sources(self, *, simulated: bool) -> list[str]:
        """The ids of its tasks, or of its data sets."""
        traces = [trace for plot in self._plots for trace in plot._traces]
        return list(dict.fromkeys(trace.source for trace in traces if trace.is_simulated == simulated))
