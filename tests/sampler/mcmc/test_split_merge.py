"""Split-merge with no other move to hide its errors."""

import numpy as np
import pytest
from numba import njit
from scipy.special import betaln, comb, expit, gammaln, logsumexp

import sampler
from sampler import hooks
from sampler.mcmc.moves.split_merge import Proposals, split_merge
from sampler.mcmc.workspace import workspace
from sampler.models.statistics import recount
from sampler.selection import select
from tests import exact
from tests.exact_counts import PAPER

PROPOSALS = pytest.mark.parametrize(
    "proposals", [Proposals(16, 0.3, False), Proposals(4, 0.0, True)], ids=["by cluster", "dahl"]
)


@njit(pipeline_class=hooks.EntryCompiler, **hooks.WITHOUT_RUNTIME)
def repeat(model, partition, log_new_cluster, proposals, rng, draws):
    recount(model, partition.labels, 1)
    for draw in range(len(draws)):
        split_merge(model, partition, log_new_cluster, proposals, rng)
        for item in range(draws.shape[1]):
            draws[draw, item] = partition.labels[item]


def problem(kind, items):
    rng = np.random.default_rng(3)
    if kind == "counts":
        depth = rng.integers(5, 25, (items, 2))
        alt = rng.binomial(depth, rng.choice([0.2, 0.45], (items, 2)))
        return sampler.Counts(alt, depth), exact.binomial_marginal(alt, depth)
    values = rng.normal(size=(items, 2))
    return sampler.Measurements(values, 0 * values), exact.gaussian_marginal(values, 0 * values)


def draws_of(data, proposals, number=500_000, **settings):
    target = select(data, sampler.Settings(alpha_shape=3, alpha_rate=4, **PAPER, **settings))
    algorithm = workspace(target)
    model, partition = algorithm.conjugate(), algorithm.common.partition
    if isinstance(data, sampler.Measurements):
        model.features[:] = np.hstack([model.values, model.values**2])
    partition.sizes[0], partition.clusters[0] = len(data.ids), 1
    draws = np.empty((number, len(data.ids)), np.uint8)
    repeat(
        model, partition, algorithm.common.prior.log_new_cluster, proposals, np.random.default_rng(1), draws
    )
    return draws


@PROPOSALS
@pytest.mark.parametrize("kind", ["counts", "measurements"])
@pytest.mark.parametrize("cap", [3, 100])
def test_every_partition_has_its_probability(kind, proposals, cap):
    data, marginal = problem(kind, 6)
    draws = draws_of(data, proposals, max_clusters=cap)
    assert exact.distance(draws, exact.posterior(marginal, 6, 3, 4, cap)) < 0.01


def test_clusters_large_enough_for_stale_estimates():
    data, marginal = problem("counts", 12)
    shares = np.bincount(draws_of(data, Proposals(4, 0.3, False)).max(axis=1), minlength=12) / 500_000
    assert shares == pytest.approx(exact.cluster_posterior(marginal, 12, 3, 4), abs=0.01)


def test_clusters_large_enough_to_borrow():
    """With two kinds of item, partitions into two clusters can be enumerated by their counts of each."""
    kinds, depth = np.array([200, 100]), 2
    data = sampler.Counts(np.repeat([0, 1], kinds), np.full(300, depth))
    first, second = np.meshgrid(np.arange(201), np.arange(101), indexing="ij")

    def cluster(none, one):
        return gammaln(none + one) + betaln(1 + one, 1 + depth * (none + one) - one)

    ways = np.log(comb(200, first)) + np.log(comb(100, second))
    splits = (ways + cluster(first, second) + cluster(200 - first, 100 - second)).ravel()[1:-1]
    log_odds = logsumexp(splits) - np.log(2) - cluster(200, 100)
    log_odds += exact.log_v(300, 2, 3, 4) - exact.log_v(300, 1, 3, 4)
    draws = draws_of(data, Proposals(2, 0.5, False), 100_000, max_clusters=2)
    assert 0.2 < expit(log_odds) < 0.8
    assert draws.max(axis=1).mean() == pytest.approx(expit(log_odds), abs=0.01)
