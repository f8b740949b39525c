"""The tables of docs/api.md, from the names, signatures and docstrings of the public modules."""

import ast
import dataclasses
import inspect
import textwrap
from importlib import import_module
from itertools import pairwise
from pathlib import Path

import kinetra

MARK = "<!-- `pytest --update-docs` writes all that follows. -->\n"

PAGES = {
    "kinetra": {"simulations.md#units": "Q"},
    "kinetra.simulator": {"simulations.md": "Simulator"},
    "kinetra.model": {
        "simulations.md#what-a-model-tells": "Model",
        "simulations.md#absolute-tolerances": "AbsoluteTolerance",
        "layout.md#entries": "LayoutEntry",
        "conservation.md#moieties": "Moiety",
    },
    "kinetra.simulation": {
        "simulations.md": "Simulation Change SteadyState",
        "dosing.md": "Dose PeriodicSteadyState read_nonmem",
        "scans.md": "Scan Dimension",
        "observables.md": "Formula PK Custom",
    },
    "kinetra.result": {"results.md": "ScanResult TimecourseResult"},
    "kinetra.plot": {"results.md#plots": "label_axes"},
    "kinetra.simulation.sampling": {
        "designs.md#designs": "random lhs replicates local morris sobol fast",
        "designs.md#distributions": "Distribution Uniform LogUniform Normal LogNormal Truncated Empirical",
    },
    "kinetra.sensitivity": {"designs.md#the-indices": "local morris sobol fast SensitivityResult"},
    "kinetra.fit": {
        "fitting.md": "OptimizationProblem FitParameter Noise FitSettings Evaluation FitResult Optimum"
    },
    "kinetra.experiment": {
        "experiments.md#the-parts": "SimulationExperiment DataSet Task Figure Plot Axis FitMapping",
        "experiments.md": "run_experiments ExperimentRunner ExperimentResult fit_problem",
    },
    "kinetra.sedml": {"sedml.md": "run SedmlResult SedmlReport", "export.md": "export"},
    "kinetra.balance": {
        "balances.md": "Balance check_table BalanceReport BalanceResult Jump Leak Refinement"
    },
    "kinetra.comparison": {"engines.md#comparing-results": "DataSetsComparison"},
    "kinetra.errors": {"simulations.md#errors-and-warnings": "ScanError SteadyStateError KinetraWarning"},
    "kinetra.resources": {
        "tutorial.md": "PBPK_SBML",
        "fitting.md": "PBPK_PETAB",
        "sedml.md": "PBPK_SEDML",
        "conservation.md": "ENZYME_SBML",
        "stochastic.md": "GENE_SBML",
        "layout.md": "OSCILLATOR_SBML",
    },
}
"""In the order of the page: the names that a module is the home of, by the page that explains them."""

RETURNED = {
    *["Model", "LayoutEntry", "Moiety", "TimecourseResult", "Distribution", "SensitivityResult"],
    *["Evaluation", "FitResult", "Optimum", "ExperimentResult", "SedmlResult", "SedmlReport"],
    *["BalanceReport", "BalanceResult", "Jump", "Leak", "Refinement"],
}
"""The classes whose constructors are not public."""


def public_modules():
    package = Path(kinetra.__file__).parent
    paths = [file.relative_to(package.parent).with_suffix("") for file in package.rglob("*.py")]
    names = [".".join(path.parts).removesuffix(".__init__") for path in paths]
    return [import_module(name) for name in sorted(names) if "._" not in name]


def reference():
    homes = {module: " ".join(pages.values()).split() for module, pages in PAGES.items()}
    others = [module for module in public_modules() if module.__name__ not in PAGES]
    at_home = [getattr(import_module(module), name) for module, names in homes.items() for name in names]
    sections = []
    for module in [*map(import_module, PAGES), *others]:
        lines = [f"## {module.__name__}", "", _summary(module)]
        if guests := [name for name in module.__all__ if name not in homes.get(module.__name__, ())]:
            for name in guests:
                value = getattr(module, name)
                assert inspect.ismodule(value) or value in at_home, f"give `{name}` a place in PAGES"
            lines += ["", textwrap.fill(f"From other modules, it has {_listed(guests)}.", 120)]
        if pages := PAGES.get(module.__name__):
            lines += ["", "| name | what it is |", "| --- | --- |"]
            for page, names in pages.items():
                rows = (row for name in names.split() for row in _rows(module, name, page))
                lines += [f"| {left} | {right} |" for left, right in rows]
        sections.append("\n".join(lines))
    return "\n" + "\n\n".join(sections) + "\n"


def _rows(module, name, page):
    assert name in module.__all__, f"`{name}` is not public"
    value, link = getattr(module, name), f"[**`{name}`**]({page})"
    if isinstance(value, Path):
        yield link, _constant_docstrings(module)[name]
    elif value is kinetra.Q:
        yield f"{link}`(value, unit)`", "A quantity of pint's application registry."
    elif name in RETURNED or (inspect.isclass(value) and issubclass(value, Exception)):
        yield link, _summary(value)
        yield from _members(value, arguments=())
    else:
        yield f"{link}`{_signature(value)}`", _summary(value)
        if inspect.isclass(value):
            yield from _members(value, inspect.signature(value).parameters)


def _members(kind, arguments):
    """Methods and computed values have a row each. Plain attributes, and arguments read back, share one."""
    own = [base for base in kind.__mro__ if base.__module__.startswith("kinetra")]
    # What a public base class has is listed there.
    own = [kind, *(base for base in own[1:] if base.__name__ not in RETURNED)]
    plain = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    for base in own:
        plain += _assigned_attributes(base)
        for name, member in vars(base).items():
            if name.startswith("_"):
                continue
            if isinstance(member, property) and name not in arguments:
                yield f"`.{name}`", _summary(member)
            elif inspect.isroutine(member):
                owner = kind.__name__ if isinstance(member, classmethod) else ""
                yield f"`{owner}.{name}{_signature(getattr(kind, name))}`", _summary(getattr(kind, name))
            else:
                plain.append(name)
    if plain := sorted({name for name in plain if not name.startswith("_")}):
        yield "attributes", _listed(plain)


def _assigned_attributes(kind):
    nodes = ast.walk(ast.parse(inspect.getsource(kind)))
    stored = (node for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store))
    return [node.attr for node in stored if ast.unparse(node.value) == "self"]


def _constant_docstrings(module):
    statements = pairwise(ast.parse(inspect.getsource(module)).body)
    return {
        first.targets[0].id: second.value.value
        for first, second in statements
        if isinstance(first, ast.Assign) and isinstance(second, ast.Expr)
    }


def _signature(function):
    parameters = inspect.signature(function).parameters.values()
    bare = [it.replace(annotation=it.empty) for it in parameters if it.name != "self"]
    return str(inspect.Signature(bare)).replace("'", '"')


def _summary(documented):
    line = inspect.cleandoc(documented.__doc__).partition("\n\n")[0]
    assert "\n" not in line, f"the summary of {documented} must be one line"
    return line.replace("|", r"\|")


def _listed(names):
    return ", ".join(f"`{name}`" for name in names)
