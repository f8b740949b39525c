#!/usr/bin/env python3
"""Build Kinetra as a wheel would have it, install the other simulators, and rerun docs/performance.md.

Needs Rust, Python 3.13 or later, a C++ compiler and the public models; Linux or macOS. The arguments name
the tables to measure, and `--help` lists them.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / "target" / "benchmarks" / "venv"
PYTHON = VENV / "bin" / "python"
OTHERS = ["petab", "rebop", "sbmlsim-core"]


def main() -> None:
    """Set up, and hand over to `page.py`."""
    if sys.version_info < (3, 13):
        sys.exit("The other simulators need Python 3.13 or later; run this script with one.")
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True, symlinks=True)
    # AMICI looks for cmake, ninja and swig on the PATH.
    environment = os.environ | {"PATH": f"{PYTHON.parent}{os.pathsep}{os.environ['PATH']}"}
    install = ["-m", "pip", "install", "--quiet", f"{ROOT}[roadrunner,copasi,amici]", *OTHERS]
    for arguments in (install, [ROOT / "benchmarks" / "page.py", *sys.argv[1:]]):
        if status := subprocess.run([PYTHON, *arguments], env=environment, check=False).returncode:
            sys.exit(status)


if __name__ == "__main__":
    main()
