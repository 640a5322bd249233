"""The partitions that cutting the complete-linkage tree of a similarity matrix gives."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from sampler.posterior.similarity import dendrogram


def cuts(psm: np.ndarray, most: int) -> list[np.ndarray]:
    """The cuts into 1 to `most` clusters. Counts of draws serve as well as a PSM.

    Two branches are as far apart as can be if even one pair of their items is never together, so the last
    merges are tied. Those branches are merged in the order of their mean similarity.
    """
    tree = dendrogram(psm)
    assert tree is not None, "one item needs no tree"
    tied = 1 + int((tree[:, 2] >= 1).sum())
    finer = [_cut(tree, clusters) for clusters in range(tied, most + 1)]
    if tied == 1:
        return finer
    branches = _cut(tree, tied)
    shares = np.eye(tied)[branches] / np.bincount(branches)
    top = linkage(squareform(1 - shares.T @ psm @ shares / psm[0, 0], checks=False), "average")
    return [_cut(top, clusters)[branches] for clusters in range(1, min(tied, most + 1))] + finer


def _cut(tree: np.ndarray, clusters: int) -> np.ndarray:
    """Merges are ranked by their order, since a cut by height cannot part those of one height."""
    if clusters > len(tree):
        return np.arange(clusters)
    ranked = np.c_[tree[:, :2], np.arange(len(tree)), tree[:, 3]]
    return fcluster(ranked, len(tree) - clusters + 0.5, "distance") - 1
