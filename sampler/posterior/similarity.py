"""The posterior similarity matrix (PSM) and its tree."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from sampler.compiled import entry


def similarity(draws: np.ndarray) -> np.ndarray:
    """The share of draws in which each two items are together, from draw x item labels."""
    together = np.empty((draws.shape[1], draws.shape[1]))
    _count_matches(np.ascontiguousarray(draws.T), together)
    together /= len(draws)
    return together


@entry
def _count_matches(by_item: np.ndarray, together: np.ndarray) -> None:
    for i in range(len(by_item)):
        for j in range(i + 1):
            matches = np.int32(0)
            for draw in range(by_item.shape[1]):
                matches = np.int32(matches + (by_item[i, draw] == by_item[j, draw]))
            together[i, j] = together[j, i] = matches


def dendrogram(psm: np.ndarray) -> np.ndarray | None:
    """Complete linkage of 1 - PSM in scipy's layout, or None for one item."""
    return linkage(1 - squareform(psm, checks=False), "complete") if len(psm) > 1 else None
