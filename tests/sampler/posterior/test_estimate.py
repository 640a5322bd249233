from pathlib import Path

import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.metrics import adjusted_rand_score, mutual_info_score

import sampler
from sampler.models.backgrounds import Background
from sampler.posterior.credible import Membership, believed
from sampler.posterior.estimate import MAX_TREE_ITEMS, ExpectedLoss, point_estimate
from sampler.posterior.matching import ari
from sampler.posterior.similarity import similarity

LOSSES = pytest.mark.parametrize("loss", ["credible", "pear", "vi"])
TREE = pytest.mark.parametrize("tree", [True, False])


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


@LOSSES
@pytest.mark.parametrize(("items", "tree"), [(60, True), (MAX_TREE_ITEMS + 1, False)])
def test_the_estimate_is_better_than_any_draw(loss, items, tree):
    truth = np.digitize(np.arange(items) / items, [0.4, 0.7, 0.9])
    draws = noisy_draws(truth, 200, 0.2)
    assert np.array_equal(point_estimate(draws, loss, similarity(draws) if tree else None), truth)


def test_one_cluster_is_the_answer_where_it_is_likeliest():
    draws = np.r_[np.zeros((60, 40), np.uint8), noisy_draws(np.arange(40) % 2, 40, 0.0)]
    assert not point_estimate(draws).any()


@LOSSES
def test_clusters_that_are_never_together_are_kept_apart(loss):
    """Their merges in the tree are all at one height, and a cut by height would give one cluster."""
    data = sampler.read(Path(__file__).with_name("pear-ties.tsv"))
    result = sampler.fit(data, iterations=200, seed=1, loss=loss)
    assert result.trace["clusters"].min() >= 5
    assert result.labels.max() >= 5
    clones = np.r_[0:9, 12:18]  # These are five distinct clones of three mutations each.
    assert ari(result.labels[clones], clones // 3) == 1


def test_tied_merges_can_be_cut_at_any_number_of_clusters():
    truth = np.arange(24) // 3
    draws = np.array([truth] * 9 + [np.minimum(truth, 5)], np.uint8)
    psm = (truth[:, None] == truth).astype(float)
    assert point_estimate(draws, "pear", psm).max() + 1 == 6


def test_a_doubtful_cluster_is_dissolved_and_a_believed_one_stays():
    """The last five items are a cluster in 30% of the draws, and the five before them in 70%."""
    labels, sizes = np.repeat([0, 1, 2, 3], [20, 15, 5, 5]), [20, 15, 5, 5]
    draws = np.repeat([[0, 1, 2, 3]] * 30 + [[0, 1, 2, 1]] * 40 + [[0, 1, 0, 1]] * 30, sizes, axis=1)
    draws = draws.astype(np.uint8)
    assert Membership(labels, draws).of_own() == pytest.approx(np.repeat([1, 1, 0.7, 0.3], sizes))
    assert ari(believed(labels, draws), np.repeat([0, 1, 2, 1], sizes)) == 1


@TREE
def test_credible_drops_the_cluster_that_pear_makes_of_undecided_items(tree):
    rng, sure = np.random.default_rng(0), np.arange(90) // 30
    draws = np.c_[np.tile(sure, (300, 1)), rng.integers(3, size=(300, 6))].astype(np.uint8)
    draws[:, 0] = 3  # An item that is always alone leaves room for a fourth and a fifth cluster.
    draws[:180:3, 90:], draws[np.arange(300) % 3 > 0, 1] = 4, 4
    psm = similarity(draws) if tree else None
    pear, credible = point_estimate(draws, "pear", psm), point_estimate(draws, "credible", psm)

    def least_belief(labels):
        own = Membership(labels, draws).of_own()
        return min(np.median(own[labels == cluster]) for cluster in set(labels))

    assert least_belief(pear) < 0.5 <= least_belief(credible)
    assert ari(credible[2:90], sure[2:]) == 1


def test_clones_that_every_draw_holds_in_parts_are_not_merged():
    truth = np.arange(120) // 40
    draws = (4 * truth + np.random.default_rng(0).integers(4, size=(50, 120))).astype(np.uint8)
    assert np.median(Membership(truth, draws).of_own()) < 0.5
    assert ari(believed(truth, draws), truth) == 1


def test_items_that_are_mostly_alone_are_left_alone():
    draws = np.array([[0, 0, 0, 1, 2, 3]] * 8 + [[0, 0, 0, 1, 1, 1]] * 2, np.uint8)
    assert believed(np.array([0, 0, 0, 1, 1, 1]), draws).tolist() == [0, 0, 0, 1, 2, 3]


@pytest.mark.parametrize("sure", [0, 10])
def test_undecided_items_are_not_passed_between_lone_ones_for_ever(sure):
    """The first two items are mostly alone. The next six pair off at random, at times with one of those."""
    rng, draws = np.random.default_rng(0), []
    for draw in range(100):
        pairs = rng.permutation(6) // 2
        lone = [[0, 3], [3, 0], [3, 4], [3, 4]][draw % 4]
        draws.append(np.unique([*lone, *pairs, *[5] * sure], return_inverse=True)[1])
    labels = believed(np.array([0, 1, *[0] * 6, *[2] * sure]), np.array(draws, np.uint8))
    assert np.bincount(labels)[labels[:2]].tolist() == [1, 1]
    assert labels.max() == 2


@LOSSES
@TREE
def test_an_item_that_is_mostly_in_backgrounds_gets_its_likeliest(loss, tree):
    truth = np.arange(40) // 25
    draws = np.c_[noisy_draws(truth, 100, 0.05), np.zeros((100, 3), np.uint8)]
    draws[:, 40:] = draws[:, [0]]
    draws[:, 40], draws[:60, 42] = Background.GERMLINE, Background.NOISE
    draws[:40, 41], draws[:25, 42] = Background.TAIL, Background.TAIL
    labels = point_estimate(draws, loss, similarity(draws) if tree else None)
    assert labels.tolist() == [*truth, Background.GERMLINE, 0, Background.NOISE]


@LOSSES
@TREE
def test_one_cluster_is_left_when_every_item_is_mostly_in_a_background(loss, tree):
    draws = np.where(np.eye(6)[[0, 0, 1, 2, 3, 4, 5]], 0, Background.TAIL).astype(np.uint8)
    labels = point_estimate(draws, loss, similarity(draws) if tree else None)
    assert labels.tolist() == [0] + [Background.TAIL] * 5


@LOSSES
@TREE
def test_the_most_clusters_beside_a_background(loss, tree):
    truth = np.r_[np.arange(500) // 2, [Background.TAIL] * 4]
    draws = np.tile(truth, (5, 1)).astype(np.uint8)
    draws[0, 0] = Background.NOISE
    assert np.array_equal(point_estimate(draws, loss, similarity(draws) if tree else None), truth)
