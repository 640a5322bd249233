"""The posterior similarity matrix (PSM) and its tree."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from sampler.numerics.compiled import entry


def together(draws: np.ndarray) -> np.ndarray:
    """The number of draws in which each two items are together, from draw x item labels."""
    counts = np.empty((draws.shape[1], draws.shape[1]), np.int32)
    _count_matches(np.ascontiguousarray(draws.T), counts)
    return counts


def similarity(draws: np.ndarray) -> np.ndarray:
    return together(draws) / len(draws)


@entry
def _count_matches(by_item: np.ndarray, counts: np.ndarray) -> None:
    for i in range(len(by_item)):
        for j in range(i + 1):
            matches = np.int32(0)
            for draw in range(by_item.shape[1]):
                matches = np.int32(matches + (by_item[i, draw] == by_item[j, draw]))
            counts[i, j] = counts[j, i] = matches


def dendrogram(psm: np.ndarray) -> np.ndarray | None:
    """Complete linkage of 1 - PSM in scipy's layout, or None for one item. Counts of draws serve too."""
    return linkage(1 - squareform(psm, checks=False) / psm[0, 0], "complete") if len(psm) > 1 else None
