"""The likelihood of one entry's reads given its VAF. An entry is one mutation in one sample.

Reads are binomial, or beta-binomial with a given precision. Binomial coefficients are left out.
An entry is censored if the file lists only called mutations and does not list this one. All that is known is
then that its variant reads fell short of the caller's threshold.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr

from sampler.data import Counts
from sampler.numerics.compiled import entry, inline
from sampler.numerics.lanes import WIDTH, Lanes, aligned, broadcast, load, store
from sampler.numerics.special import exp, log, log_gamma

MISSED_ANYWAY = 0.005
"""The chance that a caller leaves out a mutation with enough reads, as it does where coverage is poor."""


class Threshold(NamedTuple):
    """What a mutation needs in order to be called."""

    reads: int
    vaf: float

    def at(self, depth: np.ndarray) -> np.ndarray:
        """The fewest variant reads that are called at this depth."""
        return np.maximum(self.reads, np.ceil(self.vaf * depth - 1e-9))


class Reads(NamedTuple):
    """Arrays of one shape. A censored entry has its likely depth, and the threshold in place of `alt`."""

    alt: np.ndarray
    depth: np.ndarray
    censored: np.ndarray

    @classmethod
    def of(cls, data: Counts, censored_below: Threshold | None) -> Reads:
        alt, depth, listed = data.alt.astype(float), data.depth.astype(float), data.depth > 0
        if censored_below is None:
            return cls(alt, depth, np.zeros(data.shape, bool))
        # Coverage is roughly a product of the sample's and the locus's.
        of_sample = np.maximum(depth.sum(axis=0) / np.maximum(listed.sum(axis=0), 1), 1)
        of_locus = (depth / of_sample).sum(axis=1) / np.maximum(listed.sum(axis=1), 1)
        # Steps of a fifth keep the number of distinct entries small.
        steps = np.round(np.log(np.maximum(of_locus, 1e-9)) / math.log(1.2))
        likely = np.ceil(1.2 ** steps[:, None] * of_sample)
        censored = ~listed & listed.any(axis=1, keepdims=True) & listed.any(axis=0)
        threshold = np.minimum(censored_below.at(likely), likely + 1)
        return cls(np.where(censored, threshold, alt), np.where(censored, likely, depth), censored)

    def take(self, index: np.ndarray | tuple[np.ndarray, np.ndarray]) -> Reads:
        return Reads(*(part[index] for part in self))

    def chance_called(self, vafs: np.ndarray, threshold: Threshold) -> np.ndarray:
        """The chance that each item reaches the threshold in some sample, given N x M VAFs."""
        needed = threshold.at(self.depth)
        in_doubt = (self.depth * vafs < 4 * needed).all(axis=1)
        reads, depth = needed[in_doubt], self.depth[in_doubt]
        missed = bdtr(np.minimum(reads - 1, depth), depth.astype(int), vafs[in_doubt])
        chances = np.ones(len(vafs))
        chances[in_doubt] = 1 - missed.prod(axis=1)
        return chances

    def log_likelihood(self, vafs: np.ndarray, precision: float) -> np.ndarray:
        """At several VAFs for each entry, along a further, last axis. An infinite precision is binomial."""
        shape = (*self.alt.shape, vafs.shape[-1])
        values = aligned(self.alt.size, shape[-1], fill=0.5)
        values[:, : shape[-1]] = np.broadcast_to(vafs, shape).reshape(-1, shape[-1]).clip(1e-12, 1 - 1e-12)
        _evaluate(Reads(*(np.array(part).ravel() for part in self)), values, float(precision))
        return values[:, : shape[-1]].reshape(shape)


@entry
def _evaluate(reads: Reads, vafs: np.ndarray, precision: float) -> None:
    for row in range(len(vafs)):
        for first in range(0, vafs.shape[1], WIDTH):
            store(vafs, (row, first), log_likelihood(reads, row, load(vafs, (row, first)), precision))


@inline
def log_likelihood(reads: Reads, row: int, vaf: Lanes, precision: float) -> Lanes:
    alt, depth = reads.alt[row], reads.depth[row]
    if not reads.censored[row]:
        return _log_mass(alt, depth, vaf, precision)
    below = broadcast(0.0)
    for count in range(int(alt)):
        log_ways = math.lgamma(depth + 1) - math.lgamma(count + 1.0) - math.lgamma(depth - count + 1)
        below += exp(log_ways + _log_mass(float(count), depth, vaf, precision))
    return log(MISSED_ANYWAY + (1 - MISSED_ANYWAY) * below)


@inline
def _log_mass(alt: float, depth: float, vaf: Lanes, precision: float) -> Lanes:
    if precision == np.inf:
        return alt * log(vaf) + (depth - alt) * log(1.0 - vaf)
    a, b = precision * vaf, precision * (1.0 - vaf)
    constant = math.lgamma(precision) - math.lgamma(precision + depth)
    return log_gamma(a + alt) - log_gamma(a) + log_gamma(b + (depth - alt)) - log_gamma(b) + constant
