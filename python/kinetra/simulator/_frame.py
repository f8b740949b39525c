"""The names, coordinates and attributes of a job's result."""

from typing import Any

from kinetra.result._chunk import Frame
from kinetra.result._layout import STATUS, TIME
from kinetra.result._methods import REPLICATES
from kinetra.simulator._job import Job


def frame_of(job: Job) -> Frame:
    """The result of `job` without its values. Two things with one name are an error."""
    plan, dimensions = job.plan, job.scan.dimensions
    targets = plan.targets
    coordinates: dict[str, tuple[str, Any]] = {it.id: (it.id, it.labels) for it in dimensions}
    units: dict[str, str | None] = {TIME: plan.time_unit}

    # A dimension that is named after its target has the values as its labels, and keeps the name.
    namesakes = {target for index, target, _, _ in targets if dimensions[index].id == target}
    series = {f"value({name})" if name in namesakes else name: unit for name, unit in job.series.items()}
    outputs = series | job.scalars
    for name in coordinates.keys() & outputs.keys():
        raise ValueError(
            f"`{name}` is both a dimension and a variable of the result; rename the dimension, "
            "or leave the variable out with `keep`"
        )
    if job.is_flagged and (STATUS in outputs or STATUS in coordinates):
        raise ValueError(f'on_error="flag" adds the variable `{STATUS}`; rename or leave out the other one')

    scanned = [target for _, target, _, _ in targets]
    for index, target, unit, values in targets:
        dimension = dimensions[index]
        is_index = dimension.id == target and dimension._labels is None
        is_taken = target in job.series or target in job.scalars or scanned.count(target) > 1
        is_taken |= (target in coordinates and not is_index) or (job.is_flagged and target == STATUS)
        for name in [f"{dimension.id}.{target}"] * is_taken + [target] * (is_index or not is_taken):
            if name in outputs:
                raise ValueError(f"`{name}` is both a coordinate and a variable; rename the dimension")
            coordinates[name], units[name] = (dimension.id, values), unit
    if job.times is not None and len(job.times):
        coordinates[TIME] = (TIME, job.times)

    written_units = {simulation.time_unit for simulation in job.scan._simulations()}
    attrs: dict[str, Any] = {
        **job.settings.provenance,
        "model": job.model.id,
        "method": job.settings.method,
        "seed": job.settings.seed,
        "integrator_settings": job.settings.describe(),
        "units": units | outputs,
        "change_times": plan.change_times,
        "time_resolution": plan.time_resolution,
        "simulation_time_unit": written_units.pop() if len(written_units) == 1 else None,
    }
    if designs := {it.id: it.design for it in dimensions if it._design is not None}:
        attrs["designs"] = designs
    if replicates := [it.id for it in dimensions if it._is_of_replicates]:
        attrs[REPLICATES] = replicates
    sizes = {dimension.id: len(dimension) for dimension in dimensions}
    return Frame(sizes, coordinates, list(series), list(job.scalars), job.is_flagged, attrs)
