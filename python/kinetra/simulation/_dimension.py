"""One axis of a scan."""

from __future__ import annotations

import copy
import json
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self

from kinetra import _core
from kinetra._messages import abridge
from kinetra._quantities import (
    Quantity,
    Scalar,
    from_pair,
    is_quantity,
    is_table,
    show,
    targets_of,
    to_count,
    to_pair,
)
from kinetra.simulation._simulation import Simulation

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike, NDArray

    from kinetra.model import Model
    from kinetra.result._layout import Array
    from kinetra.simulator._simulator import ModelSource


class Dimension:
    """The values, simulations or models along one axis of a scan.

    All that a dimension lists is coupled: its point `i` takes entry `i` of each list.

    Args:
        id: The name of the axis in the result.
        values: For each target an array in its own unit, or a quantity that holds an array. A value replaces
            its target wherever the simulation sets it, and is otherwise set before the initialization.
            A DataFrame has a column for each target, and its index is the default of `labels`.
        simulations: A list, or a dict by label, of what takes the place of the scan's simulation.
        models: A list, or a dict by label, of models as they are now, paths or SBML texts.
        at: Makes the values a change at this time.
        labels: Distinct names or numbers for the points, in place of 0, 1, 2 and so on.
    """

    __slots__ = ("_at", "_design", "_id", "_labels", "_models", "_native", "_simulations", "_values")

    def __init__(
        self,
        id: str,
        *,
        values: Mapping[str, ArrayLike | Quantity] | pd.DataFrame | None = None,
        simulations: Iterable[Simulation] | Mapping[Any, Simulation] | None = None,
        models: Iterable[ModelSource] | Mapping[Any, ModelSource] | None = None,
        at: Scalar | None = None,
        labels: Iterable[Any] | None = None,
    ) -> None:
        self._id = _to_id(id)
        keys = [list(listed) for listed in (simulations, models) if isinstance(listed, Mapping)]
        if len(keys) == 2 and keys[0] != keys[1]:
            raise ValueError(
                f"the simulations and the models of `{id}` must have the same keys, in one order"
            )
        targets = [] if values is None else targets_of(values, f"the values of `{id}`")
        self._values = {target: _to_array(numbers, target) for target, numbers in targets}
        self._simulations = None if simulations is None else _to_simulations(simulations)
        self._models = None if models is None else _to_models(models)
        self._at = None if at is None else to_pair(at, "at")
        if is_table(values):
            keys.append(values.index.tolist())
        self._labels = _to_labels(keys[0] if labels is None and keys else labels, id)
        self._design: str | None = None
        self._native = _core.Dimension(
            id,
            [(target, *numbers) for target, numbers in self._values.items()],
            None if self._simulations is None else [simulation._native for simulation in self._simulations],
            None if self._models is None else [model._native for model in self._models],
            self._at,
            None if self._labels is None else self._labels.astype(str).tolist(),
        )

    @classmethod
    def _replicates(cls, id: str, n: int) -> Self:
        """`n` points that set nothing."""
        dimension = cls.__new__(cls)
        dimension._native = _core.Dimension.replicates(_to_id(id), to_count(n, "the number of replicates"))
        dimension._id, dimension._values = id, {}
        dimension._simulations = dimension._models = dimension._at = None
        dimension._labels = dimension._design = None
        return dimension

    @property
    def _is_of_replicates(self) -> bool:
        return not (self._values or self._simulations or self._models)

    @property
    def id(self) -> str:
        """The name of the axis."""
        return self._id

    @property
    def values(self) -> Mapping[str, Array | Quantity]:
        """The values of each target, as they were given."""
        return MappingProxyType({target: _from_array(*numbers) for target, numbers in self._values.items()})

    @property
    def simulations(self) -> tuple[Simulation, ...] | None:
        """The simulations, if it lists any."""
        return self._simulations

    @property
    def models(self) -> tuple[Model, ...] | None:
        """Copies of the models, if it lists any."""
        return None if self._models is None else tuple(map(copy.copy, self._models))

    @property
    def at(self) -> float | Quantity | None:
        """When the values are set, if they are a change."""
        return None if self._at is None else from_pair(self._at)

    @property
    def labels(self) -> NDArray[Any]:
        """The name or number of each point."""
        import numpy as np

        return np.arange(len(self)) if self._labels is None else self._labels.copy()

    @property
    def design(self) -> dict[str, Any] | None:
        """How the values were drawn, if `with_design` has recorded that."""
        return None if self._design is None else dict(json.loads(self._design))

    def with_design(self, design: Mapping[str, Any]) -> Self:
        """A copy whose results have `design`, which must fit into JSON, in `attrs["designs"][id]`."""
        try:
            text = json.dumps(dict(design))
        except (TypeError, ValueError) as error:
            raise ValueError(f"a design must be a dict of text, numbers and lists: {error}") from None
        dimension = type(self).__new__(type(self))
        for name in Dimension.__slots__:
            setattr(dimension, name, getattr(self, name))
        dimension._design = text
        return dimension

    def __len__(self) -> int:
        return self._native.size

    def __reduce__(self) -> tuple[Any, ...]:
        lists = {"simulations": self._simulations, "models": self._models, "labels": self._labels}
        values = {target: (numbers, unit and unit.label) for target, (numbers, unit) in self._values.items()}
        return restore_dimension, (self._id, len(self), values, lists | {"at": self.at}, self._design)

    def __repr__(self) -> str:
        parts = [repr(self._id), f"{len(self)} point{'s' * (len(self) != 1)}"]
        parts += [abridge(list(self._values))] if self._values else []
        parts += [name for name in ("simulations", "models") if getattr(self, f"_{name}")]
        parts += ["replicates"] * self._is_of_replicates
        parts += [] if self._at is None else [f"at={show(self._at)}"]
        return f"Dimension({', '.join(parts)})"


class _Converted(tuple["Array", _core.Unit | None]):
    """An array with a unit of the engine. A way through pint could change its bits."""

    __slots__ = ()


def restore_dimension(
    id: str,
    size: int,
    values: Mapping[str, tuple[Array, str | None]],
    arguments: Mapping[str, Any],
    design: str | None,
) -> Dimension:
    """A dimension from a pickle or a stored experiment, with the very bits of its values."""
    if values or arguments["simulations"] or arguments["models"]:
        arrays: dict[str, Any] = {
            target: _Converted((numbers, None if label is None else _core.Unit.parse(label)))
            for target, (numbers, label) in values.items()
        }
        dimension = Dimension(id, values=arrays, **arguments)
    else:
        dimension = Dimension._replicates(id, size)
    dimension._design = design
    return dimension


def _to_id(id: object) -> str:
    if not isinstance(id, str):
        raise ValueError(f'the id of a dimension must be a name such as "dose", not {id!r:.80}')
    return id


def _to_array(values: Any, target: str) -> tuple[Array, _core.Unit | None]:
    """A read-only copy of the numbers, and their unit."""
    import numpy as np

    unit = None
    if isinstance(values, _Converted):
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
        try:
            numbers.append(unit.convert(number, first))
        except ValueError as error:
            raise ValueError(f"the values of `{target}`: {error}") from None
    return type(values[0])(numbers, values[0].units)


def _from_array(numbers: Array, unit: _core.Unit | None) -> Array | Quantity:
    if unit is None:
        return numbers
    from kinetra._registry import with_unit

    return with_unit(numbers, unit.label)


def _listed(items: object, role: str) -> list[Any]:
    if isinstance(items, Mapping):
        return list(items.values())
    if isinstance(items, str | bytes | set | frozenset) or not isinstance(items, Iterable):
        raise ValueError(f"{role} must be a list, not {items!r:.80}")
    return list(items)


def _to_simulations(simulations: object) -> tuple[Simulation, ...]:
    listed = _listed(simulations, "simulations")
    for simulation in listed:
        if not isinstance(simulation, Simulation):
            raise ValueError(f"simulations must be a list of Simulation, but has {simulation!r:.80}")
    return tuple(listed)


def _to_models(models: object) -> tuple[Model, ...]:
    from kinetra.simulator import Simulator

    return tuple(map(Simulator().load, _listed(models, "models")))


def _to_labels(labels: Any, id: str) -> NDArray[Any] | None:
    if labels is None:
        return None
    import numpy as np

    fault = f"the labels of `{id}` must be a list of names or of bare numbers, not {labels!r:.80}"
    if is_quantity(labels):
        raise ValueError(fault)
    listed = (
        labels if isinstance(labels, np.ndarray) and labels.dtype != object else _listed(labels, "labels")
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
