"""Runs the other tools where they are installed. Each function returns None where its tool is not.

DPMUnc is found in R's library, NDP's sampler functions through NDP_SOURCE, and the others on the PATH.
"""

import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from sampler.formats.write.exports import export
from tests.benchmarks.common import process


def _r(code, folder, **matrices):
    """Run R code that leaves a number in `seconds`."""
    loads = ""
    for name, matrix in matrices.items():
        np.savetxt(Path(folder) / name, matrix)
        loads += f"{name} <- as.matrix(read.table('{name}'));"
    script = (
        f"set.seed(1); cpu <- function(work) sum(system.time(work)[1:2]); {loads} {code}; cat('', seconds)"
    )
    done = subprocess.run(["Rscript", "-e", script], cwd=folder, capture_output=True, text=True, check=True)
    return float(done.stdout.split()[-1])


@cache
def _has_dpmunc():
    command = ["Rscript", "-e", "library(DPMUnc)"]
    return shutil.which("Rscript") and not subprocess.run(command, capture_output=True).returncode


def ndp_iteration(data, iterations):
    """CPU seconds an iteration, with its pipeline's C = 100 and split-merge."""
    if not (shutil.which("Rscript") and os.environ.get("NDP_SOURCE")):
        return None
    code = (
        "source(Sys.getenv('NDP_SOURCE')); seconds <- cpu(muts.cluster.dirichlet.gibbs("
        f"C = 100, y = alt, N = depth, iter = {iterations + 1}, iter.chunk = {iterations + 2}))"
    )
    with tempfile.TemporaryDirectory() as folder:
        return _r(code, folder, alt=data.alt, depth=data.depth) / iterations


def dpmunc_draws(data, iterations, thin):
    """Draw x item labels and CPU seconds of one chain, under our default priors, without optional output."""
    if not _has_dpmunc():
        return None
    code = (
        "start <- kmeans(x, centers = min(10, nrow(x) %/% 2))$cluster; beta0 <- 0.2 * mean(apply(x, 2, var));"
        f"seconds <- cpu(DPMUnc:::runDPMUnc(x, v, {iterations}, {thin}, TRUE, FALSE, FALSE, '.', start, "
        "0.5, 2, beta0))"
    )
    with tempfile.TemporaryDirectory() as folder:
        seconds = _r(code, folder, x=data.values, v=data.variances)
        return np.loadtxt(Path(folder) / "clusterAllocations.csv", delimiter=",").astype(int), seconds


def pyclone_vi_fit(table, density, folder):
    """Wall seconds, CPU seconds and peak MB of a fit with 40 clusters and 10 restarts."""
    if not shutil.which("pyclone-vi"):
        return None
    options = "-c", 40, "-r", 10, "-d", density, "--seed", 1
    return process("pyclone-vi", "fit", "-i", table, "-o", Path(folder) / "fit.h5", *options)[:3]


def pyclone_vi(result, density):
    """Its labels for the data of this result."""
    with tempfile.TemporaryDirectory() as folder:
        table, found = Path(folder) / "input.tsv", Path(folder) / "found.tsv"
        table.write_text(export(result, "pyclone")["pyclone_input.tsv"])
        if pyclone_vi_fit(table, density, folder) is None:
            return None
        process("pyclone-vi", "write-results-file", "-i", Path(folder) / "fit.h5", "-o", found)
        return (
            pd.read_csv(found, sep="\t")
            .groupby("mutation_id")["cluster_id"]
            .first()[result.data.ids]
            .to_numpy()
        )


TREE_COMMANDS = {
    "orchard": "{ssm} {params} {out} -n 1 -i 1 -k 10",
    "pairtree": "--parallel 0 --tree-chains 1 --params {params} {ssm} {out}",
}


def clone_trees(tool, ssm, params):
    """The trees that Orchard or Pairtree finds, their probabilities, and its CPU seconds after start-up."""
    if not shutil.which(tool):
        return None
    with tempfile.TemporaryDirectory() as folder:
        paths = {"ssm": ssm, "params": params, "out": Path(folder) / "trees.npz"}
        seconds = process(tool, *(word.format(**paths) for word in TREE_COMMANDS[tool].split()))[1]
        with np.load(paths["out"]) as found:
            return found["struct"].astype(int), found["prob"], seconds - process(tool, "--help")[1]
