"""The tree sampler against enumeration of every tree, and on trees drawn from its own prior."""

from itertools import product

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import gammaln, logsumexp

from sampler.tree.evidence import OFF, Messages, evaluate
from sampler.tree.fractions import Fractions
from sampler.tree.prior import (
    SPARSITIES,
    TOLERANCE_FLOOR,
    TOLERANCES,
    log_shape_prior,
    share_posterior,
    share_tables,
)
from sampler.tree.tree import Tree, ancestry, depth_first

HUGE = 10**9
"""Clusters of this size are never left off the tree."""


def every_tree(clones):
    candidates = np.array(list(product(range(clones + 1), repeat=clones)))
    return np.array([tree for tree in candidates if len(depth_first(tree)) == clones])


def leaves(tree):
    return len(tree) - len(set(tree) - {0})


def fractions_of(tree, shares):
    """From shares whose last axis starts with the cells of no clone."""
    return shares[..., 1:] @ (np.eye(len(tree)) + ancestry(tree[None])).T


@pytest.mark.parametrize("t", [-12, -7.9, -1.03, 0, 0.7, 3, 11.9, 12.1, 40])
@pytest.mark.parametrize("level", [0, 3, 8])
def test_the_share_integrals_match_quadrature(t, level):
    a, deviation = SPARSITIES[level], 0.02

    def moment(power):
        density = lambda x: x**power * np.exp((min(t, 0) ** 2 - (t - x) ** 2) / 2) / np.sqrt(2 * np.pi)  # noqa: E731
        near = quad(density, 0, 1, weight="alg", wvar=(a - 1, 0))[0]
        return near + quad(lambda x: x ** (a - 1) * density(x), 1, 60, points=[max(t, 2)])[0]

    log_integral, mean, variance = share_posterior(share_tables()[level], a, t * deviation, deviation**2)
    expected = np.log(moment(0)) - min(t, 0) ** 2 / 2 + (a - 1) * np.log(deviation)
    assert log_integral == pytest.approx(expected, abs=0.02)
    assert mean / deviation == pytest.approx(moment(1) / moment(0), abs=0.005)
    assert variance / deviation**2 == pytest.approx(
        moment(2) / moment(0) - (moment(1) / moment(0)) ** 2, abs=0.03
    )


def test_every_number_of_leaves_is_equally_likely():
    counts = np.bincount([leaves(tree) for tree in every_tree(5)])
    assert counts.sum() == 6**4
    assert (counts * np.exp(log_shape_prior(5)))[1:] == pytest.approx(1)


@pytest.mark.parametrize("seed", [1, 2])
def test_ancestry_of_five_clones_matches_enumeration(seed):
    rng, trees, samples, deviation = np.random.default_rng(seed), every_tree(5), 2, 0.06
    truth = fractions_of(trees[rng.integers(len(trees))], rng.dirichlet([0.5] * 6, samples)).T
    observed = truth + deviation * rng.standard_normal(truth.shape)

    # Shares are drawn from the mixture of all the priors, and weighted for each. Logs keep tiny ones apart.
    draws = 40_000
    log_shares = np.log(rng.gamma(1 + (a := rng.choice(SPARSITIES, (draws, 1))), size=(draws, 6)))
    log_shares += np.log(rng.random((draws, 6))) / a
    log_shares -= logsumexp(log_shares, axis=1, keepdims=True)
    log_priors = (
        gammaln(6 * SPARSITIES) - 6 * gammaln(SPARSITIES) + np.outer(log_shares.sum(axis=1), SPARSITIES - 1)
    )
    weights = np.exp(log_priors - logsumexp(log_priors, axis=1, keepdims=True)).astype(np.float32)
    shares = np.exp(log_shares).astype(np.float32)
    variances = deviation**2 + TOLERANCES[:, None, None] ** 2 * (observed.clip(0) + TOLERANCE_FLOOR)
    counts, posterior = np.bincount([leaves(tree) for tree in trees]), []
    for tree in trees:
        fractions, evidence = fractions_of(tree, shares).astype(np.float32), 1
        for j in range(samples):
            precisions = (1 / variances[..., j]).astype(np.float32)
            squares = precisions @ ((fractions - observed[:, j].astype(np.float32)) ** 2).T
            evidence *= np.sqrt(precisions.prod(axis=1))[:, None] * (
                np.exp(-squares.clip(0, 80) / 2) @ weights
            )
        posterior.append(evidence.sum(dtype=float) / counts[leaves(tree)])
    exact = np.average([ancestry(tree[None]) for tree in trees], axis=0, weights=posterior)

    found = Tree(Fractions(observed, np.full_like(observed, deviation**2), np.full(5, HUGE)), "AB")
    assert ((exact > 0.15) & (exact < 0.85)).any()
    assert found.ancestry.to_numpy() == pytest.approx(exact, abs=0.05)


def test_edges_are_calibrated_on_trees_from_the_prior():
    rng, trees, samples, deviation = np.random.default_rng(0), every_tree(5), 3, 0.02
    prior = np.exp(log_shape_prior(5))[[leaves(tree) for tree in trees]]
    chances, right = [], []
    for _ in range(150):
        tree = trees[rng.choice(len(trees), p=prior / prior.sum())]
        truth = fractions_of(tree, rng.dirichlet([rng.choice(SPARSITIES)] * 6, samples)).T
        variances = deviation**2 + rng.choice(TOLERANCES) ** 2 * (truth + TOLERANCE_FLOOR)
        observed = rng.normal(truth, np.sqrt(variances))
        found = Tree(
            Fractions(observed, np.full_like(truth, deviation**2), np.full(5, HUGE)), "ABC", draws=400
        )
        chances += found.parent_probabilities[:, :-1].ravel().tolist()
        right += (np.arange(6) == tree[:, None]).ravel().tolist()
    chances, right = np.array(chances), np.array(right)
    for low, high in ((0.1, 0.4), (0.4, 0.7), (0.7, 0.9), (0.9, 1.01)):
        inside = (low <= chances) & (chances < high)
        mean = chances[inside].mean()
        assert abs(right[inside].mean() - mean) < 3 * np.sqrt(mean * (1 - mean) / inside.sum())


def test_clones_gain_nothing_from_being_on_no_tree():
    """With a sparsity of 1 their fractions are uniform, so any that are well inside (0, 1) have density 1."""
    means = np.random.default_rng(0).uniform(0.3, 0.7, (30, 10))
    messages = Messages.of(Fractions(means, np.full_like(means, 1e-4), np.ones(30)), np.zeros(30))
    found = evaluate(messages, np.full(31, OFF), len(SPARSITIES) - 1, 0)
    assert found == pytest.approx(log_shape_prior(30)[30], abs=0.01)
