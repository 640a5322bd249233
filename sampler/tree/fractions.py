"""Each cluster's likelihood for its fraction of the cells in each sample, as a normal distribution."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import bdtr

from sampler.models.backgrounds import FIRST_BACKGROUND
from sampler.models.counts.model import CountsModel
from sampler.models.model import Quantity

CENSORED_STEPS = 8
"""Steps of EM, which fills in the reads of uncalled entries. Without any, two steps settle the
multiplicities."""
HIGHEST_ERROR_RATE = 0.005
ENOUGH_READS = 5
"""Scatter is measured on entries that are expected to have this many reads of each allele."""


class Fractions(NamedTuple):
    means: np.ndarray  # cluster x sample; sampling error can take one below 0 or above 1
    variances: np.ndarray
    sizes: np.ndarray  # the mutations in each cluster


def cluster_fractions(model: CountsModel, labels: np.ndarray) -> Fractions:
    """From labels that count from 0. With plain VAFs, the fraction is twice the VAF.

    A mutation's expected variant reads are depth x (error + slope x position). Summing over a cluster and
    solving gives its position, and the binomial variance of the sum gives that position's variance.
    """
    items = np.flatnonzero(labels < FIRST_BACKGROUND)
    members = csr_array((np.ones(len(items)), (labels[items], items)), (labels[items].max() + 1, len(labels)))
    reads, copies = model.reads(), model.copies()
    worth = model.effective_depth(reads.depth) / np.maximum(reads.depth, 1)
    alt, positions = np.where(reads.censored, 0, reads.alt), np.ones((len(labels), reads.alt.shape[1]))
    for _ in range(CENSORED_STEPS if reads.censored.any() else 2):
        multiplicities = model.multiplicities(positions)
        slopes = (copies.vafs(positions, multiplicities) - copies.error_rate) / positions
        weights = worth * (multiplicities > 0)
        # A cluster with no reads in a sample gets a variance of about 1 there, which says nothing.
        exposure = np.maximum(members @ (weights * reads.depth * slopes), 1)
        variant, depth = members @ (weights * alt), members @ (weights * reads.depth)
        means = (variant - depth * _error_rate(variant, depth)) / exposure
        positions = (members.T @ means).clip(1e-6, 1)
        vafs = copies.vafs(positions, multiplicities).clip(1e-9, 1 - 1e-9)
        uncalled = reads.take(reads.censored)
        alt[reads.censored] = _expected_if_uncalled(uncalled.alt, uncalled.depth, vafs[reads.censored])

    expected = reads.depth * vafs
    variances = expected * (1 - vafs)
    sizes = np.bincount(labels[items])
    typical = (np.minimum(expected, reads.depth - expected) > ENOUGH_READS) & ~reads.censored
    typical &= (members.T @ sizes > ENOUGH_READS)[:, None]
    # Reads that scatter more than the likelihood allows are worth that much less.
    scatter = np.mean((worth * (alt - expected) ** 2 / variances.clip(1e-9))[typical]) if typical.any() else 1
    # One extra read keeps a cluster with no variant reads from looking exact.
    variances = max(scatter, 1) * (members @ (weights * variances) + 1) / exposure**2
    scale = 2 if model.quantity is Quantity.VAF else 1
    return Fractions(scale * means, scale**2 * variances, sizes)


def _error_rate(variant: np.ndarray, depth: np.ndarray) -> float:
    """The typical VAF of a cluster where it is absent. A cluster's reads show it far better than it is
    given."""
    absent = variant < HIGHEST_ERROR_RATE * depth
    return float(np.median(variant[absent] / depth[absent])) if absent.any() else 0.0


def _expected_if_uncalled(threshold: np.ndarray, depth: np.ndarray, vafs: np.ndarray) -> np.ndarray:
    """The mean of a binomial count, given that it is below the threshold."""
    depth = depth.astype(int)
    below = bdtr(threshold - 1, depth, vafs)
    mean = depth * vafs * np.nan_to_num(bdtr(threshold - 2, depth - 1, vafs)) / below.clip(1e-300)
    return np.where(below > 1e-300, mean, threshold - 1)
