import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.metrics import adjusted_rand_score, mutual_info_score

from sampler.posterior.estimate import MAX_TREE_ITEMS, ExpectedLoss, point_estimate
from sampler.posterior.matching import ari
from sampler.posterior.similarity import similarity


def noisy_draws(truth, number, noise):
    """Copies of the truth with some items misplaced and the labels shuffled."""
    rng, clusters = np.random.default_rng(0), truth.max() + 1
    shape = (number, len(truth))
    draws = np.where(rng.random(shape) < noise, rng.integers(clusters, size=shape), truth)
    return np.array([rng.permutation(clusters)[draw] for draw in draws], np.uint8)


def test_similarity_counts_shared_labels():
    draws = noisy_draws(np.arange(20) % 3, 301, 0.4)
    assert similarity(draws) == pytest.approx((draws[:, :, None] == draws[:, None, :]).mean(axis=0))


def test_losses_match_their_definitions():
    labels = np.arange(30) % 3
    draws = noisy_draws(labels, 40, 0.3)
    upper = np.triu_indices(30, 1)
    same, psm = (labels[:, None] == labels)[upper], similarity(draws)[upper]
    chance = same.sum() * psm.mean()
    pear = (same @ psm - chance) / ((same.sum() + psm.sum()) / 2 - chance)
    vi = [
        entropy(np.bincount(labels)) + entropy(np.bincount(d)) - 2 * mutual_info_score(labels, d)
        for d in draws
    ]
    assert ExpectedLoss(draws, "pear")(labels) == pytest.approx(1 - pear)
    assert ExpectedLoss(draws, "vi")(labels) == pytest.approx(np.mean(vi))
    assert ari(labels, draws[0]) == pytest.approx(adjusted_rand_score(labels, draws[0]))


@pytest.mark.parametrize("loss", ["pear", "vi"])
@pytest.mark.parametrize(("items", "tree"), [(60, True), (MAX_TREE_ITEMS + 1, False)])
def test_the_estimate_is_better_than_any_draw(loss, items, tree):
    truth = np.digitize(np.arange(items) / items, [0.4, 0.7, 0.9])
    draws = noisy_draws(truth, 200, 0.2)
    assert np.array_equal(point_estimate(draws, loss, similarity(draws) if tree else None), truth)


def test_one_cluster_is_the_answer_where_it_is_likeliest():
    draws = np.r_[np.zeros((60, 40), np.uint8), noisy_draws(np.arange(40) % 2, 40, 0.0)]
    assert not point_estimate(draws).any()
