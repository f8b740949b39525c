"""The values that designs are centred on, and a check that a run has the same."""

import math
from collections.abc import Iterable
from contextlib import suppress

from kinetra._messages import warn
from kinetra.model import Model
from kinetra.simulation import Scan, Simulation
from kinetra.simulator._plan import plan_for


def nominal_values(
    model: Model, simulation: Simulation | None, targets: Iterable[str]
) -> dict[str, tuple[float, str | None]]:
    """For each target the value that `simulation` gives it, or else its initial value, and its unit."""
    plan = plan_for(model._native, Simulation(end=1) if simulation is None else simulation).native
    return {target: plan.nominal_value(target) for target in targets}


def warn_of_other_centres(model: Model, scan: Scan) -> None:
    """A design replaces what the simulation sets, so one that was drawn without it loses that value."""
    if any(dimension._simulations or dimension._models for dimension in scan.dimensions):
        return
    for dimension in scan.dimensions:
        for target, centre in (dimension.design or {}).get("centres", {}).items():
            with suppress(ValueError):  # A formula gives no number to compare with.
                value, unit = nominal_values(model, scan.simulation, [target])[target]
                if unit == centre["unit"] and not math.isclose(value, centre["value"]):
                    drawn, own = (f"{number:g} {unit or ''}".strip() for number in (centre["value"], value))
                    warn(
                        f"the design of `{target}` is centred on {drawn}, but this run gives it {own}; "
                        "pass this model and this simulation to the design"
                    )
