"""What a dimension lists for its points: numbers with their unit, and labels."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from kinetra import _core
from kinetra._messages import within
from kinetra._quantities import Quantity, is_quantity, to_pair

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from kinetra.result._layout import Array


class Converted(tuple["Array", _core.Unit | None]):
    """An array with a unit of the engine. A way through pint could change its bits."""

    __slots__ = ()


def to_array(values: Any, target: str) -> tuple[Array, _core.Unit | None]:
    """A read-only copy of the numbers, and their unit."""
    import numpy as np

    unit = None
    if isinstance(values, Converted):
        values, unit = values
    elif isinstance(values, list | tuple) and any(hasattr(kind, "units") for kind in set(map(type, values))):
        values = _join_quantities(values, target)
    elif is_quantity(getattr(values, "data", None)):  # xarray's; NumPy would drop the unit.
        values = values.data
    if is_quantity(values):
        values, unit = values.magnitude, to_pair(type(values)(1.0, values.units), target)[1]
    try:
        given = np.ma.filled(values.astype(float), np.nan) if np.ma.isMA(values) else np.asarray(values)
    except (TypeError, ValueError):
        given = None
    if given is None or given.ndim != 1 or given.dtype.kind not in "biuf":
        raise ValueError(
            f"the values of `{target}` must be a list or 1-d array of numbers, or a quantity such as "
            f'Q([5, 10], "mg"), not {values!r:.80}'
        )
    numbers = np.array(given, dtype=float)
    numbers.flags.writeable = False
    return numbers, unit


def _join_quantities(values: Any, target: str) -> Any:
    """One quantity in the unit of the first."""
    pairs = [to_pair(value, f"a value of `{target}`") for value in values]
    first = pairs[0][1]
    numbers = []
    for number, unit in pairs:
        if unit is None or first is None:
            raise ValueError(f"only some values of `{target}` have a unit; give one to all or to none")
        with within(f"the values of `{target}`"):
            numbers.append(unit.convert(number, first))
    return type(values[0])(numbers, values[0].units)


def from_array(numbers: Array, unit: _core.Unit | None) -> Array | Quantity:
    """What `to_array` was given."""
    if unit is None:
        return numbers
    from kinetra._registry import with_unit

    return with_unit(numbers, unit.label)


def to_entries(items: object, role: str) -> list[Any]:
    """The items of an ordered collection, or the values of a dict."""
    if isinstance(items, Mapping):
        return list(items.values())
    if isinstance(items, str | bytes | set | frozenset) or not isinstance(items, Iterable):
        raise ValueError(f"{role} must be a list, not {items!r:.80}")
    return list(items)


def to_labels(labels: Any, id: str) -> NDArray[Any] | None:
    """Distinct names or numbers for the points of the dimension `id`."""
    if labels is None:
        return None
    import numpy as np

    fault = f"the labels of `{id}` must be a list of names or of bare numbers, not {labels!r:.80}"
    if is_quantity(labels):
        raise ValueError(fault)
    listed = (
        labels if isinstance(labels, np.ndarray) and labels.dtype != object else to_entries(labels, "labels")
    )
    if isinstance(listed, list) and any(hasattr(kind, "units") for kind in set(map(type, listed))):
        raise ValueError(fault)
    array = np.array(listed)
    if array.ndim != 1 or array.dtype.kind not in "biufU" or (array != array).any():
        raise ValueError(fault)
    distinct, counts = np.unique(array, return_counts=True)
    if (counts > 1).any():
        raise ValueError(f"`{id}` has the label {distinct[counts > 1][0].item()!r} twice; make them distinct")
    return array
