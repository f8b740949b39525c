"""A simulation checked against a model and converted to its units."""

from weakref import WeakKeyDictionary

from kinetra import _core
from kinetra._messages import warn
from kinetra.result import TimecourseResult
from kinetra.simulation import Simulation
from kinetra.simulator._settings import Settings


class Plan:
    """The engine's plan, with what is the same for each of its runs at hand."""

    __slots__ = ("columns", "native", "units")

    def __init__(self, native: _core.Plan) -> None:
        self.native = native
        self.columns = tuple(native.columns)
        self.units = tuple(native.units)

    def run(self, settings: Settings) -> TimecourseResult:
        """Run once."""
        time, values, counts, warnings = self.native.run(settings.native)
        for message in warnings:
            warn(message)
        origin = settings.provenance, settings.method, settings.seed
        return TimecourseResult(self.columns, self.units, time, values, counts, *origin)


def plan_for(model: _core.Model, simulation: Simulation) -> Plan:
    """The plan of two immutable things, which is kept for as long as both of them are."""
    if not isinstance(simulation, Simulation):
        raise ValueError(f"expected a simulation, such as Simulation(end=24), not {simulation!r:.80}")
    try:
        plans = simulation._plans
    except AttributeError:
        plans = simulation._plans = WeakKeyDictionary()
    plan = plans.get(model)
    if plan is None:
        plan = plans[model] = Plan(_core.Plan(model, simulation._native))
    return plan
