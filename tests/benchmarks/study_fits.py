"""The 3,200 dpscope fits of the DPMUnc paper's simulation study, timed"""

import itertools
import os
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pandas as pd

import sampler
from sampler.posterior.estimate import point_estimate
from sampler.posterior.matching import ari
from sampler.simulate import three_clusters
from tests.benchmarks.common import heading, row

NOISES, UNCERTAINTIES, SEEDS = (4, 9, 12, 16), (5, 7, 10, 13), range(1, 101)
CASES = list(itertools.product(NOISES, UNCERTAINTIES, SEEDS))
ITERATIONS, DRAWS = 4_000, 500
MODELS = {"DPMUnc": False, "DPMZeroUnc": True}


def simulated(case):
    noise, uncertainty, seed = case
    # A seed shared between settings would give them all the same points, rescaled.
    return three_clusters([noise, uncertainty, seed], noise=noise, uncertainty=uncertainty)


def score(case, method, labels, truth):
    return {"N": case[0], "U": case[1], "method": method, "ARI": ari(labels, truth), "K": len(set(labels))}


def fit_both(case, iterations=ITERATIONS):
    """One data set's scores by each model and loss, and each model's pairs by decile of similarity."""
    example, scores, deciles = simulated(case), [], []
    pairs = np.triu_indices(len(example.truth), 1)
    together = np.equal.outer(example.truth, example.truth)[pairs]
    settings = {"chains": 1, "iterations": iterations, "thin": iterations // 2 // DRAWS, "seed": case[2]}
    for model, ignore in MODELS.items():
        result = sampler.fit(example.data, ignore_uncertainty=ignore, **settings)
        psm = result.psm()
        estimates = {"PEAR": result.labels, "VI": point_estimate(result.draws[0] - 1, "vi", psm)}
        scores += [score(case, f"{model}, {loss}", found, example.truth) for loss, found in estimates.items()]
        decile = np.digitize(psm[pairs], np.arange(1, 10) / 10)
        sums = zip(
            *(np.bincount(decile, weights, 10) for weights in (None, psm[pairs], together)), strict=True
        )
        deciles += [(case[0], model, number, *cells) for number, cells in enumerate(sums, 1)]
    return scores, deciles


def on_every_core(function, cases):
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with ProcessPoolExecutor(cores, get_context("spawn")) as pool:
        return list(pool.map(function, cases, chunksize=20))


def fits(cases=CASES, iterations=ITERATIONS):
    """A table of scores and a table of deciles."""
    scores, deciles = zip(*on_every_core(partial(fit_both, iterations=iterations), cases), strict=True)
    columns = ["N", "model", "decile", "pairs", "similarity", "together"]
    return pd.DataFrame(itertools.chain(*scores)), pd.DataFrame(itertools.chain(*deciles), columns=columns)


def main():
    fit_both(CASES[0])  # Compilation is not counted.
    began, before = time.perf_counter(), os.times()
    scores, deciles = fits()
    wall, cpu = time.perf_counter() - began, sum(os.times()[:4]) - sum(before[:4])
    heading("Fits", "Iterations each", "Wall s", "CPU s")
    row(len(CASES) * len(MODELS), ITERATIONS, wall, cpu)
    return scores, deciles
