"""Small posteriors by enumeration, from the models' definitions. No code is shared with `sampler`."""

from functools import cache

import numpy as np
from scipy import integrate, stats
from scipy.special import betaln, gammaln, logsumexp


def partitions(items):
    """Every partition, as labels in order of first appearance."""
    found = [(0,)]
    for _ in range(items - 1):
        found = [(*labels, k) for labels in found for k in range(max(labels) + 2)]
    return np.array(found)


def binomial_marginal(alt, depth, a=1, b=1):
    alt, ref = np.array(alt), np.subtract(depth, alt)
    return lambda rows: (betaln(a + alt[rows].sum(0), b + ref[rows].sum(0)) - betaln(a, b)).sum()


def gaussian_marginal(values, variances, kappa0=0.5, alpha0=2, beta0_scale=0.2):
    """Given rho2 a cluster's values are jointly normal. rho2 is integrated on a grid of its logarithm."""
    values, variances = np.array(values, float), np.array(variances, float)
    beta0, centred = (
        beta0_scale * np.nanvar(values, axis=0, ddof=1).mean(),
        values - np.nanmean(values, axis=0),
    )
    logs, step = np.linspace(-10, 14, 120, retstep=True)
    rho2 = beta0 * np.exp(logs)
    log_prior = stats.invgamma.logpdf(rho2, alpha0, scale=beta0) + np.log(rho2 * step)

    def marginal(rows):
        total = 0.0
        for x, noise in zip(centred[rows].T, variances[rows].T, strict=True):
            x, noise = x[~np.isnan(x)], noise[~np.isnan(x)]
            covariance = rho2[:, None, None] * (np.eye(len(x)) + 1 / kappa0) + np.diag(noise)
            distance = np.einsum("i,gij,j->g", x, np.linalg.inv(covariance), x)
            total += logsumexp(log_prior - (distance + np.linalg.slogdet(2 * np.pi * covariance)[1]) / 2)
        return total

    return marginal


@cache
def log_v(items, clusters, shape, rate):
    """log E[alpha^K Gamma(alpha) / Gamma(alpha + N)] under a gamma prior."""

    def smooth(alpha):
        return np.exp(-rate * alpha + gammaln(alpha + 1) - gammaln(alpha + items) + gammaln(items))

    power = shape + clusters - 2
    near = integrate.quad(smooth, 0, 1, weight="alg", wvar=(power, 0))[0]
    far = integrate.quad(lambda t: np.exp(t * (power + 1)) * smooth(np.exp(t)), 0, 14, limit=200)[0]
    return np.log(near + far) + shape * np.log(rate) - gammaln(shape) - gammaln(items)


def posterior(marginal, items, shape, rate, cap=None):
    """The probability of each of `partitions(items)`."""
    block = cache(lambda rows: marginal(list(rows)) + gammaln(len(rows)))
    logs = np.array(
        [
            log_v(items, labels.max() + 1, shape, rate)
            + sum(block(tuple(np.flatnonzero(labels == k))) for k in range(labels.max() + 1))
            if labels.max() < (cap or items)
            else -np.inf
            for labels in partitions(items)
        ]
    )
    return np.exp(logs - logsumexp(logs))


def cluster_posterior(marginal, items, shape, rate):
    """P(K = k) at index k - 1, by recursion over subsets, which reaches about a dozen items."""
    members = [[i for i in range(items) if subset >> i & 1] for subset in range(2**items)]
    block = [0.0] + [np.exp(marginal(rows) + gammaln(len(rows))) for rows in members[1:]]
    sums = np.zeros((2**items, items + 1))
    sums[0, 0] = 1
    for subset in range(1, 2**items):
        part = subset
        while part:
            if part & subset & -subset:
                sums[subset, 1:] += block[part] * sums[subset ^ part, :-1]
            part = (part - 1) & subset
    weights = sums[-1, 1:] * np.exp([log_v(items, k, shape, rate) for k in range(1, items + 1)])
    return weights / weights.sum()


def frequencies(draws):
    """The share of draws that are each of `partitions(items)`."""

    def codes(labels):
        firsts = (labels[:, :, None] == labels[:, None, :]).argmax(axis=2)
        return firsts @ labels.shape[1] ** np.arange(labels.shape[1])

    draws = draws.reshape(-1, draws.shape[-1])
    return np.bincount(codes(draws), minlength=draws.shape[1] ** draws.shape[1])[
        codes(partitions(draws.shape[1]))
    ] / len(draws)


def distance(draws, probabilities):
    """Total variation: the largest error in the probability of any event."""
    return abs(frequencies(draws) - probabilities).sum() / 2


def fraction_marginal(alt, depth, major, minor, normal, purity, error, precision=None, shape=1):
    """Cell fractions f = u^(1 / shape) are integrated over u by the midpoint rule."""
    f = ((np.arange(20_000) + 0.5) / 20_000) ** (1 / shape)

    def cell(alt, depth, major, minor, normal, purity):
        total = major + minor
        genotypes = [(m, normal) for m in range(1, major + 1)] + [(1, total)] * int(total != normal)
        chances = []
        for mutant, others in genotypes:
            copies = (1 - purity) * normal + purity * (1 - f) * others + purity * f * total
            share = purity * f * mutant / copies
            p = share * (1 - error) + (1 - share) * error
            reads = (
                stats.betabinom(depth, precision * p, precision * (1 - p))
                if precision
                else stats.binom(depth, p)
            )
            chances.append(reads.pmf(alt))
        return np.mean(chances, axis=0)

    cells = np.vectorize(cell, signature="(),(),(),(),(),()->(g)")(alt, depth, major, minor, normal, purity)
    return lambda rows: np.log(cells[rows].prod(axis=0).mean(axis=1)).sum()
