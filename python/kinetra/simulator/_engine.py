"""The choice of an engine, and the way from the executor to a session of another one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from kinetra import _core
from kinetra._messages import require_known

if TYPE_CHECKING:
    from pathlib import Path

    from kinetra.model._source import Source

NATIVE = "native"
ENGINES = (NATIVE, "roadrunner", "copasi", "amici")

_Accuracy = tuple[float, float | None, list[tuple[str, float]], float]
"""The relative tolerance, the longest step, the tolerance of each state, and the smallest one given."""


def require_engine(engine: object) -> None:
    """Refuse an unknown name."""
    if not isinstance(engine, str):
        raise ValueError(f'engine must be a name such as "native", not {engine!r:.80}')
    require_known("engine", [engine], ENGINES)


def provenance_of(engine: str, settings: _core.Settings) -> dict[str, str]:
    """What a result says of its engine. For another engine this imports the library."""
    version, integrator = _core.VERSION, settings.integrator
    if engine != NATIVE:
        from kinetra._engines import describe_engine

        info = describe_engine(engine)
        version, integrator = info.version, info.integrator
    return {"engine": engine, "engine_version": version, "integrator": integrator}


def used_settings(engine: str) -> frozenset[str]:
    """The settings that another engine has a use for."""
    from kinetra._engines import describe_engine

    return describe_engine(engine).used_settings


def caches_of(engine: str) -> list[Path]:
    """The folders from which this process has loaded compiled models, for its workers."""
    if engine != "amici":
        return []
    from kinetra._engines.amici import folders

    return sorted(folders.used)


def inherit_caches(caches: list[Path]) -> None:
    """Let a worker find what its parent compiled, whatever its own environment says."""
    if caches:
        from kinetra._engines.amici import folders

        folders.inherited.update(caches)


def open_for(
    engine: str,
    values: Mapping[str, Any],
    source: Source,
    accuracy: _Accuracy,
    reads: Sequence[str],
    sets: Sequence[str],
) -> object:
    """The session for a plan. Its `accuracy` goes before `values`, since a refinement tightens it."""
    from kinetra._engines import open_session
    from kinetra._engines.library import Tolerances

    relative, longest_step, by_state, smallest = accuracy
    given = {**values, "relative_tolerance": relative, "maximum_time_step": longest_step}
    used = used_settings(engine)
    settings = {name: value for name, value in given.items() if name in used and value is not None}
    return open_session(engine, source, settings, Tolerances(dict(by_state), smallest), reads, sets)
