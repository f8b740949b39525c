#!/usr/bin/env python3
"""Set up `.venv`, build Kinetra into it, and run the Rust and Python tests.

Needs Rust and Python 3.11 or later; everything else is installed. `--engines` needs Python 3.12 or
later and a C++ compiler, for AMICI. The tests of the reports need `chromium` and `chromedriver` on the
PATH; without them they are skipped, unless `CI` is set.
"""

import argparse
import os
import shutil
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")
ENGINES = ["roadrunner", "copasi", "amici"]
ENGINE_TESTS = "python/tests/engines"
FUZZ = ("--manifest-path", "fuzz/Cargo.toml")
ENVIRONMENT = os.environ | {
    "VIRTUAL_ENV": str(VENV),
    "PATH": f"{SCRIPTS}{os.pathsep}{os.environ.get('PATH', '')}",
    "PYO3_PYTHON": str(PYTHON),
}
ENVIRONMENT.pop("CONDA_PREFIX", None)  # maturin refuses to choose between two environments.


def run(program: str, *arguments: str) -> None:
    """Run `cargo` or a Python module in the environment, and exit if it fails."""
    print("$", program, *arguments, flush=True)
    command = [program] if program == "cargo" else [str(PYTHON), "-m", program]
    if status := subprocess.run([*command, *arguments], cwd=ROOT, env=ENVIRONMENT, check=False).returncode:
        sys.exit(status)


def make_environment(least_version: tuple[int, int]) -> None:
    """Make `.venv`, unless it exists with that Python or a later one."""
    check = f"import sys; sys.exit(sys.version_info < {least_version})"
    if not PYTHON.exists() or subprocess.run([PYTHON, "-c", check], check=False).returncode:
        venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")


def install(groups: list[str], extras: list[str]) -> None:
    """Install the package's dependencies, and those of `groups` and `extras`."""
    import tomllib

    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    tools = [requirement for group in groups for requirement in pyproject["dependency-groups"][group]]
    tools += [needed for extra in extras for needed in pyproject["project"]["optional-dependencies"][extra]]
    run("pip", "install", "--quiet", *pyproject["project"]["dependencies"], *tools)


def check_style() -> None:
    """Run the checks that take a second, so that they fail before the long ones start."""
    run("cargo", "fmt", "--all", "--check")
    run("cargo", "fmt", *FUZZ, "--check")
    run("ruff", "format", "--check")
    run("ruff", "check")


def lint() -> None:
    """Check the types and Rust's lints."""
    run("mypy")
    run("mypy.stubtest", "--mypy-config-file", "pyproject.toml", "kinetra._core")
    run("cargo", "clippy", "--locked", "--workspace", "--all-targets", "--", "-D", "warnings")
    run("cargo", "clippy", *FUZZ, "--target-dir", "target", "--no-default-features", "--", "-D", "warnings")


def check_cranelift() -> None:
    """Lint and test the back end of other processors on this one."""
    # Cranelift builds several times faster without optimization, but then takes minutes for the largest test.
    unoptimized = ("--config", 'profile.dev.package."*".opt-level=0')
    kernel = ("--locked", "--package", "kinetra-kernel", "--features", "cranelift", *unoptimized)
    run("cargo", "clippy", *kernel, "--all-targets", "--", "-D", "warnings")
    run("cargo", "test", *kernel, "--", "--skip", "a_million_operations", "--skip", "x86::")


def test_engines() -> int:
    """Run the tests of the other engines, and print their output in one piece when they end."""
    command = [str(PYTHON), "-m", "pytest", "-p", "no:cacheprovider", "--durations=5", ENGINE_TESTS]
    done = subprocess.run(command, cwd=ROOT, env=ENVIRONMENT, capture_output=True, text=True, check=False)
    print(f"$ pytest {ENGINE_TESTS}\n{done.stdout}{done.stderr}", end="", flush=True)
    return done.returncode


def main() -> None:
    """Run the steps in order, up to the first that fails."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--lint", action="store_true", help="add rustfmt, clippy, ruff, mypy, stubtest and Cranelift's tests"
    )
    parser.add_argument(
        "--engines", action="store_true", help="install and test roadrunner, COPASI and AMICI"
    )
    arguments = parser.parse_args()
    if sys.version_info < (3, 11):  # noqa: UP036 (this script is what an older Python meets first)
        sys.exit("Kinetra needs Python 3.11 or later; run this script with a newer Python.")
    if arguments.engines:
        if sys.version_info < (3, 12):
            sys.exit("--engines installs AMICI, which needs Python 3.12 or later; run this script with one.")
        ENVIRONMENT["KINETRA_REQUIRE_ENGINES"] = "1"
    if shutil.which("cargo") is None:
        sys.exit("cargo is not on the PATH; install Rust with rustup.")

    make_environment((3, 12) if arguments.engines else (3, 11))
    # Building AMICI and testing the engines take minutes on one core each, so the rest goes on beside them.
    with ThreadPoolExecutor() as background:
        groups = ["test", "lint"] if arguments.lint else ["test"]
        installation = background.submit(install, groups, ENGINES if arguments.engines else [])
        run("cargo", "test", "--no-run")
        installation.result()
        if arguments.lint:
            check_style()
        # In the profile of `cargo test`, which reuses every dependency whose features are the same.
        run("maturin", "develop", "--profile", "dev")
        engines = background.submit(test_engines)
        if arguments.lint:
            lint()
            check_cranelift()
        run("cargo", "test")
        run("pytest", "--ignore", ENGINE_TESTS)
    sys.exit(engines.result())


if __name__ == "__main__":
    main()
