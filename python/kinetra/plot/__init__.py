"""Plots with units on their axes. Once this is imported, matplotlib plots quantities directly."""

from kinetra import _registry
from kinetra.plot._labels import label_axes

__all__ = ["label_axes"]

_registry.enable_plotting()
