"""Correlated clusters with unequal errors: dpscope beside extreme deconvolution"""

import multiprocessing
import time
from importlib.util import find_spec

import numpy as np

import sampler
from sampler.posterior.matching import ari
from tests.benchmarks.common import heading, row
from tests.hard_measurements import correlated

SEEDS, SIZES = range(121, 131), range(1, 7)
CASES = {
    "Three clusters, 300 x 10": {"dimensions": 10, "clusters": 3},
    "Four that overlap, 300 x 3": {"dimensions": 3, "clusters": 4},
    "Three with large errors, 300 x 6": {"dimensions": 6, "clusters": 3, "errors": (0.1, 1.5)},
}


def dpscope(data, **settings):
    return sampler.fit(data, **settings).labels


def extreme_deconvolution(data):
    """By pyGMMis from a k-means start, with the K of least BIC."""
    import pygmmis

    (items, size), values, found = data.shape, np.array(data.values), []
    noise = data.variances[:, :, None] * np.eye(size)
    np.random.seed(0)  # noqa: NPY002 (its k-means start can use no other generator)
    for clusters in SIZES:
        mixture = pygmmis.GMM(clusters, size)
        try:
            pygmmis.fit(mixture, values, noise, init_method="kmeans", w=1e-3)
        except np.linalg.LinAlgError:  # A surplus cluster has emptied, so this K is not a candidate.
            continue
        logs = np.array([mixture.logL_k(k, values, noise) for k in range(clusters)])
        parameters = clusters * (size + 1) * (size + 2) / 2 - 1
        found.append((parameters * np.log(items) - 2 * np.logaddexp.reduce(logs).sum(), logs.argmax(axis=0)))
    return min(found, key=lambda candidate: candidate[0])[1]


METHODS = {
    "dpscope": dpscope,
    "Extreme deconvolution": extreme_deconvolution,
}


def measure(method, case, seed):
    """The ARI, whether K is right, and the wall seconds. Both tools use every core."""
    data, truth = correlated(np.random.default_rng(seed), **case)
    began = time.perf_counter()
    labels = method(data)
    return ari(labels, truth), len(set(labels)) == case["clusters"], time.perf_counter() - began


def main():
    multiprocessing.set_start_method("fork", force=True)  # pyGMMis starts a pool for every fit.
    for covariance in ("diagonal", "full"):  # Compilation is not counted.
        dpscope(correlated(np.random.default_rng(0))[0], covariance=covariance, iterations=100)
    heading("Data", "Method", "Mean ARI", "Right K", "Wall s")
    for title, case in CASES.items():
        for name, method in METHODS.items():
            if method is extreme_deconvolution and not find_spec("pygmmis"):
                row(title, name, None, None, None)
                continue
            scores, right, seconds = np.array([measure(method, case, seed) for seed in SEEDS]).T
            row(title, name, scores.mean(), f"{right.sum():.0f} of {len(SEEDS)}", seconds.mean())
