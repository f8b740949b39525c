"""What a stochastic method means for its result."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kinetra.result._layout import POINT, STATISTIC, scan_dimensions

if TYPE_CHECKING:
    import xarray as xr

EXACT = "ssa"
STOCHASTIC = (EXACT, "langevin")
REPLICATES = "replicate_dimensions"
"""The attribute that lists the dimensions of replicates, if the scan had any."""


def is_random(ds: xr.Dataset) -> bool:
    """Whether it holds stochastic runs themselves, and not a summary of them."""
    return ds.attrs.get("method") in STOCHASTIC and STATISTIC not in ds.coords


def is_stepped(ds: xr.Dataset) -> bool:
    """Whether each value holds until the next row. Without a grid, the rows are the corners of the steps."""
    return is_random(ds) and ds.attrs["method"] == EXACT and POINT not in ds.dims


def replicate_dimensions(ds: xr.Dataset) -> list[str]:
    """The dimensions along which the runs differ in their random numbers alone."""
    return [name for name in scan_dimensions(ds) if name in ds.attrs.get(REPLICATES, ())]
