"""The entries of `Model.layout`."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class LayoutEntry:
    """One value of a model. `pandas.DataFrame` takes a list of them."""

    selection: str
    """The text that selects it."""
    id: str
    """The id of what it is of, or the name that a part without an id is given."""
    initial: bool
    """Whether it is the value after the initialization, and so constant over a run."""
    intensive: bool
    """Whether it is a concentration, or the rate or the noise of one."""
    value_type: str
    """What it measures, such as `"value"`, `"rate"`, `"flux"` or `"event root"`."""
    simulation_type: str | None
    """What determines its entity, such as `"fixed"`, `"ode"` or `"dependent"`."""
    entity_type: str
    """What it is of, such as `"species"`, `"local parameter"` or `"moiety"`."""
    unit: str | None
    """`None` if the model declares none."""
    unavailable: str | None
    """Why it cannot be selected, if it cannot."""
