"""Fit published problems from random starts, and set the best value beside that of the nominal parameters.

It needs `kinetra[roadrunner]`, which evaluates the best parameters again.
"""

import time
from collections.abc import Iterator

from measure import Row, duration, petab_benchmark

from kinetra import Simulator
from kinetra.fit import OptimizationProblem

STARTS = {"Boehm": 200, "Bruno": 20, "Rahman": 20, "Perelson": 20, "Blasi": 10, "Sneyd": 30, "Fiedler": 40}


def fit(name: str, size: int) -> Row:
    """Return the row of one problem."""
    problem = OptimizationProblem.from_petab(petab_benchmark(name))
    start = time.perf_counter()
    result = problem.optimize(size=size, seed=1, n_workers=1, progress=False)
    seconds = time.perf_counter() - start
    nominal = problem.evaluate().llh
    problem.set_simulator(Simulator(engine="roadrunner"))
    second_opinion = problem.evaluate(result.best.parameters).llh
    work = str(len(problem.nominal_values)), f"{result.reached_best} of {size}", duration(seconds)
    return [name, *work, *(f"{it:.3f}" for it in (nominal, result.best.llh, second_opinion))]


def table() -> Iterator[Row]:
    """Fit each problem on one core."""
    yield ["problem", "parameters", "starts that reach the best", "time", "nominal", "best", "on roadrunner"]
    for name, size in STARTS.items():
        yield fit(name, size)
