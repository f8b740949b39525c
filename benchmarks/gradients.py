"""Time the objective with its gradient beside AMICI's best mode, at equal accuracy on one core."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from amici_objective import MODES, AmiciObjective
from measure import AMICI_MODELS, Row, best_seconds, duration, petab_benchmark, power

from kinetra.fit import FitSettings, OptimizationProblem

PROBLEMS = ["Boehm", "Bachmann"]
TARGETS = [1e-4, 1e-6]
TOLERANCES = 10.0 ** -np.arange(3, 12)
ABSOLUTE_PER_RELATIVE = [1, 1e-4]
ROUNDS = 5

Outcome = tuple[float, dict[str, float] | None]


@dataclass
class Setup:
    """One way to evaluate a problem. `prepare` returns its outcome and the call to time."""

    label: str
    prepare: Callable[[], tuple[Outcome, Callable[[], object]]]
    error: float = np.inf
    seconds: float = np.inf


def error_of(outcome: Outcome, reference: Outcome, point: dict[str, float]) -> float:
    """Return the larger relative error of the log-likelihood and of its gradient by the logarithms."""
    if outcome[1] is None or reference[1] is None:
        return np.inf
    ours, exact = (np.array([it[name] * point[name] for name in point]) for it in (outcome[1], reference[1]))
    return max(abs(outcome[0] / reference[0] - 1), np.linalg.norm(ours - exact) / np.linalg.norm(exact))


def measure(setups: list[Setup], reference: Outcome, point: dict[str, float]) -> list[Setup]:
    """Try setups of tightening tolerance until one meets every target."""
    for setup in setups:
        outcome, call = setup.prepare()
        setup.error = error_of(outcome, reference, point)
        if setup.error <= max(TARGETS):
            setup.seconds = best_seconds(call, repeats=1)
        if setup.error <= min(TARGETS):
            break
    return setups


def compare(name: str) -> Iterator[Row]:
    """Yield a row for each target."""
    yaml = petab_benchmark(name)
    problem, amici = OptimizationProblem.from_petab(yaml), AmiciObjective(yaml, AMICI_MODELS)
    # Away from the optimum, where the gradient would vanish.
    random = np.random.default_rng(1)
    point = {key: value * random.uniform(0.9, 0.99) for key, value in problem.nominal_values.items()}
    reference = amici.prepare(point, MODES[0], 1e-12, 1e-16)

    def ours(relative: float, absolute: float) -> Setup:
        def prepare() -> tuple[Outcome, Callable[[], object]]:
            settings = FitSettings(relative_tolerance=relative, absolute_tolerance=absolute)
            tuned = OptimizationProblem.from_petab(yaml, settings=settings)
            evaluation = tuned.evaluate(point, gradient=True)
            return (evaluation.llh, dict(evaluation.gradient)), lambda: tuned.evaluate(point, gradient=True)

        return Setup(power(relative), prepare)

    def theirs(mode: tuple[str, str], relative: float, absolute: float) -> Setup:
        label = f"{power(relative)}, {', '.join(mode)}"
        return Setup(label, lambda: (amici.prepare(point, mode, relative, absolute), amici.run))

    sweeps = [[(it, it * share) for it in TOLERANCES] for share in ABSOLUTE_PER_RELATIVE]
    contestants = [
        [[ours(*pair) for pair in sweep] for sweep in sweeps],
        [[theirs(mode, *pair) for pair in sweep] for sweep in sweeps for mode in MODES],
    ]
    measured = [[it for sweep in own for it in measure(sweep, reference, point)] for own in contestants]
    for target in TARGETS:
        winners = [
            min((it for it in own if it.error <= target), key=lambda it: it.seconds) for own in measured
        ]
        calls = [winner.prepare()[1] for winner in winners]
        # In turns, so that a drift of the machine hits both alike.
        times = np.min([[best_seconds(call, repeats=2) for call in calls] for _ in range(ROUNDS)], axis=0)
        cells = duration(times[0]), winners[0].label, duration(times[1]), winners[1].label
        yield [name, power(target), *cells, f"{times[1] / times[0]:.0f}"]


def table() -> Iterator[Row]:
    """Compare on each problem."""
    yield ["problem", "error", "Kinetra", "relative tolerance", "AMICI", "tolerance and mode", "speed-up"]
    for name in PROBLEMS:
        yield from compare(name)
