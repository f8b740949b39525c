"""The settings of the integrator, under roadrunner's names."""

import os
from collections.abc import Callable, Mapping
from copy import copy
from functools import partial
from typing import Any

from kinetra import _core
from kinetra._messages import require_known
from kinetra._quantities import to_count, to_number
from kinetra.model.tolerances import AbsoluteTolerance
from kinetra.result._methods import STOCHASTIC
from kinetra.simulator._engine import NATIVE, open_for, provenance_of, require_engine, used_settings


def _to_absolute_tolerance(value: object, name: str) -> float | AbsoluteTolerance:
    if isinstance(value, AbsoluteTolerance):
        return value
    return to_number(value, name, "a number or an AbsoluteTolerance")


def _to_step(value: object, name: str) -> float | None:
    """As in roadrunner, 0 leaves the choice to the integrator."""
    return None if value is None else to_number(value, name, "a number in the model's time unit") or None


def _to_limit(value: object, name: str) -> int | None:
    return None if value is None else to_count(value, name)


def _to_switch(value: object, name: str) -> bool:
    if value not in (True, False):
        raise ValueError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def _to_level(value: object, name: str) -> int | str:
    return value if isinstance(value, str) else int(to_number(value, name))


def _to_reduced(value: Any, name: str) -> bool | tuple[tuple[float, float], ...]:
    if isinstance(value, bool) or getattr(value, "shape", None) == ():
        return _to_switch(value, name)
    try:
        windows = [(start, end) for start, end in value]
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be True, False or a list of (start, end), not {value!r}") from None
    role, expected = f"a time in {name}", "a number in the model's time unit"
    return tuple((to_number(start, role, expected), to_number(end, role, expected)) for start, end in windows)


_Readers = dict[str, Callable[[object, str], Any]]
_USED: _Readers = {
    "absolute_tolerance": _to_absolute_tolerance,
    "relative_tolerance": to_number,
    "initial_time_step": _to_step,
    "minimum_time_step": _to_step,
    "maximum_time_step": _to_step,
    "maximum_num_steps": _to_limit,
    "maximum_bdf_order": to_count,
    "reduced": _to_reduced,
}
_IGNORED: _Readers = {
    "stiff": _to_switch,
    "variable_step_size": _to_switch,
    "maximum_adams_order": to_count,
    "jit_optimization": _to_level,
}
_READERS = _USED | _IGNORED
_ONLY_DETERMINISTIC = {"initial_time_step", "minimum_time_step", "maximum_bdf_order", "reduced"}
_SEED_BITS = 53
"""Of a drawn seed: too many to repeat, and few enough to survive as a float in a table."""


def draw_seed() -> int:
    """A seed from the operating system."""
    return int.from_bytes(os.urandom(8)) >> (64 - _SEED_BITS)


def _plain(value: object) -> object:
    if isinstance(value, AbsoluteTolerance):
        return value._arguments()
    return [_plain(item) for item in value] if isinstance(value, tuple) else value


class Settings:
    """The current settings of a simulator, which the models that it loaded follow."""

    __slots__ = ("_ignored", "_provenance", "engine", "given", "method", "native", "seed", "values")

    def __init__(self, method: str, seed: int | None, values: Mapping[str, object], engine: str) -> None:
        require_engine(engine)
        if not isinstance(method, str):
            raise ValueError(f'method must be a name such as "auto", not {method!r}')
        if method in STOCHASTIC and engine != NATIVE:
            raise ValueError(f'the {engine} engine does not take the method `{method}`; use engine="native"')
        self.engine = engine
        self.method = method
        self._provenance: dict[str, str] | None = None
        self.seed = _to_limit(seed, "seed")
        self.values: dict[str, Any] = {"absolute_tolerance": 1e-10, "relative_tolerance": 1e-10}
        self.given: frozenset[str] = frozenset()
        self.update(values)

    def update(self, settings: Mapping[str, object]) -> None:
        """Take all of `settings`, or none of them if one is wrong."""
        require_known("setting", settings, _READERS)
        values = self.values | {name: _READERS[name](value, name) for name, value in settings.items()}

        used = {name: values[name] for name in self._meaningful & values.keys()} | {"method": self.method}
        if self.seed is not None:
            used["seed"] = self.seed
        if self.engine != NATIVE:
            used["engine"] = (self.engine, partial(open_for, self.engine, values))
        absolute = values["absolute_tolerance"]
        if not isinstance(absolute, AbsoluteTolerance):
            absolute = AbsoluteTolerance(absolute, absolute, absolute)
        self.native = _core.Settings(used | {"absolute_tolerance": absolute._native})
        self.values = values
        self.given |= frozenset(settings)
        self._ignored: frozenset[str] | None = None

    @property
    def _meaningful(self) -> set[str]:
        return _USED.keys() - (_ONLY_DETERMINISTIC if self.method in STOCHASTIC else set())

    @property
    def user(self) -> str:
        """What takes or ignores the settings, for a message."""
        return f"the method `{self.method}`" if self.method in STOCHASTIC else f"the {self.engine} engine"

    @property
    def draws_seeds(self) -> bool:
        """Whether each call gets a seed of its own."""
        return self.seed is None and self.method in STOCHASTIC

    def for_call(self, earlier_seed: int | None = None) -> "Settings":
        """A copy with the seed of one call, which is `earlier_seed` if the call resumes another."""
        twin = copy(self)
        if self.draws_seeds:
            twin.seed = draw_seed() if earlier_seed is None else earlier_seed
            twin.update({})
        return twin

    # These two wait until they are needed, so that a pickled model is restored without its engine's library.
    @property
    def ignored(self) -> frozenset[str]:
        """The settings that were given, and that the engine has no use for."""
        if self._ignored is None:
            given = self.values.keys() | ({"method"} if self.method != "auto" else set())
            used = {*self._meaningful, "method"} if self.engine == NATIVE else used_settings(self.engine)
            self._ignored = frozenset(given - used)
        return self._ignored

    @property
    def provenance(self) -> dict[str, str]:
        """The engine, its version and its integrator."""
        if self._provenance is None:
            self._provenance = provenance_of(self.engine, self.native)
        return self._provenance

    def describe(self) -> dict[str, Any]:
        """The settings as plain values, for the attributes of a result."""
        return {name: _plain(value) for name, value in self.values.items()}

    def __copy__(self) -> "Settings":
        twin = Settings.__new__(Settings)
        for name in self.__slots__:
            setattr(twin, name, getattr(self, name))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return Settings, (self.method, self.seed, self.values, self.engine)
