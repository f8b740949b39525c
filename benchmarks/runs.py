"""Single runs and scans beside the faster of sbmlsim-core and roadrunner."""

from collections.abc import Iterator

import workloads
from accuracy import speedups
from measure import Row


def published() -> Iterator[Row]:
    """Six published models."""
    return speedups(list(workloads.published()))


def biomodels() -> Iterator[Row]:
    """A dozen models, drawn from the curated ones."""
    return speedups(list(workloads.biomodels(seed=1)))


def restarts() -> Iterator[Row]:
    """Long protocols."""
    return speedups(list(workloads.restarts()))
