import warnings

import pytest

from kinetra import KinetraWarning, sedml
from sbml import DECAY
from sedml_files import document


@pytest.fixture
def run(tmp_path):
    """Runs a file of these parts beside `model.xml`. With `fails`, returns its result whatever it says."""

    def run(*parts, sbml=DECAY, version=4, fails=False, **options):
        (tmp_path / "model.xml").write_text(sbml, "utf-8")
        (tmp_path / "study.sedml").write_text(document(*parts, version=version), "utf-8")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore" if fails else "error", KinetraWarning)
            return sedml.run(tmp_path / "study.sedml", **options)

    return run
