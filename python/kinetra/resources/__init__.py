"""The paths of the example models, and of an example fit."""

from pathlib import Path

__all__ = ["ENZYME_SBML", "GENE_SBML", "OSCILLATOR_SBML", "PBPK_PETAB", "PBPK_SBML", "PBPK_SEDML"]

PBPK_SBML = Path(__file__).with_name("pbpk.xml")
"""A small physiologically based drug model with units, body weight, and oral and intravenous dosing."""

OSCILLATOR_SBML = Path(__file__).with_name("oscillator.xml")
"""A biochemical oscillator."""

ENZYME_SBML = Path(__file__).with_name("enzyme.xml")
"""An enzyme that binds its substrate and releases a product."""

GENE_SBML = Path(__file__).with_name("gene.xml")
"""A gene that is transcribed in bursts, with amounts in molecules, for stochastic simulation."""

PBPK_SEDML = Path(__file__).with_name("pbpk.sedml")
"""A SED-ML experiment on the drug model: tablets of three strengths."""

PBPK_PETAB = Path(__file__).with_name("pbpk_fit") / "problem.yaml"
"""A PEtab problem on the drug model. Its data are synthetic: simulations with random noise."""
