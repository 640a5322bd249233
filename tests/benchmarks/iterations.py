"""Read counts: CPU time on one core"""

import numpy as np
import pandas as pd

from sampler.posterior.matching import ari
from tests.benchmarks import peers
from tests.benchmarks.common import DATA, TimedChain, available, heading, load, row


def milliseconds(data, iterations, **settings):
    """An iteration's mean cost over a whole run, the costly start included."""
    return 1000 * TimedChain(data, iterations=iterations, **settings).run_to(iterations) / iterations


def time_to_truth(data, truth, seed):
    """Until a draw has as many clusters as the truth, each holding most of a different true clone."""
    timed, clones = TimedChain(data, seed=seed), len(set(truth))
    while timed.chain.iteration < timed.chain.end:
        timed.run_to(timed.chain.iteration + 5)
        state = timed.chain.state
        holders = set(pd.crosstab(truth, state.labels).idxmax(axis=1))
        if state.clusters == len(holders) == clones and ari(truth, state.labels) > 0.9:
            return timed.seconds
    return np.inf


def main():
    names = available("liver-simulated", "liver-indels")
    heading(
        "Data",
        "`fast`, ms an iteration",
        "`fast`, binomial, ms",
        "`published`, ms",
        "NDP, ms",
        "NDP / `fast`",
    )
    for name, ours, theirs in zip(names, (1000, 5000), (20, 300), strict=False):
        data = load(name)
        fast, ndp = milliseconds(data, ours), peers.ndp_iteration(data, theirs)
        published = milliseconds(data, ours // 5, algorithm="published")
        binomial = milliseconds(data, ours, overdispersion="none")
        row(name, fast, binomial, published, ndp and 1000 * ndp, ndp and 1000 * ndp / fast)
    if names:
        data, truth = load(names[0]), pd.read_csv(DATA / names[0] / "truth.csv.gz")["clone"].to_numpy()
        seconds = [time_to_truth(data, truth, seed) for seed in range(1, 11)]
        print(f"\nTo the 26 clones, ten seeds: median {np.median(seconds):.2f} s, most {max(seconds):.2f} s.")
