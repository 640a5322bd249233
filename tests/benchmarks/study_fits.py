"""The 2,400 dpscope fits of the DPMUnc paper's simulation study, timed"""

import itertools
import os
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

import sampler
from sampler.posterior.estimate import point_estimate
from sampler.posterior.matching import ari
from sampler.simulate import three_clusters
from tests.benchmarks.common import heading, row
from tests.benchmarks.comparators import cut

NOISES, UNCERTAINTIES, SEEDS = (4, 9, 12, 16), (5, 7, 10, 13), range(1, 51)
CASES = list(itertools.product(NOISES, UNCERTAINTIES, SEEDS))
ITERATIONS, DRAWS = 4_000, 500
MODELS = {
    "Default": {},
    "DPMUnc": {"algorithm": "published"},
    "DPMZeroUnc": {"algorithm": "published", "ignore_uncertainty": True},
}
PAIR_COLUMNS = ["N", "model", "decile", "pairs", "similarity", "together"]


def simulated(case):
    noise, uncertainty, seed = case
    # A seed shared between settings would give them all the same points, rescaled.
    return three_clusters([noise, uncertainty, seed], noise=noise, uncertainty=uncertainty)


def score(case, method, labels, truth):
    return {"N": case[0], "U": case[1], "method": method, "ARI": ari(labels, truth), "K": len(set(labels))}


def fit(data, model, seed):
    thin = ITERATIONS // 2 // DRAWS
    return sampler.fit(data, chains=1, iterations=ITERATIONS, thin=thin, seed=seed, **MODELS[model])


def by_decile(case, model, psm, truth):
    """Rows of `PAIR_COLUMNS`, with sums over the pairs in each tenth of similarity."""
    similarity, together = (squareform(each, checks=False) for each in (psm, np.equal.outer(truth, truth)))
    decile = np.digitize(similarity, np.arange(1, 10) / 10)
    sums = zip(*(np.bincount(decile, weights, 10) for weights in (None, similarity, together)), strict=True)
    return [(case[0], model, number, *cells) for number, cells in enumerate(sums, 1)]


def fit_each(case):
    """One data set's scores by each model and estimate, and each model's pairs by decile of similarity."""
    example, scores, deciles = simulated(case), [], []
    for model in MODELS:
        result = fit(example.data, model, case[2])
        psm = result.psm()
        estimates = {model: result.labels}
        if model == "Default":
            estimates["Default, VI"] = point_estimate(result.draws[0] - 1, "vi", psm)
        else:
            estimates[f"{model}, K known"] = cut(squareform(1 - psm, checks=False), len(set(example.truth)))
        scores += [score(case, method, labels, example.truth) for method, labels in estimates.items()]
        deciles += by_decile(case, model, psm, example.truth)
    return scores, deciles


def on_every_core(function, cases):
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with ProcessPoolExecutor(cores, get_context("spawn")) as pool:
        return list(pool.map(function, cases, chunksize=20))


def fits():
    """A table of scores and a table of deciles."""
    scores, deciles = zip(*on_every_core(fit_each, CASES), strict=True)
    return pd.DataFrame(itertools.chain(*scores)), pd.DataFrame(
        itertools.chain(*deciles), columns=PAIR_COLUMNS
    )


def main():
    fit_each(CASES[0])  # Compilation is not counted.
    began, before = time.perf_counter(), os.times()
    scores, deciles = fits()
    wall, cpu = time.perf_counter() - began, sum(os.times()[:4]) - sum(before[:4])
    heading("Fits", "Iterations each", "Wall s", "CPU s")
    row(len(CASES) * len(MODELS), ITERATIONS, wall, cpu)
    return scores, deciles
