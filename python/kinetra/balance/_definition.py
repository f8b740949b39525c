"""A balance as the user states it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from types import MappingProxyType
from typing import Any, SupportsFloat

from kinetra import _core
from kinetra._arguments import to_list, to_list_of, to_text
from kinetra._quantities import Quantity, Scalar, from_pair, show, targets_of, to_number, to_pair, to_unit
from kinetra.simulation._definition import Definition


class Balance(Definition[_core.Balance]):
    """A weighted sum of amounts that only its inflow, its outflow and the jumps of a run should change.

    Args:
        id: Its name in the report.
        terms: From an id or a pattern to its weight, a number or a formula. A list gives each the weight 1.
            A species counts with its amount. `*` and `?` match the ids of state variables, with their case.
        inflow: A formula for the rate at which matter enters. The infusions of a `Dose` are known without it.
        outflow: The same for what leaves.
        scale: The amount that the residual is compared with, in place of the total.
        unit: The unit of the balance, in place of that of its first term.
    """

    __slots__ = ("_id", "_inflow", "_outflow", "_scale", "_terms", "_unit")

    def __init__(
        self,
        id: str,
        terms: Mapping[str, SupportsFloat | str] | Iterable[str],
        *,
        inflow: str | SupportsFloat | None = None,
        outflow: str | SupportsFloat | None = None,
        scale: Scalar | None = None,
        unit: Any = None,
    ) -> None:
        id = to_text(id, "the id of a balance")
        if isinstance(terms, Iterable) and not hasattr(terms, "keys"):
            terms = dict.fromkeys(to_list(terms), 1)
        self._id = id
        self._terms = {
            term: _to_formula_or_number(weight, f"the weight of `{term}`")
            for term, weight in targets_of(terms, f"the terms of `{id}`")
        }
        self._inflow, self._outflow = (
            None if flow is None else str(_to_formula_or_number(flow, f"the {name} of `{id}`"))
            for name, flow in (("inflow", inflow), ("outflow", outflow))
        )
        self._scale = None if scale is None else to_pair(scale, f"the scale of `{id}`")
        self._unit = None if unit is None else to_unit(unit, f"the unit of `{id}`")
        self._native = _core.Balance(
            id, list(self._terms.items()), self._inflow, self._outflow, self._scale, self._unit
        )

    @property
    def id(self) -> str:
        """Its name in the report."""
        return self._id

    @property
    def terms(self) -> Mapping[str, float | str]:
        """The weight of each id or pattern."""
        return MappingProxyType(self._terms)

    @property
    def inflow(self) -> str | None:
        """The rate at which matter enters."""
        return self._inflow

    @property
    def outflow(self) -> str | None:
        """The rate at which matter leaves."""
        return self._outflow

    @property
    def scale(self) -> float | Quantity | None:
        """The scale that was asked for."""
        return self._scale and from_pair(self._scale)

    @property
    def unit(self) -> str | None:
        """The unit that was asked for."""
        return None if self._unit is None else self._unit.label

    def __reduce__(self) -> tuple[Any, ...]:
        rebuild = partial(Balance, inflow=self.inflow, outflow=self.outflow, scale=self.scale, unit=self.unit)
        return rebuild, (self.id, self._terms)

    def __repr__(self) -> str:
        keywords = {"inflow": self.inflow, "outflow": self.outflow, "scale": self._scale, "unit": self.unit}
        given = "".join(f", {name}={show(value)}" for name, value in keywords.items() if value is not None)
        return f"Balance({self.id!r}, {self._terms!r}{given})"


def to_native(balances: Iterable[Balance] | Balance | None) -> list[_core.Balance] | None:
    """One balance or many, for the engine."""
    if balances is None:
        return None
    listed = to_list_of(Balance, balances, 'a balance, such as Balance("drug", {"A": 1})')
    return [balance._native for balance in listed]


def _to_formula_or_number(value: object, role: str) -> float | str:
    return value if isinstance(value, str) else to_number(value, role, "a bare number or a formula")
