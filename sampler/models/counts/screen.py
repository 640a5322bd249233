"""A quick upper bound on the odds that a mutation leaves its cluster, under the binomial likelihood.

Most items stay where they are. The bound shows that in float32 with a rough exponential, and only the items
that it leaves in doubt are scored in full. It allows for its own rounding, so it changes no draw.

An item's score in a cluster is sum_j ref_j log(1 - p_j) + alt_j log p_j, here in base 2. All its terms have
one sign, so the rounding error is a small share of the sum.
"""

import math
from typing import NamedTuple

import numpy as np

from sampler.numerics.compiled import inline, unsigned
from sampler.numerics.lanes import (
    WIDTH,
    Singles,
    aligned,
    broadcast_singles,
    chord_of_power_of_two,
    load_singles,
    maximum,
    minimum,
    store,
    total,
)

AT_ONCE = 4 * WIDTH
"""Clusters are scored in four vectors, whose additions do not wait for one another."""
BASE_2 = 1 / math.log(2)
MARGIN = 1.001
"""Covers the rounding of the exponential and of the sum over clusters."""
NOT_YET = np.empty(0)
"""Stands for an array that each chain gets for itself."""


class Screen(NamedTuple):
    """Item i has the terms from `starts[i]` to `starts[i + 1]`: one for each count of reads that is not 0."""

    starts: np.ndarray
    counts: np.ndarray
    rows: np.ndarray  # each term's row of `logs`
    rounding: float  # the largest relative error in a score
    logs: np.ndarray = NOT_YET  # log2(1 - p) in each sample, then log2(p), by cluster
    scores: np.ndarray = NOT_YET  # scratch, by cluster

    @classmethod
    def of(cls, alt: np.ndarray, depth: np.ndarray) -> Screen:
        counts = np.hstack([depth - alt, alt], dtype=np.float32)
        present = counts > 0
        return cls(
            starts=np.r_[0, present.sum(axis=1).cumsum()].astype(np.uint32),
            counts=counts[present],
            rows=np.broadcast_to(np.arange(counts.shape[1], dtype=np.uint32), counts.shape)[present],
            rounding=(counts.shape[1] + 8) * 2.0**-23,
        )

    def for_a_chain(self, samples: int, slots: int) -> Screen:
        slots = -(-slots // AT_ONCE) * AT_ONCE
        logs, scores = aligned(2 * samples, slots, dtype=np.float32), aligned(slots, dtype=np.float32)
        return self._replace(logs=logs, scores=scores)


@inline
def set_position(screen: Screen, cluster: int, j: int, log_hit: float, log_miss: float) -> None:
    screen.logs[j, cluster] = BASE_2 * log_miss
    screen.logs[len(screen.logs) // 2 + j, cluster] = BASE_2 * log_hit


@inline
def most_odds_of_leaving(
    screen: Screen, item: int, own: int, sizes: np.ndarray, top: int, log_outside: float
) -> float:
    """As `Scorer.most_odds_of_leaving`."""
    logs, scores = screen.logs, screen.scores
    for first in range(0, top, AT_ONCE):
        a = b = c = d = broadcast_singles(0.0)
        for term in range(screen.starts[unsigned(item)], screen.starts[unsigned(item + 1)]):
            count, row = screen.counts[unsigned(term)], screen.rows[unsigned(term)]
            a += count * load_singles(logs, (row, first))
            b += count * load_singles(logs, (row, first + WIDTH))
            c += count * load_singles(logs, (row, first + 2 * WIDTH))
            d += count * load_singles(logs, (row, first + 3 * WIDTH))
        store(scores, first, a)
        store(scores, first + WIDTH, b)
        store(scores, first + 2 * WIDTH, c)
        store(scores, first + 3 * WIDTH, d)

    least_own = scores[unsigned(own)] * (1 + screen.rounding)
    mass = _above_power(broadcast_singles(BASE_2 * log_outside - least_own)) * (1 / WIDTH)
    for first in range(0, top, WIDTH):
        log_ratios = load_singles(scores, first) * (1 - screen.rounding) - least_own
        mass += load_singles(sizes, first) * _above_power(log_ratios)
    # The sum holds the item's own cluster, at a ratio of at least 1.
    return (MARGIN * total(mass) - sizes[unsigned(own)]) / (sizes[unsigned(own)] - 1)


@inline
def _above_power(exponent: Singles) -> Singles:
    """At least 2 ** exponent, or else so large that no uniform number but 0 is below its reciprocal."""
    return chord_of_power_of_two(minimum(maximum(exponent, -100.0), 100.0))
