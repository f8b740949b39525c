"""Reaction networks of mass action, in molecules, for the benchmark of stochastic simulation."""

from typing import NamedTuple

import numpy as np


class Reaction(NamedTuple):
    """Its propensity is the constant times the count of each reactant. No reactant is listed twice."""

    constant: float
    reactants: list[str]
    products: list[str]


class Network(NamedTuple):
    """A model, how long it runs, and what is recorded."""

    counts: dict[str, int]
    reactions: list[Reaction]
    end: float
    recorded: list[str]

    def sbml(self, *, in_concentrations: bool = False) -> str:
        """Write it in a volume of 1, with laws over the amounts or over the concentrations."""
        flags = f'hasOnlySubstanceUnits="{str(not in_concentrations).lower()}" boundaryCondition="false"'
        species = "".join(
            f'<species id="{id}" compartment="cell" initialAmount="{count}" {flags} constant="false"/>\n'
            for id, count in self.counts.items()
        )
        parameters, reactions = "", ""
        for index, (constant, reactants, products) in enumerate(self.reactions):
            factors = "".join(
                f"<ci>{id}</ci>" for id in [*["cell"] * in_concentrations, f"k{index}", *reactants]
            )
            parameters += f'<parameter id="k{index}" value="{constant}" constant="true"/>\n'
            reactions += (
                f'<reaction id="R{index}" reversible="false">'
                f"{_side('listOfReactants', reactants)}{_side('listOfProducts', products)}<kineticLaw>"
                f'<math xmlns="http://www.w3.org/1998/Math/MathML"><apply><times/>{factors}</apply></math>'
                "</kineticLaw></reaction>\n"
            )
        return (
            '<sbml xmlns="http://www.sbml.org/sbml/level3/version2/core" level="3" version="2">'
            '<model id="network" substanceUnits="item" extentUnits="item" timeUnits="second" '
            'volumeUnits="litre">'
            '<listOfCompartments><compartment id="cell" size="1" spatialDimensions="3" constant="true"/>'
            f"</listOfCompartments><listOfSpecies>{species}</listOfSpecies>"
            f"<listOfParameters>{parameters}</listOfParameters>"
            f"<listOfReactions>{reactions}</listOfReactions></model></sbml>"
        )


def _side(tag: str, ids: list[str]) -> str:
    references = "".join(
        f'<speciesReference species="{id}" stoichiometry="1" constant="true"/>' for id in ids
    )
    return references and f"<{tag}>{references}</{tag}>"


def repressed_gene() -> Network:
    """Return a gene that its own protein silences."""
    reactions = [
        Reaction(0.02, ["gene", "protein"], ["bound"]),
        Reaction(2.0, ["bound"], ["gene", "protein"]),
        Reaction(40.0, ["gene"], ["gene", "mRNA"]),
        Reaction(2.0, ["mRNA"], []),
        Reaction(5.0, ["mRNA"], ["mRNA", "protein"]),
        Reaction(0.2, ["protein"], []),
    ]
    counts = {"gene": 1, "bound": 0, "mRNA": 0, "protein": 0}
    return Network(counts, reactions, 200.0, list(counts))


def random_network(size: int) -> Network:
    """Return `size` species that are made, decay, and turn into, bind and release others at random."""
    random = np.random.default_rng(1)
    ids = [f"S{index}" for index in range(size)]
    reactions = []
    for own in ids:
        others = [id for id in ids if id != own]
        successor, partner, bound = map(str, random.choice(others, 3, replace=False))
        kinds = [
            Reaction(5.0, [], [own]),
            Reaction(0.25, [own], []),
            Reaction(0.25, [own], [successor]),
            Reaction(0.01, [own, partner], [bound]),
            Reaction(0.2, [bound], [own, partner]),
        ]
        # The constants spread over two decades.
        reactions += [it._replace(constant=it.constant * 10 ** random.uniform(-1, 1)) for it in kinds]
    return Network(dict.fromkeys(ids, 20), reactions, 5.0, ids[:10])
