"""Designs whose points are a sample of a population."""

from __future__ import annotations

import numpy as np

from kinetra.result._layout import Array
from kinetra.simulation import Dimension, Simulation
from kinetra.simulation.sampling._correlation import Correlation, correlated_scores, correlation_matrix
from kinetra.simulation.sampling._design import Design, Distributions, at_least, inside
from kinetra.simulator._simulator import ModelSource


def random(
    distributions: Distributions,
    n: int,
    *,
    seed: int | None = None,
    model: ModelSource | None = None,
    simulation: Simulation | None = None,
    correlation: Correlation | None = None,
    id: str = "random",
) -> Dimension:
    """`n` independent points. A larger `n` with the same seed starts with the same points.

    Args:
        distributions: The distribution of each target.
        n: The number of points.
        seed: Without one, a seed is drawn and recorded in the dimension's `design`.
        model: Gives a distribution without a location its centre.
        simulation: What it sets takes the place of the model's value as the centre.
        correlation: Spearman's rank correlations, as `{("a", "b"): 0.5}` or as a matrix in the order of
            `distributions`. They are imposed by a Gaussian copula.
        id: The name of the dimension.
    """
    design, n = Design(distributions, seed, model, simulation), at_least(1, n, "n")
    if correlation is None:
        return design.dimension(id, "random", (inside(stream.random(n)) for stream in design.generators()))
    from scipy.special import ndtr

    matrix = correlation_matrix(correlation, design.targets)
    levels = (inside(ndtr(own)) for own in correlated_scores(matrix, design.targets, design.generators(), n))
    return design.dimension(id, "random", levels, correlation=matrix.tolist())


def lhs(
    distributions: Distributions,
    n: int,
    *,
    seed: int | None = None,
    model: ModelSource | None = None,
    simulation: Simulation | None = None,
    correlation: Correlation | None = None,
    id: str = "lhs",
) -> Dimension:
    """A Latin hypercube: each target has one value in each of `n` equally likely ranges.

    The arguments are those of `random`. A correlation changes only which values meet in a point.
    """
    design, n = Design(distributions, seed, model, simulation), at_least(1, n, "n")
    streams = design.generators()
    if correlation is None:
        return design.dimension(id, "lhs", (stream.permutation(_strata(stream, n)) for stream in streams))
    matrix = correlation_matrix(correlation, design.targets)
    scores = correlated_scores(matrix, design.targets, [stream.spawn(1)[0] for stream in streams], n)
    levels = (_ranked_as(own, _strata(stream, n)) for stream, own in zip(streams, scores, strict=True))
    return design.dimension(id, "lhs", levels, correlation=matrix.tolist())


def replicates(n: int, *, id: str = "replicate") -> Dimension:
    """`n` points that set nothing and differ only in the random numbers of their runs.

    A larger `n` with the same seed of the simulator starts with the same runs.
    """
    return Dimension._replicates(id, at_least(1, n, "n"))


def _strata(stream: np.random.Generator, n: int) -> Array:
    return inside((np.arange(n) + stream.random(n)) / n)


def _ranked_as(scores: Array, ascending: Array) -> Array:
    levels = np.empty_like(ascending)
    levels[np.argsort(scores)] = ascending
    return levels
