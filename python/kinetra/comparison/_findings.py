"""The largest difference of each column, and the report of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from kinetra._messages import counted
from kinetra.comparison._differences import Column
from kinetra.comparison._table import Table
from kinetra.result._layout import TIME

if TYPE_CHECKING:
    from kinetra.result._layout import Array


@dataclass(frozen=True)
class Finding:
    """Where a column differs most; if it is outside its tolerance anywhere, then among those values.

    Attributes:
        share: The difference as a share of the peak.
        onset: The first row of the run that is outside the tolerance, if any.
    """

    name: str
    column: Column
    tolerance: Array
    run: int
    row: int
    share: float
    onset: int | None


def find_largest(name: str, column: Column, tolerance: Array) -> Finding:
    """The finding of one column."""
    is_outside, shares = np.abs(column.signed) > tolerance, column.scaled
    candidates = np.where(is_outside, shares, -1) if is_outside.any() else shares
    run, row = map(int, np.unravel_index(candidates.argmax(), shares.shape))
    onset = int(is_outside[run].argmax()) if is_outside.any() else None
    return Finding(name, column, tolerance, run, row, float(shares[run, row]), onset)


def describe(
    title: str, findings: Sequence[Finding], reference: Table, labels: Sequence[str], limit: int | None
) -> str:
    """The verdict, and a table of the first `limit` findings that are not 0."""
    different = sum(finding.onset is not None for finding in findings)
    count = counted(len(findings), "column")
    verdict = f"different in {different} of {count}" if different else f"equal in {count}"
    nonzero = [finding for finding in findings if finding.share > 0 or finding.onset is not None]
    lines = [f"{title}: {verdict}", *_layout([_cells(it, reference, labels) for it in nonzero[:limit]])]
    if limit is not None and different > limit:
        lines.append(f"and {different - limit} more that differ")
    return "\n".join(lines)


def _cells(finding: Finding, reference: Table, labels: Sequence[str]) -> dict[str, str]:
    def when(row: int | None) -> str:
        if row is None or (TIME not in reference.columns and reference.shape[1] == 1):
            return ""
        if TIME not in reference.columns:
            return f"row {row}"
        times = reference.columns[TIME][finding.run]
        is_after_jump = row > 0 and times[row - 1] == times[row]
        return f"{times[row]:.6g}{'+' * int(is_after_jump)} {reference.units[TIME] or ''}".rstrip()

    at = finding.run, finding.row
    other = int(finding.column.farthest[at])
    values = finding.column.values
    return {
        "column": finding.name,
        "of peak": f"{finding.share:.2g}",
        "difference": f"{abs(finding.column.signed[at]):.3g}",
        "unit": reference.units[finding.name] or "",
        "at": when(finding.row),
        "differs from": when(finding.onset),
        "point": reference.describe_point(finding.run),
        "data set": labels[other] if len(labels) > 2 else "",
        "values": f"{values[0][at]:.9g} | {values[other][at]:.9g}",
    }


def _layout(rows: Sequence[dict[str, str]]) -> list[str]:
    """Aligned lines under their headings, without the columns that are empty."""
    if not rows:
        return []
    headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
    lines = [headings, *([row[heading] for heading in headings] for row in rows)]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
