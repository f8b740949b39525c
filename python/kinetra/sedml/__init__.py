"""SED-ML experiments and COMBINE archives."""

from kinetra.sedml._export import export
from kinetra.sedml._result import Report, Result
from kinetra.sedml._run import run

__all__ = ["Report", "Result", "export", "run"]
