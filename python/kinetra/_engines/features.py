"""The features of SBML that a library may refuse."""

from collections.abc import Collection, Iterator
from enum import Enum

from kinetra._engines.definition import Definition
from kinetra._engines.formula import parts, uses

REMEDY = "use the engine `native`"


class Feature(Enum):
    """A feature, by its name in a message."""

    ALGEBRAIC_RULE = "an algebraic rule"
    FAST_REACTION = "a fast reaction"
    DELAY = "the function `delay`"
    RATE_OF = "the function `rateOf`"
    ASSIGNED_RATE = "the rate of an assigned value, or of a concentration in an assigned size"
    EQUALITY_TRIGGER = "a trigger that compares for equality"


def refuse(engine: str, refused: Collection[Feature], model: Definition) -> None:
    """Raise for the first of the `refused` features that the model has."""
    for feature, place in _find(model):
        if feature in refused:
            raise ValueError(f"the engine `{engine}` does not simulate {feature.value}, {place}; {REMEDY}")


def _find(model: Definition) -> Iterator[tuple[Feature, str]]:
    for sid in model.algebraic_unknowns:
        yield Feature.ALGEBRAIC_RULE, f"which determines `{sid}`"
    for sid, reaction in model.reactions.items():
        if reaction.is_fast:
            yield Feature.FAST_REACTION, f"as `{sid}` is"
    for place, formula in model.formulas():
        for feature, function in [(Feature.DELAY, "delay"), (Feature.RATE_OF, "rateOf")]:
            if uses(formula, function):
                yield feature, f"which {place} uses"
        for part in parts(formula):
            match part:
                case ("rateOf", str(sid)) if _is_assigned(sid, model):
                    yield Feature.ASSIGNED_RATE, f"which {place} reads as `rateOf({sid})`"
    for event in model.events:
        if uses(event.trigger, "eq", "neq"):
            yield Feature.EQUALITY_TRIGGER, f"which the event {event.label} has"


def _is_assigned(sid: str, model: Definition) -> bool:
    symbol = model.symbols.get(sid)
    is_diluted = symbol and symbol.is_concentration and sid not in model.rate_rules
    sources = (sid, symbol.compartment) if symbol and is_diluted else (sid,)
    return any(it in model.assignment_rules or it in model.algebraic_unknowns for it in sources)
