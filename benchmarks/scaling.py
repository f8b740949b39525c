"""How time and memory grow with the size of a model."""

from collections.abc import Iterator

from measure import Row, best_seconds, duration, in_fresh_process, peak_megabytes

from kinetra import Simulation, Simulator

MATH = '<math xmlns="http://www.w3.org/1998/Math/MathML">{}</math>'


def enzyme_chain(size: int) -> str:
    """Write a model in which one enzyme turns each species into the next."""
    flags = 'compartment="cell" hasOnlySubstanceUnits="false" boundaryCondition="false" constant="false"'
    reference = '<speciesReference species="{}" stoichiometry="1" constant="true"/>'.format
    ids = ["E", *(f"S{index}" for index in range(1, size))]
    species = "".join(f'<species id="{id}" initialConcentration="1" {flags}/>\n' for id in ids)
    reactions = "".join(
        f'<reaction id="R{index}" reversible="false">'
        f"<listOfReactants>{reference(ids[index])}</listOfReactants>"
        f"<listOfProducts>{reference(ids[index + 1])}</listOfProducts><kineticLaw>"
        + MATH.format(f"<apply><times/><cn>{1 + index % 7}</cn><ci>E</ci><ci>{ids[index]}</ci></apply>")
        + "</kineticLaw></reaction>\n"
        for index in range(1, size - 1)
    )
    return (
        '<sbml xmlns="http://www.sbml.org/sbml/level3/version2/core" level="3" version="2"><model id="chain">'
        '<listOfCompartments><compartment id="cell" size="1" constant="true"/></listOfCompartments>'
        f"<listOfSpecies>{species}</listOfSpecies><listOfReactions>{reactions}</listOfReactions></model></sbml>"
    )


def species(count: int) -> Row:
    """Load a model of `count` species up to its first row, and then run it."""
    text, simulator = enzyme_chain(count), Simulator()
    before = peak_megabytes()

    def first_row() -> None:
        simulator.simulate(simulator.load(text, selections=["[S2]"]), Simulation(end=1e-9, steps=1))

    load = best_seconds(first_row)
    memory = peak_megabytes() - before
    model = simulator.load(text, selections=["[S2]"])
    run = best_seconds(lambda: simulator.simulate(model, Simulation(end=10, steps=100)))
    return [f"{count:,}", duration(load), duration(run), f"{memory:.0f} MB"]


def table() -> Iterator[Row]:
    """Measure each size in a process of its own."""
    yield ["species", "load", "run", "added memory"]
    for count in (1_000, 10_000):
        yield in_fresh_process(species, count)
