"""What is computed from the full solution of each run. An observable may read those before it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from kinetra import _core
from kinetra._arguments import to_names, to_text
from kinetra._messages import within
from kinetra._quantities import Pair, Scalar, from_pair, show, to_pair, to_unit

if TYPE_CHECKING:
    from kinetra.result._layout import Array

CustomFunction: TypeAlias = "Callable[[Array, dict[str, Any]], Any]"


class Observable:
    """The base of `Formula`, `PK` and `Custom`. Each is immutable, and checked when it is made."""

    __slots__ = ("_arguments", "_keywords")
    _arguments: tuple[Any, ...]
    _keywords: Mapping[str, Any]

    @property
    def id(self) -> str:
        """Its name in the result and in later observables."""
        return str(self._arguments[0])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.__reduce__() == other.__reduce__()

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), self._arguments, self._keywords)


def _rebuild(kind: type[Observable], arguments: tuple[Any, ...], keywords: Mapping[str, Any]) -> Observable:
    return kind(*arguments, **keywords)


class Formula(Observable):
    """PEtab's math over selections and earlier observables, with units that are inferred and converted.

    It is a series, unless all that varies is inside a reduction: `max(x)`, `min(x)`, `tmax(x)`, `tmin(x)`,
    `mean(x)`, `auc(x)`, `time_above(x, threshold)`, `time_below(x, threshold)` or `at(x, t)`. All but `at`
    take a window as their last argument, as in `auc(x, window(12, 24))`. A bare number that is a time is in
    the simulation's `time_unit`.

    Args:
        id: Its name.
        formula: The text.
        unit: The unit to convert to. If nothing in the formula has a unit, the one that it is given.
    """

    __slots__ = ("_native",)

    def __init__(self, id: str, formula: str, unit: Any = None) -> None:
        id, native_unit = to_text(id, "the id of an observable"), _to_optional_unit(unit, id)
        self._native = _core.Observable.formula(id, to_text(formula, f"the formula of `{id}`"), native_unit)
        self._arguments, self._keywords = (id, formula, native_unit and native_unit.label), {}

    @property
    def formula(self) -> str:
        """The text."""
        return str(self._arguments[1])

    @property
    def unit(self) -> str | None:
        """The unit that was asked for."""
        return self._arguments[2] and str(self._arguments[2])

    def __repr__(self) -> str:
        return f"Formula({self.id!r}, {self.formula!r}{_show_keywords(unit=self.unit)})"


class PK(Observable):
    """The non-compartmental parameters of a concentration, named `<id>.cmax`, `<id>.thalf` and so on.

    Args:
        id: The first part of the names.
        selection: A selection or an earlier observable.
        dose: The id of the dosed target; the doses are what the run gives to it. A quantity is one dose
            at the start. Without it, the parameters that need a dose are left out.
        route: `"oral"`, the default, gives `cl_f` and `vz_f`; `"iv_bolus"` and `"iv_infusion"` give `cl`,
            `vz` and `vss`.
        parameters: The parameters to compute, such as `["cmax", "auc_last"]`; by default all.
    """

    __slots__ = ("_dose", "_native")

    def __init__(
        self,
        id: str,
        selection: str,
        *,
        dose: str | Scalar | None = None,
        route: str | None = None,
        parameters: Iterable[str] | None = None,
    ) -> None:
        id = to_text(id, "the id of an observable")
        selection = to_text(selection, f"the selection of `{id}`")
        self._dose: str | Pair | None = (
            dose if dose is None or isinstance(dose, str) else to_pair(dose, f"the dose of `{id}`")
        )
        route = None if route is None else to_text(route, f"the route of `{id}`")
        names = None if parameters is None else tuple(to_names(parameters, f"the parameters of `{id}`"))
        self._native = _core.Observable.pk(id, selection, self._dose, route, names)
        self._arguments = (id, selection)
        self._keywords = {"dose": self.dose, "route": route, "parameters": names}

    @property
    def selection(self) -> str:
        """The concentration."""
        return str(self._arguments[1])

    @property
    def dose(self) -> str | Scalar | None:
        """The dosed target, or the one dose."""
        return from_pair(self._dose) if isinstance(self._dose, tuple) else self._dose

    @property
    def route(self) -> str | None:
        """The route that was given."""
        return self._keywords["route"] and str(self._keywords["route"])

    @property
    def parameters(self) -> tuple[str, ...] | None:
        """The parameters that were asked for."""
        return self._keywords["parameters"] and tuple(self._keywords["parameters"])

    def __repr__(self) -> str:
        dose = "" if self._dose is None else f", dose={show(self._dose)}"
        others = _show_keywords(route=self.route, parameters=self.parameters and list(self.parameters))
        return f"PK({self.id!r}, {self.selection!r}{dose}{others})"


class Custom(Observable):
    """A Python function of the dense output of each run.

    Args:
        id: Its name.
        function: Called as `function(time, values)`. `time` is an array in the model's unit, with the time
            of a jump twice. `values` has an array for each symbol that is a series, and a float for each
            other. It returns a number, or an array as long as `time`; one extra call finds out which.
        unit: The unit of what it returns, or `None`. A quantity is converted to it.
        symbols: The selections and earlier observables that it reads.
    """

    __slots__ = ()

    def __init__(self, id: str, function: CustomFunction, unit: Any, *, symbols: Iterable[str]) -> None:
        id, native_unit = to_text(id, "the id of an observable"), _to_optional_unit(unit, id)
        if not callable(function):
            raise ValueError(
                f"the function of `{id}` must be callable as function(time, values), not {function!r}"
            )
        self._arguments = (id, function, native_unit and native_unit.label)
        self._keywords = {"symbols": tuple(to_names(symbols, f"the symbols of `{id}`"))}
        self._bind(function, is_series=False)

    @property
    def function(self) -> CustomFunction:
        """The function."""
        function: CustomFunction = self._arguments[1]
        return function

    @property
    def unit(self) -> str | None:
        """The unit of what it returns."""
        return self._arguments[2] and str(self._arguments[2])

    @property
    def symbols(self) -> tuple[str, ...]:
        """What it reads."""
        return tuple(self._keywords["symbols"])

    def _bind(self, call: Callable[[Array, Any], Any], *, is_series: bool) -> _core.Observable:
        return _core.Observable.custom(
            self.id, call, _to_optional_unit(self.unit, self.id), self.symbols, is_series
        )

    def __repr__(self) -> str:
        name = getattr(self.function, "__name__", None) or repr(self.function)
        return f"Custom({self.id!r}, {name}, {self.unit!r}, symbols={list(self.symbols)!r})"


def _to_optional_unit(unit: object, id: str) -> _core.Unit | None:
    with within(f"the observable `{id}`"):
        return None if unit is None else to_unit(unit, "`unit`")


def _show_keywords(**keywords: object) -> str:
    return "".join(f", {name}={value!r}" for name, value in keywords.items() if value is not None)
