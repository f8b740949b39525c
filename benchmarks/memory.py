"""Whether memory stays flat over many loads and runs. The peak includes the generated code."""

from collections.abc import Callable, Iterator

from measure import Row, in_fresh_process, peak_megabytes

from kinetra import Dose, Simulation, Simulator
from kinetra.resources import ENZYME_SBML, PBPK_SBML


def growth(title: str, count: int, call: Callable[[int], object]) -> Row:
    """Give the peak after a hundredth of the calls, and after all."""
    peaks = []
    for indices in (range(count // 100), range(count // 100, count)):
        for index in indices:
            call(index)
        peaks.append(f"{peak_megabytes():.1f} MB")
    return [f"{count:,} {title}", *peaks]


def loads() -> Row:
    """Each model has a name of its own, and is run so that all of it is compiled."""
    simulator, text = Simulator(), PBPK_SBML.read_text("utf-8")
    tablet = Simulation(end=24, steps=10, changes=[Dose("oral_dose", 100)])

    def load_and_run(index: int) -> None:
        simulator.simulate(simulator.load(text.replace('id="pbpk"', f'id="pbpk_{index}"')), tablet)

    return growth("loads", 10_000, load_and_run)


def runs() -> Row:
    """Each run has a simulation of its own."""
    simulator = Simulator()
    model = simulator.load(ENZYME_SBML)

    def run(index: int) -> None:
        simulator.simulate(model, Simulation(end=1e-3 + 1e-9 * index, steps=10))

    return growth("runs", 1_000_000, run)


def table() -> Iterator[Row]:
    """Measure each in a process of its own."""
    yield ["calls", "peak after 1 % of them", "peak after all"]
    yield from map(in_fresh_process, (loads, runs))
