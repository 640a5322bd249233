"""Measurements: effective samples a CPU second on one core, of K and of entropy"""

import numpy as np
from arviz_stats.base import array_stats
from scipy.stats import entropy, gmean

from sampler import simulate
from tests.benchmarks import peers
from tests.benchmarks.common import TimedChain, available, heading, load, row

BURN_IN = 0.1
SIMULATIONS = [(5, 4), (10, 9), (13, 16)]


def ess_rates(clusters, entropies, seconds):
    return (
        np.array([array_stats.ess(np.asarray(x, float)[None], method="bulk") for x in (clusters, entropies)])
        / seconds
    )


def ours(data, iterations, **settings):
    timed = TimedChain(data, iterations=iterations, burn_in=BURN_IN, thin=1, **settings)
    timed.run_to(timed.chain.burn_in_end)
    seconds = timed.run_to(iterations)
    return ess_rates(timed.chain.draws.trace["clusters"], timed.chain.draws.trace["entropy"], seconds)


def theirs(data, iterations):
    # Writing a draw costs DPMUnc about a tenth of an iteration, so thinning gains it nothing.
    found = peers.dpmunc_draws(data, iterations, 1)
    if found is None:
        return None
    sizes = [np.bincount(draw) for draw in found[0][int(BURN_IN * iterations) :]]
    return ess_rates(
        [np.count_nonzero(n) for n in sizes], [entropy(n) for n in sizes], found[1] * (1 - BURN_IN)
    )


def compare(name, sets, iterations):
    """Geometric means over the data sets."""
    fast = gmean([ours(data, iterations) for data in sets])
    published = gmean([ours(data, iterations, algorithm="published") for data in sets])
    rates = [theirs(data, iterations) for data in sets]
    peer = None if rates[0] is None else gmean(rates)
    for k, quantity in enumerate(["K", "entropy"]):
        rest = (None, None) if peer is None else (peer[k], fast[k] / peer[k])
        row(name, quantity, fast[k], published[k], *rest)


def main():
    names = available("gwas")
    heading("Data", "Of", "`fast`", "`published`", "DPMUnc", "`fast` / DPMUnc")
    for name in names:
        compare(name, [load(name)], 100_000)
    sets = [simulate.traits(seed, items=120, dimensions=5).data for seed in (11, 12, 13)]
    compare("simulated traits, 120 x 5", sets, 30_000)
    for items, iterations in ((30, 50_000), (300, 30_000)):
        sets = [
            simulate.three_clusters(seed, uncertainty=u, noise=n, items=items).data
            for seed, (u, n) in enumerate(SIMULATIONS, 1)
        ]
        compare(f"simulated, {items:,} points", sets, iterations)
