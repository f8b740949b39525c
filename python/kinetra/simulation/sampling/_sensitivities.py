"""Designs for `kinetra.sensitivity`, which relies on the order of their points."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from kinetra._arguments import to_list
from kinetra._quantities import to_number
from kinetra.result._layout import Array
from kinetra.simulation import Dimension, Simulation
from kinetra.simulation.sampling._design import (
    Design,
    Distributions,
    at_least,
    centres_of,
    inside,
    recorded,
)
from kinetra.simulation.sampling._distribution import Frame
from kinetra.simulator._simulator import ModelSource

_SOBOL_BITS = 30


def local(
    targets: str | Iterable[str],
    delta: float = 0.1,
    *,
    model: ModelSource,
    simulation: Simulation | None = None,
    id: str = "local",
) -> Dimension:
    """The centre, then each target alone at `1 + delta` and `1 - delta` times its value: 2 d + 1 points.

    The centre is what `simulation` sets, or else the value in the model.
    """
    names = list(targets) if isinstance(targets, Mapping) else to_list(targets)
    if not names or not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise ValueError(f"targets must be ids, at least one and each once, not {targets!r:.200}")
    if not 0 < (delta := to_number(delta, "delta")) < 1:
        raise ValueError(f"delta is a share of each value and must be between 0 and 1, not {delta:g}")
    centres = centres_of(names, model, simulation)
    values = {}
    for index, target in enumerate(names):
        centre, unit = centres[target]
        if centre == 0 or not np.isfinite(centre):
            raise ValueError(
                f"`{target}` is {centre:g}, so a relative step does not move it; "
                "pass the simulation that sets it as simulation=, or leave it out"
            )
        factors = np.ones(2 * len(names) + 1)
        factors[2 * index + 1 : 2 * index + 3] = 1 + delta, 1 - delta
        values[target] = Frame(unit).labelled(centre * factors)
    return recorded(id, "local", values, centres, delta=delta)


def sobol(
    distributions: Distributions,
    n: int,
    *,
    seed: int | None = None,
    model: ModelSource | None = None,
    simulation: Simulation | None = None,
    id: str = "sobol",
) -> Dimension:
    """Saltelli's design on a scrambled Sobol' sequence: n (d + 2) points, best with a power of two for `n`.

    Each of the `n` groups is a point A, then A with each target in turn taken from a point B, then B.
    The other arguments are those of `random`.
    """
    from scipy.stats import qmc

    design, n = Design(distributions, seed, model, simulation), at_least(2, n, "n")
    count = len(design.targets)
    sequence = qmc.Sobol(2 * count, bits=_SOBOL_BITS, rng=design.seed)
    # The middle of a cell of the sequence is never 0.
    pairs = sequence.random_base2((n - 1).bit_length())[:n] + 0.5 ** (_SOBOL_BITS + 1)

    def levels(index: int) -> Array:
        groups = np.repeat(pairs[:, [index]], count + 2, axis=1)
        groups[:, [index + 1, -1]] = pairs[:, [count + index]]
        return groups.ravel()

    return design.dimension(id, "sobol", map(levels, range(count)), n=n)


def fast(
    distributions: Distributions,
    n: int,
    *,
    seed: int | None = None,
    model: ModelSource | None = None,
    simulation: Simulation | None = None,
    harmonics: int = 4,
    curves: int = 5,
    id: str = "fast",
) -> Dimension:
    """The extended FAST design: for each target, `curves` search curves of `n` points.

    Along a curve one target oscillates fast and all others slowly, each with a random phase (Saltelli,
    Tarantola and Chan, Technometrics 41, 1999). The spread between the curves gives the confidence
    intervals. `n` must be above 4 `harmonics`². The other arguments are those of `random`.
    """
    # SALib gives all targets one phase, so two that share a frequency would be equal along the curve.
    design = Design(distributions, seed, model, simulation)
    harmonics, curves = at_least(1, harmonics, "harmonics"), at_least(2, curves, "curves")
    n = at_least(4 * harmonics**2 + 1, n, f"with {harmonics} harmonics, n")
    count = len(design.targets)
    # The higher harmonics alias to midway between the counted ones, where they meet no interaction.
    frequency = max(2 * n // (4 * harmonics + 1), 2 * harmonics)
    slow = _slow_frequencies(count - 1, frequency // (2 * harmonics))
    frequencies = np.array([np.insert(slow, studied, frequency) for studied in range(count)], dtype=float)

    def levels(own: Array, stream: np.random.Generator) -> Array:
        turns = own[:, np.newaxis] * np.arange(n) / n + stream.random((curves, count, 1))
        return inside(np.abs(2 * (turns % 1) - 1).ravel())

    options = {"n": n, "harmonics": harmonics, "curves": curves, "frequency": frequency}
    return design.dimension(id, "fast", map(levels, frequencies.T, design.generators()), **options)


def morris(
    distributions: Distributions,
    n: int,
    *,
    seed: int | None = None,
    model: ModelSource | None = None,
    simulation: Simulation | None = None,
    levels: int = 4,
    id: str = "morris",
) -> Dimension:
    """`n` trajectories that move each target once, on a grid of `levels` quantiles: n (d + 1) points.

    The grid of a bounded distribution reaches from bound to bound. That of an unbounded one is the medians
    of `levels` equally likely ranges. The other arguments are those of `random`.
    """
    from SALib.sample.morris import sample

    design, n = Design(distributions, seed, model, simulation), at_least(2, n, "n")
    if (levels := at_least(2, levels, "levels")) % 2:
        raise ValueError(f"levels must be even, so that all are visited equally often, not {levels}")
    count = len(design.targets)
    problem = {"num_vars": count, "names": design.targets, "bounds": [[0, 1]] * count}
    grid = np.rint((levels - 1) * sample(problem, n, levels, seed=np.random.default_rng(design.seed)))
    is_bounded = np.array([design.is_bounded(target) for target in design.targets])
    quantiles = np.where(is_bounded, grid / (levels - 1), (grid + 0.5) / levels)

    moves = np.diff(quantiles.reshape(n, count + 1, count), axis=1)
    # For each trajectory and target: the point from which it moves, and by how much probability.
    options = {"origins": np.abs(moves).argmax(axis=1).tolist(), "steps": moves.sum(axis=1).tolist()}
    return design.dimension(id, "morris", quantiles.T, n=n, levels=levels, **options)


def _slow_frequencies(count: int, highest: int) -> NDArray[np.int_]:
    """Distinct up to `highest` if they must be, but rather up to half of it.

    The harmonics of a high one reach into the band of the fast target, and inflate its total index.
    """
    if count > highest // 2:
        return np.arange(count) % highest + 1
    return np.linspace(1, highest // 2, count).astype(int)
