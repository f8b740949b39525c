"""The observables of a job, and the calls of the engine into the custom ones."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterable
from functools import partial
from types import CodeType
from typing import TYPE_CHECKING, Any

from kinetra import _core
from kinetra._arguments import to_list
from kinetra._quantities import is_quantity, to_pair, to_unit
from kinetra.simulation._observables import PK, Custom, Formula

if TYPE_CHECKING:
    from kinetra.result._layout import Array

_MOST_TRIED_POINTS = 32
_PLAIN_TYPES = (bool, int, float, str, bytes, type(None))


class Observables:
    """Definitions, with what is known of whether each custom one returns a series.

    Unless `is_tried`, no function is called to find that out, and each counts as a scalar.
    """

    def __init__(self, given: object, *, is_tried: bool = True) -> None:
        self.definitions: list[Formula | PK | Custom] = []
        for item in () if given is None else to_list(given):
            if not isinstance(item, Formula | PK | Custom):
                remedy = "; to return selections, name them in `keep`" if isinstance(item, str) else ""
                raise ValueError(f"an observable is a Formula, a PK or a Custom, not {item!r:.80}{remedy}")
            self.definitions.append(item)
        self._series_ids: set[str] = set()
        self._is_settled = not is_tried or not any(isinstance(item, Custom) for item in self.definitions)

    def plan(
        self, make: Callable[[list[_core.Observable]], _core.ScanPlan], settings: _core.Settings
    ) -> _core.ScanPlan:
        """What `make` gives, once a trial of the first sound point has shown what each function returns."""
        point = 0
        while not self._is_settled:
            known = len(self._series_ids)
            trial = make(self._natives(self._series_ids.add))
            *_, failures, _ = trial.run((point, point + 1), settings, 1, True, None)
            if len(self._series_ids) == known:
                point += 1
                self._is_settled = not failures or point == min(trial.size, _MOST_TRIED_POINTS)
        return make(self._natives(None))

    def _natives(self, on_series: Callable[[str], None] | None) -> list[_core.Observable]:
        def native(item: Formula | PK | Custom) -> _core.Observable:
            if not isinstance(item, Custom):
                return item._native
            is_series = item.id in self._series_ids
            return item._bind(partial(_call, item, is_series, on_series), is_series=is_series)

        return [native(item) for item in self.definitions]

    def describe(self) -> list[Any]:
        """What tells these observables from others, in any process."""
        return [
            [item.id, item.symbols, _describe(item.function)] if isinstance(item, Custom) else repr(item)
            for item in self.definitions
        ]


def _call(
    custom: Custom, is_series: bool, on_series: Callable[[str], None] | None, time: Array, values: list[Any]
) -> float | Array:
    """The engine reports the text of an exception as the failure of the point."""
    import numpy as np

    try:
        returned = custom.function(time, dict(zip(custom.symbols, values, strict=True)))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[1:]
        place = f" in {frames[0].filename}, line {frames[0].lineno}" if frames else ""
        raise RuntimeError(f"its function raised {type(error).__name__}{place}: {error}") from None
    factor = 1.0
    if is_quantity(returned):
        unit = to_pair(1.0 * returned.units, "its value")[1]
        if unit is None or custom.unit is None:
            raise RuntimeError(
                "its function returned a quantity; give the observable a unit to convert it to"
            )
        factor, returned = unit.convert(1.0, to_unit(custom.unit, "unit")), returned.magnitude
    array = np.asarray(returned)
    if array.dtype.kind not in "biuf" or array.ndim > 1:
        raise RuntimeError(f"its function returned {returned!r:.60}; return a number or one for each time")
    numbers: Array = factor * np.ma.filled(np.ma.asarray(returned, dtype=float), np.nan)
    if array.ndim == 0 or (array.size == 1 and not is_series):
        return float(numbers.item())
    if not is_series and array.size == time.size:
        if on_series is None:
            raise RuntimeError(
                "its function returned a series here, but not at the first point; be consistent"
            )
        on_series(custom.id)
    return numbers


def _describe(value: Any, depth: int = 4) -> Any:
    """The code of a function and the plain values that are bound to it, and of anything else its type."""
    if isinstance(value, _PLAIN_TYPES):
        return repr(value)
    parts: Iterable[Any] = ()
    if isinstance(value, tuple | list):
        parts = value
    elif isinstance(value, dict):
        parts = [part for item in value.items() for part in item]
    elif isinstance(value, partial):
        parts = [value.func, value.args, value.keywords]
    elif isinstance(value, CodeType):
        parts = [value.co_code, value.co_consts, value.co_names]
    elif hasattr(value, "__code__"):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        parts = [value.__code__, value.__defaults__, value.__kwdefaults__, cells]
    return [type(value).__qualname__, *(_describe(part, depth - 1) for part in parts if depth)]
