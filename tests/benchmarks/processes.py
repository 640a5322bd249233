"""Whole commands with default settings, reading and writing included"""

import sys
import tempfile
from pathlib import Path

import sampler
from sampler import simulate
from sampler.formats.write.exports import export
from tests.benchmarks import peers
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
                extras = "--report", "--export=pyclone", "--export=pairtree", "--export=arviz"
                row(f"`fit` {name}, with report and exports", *fit(name, *extras, NUMBA_CACHE_DIR=cache))
    with tempfile.TemporaryDirectory() as folder:
        command = DPSCOPE, "fit", "-o", folder, "--force"
        for name in available("tracerx"):
            table = DATA / name / "tracerx.tsv"
            process(*command, table)
            row(f"`fit` {name}", *process(*command, table)[:3])
            row(
                f"PyClone-VI on {name}", *(peers.pyclone_vi_fit(table, "beta-binomial", folder) or [None] * 3)
            )
        data = simulate.aneuploid_tumour(items=50_000, samples=10, clones=12, depth=150).data
        table = Path(folder) / "large.tsv"
        table.write_text(
            export(sampler.fit(data, iterations=2, overdispersion="none"), "pyclone")["pyclone_input.tsv"]
        )
        row("`fit` 50,000 x 10 with copy number, simulated", *process(*command, table)[:3])
