"""Loaded models."""

from kinetra.model._layout import LayoutEntry
from kinetra.model._model import Model
from kinetra.model._moiety import Moiety
from kinetra.model.tolerances import AbsoluteTolerance

__all__ = ["AbsoluteTolerance", "LayoutEntry", "Model", "Moiety"]
