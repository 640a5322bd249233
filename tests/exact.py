"""Small posteriors by enumeration, from the models' definitions. No code is shared with `sampler`."""

from collections import Counter
from functools import cache
from itertools import product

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


def labelled_posterior(marginal, backgrounds, shape, rate, cap=None):
    """The probability of every state with at least one cluster, keyed by its code in `state_codes`.

    `backgrounds` maps a label to each item's log likelihood there, and the component that it would join.
    A component with n members has the prior weight n!, beside V(K) prod Gamma(n_k) for the clusters.
    """
    items = len(next(iter(backgrounds.values()))[0])
    block = cache(lambda rows: marginal(list(rows)) + gammaln(len(rows)))
    states, logs = [], []
    for places in map(np.array, product([0, *backgrounds], repeat=items)):
        clustered, outside = np.flatnonzero(places == 0), np.flatnonzero(places)
        if not len(clustered):
            continue
        sizes = Counter((places[i], backgrounds[places[i]][1][i]) for i in outside)
        log_outside = sum(backgrounds[places[i]][0][i] for i in outside)
        log_outside += sum(gammaln(size + 1) for size in sizes.values())
        for labels in partitions(len(clustered)):
            if (clusters := labels.max() + 1) <= (cap or items):
                places[clustered] = labels
                states.append(places.copy())
                blocks = sum(block(tuple(clustered[labels == k])) for k in range(clusters))
                logs.append(log_v(items, clusters, shape, rate) + blocks + log_outside)
    return dict(zip(state_codes(np.array(states)), np.exp(logs - logsumexp(logs)), strict=True))


def state_codes(draws):
    """One number for each draw, whatever its clusters are called. Labels from N on are backgrounds'."""
    items = draws.shape[-1]
    draws = draws.reshape(-1, items)
    firsts = (draws[:, :, None] == draws[:, None, :]).argmax(axis=2)
    return np.where(draws < items, firsts, draws) @ 256 ** np.arange(items)


def labelled_distance(draws, probabilities):
    """Total variation from a `labelled_posterior`."""
    codes, counts = np.unique(state_codes(draws), return_counts=True)
    expected = np.array([probabilities.get(code, 0) for code in codes])
    return np.maximum(counts / counts.sum() - expected, 0).sum()
