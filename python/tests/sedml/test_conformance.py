"""The public archives against the results that they hold."""

import numpy as np
import pytest

from archives import STORED_ERRORS, VILAR, distance, stored_report
from kinetra import Simulator, sedml

TIGHT = Simulator(seed=1, relative_tolerance=1e-12, absolute_tolerance=1e-14)


@pytest.mark.parametrize(("name", "sid"), STORED_ERRORS)
def test_a_report_differs_by_the_error_of_the_stored_one(public_data, name, sid):
    archive = public_data / "omex" / f"{name}.omex"
    report = sedml.run(archive, simulator=TIGHT)[sid]
    stored = stored_report(archive, report)
    assert list(report) == list(stored)
    # The errors are stated to two digits.
    assert distance(report, stored) < 1.05 * STORED_ERRORS[name, sid]


@pytest.mark.parametrize("name", [VILAR, f"{VILAR}-discrete-NRM", f"{VILAR}-discrete-SSA"])
@pytest.mark.parametrize("sid", ["report_Fig_1_c", "report_low_delta_R_stoch"])
def test_a_stochastic_report_counts_molecules(public_data, name, sid):
    archive = public_data / "omex" / f"{name}.omex"
    report = sedml.run(archive, simulator=Simulator(seed=1))[sid]
    time, *counts = report.values()
    stored = stored_report(archive, report)
    assert list(report) == list(stored)
    np.testing.assert_allclose(time, next(iter(stored.values())))
    assert all(
        (column == column.round()).all() and column.min() >= 0 and np.ptp(column) > 0 for column in counts
    )


def test_every_archive_runs_and_writes_its_outputs(public_data, tmp_path):
    archives = sorted((public_data / "omex").glob("*.omex"))
    assert archives
    for archive in archives:
        result = sedml.run(archive, tmp_path / archive.stem, plots="svg")
        assert result.reports
        assert all((tmp_path / archive.stem / f"{key}.csv").is_file() for key in result.reports)
