"""The extensions of the Gaussian model, from their definitions. No code is shared with `sampler`.

A marginal is a function from a cluster's rows to their log density, as in `tests.exact`.
"""

from functools import cache

import numpy as np
from scipy import stats
from scipy.special import gammaln, logsumexp

from tests import exact

PAPER_PRIOR = {"kappa0": 0.5, "alpha0": 2.0, "beta0_scale": 0.2}
LOG_DEVIATIONS = {"kappa0": 4, "alpha0": 2, "beta0_scale": 4}
BOUNDS = {"kappa0": (1e-4, 1e4), "alpha0": (0.25, 1e3), "beta0_scale": (1e-6, 1e3)}
OUTLIER = 253


def in_prior_units(values, variances):
    """Centred, and scaled so that beta0 is `beta0_scale`."""
    unit2 = np.nanvar(values, axis=0, ddof=1).mean()
    return (values - np.nanmean(values, axis=0)) / np.sqrt(unit2), np.array(variances) / unit2


def wishart_marginal(values, kappa0, alpha0, beta0_scale):
    """For exact values, as the product of each point's Student t density given the earlier points.

    The priors may be arrays of one shape, which the result then has.
    """
    size = values.shape[1]

    def marginal(rows):
        kappa, freedom, total = np.array(kappa0)[..., None], 2 * np.array(alpha0), 0.0
        mean, psi = np.zeros(size), 2 * np.multiply.outer(beta0_scale, np.eye(size))
        for x in values[rows]:
            gap, scale = x - mean, psi * (1 + 1 / kappa[..., None])
            distance = (gap * np.linalg.solve(scale, gap[..., None])[..., 0]).sum(axis=-1)
            total += gammaln((freedom + size) / 2) - gammaln(freedom / 2)
            total -= (np.linalg.slogdet(np.pi * scale)[1] + (freedom + size) * np.log1p(distance)) / 2
            psi = psi + gap[..., None] * (gap * kappa / (kappa + 1))[..., None, :]
            mean, kappa, freedom = mean + gap / (kappa + 1), kappa + 1, freedom + 1
        return total

    return marginal


def _log_normal(x, covariances):
    distances = np.linalg.solve(covariances, x) @ x
    return -(distances + np.linalg.slogdet(2 * np.pi * covariances)[1]) / 2


def noisy_wishart_marginal(values, variances, kappa0, alpha0, beta0_scale, draws=20_000):
    """Given Sigma a cluster's values are jointly normal. Sigma is integrated by draws from its prior."""
    size = values.shape[1]
    sigmas = stats.invwishart.rvs(
        2 * alpha0 + size - 1, 2 * beta0_scale * np.eye(size), draws, random_state=0
    )

    def marginal(rows):
        x, noise = values[rows], variances[rows]
        item, column = np.nonzero(~np.isnan(x))
        covariances = sigmas[:, column[:, None], column] * (np.equal.outer(item, item) + 1 / kappa0)
        logs = _log_normal(x[item, column], covariances + np.diag(noise[item, column]))
        return logsumexp(logs) - np.log(draws)

    return marginal


def diagonal_marginal(values, variances, kappa0, alpha0, beta0_scale):
    """At each point of a `hyperprior_grid`. rho2 is integrated over narrow bins of its logarithm."""
    edges = np.exp(np.linspace(-22, 18, 401))
    rho2 = np.sqrt(edges[1:] * edges[:-1])[:, None, None]
    masses = np.diff(stats.invgamma.cdf(edges, alpha0[0, ..., None], scale=beta0_scale[0, ..., None]))

    def marginal(rows):
        total = 0.0
        for x, noise in zip(values[rows].T, variances[rows].T, strict=True):
            x, noise = x[~np.isnan(x)], noise[~np.isnan(x)]
            shared = np.eye(len(x)) + 1 / kappa0[:, :1, :1, None]
            densities = np.exp(_log_normal(x, rho2 * shared + np.diag(noise)))
            total += np.log(np.tensordot(densities, masses, (1, 2)) + 1e-300)  # The grid's corners underflow.
        return total

    return marginal


def hyperprior_grid(held, points=20):
    """Each prior's value on a kappa0 x alpha0 x beta0 grid, and the log hyperprior of the grid's points."""
    axes = []
    for name, bounds in BOUNDS.items():
        edges = np.linspace(*np.log(bounds), points + 1)
        axes.append([held[name]] if name in held else np.exp((edges[1:] + edges[:-1]) / 2))
    grid = dict(zip(BOUNDS, np.meshgrid(*axes, indexing="ij"), strict=True))
    logs = (
        stats.norm.logpdf(np.log(grid[name] / PAPER_PRIOR[name]), 0, LOG_DEVIATIONS[name]) for name in grid
    )
    return grid, sum(logs)


def joint_posterior(marginal, log_hyperprior, items, shape, rate):
    """The probability of each of `exact.partitions(items)` and each point of the grid, together."""
    block, logs = cache(lambda rows: marginal(list(rows)) + gammaln(len(rows))), []
    for labels in exact.partitions(items):
        blocks = [block(tuple(np.flatnonzero(labels == k))) for k in range(labels.max() + 1)]
        logs.append(log_hyperprior + exact.log_v(items, len(blocks), shape, rate) + sum(blocks))
    return np.exp(logs - logsumexp(logs))


def outlier_background(values, variances):
    """For `exact.labelled_posterior`. Each value is as likely to be normal as Cauchy, at the data's scale."""
    scale = np.sqrt(1 + variances)
    densities = (stats.norm.pdf(values, 0, scale) + stats.cauchy.pdf(values, 0, scale)) / 2
    return {OUTLIER: (np.nansum(np.log(densities), axis=1), np.zeros(len(values)))}
