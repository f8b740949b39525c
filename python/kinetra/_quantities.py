"""Numbers and pint quantities on their way to and from the engine, which converts all units.

Nothing here imports pint unless a quantity is at hand.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from functools import lru_cache
from numbers import Integral
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, SupportsFloat, TypeAlias, TypeGuard

from kinetra import _core

if TYPE_CHECKING:
    import pandas as pd
    import pint

Quantity: TypeAlias = "pint.Quantity[Any]"
Scalar: TypeAlias = "SupportsFloat | Quantity"
Times: TypeAlias = "Scalar | Iterable[Scalar]"
Pair: TypeAlias = tuple[float, _core.Unit | None]
"""A quantity as the engine takes it; a bare number has no unit."""

_SI_UNITS = {
    "[length]": "meter",
    "[mass]": "kilogram",
    "[time]": "second",
    "[current]": "ampere",
    "[temperature]": "kelvin",
    "[substance]": "mole",
    "[luminosity]": "candela",
}
_TEMPERATURE_SCALES = ("degree_Celsius", "degree_Fahrenheit")


def is_quantity(value: object) -> TypeGuard[Quantity]:
    """Whether `value` is a quantity of any pint registry."""
    return "pint" in sys.modules and isinstance(value, sys.modules["pint"].Quantity)


def to_number(value: Any, role: str, expected: str = "a number") -> float:
    """`value` as a float; `role` names it in the error."""
    # float() would also take text, and drop a unit, an imaginary part or the unit of a NumPy duration.
    is_real = getattr(getattr(value, "dtype", None), "kind", "f") in "biuf"
    is_bare = not isinstance(value, str | bytes) and not is_quantity(value)
    if is_real and is_bare and getattr(value, "ndim", 0) == 0:
        try:
            return float(value)
        except (TypeError, OverflowError):
            pass
    raise ValueError(f"{role} must be {expected}, not {value!r}")


def to_count(value: Any, role: str) -> int:
    """`value` as a whole number that fits the engine's integers."""
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not is_whole or isinstance(value, bool) or value < 0:
        raise ValueError(f"{role} must be a whole number that is not negative, not {value!r}")
    if value >= 2**64:
        raise ValueError(f"{role} must be a whole number below 2**64, not {value!r}")
    return int(value)


def to_pair(value: object, role: str) -> Pair:
    """One number or quantity."""
    if is_quantity(value):
        return to_number(value.magnitude, role, "a single value"), _unit_of(value)
    return to_number(value, role, 'a number or a quantity such as Q(2, "hr")'), None


def to_pairs(values: Any, role: str) -> list[Pair]:
    """One number or quantity, or any iterable of them, or a quantity that holds an array."""
    if is_quantity(values):
        unit = _unit_of(values)
        return [(value, unit) for value, _ in to_pairs(values.magnitude, role)]
    is_many = isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping)
    if not is_many or getattr(values, "ndim", 1) == 0:
        return [to_pair(values, role)]
    return [to_pair(value, role) for value in values]


def is_table(value: object) -> TypeGuard[pd.DataFrame]:
    """Whether `value` is a DataFrame."""
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def targets_of(values: Any, role: str) -> list[tuple[str, Any]]:
    """The items of a mapping whose keys are ids, the columns of a DataFrame, or the entries of its row."""
    if is_table(values) or ("pandas" in sys.modules and isinstance(values, sys.modules["pandas"].Series)):
        ids = values.keys()
        if ids.has_duplicates:
            raise ValueError(f"`{ids[ids.duplicated()][0]}` is twice in {role}; keep one")
        values = dict(values.items())
    if not isinstance(values, Mapping) or not all(isinstance(target, str) for target in values):
        raise ValueError(f'{role} must be a dict from ids to values, such as {{"k": 2.0}}, not {values!r}')
    return list(values.items())


def to_fixed_values(values: object, role: str) -> list[tuple[str, Pair]]:
    """Values that are set before the initialization, when a formula has no state to read."""
    targets = [] if values is None else targets_of(values, role)
    for target, value in targets:
        if isinstance(value, str):
            raise ValueError(
                f"`{target}` in {role} is the text {value!r}; give a number or a quantity such as "
                'Q(25, "mg"), or put a formula into a Change at the start'
            )
    return [(target, to_pair(value, f"the value of `{target}`")) for target, value in targets]


def to_unit(unit: object, role: str) -> _core.Unit:
    """A unit given by its label or by pint."""
    if isinstance(unit, str):
        return _core.Unit.parse(unit)
    if "pint" in sys.modules and isinstance(unit, sys.modules["pint"].Unit):
        return _unit_of(unit._REGISTRY.Quantity(1.0, unit))
    raise ValueError(f'{role} must be a unit such as "hr", not {unit!r}')


def _unit_of(quantity: Any) -> _core.Unit:
    return _resolve(quantity.__class__, format(quantity.units, "D"))


@lru_cache(maxsize=256)
def _resolve(quantity_type: Any, label: str) -> _core.Unit:
    """Size and exponents in SI, by the registry of `quantity_type`, which may define units of its own."""
    zero, one = quantity_type(0.0, label), quantity_type(1.0, label)
    dimensions = dict(one.dimensionality)
    if foreign := sorted(dimensions.keys() - _SI_UNITS.keys()):
        raise ValueError(f"the unit `{label}` measures {foreign[0]}, which SBML lacks; give a bare number")
    si = " * ".join(f"{_SI_UNITS[name]} ** {power}" for name, power in dimensions.items())
    if zero.m_as(si) != 0 and label not in _TEMPERATURE_SCALES:
        raise ValueError(f"the unit `{label}` is no multiple of an SI unit; convert it with .to_base_units()")
    exponents = [float(dimensions.get(name, 0)) for name in _SI_UNITS]
    items = 0.0  # To pint, a count is a pure number.
    return _core.Unit(float((one - zero).m_as(si)), [*exponents, items], label)


def from_pair(pair: Pair) -> float | Quantity:
    """A bare number, or a pint quantity."""
    value, unit = pair
    if unit is None:
        return value
    from kinetra._registry import with_unit

    return with_unit(value, unit.label)


def from_fixed_values(values: list[tuple[str, Pair]]) -> Mapping[str, float | Quantity]:
    """A read-only mapping from targets to numbers and pint quantities."""
    return MappingProxyType({target: from_pair(pair) for target, pair in values})


def show(value: Pair | str) -> str:
    """A value as it is written in Python."""
    if isinstance(value, str):
        return repr(value)
    number = repr(value[0]).removesuffix(".0")
    return number if value[1] is None else f"Q({number}, {value[1].label!r})"


def show_values(values: Iterable[tuple[str, Pair | str]]) -> str:
    """Targets and their values as they are written in Python."""
    return "{" + ", ".join(f"{target!r}: {show(value)}" for target, value in values) + "}"
