"""A compiled model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from kinetra import _core
from kinetra._arguments import to_names
from kinetra._quantities import Quantity, from_fixed_values, to_fixed_values
from kinetra.model._layout import LayoutEntry
from kinetra.model._moiety import Moiety
from kinetra.model._source import Source, compile_once

if TYPE_CHECKING:
    import pandas as pd

    from kinetra.simulator._settings import Settings


class Model:
    """An SBML model that `Simulator.load` has compiled. No run changes it, and threads may share it."""

    __slots__ = ("_checked_engines", "_ignored_settings", "_native", "_settings", "_source")

    def __init__(self, source: Source, native: _core.Model, settings: Settings) -> None:
        self._source = source
        self._native = native
        self._settings = settings
        self._checked_engines = {"native"}
        self._ignored_settings: dict[str, frozenset[str]] = {}

    @property
    def id(self) -> str:
        """The id in the SBML."""
        return self._native.id

    @property
    def name(self) -> str | None:
        """The name in the SBML."""
        return self._native.name

    @property
    def selections(self) -> tuple[str, ...]:
        """What a run records."""
        return tuple(self._native.selections)

    @property
    def changes(self) -> Mapping[str, float | Quantity]:
        """The values given to `load`, which precede the `preinit_changes` of every simulation."""
        return from_fixed_values(self._native.changes)

    def set_selections(self, selections: Iterable[str] | str | None = None) -> None:
        """Choose what a run records; `None` for all species, parameters, reactions and compartments.

        A selection is `time`, an amount `S`, a concentration `[S]`, the id of a parameter, compartment,
        reaction or species reference, `reaction.local_parameter`, `rateOf(x)`, `initial(x)`, or any other
        of `layout()`.
        """
        names = None if selections is None else to_names(selections, "selections", once=False)
        self._native = self._native.with_selections(names)

    def state_ids(self) -> list[str]:
        """The ids of the values that are integrated."""
        return self._native.state_ids

    def has_selection(self, selection: str) -> bool:
        """Whether the model can record `selection`."""
        return self._native.has_selection(selection)

    def loaded_value(self, selection: str) -> float:
        """The initial value of `selection` in the model as loaded, in its own unit."""
        return self._native.loaded_value(selection)

    def unit_of(self, selection: str) -> str | None:
        """The unit of `selection`; `None` if the model declares none."""
        unit = self._native.unit_of(selection)
        return None if unit is None else unit.label

    def layout(self) -> list[LayoutEntry]:
        """Every value of the model with its classes and its selection: initial ones, then transient ones."""
        return [LayoutEntry(*fields) for fields in self._native.layout()]

    def moieties(self) -> list[Moiety]:
        """A basis of the sums of amounts that no reaction changes, non-negative as far as possible."""
        return [
            Moiety(sid, dict(coefficients), total, None if unit is None else unit.label, equation)
            for sid, coefficients, total, unit, equation in self._native.moieties()
        ]

    def tolerances(self) -> pd.DataFrame:
        """The absolute tolerance of each state, by the settings of the simulator that loaded the model."""
        import pandas as pd

        columns = ["sid", "kind", "compartment", "volume", "absolute_tolerance"]
        table = pd.DataFrame(self._native.tolerances(self._settings.native), columns=columns)
        return table.astype({"volume": float, "absolute_tolerance": float})

    def _add_changes(self, changes: object) -> None:
        """A new value of `S` or `[S]` takes the place of an old value of either."""
        new = to_fixed_values(changes, "changes")
        replaced = {target.strip("[]") for target, _ in new}
        kept = [change for change in self._native.changes if change[0].strip("[]") not in replaced]
        self._native = self._native.with_changes(kept + new)

    def __copy__(self) -> Model:
        return Model(self._source, self._native, self._settings)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._source, self._settings, dict(self.changes), self.selections)

    def __repr__(self) -> str:
        counts = f"states={len(self.state_ids())}, selections={len(self.selections)}"
        return f"Model({self.id!r}, {counts}, changes={len(self._native.changes)})"


def _restore(
    source: Source, settings: Settings, changes: Mapping[str, Any], selections: Iterable[str]
) -> Model:
    model = Model(source, compile_once(source), settings)
    model._add_changes(changes)
    model.set_selections(selections)
    return model
