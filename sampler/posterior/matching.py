"""Comparing two labellings of the same items."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from sampler.models.backgrounds import FIRST_BACKGROUND
from sampler.numerics.compiled import entry


def contingency(labels: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Draw x cluster of `labels` x cluster of the draw: the items in both."""
    tables = np.zeros((len(draws), int(labels.max()) + 1, int(draws.max()) + 1), np.int32)
    _cross(labels.astype(np.uint32), np.ascontiguousarray(draws, np.uint8), tables)
    return tables


@entry
def _cross(labels: np.ndarray, draws: np.ndarray, tables: np.ndarray) -> None:
    for draw in range(len(draws)):
        for item in range(len(labels)):
            tables[draw, labels[item], draws[draw, item]] += 1


def match(table: np.ndarray) -> np.ndarray:
    """The row that each column stands for, one to one with the most overlap, or -1."""
    rows, columns = linear_sum_assignment(table, maximize=True)
    matched = np.full(table.shape[1], -1)
    matched[columns] = np.where(table[rows, columns] > 0, rows, -1)
    return matched


def origins(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The cluster of `before` that each cluster of `after` stands for, or -1. Backgrounds take no part."""
    clusters = int(after[after < FIRST_BACKGROUND].max()) + 1
    return match(contingency(before, after[None])[0, :FIRST_BACKGROUND, :clusters])


def renamed(labels: np.ndarray, names: np.ndarray) -> np.ndarray:
    """Each item's cluster k becomes `names[k]`. A background keeps its label."""
    return np.r_[names, len(names) : 256][labels]


def pairs(counts: np.ndarray) -> np.ndarray:
    return counts * (counts - 1.0) / 2


def adjusted_rand(both: np.ndarray, first: np.ndarray, second: float, items: int) -> np.ndarray:
    """From the numbers of pairs that are together in both partitions, and in each. 1 where it is 0 / 0."""
    chance = first * second / max(items * (items - 1) / 2, 1)
    room = (first + second) / 2 - chance
    return np.where(room > 0, (both - chance) / np.where(room > 0, room, 1), 1.0)


def ari(first: np.ndarray, second: np.ndarray) -> float:
    """The adjusted Rand index of two labellings, of any type."""
    rows, columns = (np.unique(labels, return_inverse=True)[1] for labels in (first, second))
    cells = np.unique(rows * len(rows) + columns, return_counts=True)[1]
    both, left, right = (pairs(counts).sum() for counts in (cells, np.bincount(rows), np.bincount(columns)))
    return float(adjusted_rand(both, left, right, len(rows)))


def by_size(labels: np.ndarray) -> np.ndarray:
    """Renumber from 0, largest cluster first, and in order of appearance among equals."""
    _, first, inverse, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return np.lexsort((first, -sizes)).argsort()[inverse]
