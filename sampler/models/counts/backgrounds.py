"""The likelihoods of mutations that belong to no clone. Like the clones', they omit binomial coefficients."""

import numpy as np
from scipy.special import bdtrc, betainc, betaln, gammaln, logsumexp, pdtrc

from sampler.models.backgrounds import Background, BackgroundTable
from sampler.models.counts.genotypes import Copies
from sampler.models.counts.reads import Reads, Threshold

NOISE_VAF, NOISE_PRECISION = 0.06, 60.0
"""An artefact's VAF is beta-distributed in each sample: a few percent, and seldom above 13%."""
LEAST_ERROR_RATE = 1e-5
SMALL_CLONE = 0.6
"""The position, as a share of a tail's limit, of the clones that compete with it on equal terms."""
LEAST_CALLED = 0.8
"""A clone of which fewer mutations are called cannot be told from a tail, and gets no more credit."""
TOO_MANY_READS = 0.01
"""Variant reads are not put down to miscalled bases if so many would be this rare."""


def background_table(
    kinds: tuple[Background, ...],
    reads: Reads,
    copies: Copies,
    precision: float,
    threshold: Threshold,
    tail_limits: np.ndarray,
    miscalled: float,
) -> BackgroundTable:
    items, samples = reads.alt.shape
    columns, components, used = [], [], 0
    for kind in kinds:
        component, count = np.zeros(items, np.int64), 1
        if kind is Background.TAIL:
            column, component = _tail(reads, copies, precision, threshold, tail_limits, miscalled)
            count = samples
        elif kind is Background.GERMLINE:
            column = _germline(reads, copies, precision)
        else:
            column = reads.log_likelihood(np.array([NOISE_VAF]), NOISE_PRECISION).sum(axis=(1, 2))
        columns.append(column)
        components.append(used + component)
        used += count
    log_likelihoods = np.stack(columns, axis=1)
    any_vaf = np.where(reads.censored, 0, betaln(1 + reads.alt, 1 + np.maximum(reads.depth - reads.alt, 0)))
    plausible = log_likelihoods > any_vaf.sum(axis=1, keepdims=True)
    return BackgroundTable(
        np.array(kinds, np.int64), log_likelihoods, np.stack(components, axis=1), plausible
    )


def miscall_rate(reads: Reads, threshold: Threshold) -> float:
    """The share of reads that show a variant in the other samples, where it is called in one alone.

    Some of these mutations are really in the other samples too, below the threshold. They would raise the
    rate tenfold, so those with far more variant reads than the rate explains are left out until none is.
    """
    uncalled = ~reads.censored & (reads.alt < threshold.at(reads.depth))
    private = uncalled.sum(axis=1) == uncalled.shape[1] - 1
    alt, depth = ((part * uncalled)[private].sum(axis=1) for part in (reads.alt, reads.depth))
    while True:
        rate = alt.sum() / max(depth.sum(), 1)
        explained = (alt == 0) | (pdtrc(alt - 1, rate * depth) > TOO_MANY_READS)
        if explained.all():
            return float(rate)
        alt, depth = alt[explained], depth[explained]


def log_handicap(reads: Reads, copies: Copies, threshold: Threshold, limits: np.ndarray) -> np.ndarray:
    """The log chance that each mutation would be called if it were in a small clone of its own sample.

    A tail's likelihood is given that the mutation was called, and a clone's is not. Without this factor
    the tail would fit the mutations of a small clone better than the clone does, and absorb it.
    """
    _, home = at = _home_entries(reads, copies)
    depth, vafs = reads.depth[at], np.minimum(SMALL_CLONE * limits[home] * copies.slope[at], 1)
    called = bdtrc(np.minimum(threshold.at(depth) - 1, depth), depth.astype(int), vafs)
    return np.log(np.maximum(called, LEAST_CALLED))


def _home_entries(reads: Reads, copies: Copies) -> tuple[np.ndarray, np.ndarray]:
    """Each mutation, and the sample in which it is most frequent."""
    listed = np.where(reads.censored, 0, reads.alt)
    return np.arange(len(listed)), (listed / np.maximum(reads.depth, 1) / copies.slope).argmax(axis=1)


def _tail(
    reads: Reads, copies: Copies, precision: float, threshold: Threshold, limits: np.ndarray, miscalled: float
) -> tuple[np.ndarray, np.ndarray]:
    """The log likelihood in the tail of the sample where the mutation is most frequent, and that sample.

    There its VAF has density 1 / v^2 up to a limit u (Williams et al. 2016), and elsewhere it is absent. With
    I for the regularised incomplete beta function, k of n reads then have a probability proportional to

        I_u(k - 1, n - k + 1) / (k (k - 1)).

    Most of a tail is never called, so this is divided by its sum over all k from the threshold c on:

        I_u(c - 1, n - c + 1) / (c - 1) - I_u(c, n - c + 1) / (n u).
    """
    listed = np.where(reads.censored, 0, reads.alt)
    _, home = at = _home_entries(reads, copies)
    possible = listed[at] >= 2
    k, n = np.where(possible, listed[at], 2), np.where(possible, reads.depth[at], 2)
    c, u = np.minimum(threshold.at(n), k), np.minimum(limits[home] * copies.slope[at], 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        called = betainc(c - 1, n - c + 1, u) / (c - 1) - betainc(c, n - c + 1, u) / (n * u)
        here = np.log(betainc(k - 1, n - k + 1, u) / (k * (k - 1)) / called)
    here -= gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
    here += log_handicap(reads, copies, threshold, limits)

    # A clone can fit the miscalled bases where it is absent, so the tail is given their rate too.
    error_rate = np.maximum(copies.error_rate, max(miscalled, LEAST_ERROR_RATE))
    absent = reads.log_likelihood(error_rate[..., None], precision)[..., 0]
    return np.where(possible & np.isfinite(here), here + absent.sum(axis=1) - absent[at], -np.inf), home


def _germline(reads: Reads, copies: Copies, precision: float) -> np.ndarray:
    """The variant is in the normal cells too: on the major allele, on the minor, or on both, equally
    often."""
    major, minor = copies.germline_major, copies.germline_minor
    error_rate = np.maximum(copies.error_rate, LEAST_ERROR_RATE)[..., None]
    true = np.stack([major, minor, np.ones_like(major)], axis=2).clip(0, 1)
    by_allele = reads.log_likelihood(error_rate + (1 - 2 * error_rate) * true, precision).sum(axis=1)
    return logsumexp(by_allele, axis=1) - np.log(3)
