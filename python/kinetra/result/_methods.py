"""What the method of a run means for its result."""

EXACT = "ssa"
STOCHASTIC = (EXACT, "langevin")
