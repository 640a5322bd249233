"""Latent points with correlated dimensions: z_i ~ N(mu_k, Sigma_k) and mu ~ N(0, Sigma / kappa0).

Sigma ~ InverseWishart(nu0, Psi0) with nu0 = 2 alpha0 + M - 1 and Psi0 = 2 beta0 I. So each variance on its
diagonal is InverseGamma(alpha0, beta0), as in the paper's model. With kappa_n = kappa0 + n and nu_n = nu0 +
n, a cluster's posterior has mean sum(z) / kappa_n and Psi_n = Psi0 + sum(z z') - sum(z) sum(z)' / kappa_n.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sampler.models.gaussian.hyperprior import ALPHA0, BETA0, KAPPA0, Hyperprior
from sampler.models.statistics import SPARE_ROWS, ExponentialFamily
from sampler.numerics.compiled import inline, kernel, with_methods
from sampler.numerics.lanes import aligned
from sampler.numerics.matrices import cholesky, solve, solve_lower

COVARIANCE = 2
"""A position is mu, the diagonal of Sigma, and from this row on Sigma itself."""


class _Arrays(NamedTuple):
    """Rows of features and statistics are z, then the lower triangle of z z' row by row."""

    samples: int
    prior: Hyperprior
    constants: np.ndarray  # the part of the log marginal that depends on the size alone, or NaN until needed
    features: np.ndarray
    stats: np.ndarray
    estimates: np.ndarray
    positions: np.ndarray
    matrix: np.ndarray  # scratch, M x M
    bartlett: np.ndarray  # scratch, M x M
    vector: np.ndarray  # scratch, M


@with_methods
class NormalWishart(_Arrays, ExponentialFamily):
    @classmethod
    def build(cls, items: int, samples: int, slots: int, prior: Hyperprior) -> NormalWishart:
        columns = samples * (samples + 3) // 2
        return cls(
            samples=samples,
            prior=prior,
            constants=np.full(items + 2, np.nan),
            features=aligned(items, columns),
            stats=aligned(slots + SPARE_ROWS, columns),
            estimates=aligned(2, columns),
            positions=np.ones((slots, COVARIANCE + samples, samples)),
            matrix=np.zeros((samples, samples)),
            bartlett=np.zeros((samples, samples)),
            vector=np.zeros(samples),
        )

    def log_marginal(self, row: int, size: int) -> float:
        """constants[n] - nu_n / 2 log |Psi_n|."""
        return constant(self, size) - degrees(self, size) / 2 * _factor_scale(self, row, size)

    def estimate_position(self, row: int, size: int, side: int) -> float:
        """A normal with the centre and scale of the predictive t distribution."""
        samples, kappa = self.samples, self.prior.values[KAPPA0] + size
        gain = (degrees(self, size) - samples + 1) * kappa / (kappa + 1)
        common = samples * math.log(gain) - _factor_scale(self, row, size)
        for a in range(samples):
            # This solves for one row of the precision matrix.
            for b in range(samples):
                self.vector[b] = gain * (a == b)
            solve(self.matrix, self.vector)
            linear = 0.0
            for b in range(samples):
                linear += self.vector[b] * self.stats[row, b] / kappa
            for b in range(a + 1):
                self.estimates[side, product_column(samples, a, b)] = -self.vector[b] / (1 + (a == b))
            self.estimates[side, a] = linear
            common -= linear * self.stats[row, a] / kappa
        return common / 2

    def draw_position(self, cluster: int, size: int, rng: Generator) -> None:
        """Sigma ~ InverseWishart(nu_n, Psi_n), then mu ~ N(mean, Sigma / kappa_n)."""
        _factor_scale(self, cluster, size)
        draw_covariance(self, cluster, degrees(self, size), rng)
        kappa = self.prior.values[KAPPA0] + size
        for a in range(self.samples):
            self.positions[cluster, 0, a] = self.stats[cluster, a] / kappa
        add_normal(self.positions[cluster, 0], self.matrix, 1 / math.sqrt(kappa), rng)


@inline
def product_column(samples: int, a: int, b: int) -> int:
    """Where z_a z_b is in a row of features, for b <= a."""
    return samples + a * (a + 1) // 2 + b


@inline
def degrees(model: NormalWishart, size: int) -> float:
    return 2 * model.prior.values[ALPHA0] + model.samples - 1 + size


@kernel
def constant(model: NormalWishart, size: int) -> float:
    if math.isnan(model.constants[size]):
        kappa0, first = model.prior.values[KAPPA0], degrees(model, 0)
        each = math.log(kappa0 / (kappa0 + size)) - size * math.log(math.pi)
        result = model.samples * (each + first * math.log(2 * model.prior.values[BETA0])) / 2
        for j in range(model.samples):
            result += math.lgamma((first + size - j) / 2) - math.lgamma((first - j) / 2)
        model.constants[size] = result
    return model.constants[size]


@kernel
def _factor_scale(model: NormalWishart, row: int, size: int) -> float:
    """Put the Cholesky factor of Psi_n in `matrix`, and return log |Psi_n|."""
    stats, kappa, ridge = model.stats, model.prior.values[KAPPA0] + size, 2 * model.prior.values[BETA0]
    for a in range(model.samples):
        for b in range(a + 1):
            scatter = stats[row, product_column(model.samples, a, b)] - stats[row, a] * stats[row, b] / kappa
            model.matrix[a, b] = scatter + ridge * (a == b)
    return cholesky(model.matrix, ridge)


@kernel
def draw_covariance(model: NormalWishart, cluster: int, freedom: float, rng: Generator) -> None:
    """An inverse Wishart draw by Bartlett's decomposition, from the Cholesky factor of its scale in `matrix`.

    `matrix` is left as a square root of the draw.
    """
    samples, root, bartlett = model.samples, model.matrix, model.bartlett
    for a in range(samples):
        bartlett[a, a] = math.sqrt(max(2 * rng.standard_gamma((freedom - a) / 2), 1e-12))
        for b in range(a):
            bartlett[a, b], root[b, a] = rng.standard_normal(), 0.0
    for a in range(samples):
        solve_lower(bartlett, root[a])
    for a in range(samples):
        for b in range(samples):
            total = 0.0
            for k in range(samples):
                total += root[a, k] * root[b, k]
            model.positions[cluster, COVARIANCE + a, b] = total
        model.positions[cluster, 1, a] = model.positions[cluster, COVARIANCE + a, a]


@kernel
def add_normal(vector: np.ndarray, root: np.ndarray, scale: float, rng: Generator) -> None:
    """Add a draw from N(0, scale^2 root root')."""
    for b in range(len(root)):
        draw = scale * rng.standard_normal()
        for a in range(len(root)):
            vector[a] += root[a, b] * draw
