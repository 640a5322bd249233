"""The partition as compiled code sees it."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from sampler.models.backgrounds import BackgroundTable
from sampler.models.statistics import copy_row
from sampler.numerics.compiled import kernel
from sampler.numerics.lanes import aligned

BLOCK = 16
"""The most items whose odds split-merge works out together."""


class Backgrounds(NamedTuple):
    """As `BackgroundTable`, with likelihoods on the scale of the model's scores."""

    labels: np.ndarray
    log_likelihoods: np.ndarray
    components: np.ndarray
    sizes: np.ndarray  # by component, as floats
    weights: np.ndarray  # scratch, B

    @classmethod
    def of(cls, table: BackgroundTable, log_scales: np.ndarray | float = 0.0) -> Backgrounds:
        scaled = np.ascontiguousarray((table.log_likelihoods.T - log_scales).T)
        sizes = np.zeros(table.components.max(initial=-1) + 1)
        return cls(table.labels, scaled, table.components, sizes, np.zeros(len(table.labels)))


class Partition(NamedTuple):
    """Between moves, the K clusters are numbered 0 to K - 1."""

    labels: np.ndarray  # N: each item's cluster or background
    sizes: np.ndarray  # C, as floats
    clusters: np.ndarray  # K, in an array so that it can change
    sticks: np.ndarray  # C: each cluster's stick, for stick-breaking alone
    log_gammas: np.ndarray  # log Gamma(n) for n up to N
    weights: np.ndarray  # scratch, C
    peaks: np.ndarray  # N: each item's best score in an earlier sweep
    masses: np.ndarray  # N: the sum of its weights when it was last scored in full, over exp(peak)
    members: np.ndarray  # scratch, N + 1: the items in a split or merge
    sides: np.ndarray  # scratch, N: the side of the split that each of those is on
    odds: np.ndarray  # scratch, BLOCK
    backgrounds: Backgrounds

    @classmethod
    def empty(cls, items: int, slots: int, backgrounds: Backgrounds) -> Partition:
        return cls(
            labels=np.zeros(items, np.uint8),
            sizes=aligned(slots),
            clusters=np.zeros(1, np.int64),
            sticks=np.zeros(slots, np.int64),
            log_gammas=gammaln(np.arange(items + 1)),
            weights=aligned(slots),
            peaks=np.zeros(items),
            masses=np.ones(items),
            members=np.zeros(items + 1, np.uint32),
            sides=np.zeros(items, np.uint8),
            odds=aligned(BLOCK),
            backgrounds=backgrounds,
        )


@kernel
def count_backgrounds(partition: Partition) -> float:
    """Count the members of each component. Returns the backgrounds' part of the log posterior."""
    backgrounds, result = partition.backgrounds, 0.0
    for component in range(len(backgrounds.sizes)):
        backgrounds.sizes[component] = 0.0
    for kind in range(len(backgrounds.labels)):
        for item in range(len(partition.labels)):
            if partition.labels[item] == backgrounds.labels[kind]:
                backgrounds.sizes[backgrounds.components[item, kind]] += 1
                result += backgrounds.log_likelihoods[item, kind]
    for size in backgrounds.sizes:
        result += math.lgamma(size + 1)
    return result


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
