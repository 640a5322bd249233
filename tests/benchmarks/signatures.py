"""`dpscope signatures` on a simulated matrix, reading and writing included"""

import tempfile
from pathlib import Path

import numpy as np

from sampler.signatures import example
from sampler.signatures.vsn import calibrate
from tests.benchmarks.common import heading, process, row
from tests.benchmarks.processes import DPSCOPE

GENES, SAMPLES = 20_000, 300


def main():
    expression, signatures, groups, truth = example.simulate(genes=GENES, samples=SAMPLES)
    with tempfile.TemporaryDirectory() as folder:
        matrix, lists, samples = (Path(folder, name) for name in ("matrix.csv", "lists.gmt", "samples.csv"))
        expression.round(3).to_csv(matrix)
        lists.write_text("\n".join("\t".join([name, "", *genes]) for name, genes in signatures.items()))
        groups.to_csv(samples)
        options = "--genes", lists, "--samples", samples, "--control", example.CONTROL, "-o", folder
        usage = process(DPSCOPE, "signatures", matrix, *options)[:3]
    fit = calibrate(expression.to_numpy())
    errors = np.abs(fit.offsets - truth.offsets).max(), np.abs(fit.factors / truth.factors - 1).max()
    heading("Genes", "Samples", "Wall s", "CPU s", "Peak MB", "Worst error in a", "Worst relative error in b")
    row(GENES, SAMPLES, *usage, *errors)
