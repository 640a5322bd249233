"""Simulation-based calibration (Talts et al. 2018): the truth's rank among the draws must be uniform."""

import numpy as np
import pytest
from scipy import stats

import sampler
from sampler.mcmc.chain import Chain
from sampler.mcmc.workspace import workspace
from sampler.selection import select
from tests.exact_counts import PAPER

ITEMS, SAMPLES, REPEATS = 40, 2, 250


def simulate(model, algorithm, seed):
    rng = np.random.default_rng([seed, 99])
    alpha, labels = rng.gamma(3, 1 / 4), [0]
    for item in range(1, ITEMS):
        labels.append(
            max(labels) + 1 if rng.random() < alpha / (alpha + item) else labels[rng.integers(item)]
        )
    shape = (max(labels) + 1, SAMPLES)
    settings = sampler.Settings(
        alpha_shape=3,
        alpha_rate=4,
        iterations=2500,
        burn_in=0.2,
        max_clusters=32,
        algorithm=algorithm,
        seed=seed,
        learn_priors="off",
        covariance="diagonal",
        **PAPER,
    )
    if model == "binomial":
        centres, depth = rng.uniform(size=shape), rng.integers(0, 12, (ITEMS, SAMPLES))
        data = sampler.Counts(rng.binomial(depth, centres[labels]), depth)
        return select(data, settings), alpha, np.array(labels), centres
    rho2 = 0.2 / rng.gamma(2, size=shape)
    centres, variances = rng.normal(0, np.sqrt(rho2 / 0.5)), rng.gamma(0.5, 0.3, (ITEMS, SAMPLES))
    data = sampler.Measurements(rng.normal(centres[labels], np.sqrt(rho2[labels] + variances)), variances)
    target = select(data, settings)
    target.values, target.variances = (
        data.values,
        data.variances,
    )  # mu0 = 0 and beta0 = 0.2, whatever the data
    return target, alpha, np.array(labels), centres


def statistics(alpha, labels, centre):
    sizes = np.bincount(labels)
    return alpha, len(sizes), (sizes**2).sum(), sizes[labels[0]], centre


@pytest.mark.parametrize("algorithm", ["fast", "published"])
@pytest.mark.parametrize("model", ["binomial", "gaussian"])
def test_ranks_are_uniform(model, algorithm):
    rng, ranks = np.random.default_rng(0), []
    for seed in range(REPEATS):
        target, alpha, labels, centres = simulate(model, algorithm, seed)
        chain, compiled = Chain.first(target, 0), workspace(target)
        while chain.iteration < chain.end:
            chain = chain.advanced(compiled, 40, chain.end)
        kept = chain.draws
        firsts = kept.positions[kept.offsets + kept.labels[:, 0], 0, 0]
        drawn = np.array(
            [statistics(*each) for each in zip(kept.trace["alpha"], kept.labels, firsts, strict=True)]
        )
        truth = np.array(statistics(alpha, labels, centres[0, 0]))
        below, ties = (drawn < truth).sum(axis=0), (drawn == truth).sum(axis=0)
        ranks.append((below + rng.uniform(size=5) * (ties + 1)) / (len(drawn) + 1))
    assert stats.kstest(np.array(ranks), "uniform", axis=0).pvalue.min() > 0.001
