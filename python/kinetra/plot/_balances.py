"""The figure of `BalanceReport.plot`."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kinetra.balance import BalanceResult
from kinetra.plot._labels import with_bracketed_unit
from kinetra.plot._panels import add_legend, new_panels

_PANEL_INCHES = (6.4, 2.8)
_MOST_PANELS = 6
_LONGEST_TITLE = 50
_COLORS = {"conserved": "C0", "numerical": "C1", "structural": "C3", "undecided": "C7"}


def plot_balances(results: Sequence[BalanceResult]) -> Figure:
    """See `BalanceReport.plot`."""
    count = min(len(results), _MOST_PANELS)
    figure, panels = new_panels(count, *_PANEL_INCHES)
    if len(results) > count:
        results = sorted(results, key=lambda result: (result.holds, -result.max_scaled))
        _draw_overview(panels.pop(), results)
    for ax, result in zip(panels, results, strict=False):
        _draw_residual(ax, result)
    return figure


def _draw_residual(ax: Axes, result: BalanceResult) -> None:
    ax.axhline(0, color="0.8", linewidth=0.8)
    ax.plot(result.time, result.residual, color=_COLORS[result.verdict])
    if times := sorted({jump.time for jump in result.jumps}):
        along_the_axis = ax.get_xaxis_transform()
        ax.plot(times, np.zeros(len(times)), "k^", label="jump", transform=along_the_axis, clip_on=False)
        add_legend(ax)
    name = result.id if len(result.id) <= _LONGEST_TITLE else f"{result.id[:_LONGEST_TITLE]}…"
    ax.set_title(f"{name}: {result.verdict}", fontsize="medium", parse_math=False)
    ax.set_xlabel(with_bracketed_unit("time", result.time_unit))
    ax.set_ylabel(with_bracketed_unit("residual", result.unit))
    scale = result.scale
    shares = ax.secondary_yaxis("right", (lambda y: np.asarray(y) / scale, lambda y: np.asarray(y) * scale))
    shares.set_ylabel(f"share of {scale:.4g} {result.unit or ''}".rstrip())


def _draw_overview(ax: Axes, results: Sequence[BalanceResult]) -> None:
    # A residual of exactly 0 has no place on a logarithmic axis.
    shares = np.maximum([result.max_scaled for result in results], np.finfo(float).eps / 2)
    verdicts = np.array([result.verdict for result in results])
    for verdict in dict.fromkeys(verdicts):
        (ranks,) = np.nonzero(verdicts == verdict)
        ax.semilogy(ranks + 1, shares[ranks], "o", color=_COLORS[verdict], markersize=4, label=verdict)
    ax.axhline(results[0].threshold, color="black", linestyle="--", linewidth=0.8, label="threshold")
    ax.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    ax.set_title(f"all {len(results)} balances", fontsize="medium")
    ax.set(xlabel="rank", ylabel="largest share of the scale")
    add_legend(ax)
