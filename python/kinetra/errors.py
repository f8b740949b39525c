"""The exceptions and the warning of this package.

Beyond these, a bad definition is a `ValueError` and a failed run a `RuntimeError`.
"""

__all__ = ["KinetraWarning", "ScanError", "SteadyStateError"]


class SteadyStateError(RuntimeError):
    """A model did not reach a steady state within `max_time`."""


class ScanError(RuntimeError):
    """A point of a scan failed."""


class KinetraWarning(UserWarning):
    """Something about a model, a setting or a result deserves a look."""
