"""SED-ML experiments and COMBINE archives."""

from kinetra.sedml._export import export
from kinetra.sedml._result import SedmlReport, SedmlResult
from kinetra.sedml._run import run

__all__ = ["SedmlReport", "SedmlResult", "export", "run"]
