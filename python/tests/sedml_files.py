"""Small SED-ML files for tests, with their math written as Python expressions."""

import zipfile
from collections import defaultdict

from sbml import _element, _math

_LISTS = {
    "species": "Species",
    "parameter": "Parameters",
    "compartment": "Compartments",
    "reaction": "Reactions",
}
TIME = {"symbol": "urn:sedml:symbol:time"}


def element(tag, content="", /, **attributes):
    return _element(tag, content, **attributes)


def xpath(kind, sid, attribute=None):
    path = f"/sbml:sbml/sbml:model/sbml:listOf{_LISTS[kind]}/sbml:{kind}[@id='{sid}']"
    return path + (f"/@{attribute}" if attribute else "")


def anywhere(sid):
    return f"/s:sbml/s:model/descendant::*[@id='{sid}']"


def kisao(number):
    return f"KISAO:{number:07}"


def _list(name, items):
    return element(f"listOf{name}", "".join(items)) if items else ""


def calculation(formula, **variables):
    """A variable is an id of the model, or the attributes of its element."""

    def variable(name, what):
        attributes = dict(what) if isinstance(what, dict) else {"target": anywhere(what)}
        applied = [element("appliedDimension", target=task) for task in attributes.pop("over", ())]
        return element("variable", _list("AppliedDimensions", applied), id=name, **attributes)

    return _list("Variables", [variable(*item) for item in variables.items()]) + _math(formula)


def source(*changes, sid="m", file="model.xml", language="urn:sedml:language:sbml"):
    return "Models", element("model", _list("Changes", changes), id=sid, source=file, language=language)


def _algorithm(algorithm, parameters):
    items = [element("algorithmParameter", kisaoID=kisao(key), value=value) for key, value in parameters]
    return element("algorithm", _list("AlgorithmParameters", items), kisaoID=kisao(algorithm))


def course(end, steps, *, sid="s", initial=0, start=None, algorithm=694, parameters=()):
    times = {
        "initialTime": initial,
        "outputStartTime": initial if start is None else start,
        "outputEndTime": end,
    }
    content = _algorithm(algorithm, parameters)
    return "Simulations", element("uniformTimeCourse", content, id=sid, numberOfSteps=steps, **times)


def one_step(step, sid="s"):
    return "Simulations", element("oneStep", _algorithm(694, ()), id=sid, step=step)


def steady_state(sid="s"):
    return "Simulations", element("steadyState", _algorithm(282, ()), id=sid)


def task(sid="t", model="m", simulation="s"):
    return "Tasks", element("task", id=sid, modelReference=model, simulationReference=simulation)


def vector(sid, values):
    return element("vectorRange", "".join(element("value", value) for value in values), id=sid)


def set_value(target, formula, model="m", **variables):
    return element(
        "setValue", calculation(formula, **variables), target=anywhere(target), modelReference=model
    )


def subtask(sid, *changes, order=None):
    return element("subTask", _list("Changes", changes), task=sid, order=order)


def repeated(ranges, *changes, sid="r", master="i", subtasks=("t",), reset=True, concatenate=None):
    """`ranges` are elements, or the values of the master range."""
    ranges = ranges if isinstance(ranges[0], str) else [vector(master, ranges)]
    subtasks = [it if it.startswith("<") else subtask(it) for it in subtasks]
    content = _list("Ranges", ranges) + _list("Changes", changes) + _list("SubTasks", subtasks)
    attributes = {"id": sid, "range": master, "resetModel": reset, "concatenate": concatenate}
    return "Tasks", element("repeatedTask", content, **attributes)


def generator(sid, formula, of="t", **variables):
    def with_task(what):
        return {"taskReference": of} | (what if isinstance(what, dict) else {"target": anywhere(what)})

    content = calculation(formula, **{name: with_task(what) for name, what in variables.items()})
    return "DataGenerators", element("dataGenerator", content, id=sid)


def report(of="t", sid="out", **columns):
    """A column is a variable, or a formula with its variables."""
    parts, sets = [], []
    for name, what in columns.items():
        formula, variables = what if isinstance(what, tuple) else ("v", {"v": what})
        parts.append(generator(f"{sid}_{name}", formula, of, **variables))
        sets.append(element("dataSet", id=name, label=name, dataReference=f"{sid}_{name}"))
    return [*parts, ("Outputs", element("report", _list("DataSets", sets), id=sid))]


def document(*parts, version=4):
    lists = defaultdict(str)
    for part in parts:
        for name, text in part if isinstance(part, list) else [part]:
            lists[name] += f"{text}\n"
    content = "".join(element(f"listOf{name}", text) for name, text in lists.items())
    return element(
        "sedML", content, xmlns=f"http://sed-ml.org/sed-ml/level1/version{version}", level=1, version=version
    )


def write_archive(path, entries, masters=None):
    """`masters` are the SED-ML files of the manifest, each with its flag."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in entries.items():
            archive.writestr(name, text)
        if masters is not None:
            sedml = "http://identifiers.org/combine.specifications/sed-ml"
            contents = (
                element("content", location=name, format=sedml, master=flag) for name, flag in masters.items()
            )
            archive.writestr("manifest.xml", element("omexManifest", "".join(contents)))
    return path
