"""The public COMBINE archives, and how far their stored results are from the solution."""

import io
import zipfile

import h5py
import numpy as np

CILIBERTO = "Ciliberto-J-Cell-Biol-2003-morphogenesis-checkpoint"
VILAR = "Vilar-PNAS-2002-minimal-circardian-clock"
EDELSTEIN = "Edelstein-Biol-Cybern-1996-Nicotinic-excitation"

STORED_ERRORS = {
    ("Caravagna-J-Theor-Biol-2010-tumor-suppressive-oscillations", "report"): 1.0e-3,
    (f"{CILIBERTO}-Fehlberg", "report"): 4.0e-6,
    (f"{CILIBERTO}-continuous", "report"): 4.7e-6,
    ("Elowitz-Nature-2000-Repressilator", "report"): 1.6e-5,
    ("Varusai-Sci-Rep-2018-mTOR-signaling-LSODA-LSODAR-SBML", "report"): 3.4e-5,
    (f"{VILAR}-continuous", "report_Fig_1a"): 3.5e-4,
    (f"{VILAR}-continuous", "report_low_delta_R_det"): 3.1e-7,
    (VILAR, "report_Fig_1a"): 3.1e-4,
    (VILAR, "report_low_delta_R_det"): 3.1e-7,
    (VILAR, "report_Euler_small_step_size"): 3.5e-4,
}
"""By archive and report, the `distance` of the stored one from roadrunner at a relative tolerance of 1e-12.

`engines/test_archives.py` measures these again.
"""


def stored_report(archive, report):
    """The arrays in `reports.h5` for one of our reports, by data set."""
    with zipfile.ZipFile(archive) as entries, h5py.File(io.BytesIO(entries.read("reports.h5"))) as file:
        table = file[f"{report.file}/{report.id}"]
        ids = [sid.decode() if isinstance(sid, bytes) else sid for sid in table.attrs["sedmlDataSetIds"]]
        return dict(zip(ids, table[:], strict=True))


def distance(report, reference):
    """The largest difference in any data set of `reference`, as a share of the peak of that."""
    return np.max([abs(report[sid] - values).max() / abs(values).max() for sid, values in reference.items()])
