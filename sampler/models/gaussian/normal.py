"""Latent points: z_ij ~ N(mu_kj, rho2_kj), mu ~ N(0, rho2 / kappa0), rho2 ~ InverseGamma(alpha0, beta0).

Data are centred on mu0 before they get here. With kappa_n = kappa0 + n and alpha_n = alpha0 + n / 2,
a cluster's posterior has mean sum(z) / kappa_n and beta_n = beta0 + (sum(z^2) - sum(z)^2 / kappa_n) / 2.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sampler.models.backgrounds import FIRST_BACKGROUND
from sampler.models.gaussian.hyperprior import ALPHA0, BETA0, KAPPA0, Hyperprior
from sampler.models.statistics import SPARE_ROWS, ExponentialFamily, recount
from sampler.numerics.compiled import inline, kernel, with_methods
from sampler.numerics.lanes import (
    WIDTH,
    Lanes,
    aligned,
    broadcast,
    count_from,
    if_less,
    load,
    maximum,
    padded,
    sqrt,
    store,
    total,
)
from sampler.numerics.special import LOG_2PI, log

MISSING_VARIANCE = 1e30
"""The variance of a missing value, in units of the data's own. It favours no cluster, to rounding."""
MAX_RHO2 = 1e20
"""Bounds a drawn rho2, so that products of eight variances stay finite."""


class _Arrays(NamedTuple):
    """Rows of features and statistics are z then z^2, each padded to `width`. Positions are mu then rho2."""

    samples: int
    width: int
    prior: Hyperprior
    values: np.ndarray  # x_ij ~ N(z_ij, variances_ij)
    variances: np.ndarray
    constants: np.ndarray  # the part of the log marginal that depends on the size alone, or NaN until needed
    features: np.ndarray
    stats: np.ndarray
    estimates: np.ndarray
    positions: np.ndarray


@with_methods
class Normal(_Arrays, ExponentialFamily):
    @classmethod
    def build(cls, values: np.ndarray, variances: np.ndarray, slots: int, prior: Hyperprior) -> Normal:
        items, samples = values.shape
        width = padded(samples)
        observed, noise = aligned(items, samples), aligned(items, samples)
        observed[:, :samples] = np.nan_to_num(values)
        noise[:, :samples] = np.fmin(variances, MISSING_VARIANCE)
        return cls(
            samples=samples,
            width=width,
            prior=prior,
            values=observed,
            variances=noise,
            constants=np.full(items + 2, np.nan),
            features=aligned(items, 2 * width),
            stats=aligned(slots + SPARE_ROWS, 2 * width),
            estimates=aligned(2, 2 * width),
            positions=aligned(slots, 2, samples, fill=1.0),
        )

    def log_marginal(self, row: int, size: int) -> float:
        """constants[n] - alpha_n sum_j log(beta_nj / beta0)."""
        result = broadcast(0.0)
        for j in range(0, self.width, WIDTH):
            result += log(posterior(self, row, size, j)[1] / self.prior.values[BETA0])
        return constant(self, size) - (self.prior.values[ALPHA0] + size / 2) * total(result)

    def estimate_position(self, row: int, size: int, side: int) -> float:
        """A normal with the centre and scale of the predictive t distribution."""
        kappa = self.prior.values[KAPPA0] + size
        shape = (self.prior.values[ALPHA0] + size / 2) * kappa / (kappa + 1)
        common = broadcast(0.0)
        for j in range(0, self.width, WIDTH):
            mean, beta = posterior(self, row, size, j)
            precision = if_less(count_from(j), self.samples, shape / beta, 1.0)
            store(self.estimates, (side, j), mean * precision)
            store(self.estimates, (side, self.width + j), -0.5 * precision)
            common += log(precision) - mean * mean * precision
        return total(common) / 2

    def draw_position(self, cluster: int, size: int, rng: Generator) -> None:
        """rho2 ~ InverseGamma(alpha_n, beta_n), then mu ~ N(mean, rho2 / kappa_n)."""
        positions = self.positions
        for j in range(0, self.width, WIDTH):
            mean, beta = posterior(self, cluster, size, j)
            store(positions, (cluster, 0, j), mean)
            store(positions, (cluster, 1, j), beta)
        for j in range(self.samples):
            rho2 = min(
                positions[cluster, 1, j] / rng.standard_gamma(self.prior.values[ALPHA0] + size / 2), MAX_RHO2
            )
            positions[cluster, 0, j] += (
                math.sqrt(rho2 / (self.prior.values[KAPPA0] + size)) * rng.standard_normal()
            )
            positions[cluster, 1, j] = rho2


@inline
def constant(model: Normal, size: int) -> float:
    if math.isnan(model.constants[size]):
        _work_out_constant(model.constants, size, model.samples, model.prior.values)
    return model.constants[size]


@kernel
def _work_out_constant(constants: np.ndarray, size: int, samples: int, prior: np.ndarray) -> None:
    each = math.lgamma(prior[ALPHA0] + size / 2) - math.lgamma(prior[ALPHA0])
    each += math.log(prior[KAPPA0] / (prior[KAPPA0] + size)) / 2 - size / 2 * (
        LOG_2PI + math.log(prior[BETA0])
    )
    constants[size] = samples * each


@inline
def posterior(model: Normal, row: int, size: int, j: int) -> tuple[Lanes, Lanes]:
    """The mean and beta_n of eight dimensions."""
    sums = load(model.stats, (row, j))
    mean = sums * (1 / (model.prior.values[KAPPA0] + size))
    return mean, model.prior.values[BETA0] + 0.5 * maximum(
        load(model.stats, (row, model.width + j)) - sums * mean, 0.0
    )


@kernel
def draw_latent_points(model: Normal, labels: np.ndarray, top: int, rng: Generator) -> None:
    """z ~ N(x + s (mu - x), s rho2) with s = sigma2 / (sigma2 + rho2): noisy items shrink further."""
    features = model.features
    for item in range(len(labels)):
        for j in range(model.samples):
            features[item, j] = rng.standard_normal()
    for item in range(len(labels)):
        cluster = labels[item]
        if cluster >= FIRST_BACKGROUND:
            continue
        for j in range(0, model.width, WIDTH):
            x, sigma2 = load(model.values, (item, j)), load(model.variances, (item, j))
            mu, rho2 = load(model.positions, (cluster, 0, j)), load(model.positions, (cluster, 1, j))
            scale = 1.0 / (sigma2 + rho2)
            z = (x * rho2 + mu * sigma2) * scale + sqrt(sigma2 * scale * rho2) * load(features, (item, j))
            store(features, (item, j), z)
            store(features, (item, model.width + j), z * z)
    recount(model, labels, top)
