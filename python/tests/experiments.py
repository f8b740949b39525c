"""Small experiments on the model of a decay, [S] = 5 exp(-0.1 t) in mmol/l and minutes."""

from kinetra import Simulation, Simulator
from kinetra.experiment import Plot, SimulationExperiment, run_experiments
from sbml import DECAY

LEVELS = {"time (s)": [60, 300, 600], "level (umol/l)": [4500, 3000, 1850], "sd": [200, 150, 100]}


def overlay(*axes):
    return Plot(*axes).add_data(task="run", yid="[S]").add_data(dataset="levels", yid="level", yid_sd="sd")


def experiment(id="Decay", doc=None, **parts):
    """A class whose methods return `parts`, or are the functions among them."""
    defaults = {
        "models": {"decay": DECAY},
        "datasets": {"levels": LEVELS},
        "simulations": {"run": Simulation(end=10, steps=10)},
    }
    methods = {
        name: part if callable(part) else lambda self, part=part: part
        for name, part in (defaults | parts).items()
    }
    return type("Decay", (SimulationExperiment,), {"id": id, "__doc__": doc, **methods})


def run_here(experiments, folder, **options):
    return run_experiments(experiments, folder, simulator=Simulator(1), **options)


def files_in(folder):
    """Without the copies of models and the ledgers."""
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return {name for name in names if "models/" not in name and not name.endswith(".kinetra-files.json")}
