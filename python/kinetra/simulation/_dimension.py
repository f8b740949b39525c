"""One axis of a scan."""

from __future__ import annotations

import copy
import json
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self

from kinetra import _core
from kinetra._messages import abridge, counted
from kinetra._quantities import (
    Quantity,
    Scalar,
    from_pair,
    is_table,
    show,
    targets_of,
    to_count,
    to_pair,
)
from kinetra.simulation._entries import Converted, from_array, to_array, to_entries, to_labels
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
        self._values = {target: to_array(numbers, target) for target, numbers in targets}
        self._simulations = None if simulations is None else _to_simulations(simulations)
        self._models = None if models is None else _to_models(models)
        self._at = None if at is None else to_pair(at, "at")
        if is_table(values):
            keys.append(values.index.tolist())
        self._labels = to_labels(keys[0] if labels is None and keys else labels, id)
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
        return MappingProxyType({target: from_array(*numbers) for target, numbers in self._values.items()})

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
        """How the values were drawn, if a function of `sampling` has drawn them."""
        return None if self._design is None else dict(json.loads(self._design))

    def _with_design(self, design: Mapping[str, Any]) -> Self:
        """A copy whose results have `design`, which must fit into JSON, in `attrs["designs"][id]`."""
        dimension = type(self).__new__(type(self))
        for name in Dimension.__slots__:
            setattr(dimension, name, getattr(self, name))
        dimension._design = json.dumps(dict(design))
        return dimension

    def __len__(self) -> int:
        return self._native.size

    def __reduce__(self) -> tuple[Any, ...]:
        lists = {"simulations": self._simulations, "models": self._models, "labels": self._labels}
        values = {target: (numbers, unit and unit.label) for target, (numbers, unit) in self._values.items()}
        return restore_dimension, (self._id, len(self), values, lists | {"at": self.at}, self._design)

    def __repr__(self) -> str:
        parts = [repr(self._id), counted(len(self), "point")]
        parts += [abridge(list(self._values))] if self._values else []
        parts += [name for name in ("simulations", "models") if getattr(self, f"_{name}")]
        parts += ["replicates"] * self._is_of_replicates
        parts += [] if self._at is None else [f"at={show(self._at)}"]
        return f"Dimension({', '.join(parts)})"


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
            target: Converted((numbers, None if label is None else _core.Unit.parse(label)))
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


def _to_simulations(simulations: object) -> tuple[Simulation, ...]:
    listed = to_entries(simulations, "simulations")
    for simulation in listed:
        if not isinstance(simulation, Simulation):
            raise ValueError(f"simulations must be a list of Simulation, but has {simulation!r:.80}")
    return tuple(listed)


def _to_models(models: object) -> tuple[Model, ...]:
    from kinetra.simulator import Simulator

    return tuple(map(Simulator().load, to_entries(models, "models")))
