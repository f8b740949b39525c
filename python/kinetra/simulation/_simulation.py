"""The definition of one run."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

from kinetra import _core
from kinetra._arguments import to_list
from kinetra._files import read_json, write_text
from kinetra._quantities import (
    Pair,
    Quantity,
    Scalar,
    Times,
    from_fixed_values,
    from_pair,
    show,
    to_count,
    to_fixed_values,
    to_pair,
    to_pairs,
    to_unit,
)
from kinetra.simulation._change import Change
from kinetra.simulation._definition import Definition
from kinetra.simulation._dose import Dose
from kinetra.simulation._periodic_steady_state import PeriodicSteadyState
from kinetra.simulation._steady_state import SteadyState

if TYPE_CHECKING:
    from weakref import WeakKeyDictionary

    import pint

    from kinetra.simulator._plan import Plan


class Simulation(Definition[_core.Simulation]):
    """How long a model runs, what is changed before and during the run, and when values are reported.

    Without `times` or `steps`, the output is the steps of the integrator, with every change and event.

    Args:
        end: The last time.
        start: The first time, which may be negative.
        time_unit: The unit of every time that is a bare number; by default that of the model.
        preinit_changes: Set before the initial assignments are evaluated, so that those follow them.
        changes: The changes and the doses during the run.
        presimulation: Runs between the initialization and the start.
        times: Report exactly these times.
        steps: Report `steps + 1` evenly spaced times.
        time_shift: Added to the reported time.
    """

    __slots__ = ("_plans",)
    _plans: WeakKeyDictionary[_core.Model, Plan]  # Filled by the simulator.

    def __init__(
        self,
        *,
        end: Scalar,
        start: Scalar = 0.0,
        time_unit: str | pint.Unit | None = None,
        preinit_changes: Mapping[str, Scalar] | None = None,
        changes: Iterable[Change | Dose] | Change | Dose | None = None,
        presimulation: SteadyState | PeriodicSteadyState | None = None,
        times: Times | None = None,
        steps: int | None = None,
        time_shift: Scalar = 0.0,
    ) -> None:
        if not isinstance(presimulation, SteadyState | PeriodicSteadyState | None):
            raise ValueError(
                f"presimulation must be SteadyState(), PeriodicSteadyState() or None, not {presimulation!r}"
            )
        self._native = _core.Simulation(
            span=(to_pair(start, "start"), to_pair(end, "end")),
            time_unit=None if time_unit is None else to_unit(time_unit, "time_unit"),
            preinit_changes=to_fixed_values(preinit_changes, "preinit_changes"),
            changes=_to_changes(changes),
            presimulation=None if presimulation is None else presimulation._native,
            output=_to_output(times, steps),
            time_shift=to_pair(time_shift, "time_shift"),
        )

    @property
    def start(self) -> float | Quantity:
        """The first time."""
        return from_pair(self._native.span[0])

    @property
    def end(self) -> float | Quantity:
        """The last time."""
        return from_pair(self._native.span[1])

    @property
    def time_unit(self) -> str | None:
        """The unit of every time that is a bare number; `None` for that of the model."""
        unit = self._native.time_unit
        return None if unit is None else unit.label

    @property
    def preinit_changes(self) -> Mapping[str, float | Quantity]:
        """The values that are set before the initialization."""
        return from_fixed_values(self._native.preinit_changes)

    @property
    def changes(self) -> tuple[Change | Dose, ...]:
        """The changes during the run, and then the doses."""
        natives = self._native.changes
        return tuple(Dose._wrap(it) if isinstance(it, _core.Dose) else Change._wrap(it) for it in natives)

    @property
    def presimulation(self) -> SteadyState | PeriodicSteadyState | None:
        """What runs before the start."""
        native = self._native.presimulation
        if isinstance(native, _core.PeriodicSteadyState):
            return PeriodicSteadyState._wrap(native)
        return None if native is None else SteadyState._wrap(native)

    @property
    def times(self) -> tuple[float | Quantity, ...] | None:
        """The output times, if they were listed."""
        output = self._native.output
        return tuple(map(from_pair, output)) if isinstance(output, list) else None

    @property
    def steps(self) -> int | None:
        """The number of equal output intervals, if one was given."""
        output = self._native.output
        return output if isinstance(output, int) else None

    @property
    def time_shift(self) -> float | Quantity:
        """What is added to the reported time."""
        return from_pair(self._native.time_shift)

    def replace(self, **arguments: Any) -> Self:
        """A copy with other values for some of the arguments. `times` and `steps` replace each other."""
        kept = ["start", "end", "time_unit", "preinit_changes", "changes", "presimulation", "time_shift"]
        if not {"times", "steps"} & arguments.keys():
            kept += ["times", "steps"]
        return type(self)(**{name: getattr(self, name) for name in kept} | arguments)

    def to_json(self, path: str | os.PathLike[str] | None = None) -> str:
        """The simulation as JSON with its units, which is also written to `path` if there is one."""
        return write_text(self._native.to_json(), path)

    @classmethod
    def from_json(cls, source: str | os.PathLike[str]) -> Self:
        """Read JSON text, or the file at a path."""
        return cls._wrap(read_json(source, _core.Simulation.from_json))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_json, (self.to_json(),)

    def __repr__(self) -> str:
        native = self._native
        parts = [f"[{', '.join(map(show, native.span))}] {self.time_unit or ''}".rstrip()]
        parts += [f"preinit={len(native.preinit_changes)}", f"changes={len(native.changes)}"]
        if native.presimulation is not None:
            parts.append("from a steady state")
        match native.output:
            case int(steps):
                parts.append(f"steps={steps}")
            case list(times):
                parts.append(f"times={len(times)}")
            case _:
                parts.append("integrator")
        return f"Simulation({', '.join(parts)})"


def _to_changes(changes: object) -> list[_core.Change | _core.Dose]:
    if changes is None:
        return []
    listed = to_list(changes)
    for change in listed:
        if not isinstance(change, Change | Dose):
            raise ValueError(
                f"changes must be a list of Change(times, values) and Dose(...), but has {change!r}; "
                "values that hold from the beginning go into preinit_changes"
            )
    return [change._native for change in listed]


def _to_output(times: Times | None, steps: int | None) -> list[Pair] | int | None:
    if times is None:
        return None if steps is None else to_count(steps, "steps")
    if steps is not None:
        raise ValueError("both times and steps are given; keep one of them")
    return to_pairs(times, "an output time")
