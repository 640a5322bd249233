"""Whole commands with default settings, reading and writing included"""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.common import DATA, FILES, available, heading, process, row

DPSCOPE = Path(sys.executable).with_name("dpscope")


def fit(name, *options, **environment):
    first, role, second = FILES[name]
    with tempfile.TemporaryDirectory() as folder:
        files = DATA / first, f"--{role}", DATA / second
        return process(DPSCOPE, "fit", *files, "-o", folder, *options, **environment)[:3]


def main():
    names = available("gwas", "liver-indels", "liver-simulated")
    heading("Command", "Wall s", "CPU s", "Peak MB")
    row("`--help`", *process(DPSCOPE, "--help")[:3])
    for name in names:
        with tempfile.TemporaryDirectory() as cache:
            row(f"`fit` {name}, first run", *fit(name, NUMBA_CACHE_DIR=cache))
            row(f"`fit` {name}", *fit(name, NUMBA_CACHE_DIR=cache))
            if name == "liver-simulated":
                row(f"`fit` {name}, one chain", *fit(name, "--chains", 1, NUMBA_CACHE_DIR=cache))
