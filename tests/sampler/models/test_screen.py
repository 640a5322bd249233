"""The quick bound must never be below the true odds, and so must change no draw."""

import numpy as np
import pytest
from numba import njit
from scipy.special import logsumexp

from sampler import Settings, simulate
from sampler.mcmc.chain import Chain
from sampler.mcmc.workspace import workspace
from sampler.models.counts.binomial import Binomial
from sampler.numerics.lanes import aligned
from sampler.selection import select


@njit
def bounds(model, labels, sizes, clusters, log_outside):
    model.prepare(labels, clusters)
    return [
        model.most_odds_of_leaving(item, labels[item], sizes, clusters, log_outside[item])
        for item in range(len(labels))
    ]


@pytest.mark.parametrize("depth", [1, 50, 5_000, 10**8])
@pytest.mark.parametrize(("clusters", "samples"), [(1, 1), (5, 3), (33, 15), (70, 200)])
def test_the_bound_is_above_the_true_odds_and_close_at_usual_depths(depth, clusters, samples):
    rng = np.random.default_rng(depth)
    spread = np.exp(rng.normal(size=(clusters, samples)) * 2 / np.sqrt(depth * samples + 10))
    positions = (rng.choice([1e-300, 1e-6, 0.3, 0.9], samples) * spread).clip(1e-300, 1 - 1e-16)
    labels, depths = np.arange(500) % clusters, rng.poisson(depth, (500, samples))
    alt = rng.binomial(depths, positions[labels])
    model, sizes = Binomial.of(alt, depths).for_a_chain(clusters), aligned(clusters)
    model.positions[:, 0, :samples], sizes[:clusters] = positions, np.bincount(labels)

    others = sizes[:clusters] - np.eye(clusters)[labels]
    logs = np.log(others) + alt @ np.log(positions).T + (depths - alt) @ np.log(1 - positions).T
    own = logs[np.arange(500), labels]
    log_outside = own + rng.normal(-3, 3, 500)
    logs[np.arange(500), labels] = log_outside
    true = np.exp(logsumexp(logs, axis=1) - own)

    found = np.array(bounds(model, labels, sizes, clusters, log_outside))
    assert (found >= true).all()
    if depth * samples <= 1_000:  # The allowance for rounding grows with the reads.
        assert (found < 1.3 * true + 0.2).all()


@pytest.mark.parametrize("backgrounds", ["off", "on"])
def test_the_draws_are_those_of_scoring_every_item(backgrounds):
    data = simulate.microdissections(items=1_000, samples=12, clones=12, depth=40).data
    model = select(data, Settings(overdispersion="none", tail=backgrounds, noise=backgrounds))
    screened, in_full = workspace(model), workspace(model)
    # So large an allowance for rounding leaves every item in doubt.
    screen = in_full.model.screen._replace(rounding=1e9)
    in_full = in_full._replace(model=in_full.model._replace(screen=screen))
    first = Chain.first(model, 0).ready_for(model, 0)
    ours, theirs = (first.advanced(algorithm, None, 200) for algorithm in (screened, in_full))
    assert len(ours.draws) == 200 and np.array_equal(ours.draws.labels, theirs.draws.labels)
