"""The grid and the legends that the figures share."""

import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
"""The place of a legend that hides nothing."""


def new_panels(
    count: int, width: float, height: float, most_in_one_column: int = 3
) -> tuple[Figure, list[Axes]]:
    """A figure of one or two columns, and its axes, each of that size in inches."""
    import matplotlib.pyplot as plt  # An experiment draws its files without it.

    columns = 1 if count <= most_in_one_column else 2
    rows = math.ceil(count / columns)
    figure = plt.figure(figsize=(columns * width, rows * height), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, position + 1) for position in range(count)]


def add_legend(ax: Axes, *entries: Any, **place: Any) -> None:
    """A legend whose labels are plain text."""
    for text in ax.legend(*entries, fontsize="small", frameon=False, **place).get_texts():
        text.set_parse_math(False)
