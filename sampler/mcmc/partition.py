"""The partition as compiled code sees it."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from sampler.models.likelihood import Conjugate
from sampler.numerics.compiled import inline, kernel, signed
from sampler.numerics.lanes import WIDTH, aligned, load, spread, store

SPARE_ROWS = 4
"""The last rows of a model's statistics hold proposed clusters."""
HAND = 16
"""The most items that split-merge weighs at once."""


class Partition(NamedTuple):
    """Between moves, the K clusters are numbered 0 to K - 1."""

    labels: np.ndarray  # N: each item's cluster
    sizes: np.ndarray  # C, as floats
    clusters: np.ndarray  # K, in an array so that it can change
    sticks: np.ndarray  # C: each cluster's stick, for stick-breaking alone
    log_gammas: np.ndarray  # log Gamma(n) for n up to N
    weights: np.ndarray  # scratch, C
    peaks: np.ndarray  # scratch, N
    members: np.ndarray  # scratch, N + 1
    sides: np.ndarray  # scratch, N
    odds: np.ndarray  # scratch, HAND

    @classmethod
    def empty(cls, items: int, slots: int) -> "Partition":
        return cls(
            labels=np.zeros(items, np.uint8),
            sizes=aligned(slots),
            clusters=np.zeros(1, np.int64),
            sticks=np.zeros(slots, np.int64),
            log_gammas=gammaln(np.arange(items + 1)),
            weights=aligned(slots),
            peaks=np.zeros(items),
            members=np.zeros(items + 1, np.uint32),
            sides=np.zeros(items, np.uint8),
            odds=aligned(HAND),
        )


@inline
def clear_row(stats: np.ndarray, row: int) -> None:
    for column in range(0, stats.shape[1], WIDTH):
        store(stats, (row, column), spread(0.0))


@inline
def copy_row(stats: np.ndarray, source: int, target: int) -> None:
    for column in range(0, stats.shape[1], WIDTH):
        store(stats, (target, column), load(stats, (source, column)))


@inline
def sum_rows(stats: np.ndarray, first: int, second: int, target: int) -> None:
    for column in range(0, stats.shape[1], WIDTH):
        store(stats, (target, column), load(stats, (first, column)) + load(stats, (second, column)))


@kernel
def recount(model: Conjugate, labels: np.ndarray, slots: int) -> None:
    """Rebuild the sufficient statistics from the labels."""
    for cluster in range(slots):
        clear_row(model.stats, cluster)
    for item in range(len(labels)):
        model.add(signed(labels[item]), item, 1.0)


@kernel
def relabel(labels: np.ndarray, old: int, new: int) -> None:
    for item in range(len(labels)):
        labels[item] = np.uint8(new) if labels[item] == np.uint8(old) else labels[item]


@kernel
def close_gaps(partition: Partition, stats: np.ndarray, top: int) -> None:
    """Number the clusters among the first `top` slots from 0, by moving the last ones into empty slots."""
    sizes = partition.sizes
    for slot in range(top - 1, -1, -1):
        if sizes[slot] == 0:
            top -= 1
            if slot < top:
                relabel(partition.labels, top, slot)
                copy_row(stats, top, slot)
                partition.sticks[slot] = partition.sticks[top]
                sizes[slot], sizes[top] = sizes[top], 0.0
    partition.clusters[0] = top
