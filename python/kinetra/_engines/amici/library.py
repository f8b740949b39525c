"""AMICI as a `Library`."""

import math
import sys
from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any, ClassVar

import numpy as np

from kinetra._engines.amici.grid import INTERVALS, refined_grid
from kinetra._engines.features import Feature
from kinetra._engines.library import COMMON_SETTINGS, Array, Tolerances, import_library

# CVODES' one absolute tolerance is this much below the smallest that was asked for.
_TOLERANCE_FACTOR = 1e-3
# Between two output times. AMICI's own 10,000 end a healthy oscillation after some dozens of periods.
_DEFAULT_STEP_LIMIT = 10**8
_MESSAGES_SHOWN = 3


class Amici:
    """A compiled model, with the states and parameters that each of its integrations starts from."""

    name: ClassVar[str] = "amici"
    integrator: ClassVar[str] = "CVODES"
    used_settings: ClassVar[frozenset[str]] = COMMON_SETTINGS
    has_unlimited_steps: ClassVar[bool] = False
    refused: ClassVar[frozenset[Feature]] = frozenset(
        {
            Feature.ALGEBRAIC_RULE,
            Feature.FAST_REACTION,
            Feature.DELAY,
            Feature.RATE_OF,
            Feature.EQUALITY_TRIGGER,
        }
    )

    @staticmethod
    def version() -> str:
        """Import AMICI, and tell its release."""
        if sys.version_info < (3, 12):
            raise ImportError(
                'the engine `amici` needs Python 3.12 or later; run `pip install "kinetra[amici]"` in one'
            )
        return str(import_library("amici", "amici").__version__)

    def __init__(self, sbml: str, settable: Sequence[str]) -> None:
        from kinetra._engines.amici.cache import compiled_module
        from kinetra._engines.amici.columns import Columns
        from kinetra._engines.amici.settable import Settable

        # The wrappers around this module print the messages of a run.
        self._amici = import_library("amici", "amici._installation.amici")
        self._entities = Settable(sbml)
        self._model = compiled_module(self._entities.sbml).get_model()
        self._model.set_parameter_list([])
        self._solver = self._model.create_solver()
        self._columns = Columns(self._entities, self._model)
        self._inputs = np.zeros(self._columns.num_inputs)
        self._states = self._inputs[: self._columns.num_states]
        self._parameters = self._inputs[self._columns.num_states :]
        self._present: tuple[Array, Array] | None = None

        self._load_values()

    def configure(self, settings: Mapping[str, Any], tolerances: Tolerances) -> None:
        """Replace all settings."""
        # The tolerance of a concentration would mean nothing to the amount in a tiny compartment.
        of_amounts = (tolerances.by_state.get(sid, math.inf) for sid in self._entities.as_amounts)
        self._solver.set_absolute_tolerance(min([tolerances.smallest, *of_amounts]) * _TOLERANCE_FACTOR)
        self._solver.set_relative_tolerance(settings.get("relative_tolerance", 1e-10))
        self._solver.set_max_steps(int(settings.get("maximum_num_steps") or _DEFAULT_STEP_LIMIT))
        self._solver.set_max_step_size(settings.get("maximum_time_step") or 0.0)

    def write(self, values: Mapping[str, float]) -> None:
        """Set values, and the amounts of species."""
        if not values:
            return
        new = np.array(list(values.values()), dtype=float)
        places, factors, _ = self._columns.locate(list(values))
        if (factors != self._columns.one).any():
            with np.errstate(all="ignore"):
                new /= self._evaluate()[0][factors]
        if self._inputs[places].tobytes() != new.tobytes():
            self._inputs[places] = new
            self._present = None

    def read(self, names: Sequence[str]) -> Array:
        """The values in the current state."""
        return self._columns.select(self._evaluate()[0], names)

    def rates(self, ids: Sequence[str]) -> Array:
        """The rates of the amounts or values of states."""
        row, rates = self._evaluate()
        places, factors, _ = self._columns.locate(list(ids))
        of_products: Array = rates[places] * row[factors] + row[places] * rates[factors]
        return of_products

    def integrate(self, times: Array, names: Sequence[str]) -> Array:
        """One row for each of the `times`, at the last of which the state is left."""
        rows = self._solve(times)
        self._move_to(rows[-1])
        return self._columns.select(rows, names)

    def steps(self, end: float, names: Sequence[str]) -> tuple[Array, Array]:
        """Rows on a refined grid, since AMICI does not tell its steps."""
        times = np.linspace(0.0, end, INTERVALS + 1)
        rows = self._solve(times)
        halt = self._columns.time_of_halt(rows)
        if halt is not None and 0 < halt < end:
            times = np.append(times[times < halt], halt)
        curves = [name for name in names if name not in self._entities.sentinel_targets]

        def solve(times: Array) -> Array:
            nonlocal rows
            # After a halt the model stands still, so the row at the end is that of the root.
            rows = self._solve(np.append(times[:-1], end))
            return self._columns.select(rows, curves)

        tolerance = math.sqrt(self._solver.get_relative_tolerance())
        times = refined_grid(
            times, solve, tolerance, self._solver.get_absolute_tolerance() / _TOLERANCE_FACTOR
        )
        self._move_to(rows[-1])
        return np.append(times[1:-1], end), self._columns.select(rows[2::2], names)

    def _load_values(self) -> None:
        for sid, number in self._entities.numbers.items():
            self._inputs[self._columns.places[sid]] = number
        model = self._entities.original
        given = {sid: it for sid, it in model.symbols.items() if sid not in model.assignment_rules}
        self.write({sid: it.value for sid, it in given.items() if it.kind != "species"})
        species = {sid: it for sid, it in given.items() if it.kind == "species"}
        sizes = self.read([it.compartment for it in species.values()]).tolist()
        pairs = zip(species.items(), sizes, strict=True)
        self.write({sid: it.value * (size if it.starts_as_concentration else 1) for (sid, it), size in pairs})

    def _move_to(self, row: Array) -> None:
        self._states[:] = row[: self._states.size]
        self._present = None

    def _evaluate(self) -> tuple[Array, Array]:
        """The current row, and the rates of its columns: those of the states, and 0 for the others."""
        if self._present is None:
            result = self._simulate(np.zeros(1))
            row = self._rows(result)[0]
            rates = np.zeros_like(row)
            rates[: self._states.size] = self._table(result.xdot, 1)[0]
            self._present = row, rates
        return self._present

    def _solve(self, times: Array) -> Array:
        return self._rows(self._simulate(times))

    def _simulate(self, times: Array) -> Any:
        self._model.set_free_parameters(self._parameters.tolist())
        self._model.set_initial_state(self._states.tolist())
        self._model.set_timepoints(times.tolist())
        # A solver keeps traces of its last run, such as the pivots of its factorization.
        solver = self._solver.clone()
        result = self._amici.run_simulation(solver, None, self._model.get())
        if result.status != self._amici.AMICI_SUCCESS:
            messages = dict.fromkeys(item.message.rstrip(".") for item in result.messages)
            raise RuntimeError(". ".join(list(messages)[-_MESSAGES_SHOWN:]))
        return result

    def _rows(self, result: Any) -> Array:
        rows = np.ones((result.nt, self._columns.one + 1))
        rows[:, : self._states.size] = self._table(result.x, result.nt)
        rows[:, self._states.size : self._inputs.size] = self._parameters
        rows[:, self._inputs.size : -1] = self._table(result.w, result.nt)
        return rows

    def _table(self, vector: Any, rows: int) -> Array:
        """A copy. AMICI's `stdVec2ndarray` crashes, and its iterator's Python wrapper triples the time."""
        iterator, size = vector.iterator(), len(vector)
        numbers = map(self._amici._amici.SwigPyIterator___next__, repeat(iterator.this, size))
        return np.fromiter(numbers, float, size).reshape(rows, size // rows)
