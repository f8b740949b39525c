"""What the simulators are timed on: one SBML text for all, whose columns are parameters with a rule."""

import csv
import gzip
import json
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import libsbml
import numpy as np
from measure import DATA
from numpy.typing import NDArray

from kinetra import Dose
from kinetra.resources import PBPK_SBML

SCAN_POINTS = 512
TITLES = {"hctz": "HCTZ", "boehm": "Boehm 2014", "bachmann": "Bachmann 2011", "chen": "Chen 2009"}

Points = Mapping[str, NDArray[np.float64]]
"""The values of each varied parameter."""


@dataclass(frozen=True)
class Workload:
    """A time course from 0 to `end` with `steps + 1` rows."""

    name: str
    sbml: str
    end: float
    columns: list[str]
    steps: int = 100
    ranges: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """What a scan varies, and between which bounds."""
    dosing: tuple[str, Dose] | None = None
    """For Kinetra, a model and a dose that take the place of an event in `sbml`."""

    def points(self) -> Points:
        """Draw the points of the scan, uniformly in the logarithm."""
        generator = np.random.default_rng(1)
        return {id: np.exp(generator.uniform(*np.log(span), SCAN_POINTS)) for id, span in self.ranges.items()}


def _workload(
    name: str, document: libsbml.SBMLDocument, end: float, selections: Sequence[str], **others
) -> Workload:
    model, columns = document.getModel(), []
    for selection in selections:
        formula = id = selection.strip("[]")
        species = model.getSpecies(id)
        if species is not None and species.getHasOnlySubstanceUnits() != (id == selection):
            formula += f" {'*' if id == selection else '/'} {species.getCompartment()}"
        columns.append(f"column_{len(columns)}")
        _add_parameter(model, columns[-1], 0)
        rule = model.createAssignmentRule()
        rule.setVariable(columns[-1])
        rule.setMath(libsbml.parseL3FormulaWithModel(formula, model))
    return Workload(name, libsbml.writeSBMLToString(document), end, columns, **others)


def _add_parameter(model: libsbml.Model, id: str, value: float) -> None:
    parameter = model.createParameter()
    parameter.setId(id)
    parameter.setValue(value)
    parameter.setConstant(False)


def published() -> Iterator[Workload]:
    """Yield the whole-body, signalling and oscillator models of `workloads.json`."""
    for entry in json.loads((DATA / "workloads.json").read_text("utf-8")):
        document = libsbml.readSBMLFromFile(str(DATA / entry["model"]))
        for id, value in entry["set"].items():
            model = document.getModel()
            model.removeInitialAssignment(id)
            model.getParameter(id).setValue(value)
        name = TITLES.get(entry["name"], entry["name"])
        ranges = entry.get("vary", {})
        yield _workload(name, document, entry["end"], entry["select"], steps=entry["steps"], ranges=ranges)


def biomodels(seed: int, with_events: int = 4, without_events: int = 8) -> Iterator[Workload]:
    """Draw curated models on whose trajectory roadrunner agrees with another simulator."""
    generator = random.Random(seed)
    with (DATA / "biomodels" / "index.tsv").open(encoding="utf-8") as index:
        entries = [it for it in csv.DictReader(index, delimiter="\t") if "roadrunner" in it["agreeing_peers"]]
    generator.shuffle(entries)
    wanted = {True: with_events, False: without_events}
    for entry in entries:
        has_events = entry["n_events"] != "0"
        if wanted[has_events] and (workload := biomodel(int(entry["id"][-10:]), generator)):
            wanted[has_events] -= 1
            yield workload


def biomodel(number: int, generator: random.Random) -> Workload | None:
    """Record up to three species that move, and vary two parameters by 20 %, if the model has such."""
    stem = DATA / "biomodels" / f"BIOMD{number:010}"
    document = libsbml.readSBMLFromString(gzip.decompress(stem.with_suffix(".xml.gz").read_bytes()).decode())
    with stem.with_suffix(".csv").open(encoding="utf-8") as table:
        names, rows = next(table).strip().split(","), np.loadtxt(table, delimiter=",", ndmin=2)
    moving = [name for name, values in zip(names[1:], rows.T[1:], strict=True) if np.ptp(values) > 0]
    constants = _positive_constants(document.getModel())
    if not moving or len(constants) < 2:
        return None
    varied = generator.sample(sorted(constants), 2)
    ranges = {id: (constants[id] / 1.2, constants[id] * 1.2) for id in varied}
    name = f"BIOMD{number:04}" + (", events" if document.getModel().getNumEvents() else "")
    selections = generator.sample(moving, min(3, len(moving)))
    return _workload(name, document, float(rows[-1, 0]), selections, ranges=ranges)


def _positive_constants(model: libsbml.Model) -> dict[str, float]:
    return {
        it.getId(): it.getValue()
        for it in model.getListOfParameters()
        if it.getConstant() and it.getValue() > 0 and model.getInitialAssignment(it.getId()) is None
    }


def _tablets(name: str, end: float, trigger: str | None, assignments: Mapping[str, str]) -> Workload:
    """The example model, which gets a tablet at each event."""
    document = libsbml.readSBMLFromFile(str(PBPK_SBML))
    model = document.getModel()
    for id in assignments:
        _add_parameter(model, id, 0)
    if trigger is not None:
        event = model.createEvent()
        event.setId("tablet")
        event.setUseValuesFromTriggerTime(True)
        condition = event.createTrigger()
        condition.setInitialValue(False)
        condition.setPersistent(True)
        condition.setMath(libsbml.parseL3Formula(trigger))
        for id, formula in {"oral_dose": "oral_dose + 100", **assignments}.items():
            assignment = event.createEventAssignment()
            assignment.setVariable(id)
            assignment.setMath(libsbml.parseL3Formula(formula))
    return _workload(name, document, end, ["[plasma_drug]"], ranges={"BW": (50, 90)})


def restarts() -> Iterator[Workload]:
    """Yield 1,000 tablets: one every 12 hours, and one whenever the plasma level falls below a bound."""
    timed = _tablets("1,000 doses", 11_999, "time >= next_dose", {"next_dose": "next_dose + 12"})
    undosed = _tablets("", timed.end, None, {})
    yield replace(timed, dosing=(undosed.sbml, Dose("oral_dose", 100, every=12, count=1000)))
    yield _tablets("1,000 events", 8_230, "plasma_drug < 0.2", {})
