"""Conversion between units that may be missing. A value without a unit is never taken to have one."""

from kinetra import _core
from kinetra._messages import within


def factor(what: str, unit: str | None, wanted: str | None) -> float:
    """What turns the values of `what` from `unit` into `wanted`."""
    if unit == wanted:
        return 1.0
    if unit is None:
        raise ValueError(
            f"{what} has no unit, so it cannot be converted to {wanted}; state its unit, or use none at all"
        )
    if wanted is None:
        raise ValueError(f"{what} is in {unit}, beside values that have no unit; give all a unit, or none")
    with within(what):
        return _core.Unit.parse(unit).convert(1.0, _core.Unit.parse(wanted))
