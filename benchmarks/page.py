"""Run benchmarks, and put their tables into the page on performance. `run.py` sets up what this needs."""

import argparse
import os
import platform
import re
from importlib import import_module
from pathlib import Path

from measure import ROOT, in_fresh_process

PAGE = ROOT / "docs" / "performance.md"
TABLES = {
    "runs": "runs.published",
    "work-precision": "work_precision.table",
    "biomodels": "runs.biomodels",
    "restarts": "runs.restarts",
    "weak-spots": "weak_spots.table",
    "loads": "loads.table",
    "overhead": "overhead.table",
    "stochastic": "stochastic.table",
    "population": "population.table",
    "scaling": "scaling.table",
    "memory": "memory.table",
    "gradients": "gradients.table",
    "fits": "fits.table",
}


def processor() -> str:
    """Name the processor, and the widest vectors that a run may use on it."""
    path = Path("/proc/cpuinfo")
    if not (name := re.search(r"model name\s*: (.*)", text := path.read_text() if path.exists() else "")):
        return platform.processor() or platform.machine()
    vectors = "AVX-512" if "avx512f" in text else "AVX2" if "avx2" in text else "no AVX2"
    limit = f", `KINETRA_SIMD={os.environ['KINETRA_SIMD']}`" if "KINETRA_SIMD" in os.environ else ""
    return re.sub(r"\(R\)|\(TM\)| Processor", "", f"{name[1]}, {vectors}{limit}")


def measure(name: str) -> str:
    """Print the rows of a table as they come, and return it."""
    module, function = TABLES[name].split(".")
    lines = []
    for row in getattr(import_module(module), function)():
        lines.append("| " + " | ".join(row).replace("|  |", "| |") + " |")
        print(lines[-1], flush=True)
    header, *body = lines
    return "\n".join([header, "| --- " * (header.count("|") - 1) + "|", *body, "", f"*{processor()}*"])


def publish(name: str, table: str) -> None:
    """Replace what stands between the marks of this table."""
    before, start, rest = PAGE.read_text("utf-8").partition(f"<!-- {name} -->\n")
    _, end, after = rest.partition("<!-- end -->\n")
    if not end:
        raise SystemExit(f"{PAGE} has no place for `{name}`; add `<!-- {name} -->` and `<!-- end -->`")
    draft = PAGE.with_suffix(".draft")
    draft.write_text(f"{before}{start}{table}\n{end}{after}", "utf-8")
    draft.replace(PAGE)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="benchmarks/run.py", description="Measure, and update the manual.")
    parser.add_argument("tables", nargs="*", choices=TABLES, help="by default all")
    parser.add_argument("--print", action="store_true", help="leave the tables of the manual as they are")
    arguments = parser.parse_args()
    for name in arguments.tables or TABLES:
        print(f"\n{name}", flush=True)
        table = in_fresh_process(measure, name)
        if not arguments.print:
            publish(name, table)
