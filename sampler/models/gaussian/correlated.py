"""Measurements in clusters with full covariance, scored with the latent points integrated out.

Given a cluster's position, x_i ~ N(mu, Sigma + S_i), where S_i is diagonal and holds the item's own
variances. Like every score, these leave out the powers of 2 pi.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sampler.models.backgrounds import FIRST_BACKGROUND
from sampler.models.gaussian.hyperprior import (
    ALPHA0,
    BETA0,
    KAPPA0,
    Hyperprior,
    forget_constants,
    has_changed,
    learn_hyperparameters,
)
from sampler.models.gaussian.normal import MISSING_VARIANCE
from sampler.models.gaussian.wishart import (
    COVARIANCE,
    NormalWishart,
    add_normal,
    constant,
    degrees,
    draw_covariance,
    product_column,
)
from sampler.models.statistics import Unscreened, recount
from sampler.numerics.compiled import inline, kernel, signed, with_methods
from sampler.numerics.lanes import WIDTH, Lanes, aligned, broadcast, load, maximum, store
from sampler.numerics.matrices import cholesky, solve, solve_lower
from sampler.numerics.special import LOG_2PI, log

LEAST_PIVOT = 1e-30


class _Arrays(NamedTuple):
    latent: NormalWishart
    values: np.ndarray
    variances: np.ndarray
    shrunk: np.ndarray
    log_marginals_alone: np.ndarray  # N estimates
    log_noise_ratios: np.ndarray  # N: the part of each that is not exact
    fitted_for: np.ndarray  # the hyperparameters of the last three
    tables: np.ndarray  # (the rows of Sigma, then mu) x dimension x cluster
    roots: np.ndarray  # cluster x M x M: the Cholesky factors of Sigma
    factors: np.ndarray  # scratch: as `tables` for eight clusters, and a further row of pivots
    offsets: np.ndarray  # scratch, M


@with_methods
class Correlated(_Arrays, Unscreened):
    """A new cluster's Sigma is proposed from its posterior given one exact point: the item, shrunk by its
    noise."""

    @classmethod
    def build(cls, values: np.ndarray, variances: np.ndarray, slots: int, prior: Hyperprior) -> Correlated:
        items, samples = values.shape
        return cls(
            latent=NormalWishart.build(items, samples, slots, prior),
            values=np.ascontiguousarray(np.nan_to_num(values)),
            variances=np.ascontiguousarray(np.fmin(variances, MISSING_VARIANCE)),
            shrunk=np.zeros((items, samples)),
            log_marginals_alone=np.zeros(items),
            log_noise_ratios=np.zeros(items),
            fitted_for=np.zeros(3),
            tables=aligned(samples + 1, samples, slots, fill=1.0),
            roots=np.zeros((slots, samples, samples)),
            factors=aligned(samples + 2, samples, WIDTH),
            offsets=np.zeros(samples),
        )

    def prepare(self, labels: np.ndarray, clusters: int) -> None:
        if has_changed(self.latent.prior, self.fitted_for):
            forget_constants(self.latent)
            _fit_proposals(self)
        for cluster in range(clusters):
            _tabulate(self, cluster)

    def score(self, item: int, own: int, first: int) -> tuple[Lanes, Lanes]:
        """By the factorisation Sigma + S = L D L'. Taking x - mu as one more row gives its quadratic form
        too."""
        samples, factors = self.latent.samples, self.factors
        result, product = broadcast(0.0), broadcast(1.0)
        for b in range(samples):
            inverse = broadcast(0.0)
            for a in range(b, samples + 1):
                rest = load(self.tables, (a, b, first))
                if a == samples:
                    rest = rest - self.values[item, b]
                for k in range(b):
                    rest -= load(factors, (a, k, 0)) * load(factors, (samples + 1, k, 0))
                if a == b:
                    pivot = maximum(rest + self.variances[item, b], LEAST_PIVOT)
                    inverse, product = 1.0 / pivot, product * pivot
                    store(factors, (b, b, 0), inverse)
                else:
                    store(factors, (a, b, 0), rest)
            residual = load(factors, (samples, b, 0))
            result += residual * residual * inverse
            if b % 8 == 7 or b == samples - 1:  # a longer product could overflow
                result, product = result + log(product), broadcast(1.0)
            for k in range(b + 1):  # `factors` holds L D, and the next column needs its own row of L.
                store(factors, (samples + 1, k, 0), load(factors, (b + 1, k, 0)) * load(factors, (k, k, 0)))
        return -0.5 * result, broadcast(1.0)

    def log_marginal_alone(self, item: int) -> float:
        return self.log_marginals_alone[item]

    def open_cluster(self, cluster: int, item: int, rng: Generator) -> None:
        """Propose Sigma, and then draw mu from its posterior given Sigma and the item."""
        latent, kappa0 = self.latent, self.latent.prior.values[KAPPA0]
        ridge, mu = 2 * latent.prior.values[BETA0], latent.positions[cluster, 0]
        for a in range(latent.samples):
            mu[a] = 0.0
            for b in range(a + 1):
                scatter = self.shrunk[item, a] * self.shrunk[item, b] * kappa0 / (kappa0 + 1)
                latent.matrix[a, b] = scatter + ridge * (a == b)
        cholesky(latent.matrix, ridge)
        draw_covariance(latent, cluster, degrees(latent, 1), rng)
        add_normal(mu, latent.matrix, 1 / math.sqrt(kappa0), rng)
        for a in range(latent.samples):
            self.offsets[a] = mu[a]
        add_normal(self.offsets, latent.matrix, 1.0, rng)
        _condition(self, mu, item, cluster, 1 / kappa0, 1 + 1 / kappa0, rng)
        _tabulate(self, cluster)

    def log_importance_ratio(self, cluster: int, item: int) -> float:
        """The weight is p(shrunk) N(x; 0, c Sigma + S) / N(shrunk; 0, c Sigma), with c = 1 + 1 / kappa0."""
        inflation, result = 1 + 1 / self.latent.prior.values[KAPPA0], 0.0
        for noisy in range(2):
            for a in range(self.latent.samples):
                self.offsets[a] = self.values[item, a] if noisy else self.shrunk[item, a]
            log_determinant = _factor(self, item, cluster, inflation, noisy)
            result += (0.5 - noisy) * (log_determinant + solve_lower(self.latent.matrix, self.offsets))
        return result - self.log_noise_ratios[item]

    def move(self, item: int, old: int, new: int) -> None:
        """The scores depend on the positions alone."""

    def draw_latents(self, labels: np.ndarray, top: int, rng: Generator) -> None:
        latent, samples = self.latent, self.latent.samples
        for item in range(len(labels)):
            cluster, z = signed(labels[item]), latent.features[item]
            if cluster >= FIRST_BACKGROUND:
                continue
            for a in range(samples):
                self.offsets[a] = latent.positions[cluster, 0, a]
            add_normal(self.offsets, self.roots[cluster], 1.0, rng)
            for a in range(samples):
                z[a] = self.offsets[a]
            _condition(self, z, item, cluster, 1.0, 1.0, rng)
            for a in range(samples):
                for b in range(a + 1):
                    z[product_column(samples, a, b)] = z[a] * z[b]
        recount(latent, labels, top)

    def learn_prior(self, sizes: np.ndarray, clusters: int, rng: Generator) -> None:
        learn_hyperparameters(self.latent, sizes, clusters, rng)

    def conjugate(self) -> NormalWishart:
        return self.latent


@kernel
def _fit_proposals(model: Correlated) -> None:
    """The exact marginal of each shrunk point, times the rest of its weight at a typical, round Sigma."""
    latent, (kappa0, alpha0, beta0) = model.latent, _values(model.latent.prior)
    spread = (1 + 1 / kappa0) * beta0 / alpha0
    for item in range(len(model.values)):
        squares, ratio = 0.0, 0.0
        for j in range(latent.samples):
            x, signal = model.values[item, j], spread / (spread + model.variances[item, j])
            model.shrunk[item, j] = signal * x
            squares += (signal * x) ** 2
            ratio += (math.log(signal) - x * x * signal * (1 - signal) / spread) / 2
        log_determinant = latent.samples * math.log(2 * beta0) + math.log1p(
            squares / (1 + 1 / kappa0) / (2 * beta0)
        )
        exact = constant(latent, 1) - degrees(latent, 1) / 2 * log_determinant + latent.samples * LOG_2PI / 2
        model.log_marginals_alone[item], model.log_noise_ratios[item] = exact + ratio, ratio


@inline
def _values(prior: Hyperprior) -> tuple[float, float, float]:
    return prior.values[KAPPA0], prior.values[ALPHA0], prior.values[BETA0]


@kernel
def _tabulate(model: Correlated, cluster: int) -> None:
    samples, position = model.latent.samples, model.latent.positions[cluster]
    for a in range(samples):
        model.tables[samples, a, cluster] = position[0, a]
        for b in range(a + 1):
            model.tables[a, b, cluster] = model.roots[cluster, a, b] = position[COVARIANCE + a, b]
    cholesky(model.roots[cluster], LEAST_PIVOT)


@kernel
def _factor(model: Correlated, item: int, cluster: int, inflation: float, noisy: int) -> float:
    """Put the Cholesky factor of inflation x Sigma, plus S if `noisy`, in `matrix`. Returns its log
    determinant."""
    latent = model.latent
    for a in range(latent.samples):
        for b in range(a + 1):
            latent.matrix[a, b] = inflation * latent.positions[cluster, COVARIANCE + a, b]
        latent.matrix[a, a] += noisy * model.variances[item, a]
    return cholesky(latent.matrix, LEAST_PIVOT)


@kernel
def _condition(
    model: Correlated,
    draw: np.ndarray,
    item: int,
    cluster: int,
    gain: float,
    inflation: float,
    rng: Generator,
) -> None:
    """Turn a draw from the prior into one given the item, by Matheron's rule.

    `offsets` holds the latent point that was simulated with the draw. Their covariance is gain x Sigma, and
    the point's own is inflation x Sigma. The draw moves by the regression on how far a simulated x falls from
    the real one.
    """
    latent, offsets = model.latent, model.offsets
    for a in range(latent.samples):
        noise = math.sqrt(model.variances[item, a]) * rng.standard_normal()
        offsets[a] = model.values[item, a] - offsets[a] - noise
    _factor(model, item, cluster, inflation, signed(1))
    solve(latent.matrix, offsets)
    for a in range(latent.samples):
        for b in range(latent.samples):
            draw[a] += gain * latent.positions[cluster, COVARIANCE + a, b] * offsets[b]
