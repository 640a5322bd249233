"""Measurements scored with both the latent points and the cluster means integrated out.

Given rho2, x_i ~ N(mu, v_i) with v_i = rho2 + sigma2_i, so mu has precision P = kappa0 / rho2 + sum(1 / v_i)
and mean m = sum(x_i / v_i) / P, and a further item is N(m, v_i + 1 / P). Dimensions are independent.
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
    forget_constants,
    has_changed,
    learn_hyperparameters,
)
from sampler.models.gaussian.normal import MAX_RHO2, Normal, draw_latent_points
from sampler.models.statistics import Unscreened
from sampler.numerics.compiled import inline, kernel, signed, unsigned, with_methods
from sampler.numerics.lanes import (
    WIDTH,
    Lanes,
    aligned,
    broadcast,
    count_from,
    if_equal,
    if_less,
    load,
    sqrt,
    store,
    total,
)
from sampler.numerics.special import log, log_gamma

MEAN, MEAN_VARIANCE, RHO2, PRECISION, SUM = range(5)


class _Arrays(NamedTuple):
    latent: Normal
    shapes: np.ndarray  # N x M: each item's proposal
    scales: np.ndarray
    log_marginals_alone: np.ndarray  # N log importance weights at the proposals' centres
    fitted_for: np.ndarray  # the hyperparameters of the last three
    precisions: np.ndarray  # cluster x dimension: P
    sums: np.ndarray  # cluster x dimension: sum(x / v)
    tables: np.ndarray  # dimension x (m, 1 / P, rho2, P, sum) x cluster


@with_methods
class Noisy(_Arrays, Unscreened):
    """A new cluster's rho2 has no closed-form posterior, so it is proposed from a fitted inverse gamma."""

    @classmethod
    def build(cls, latent: Normal) -> Noisy:
        items, slots = len(latent.values), len(latent.positions)
        return cls(
            latent=latent,
            shapes=aligned(items, latent.samples),
            scales=aligned(items, latent.samples),
            log_marginals_alone=np.zeros(items),
            fitted_for=np.zeros(3),
            precisions=aligned(slots, latent.samples),
            sums=aligned(slots, latent.samples),
            tables=aligned(latent.samples, 5, slots, fill=1.0),
        )

    def prepare(self, labels: np.ndarray, clusters: int) -> None:
        if has_changed(self.latent.prior, self.fitted_for):
            forget_constants(self.latent)
            _fit_proposals(self)
        for cluster in range(clusters):
            _reset(self, cluster)
        for item in range(len(labels)):
            if labels[item] < FIRST_BACKGROUND:
                _add(self, signed(labels[item]), item)
        for cluster in range(clusters):
            _tabulate(self, cluster)

    def score(self, item: int, own: int, first: int) -> tuple[Lanes, Lanes]:
        """exp(-d^2 / 2t) / sqrt(t) with d = x - m and t = v + 1 / P.

        Leaving the item out of its own cluster gives t = v - 1 / P, and sqrt(t) / v for 1 / sqrt(t).
        """
        latent, row = self.latent, unsigned(item)
        sign = if_equal(count_from(first), own, -1.0, 1.0)
        result, product_t, product_v = broadcast(0.0), broadcast(1.0), broadcast(1.0)
        for start in range(0, latent.samples, 8):
            if start:  # a longer product could overflow
                result -= 2.0 * log(sqrt(product_t) / if_less(sign, 0.0, product_v, product_t))
                product_t, product_v = broadcast(1.0), broadcast(1.0)
            for j in range(start, min(start + 8, latent.samples)):
                d = latent.values[row, unsigned(j)] - load(self.tables, (j, MEAN, first))
                v = latent.variances[row, unsigned(j)] + load(self.tables, (j, RHO2, first))
                t = v + sign * load(self.tables, (j, MEAN_VARIANCE, first))
                result += d * d / t
                product_t *= t
                product_v *= v
        return -0.5 * result, sqrt(product_t) / if_less(sign, 0.0, product_v, product_t)

    def log_marginal_alone(self, item: int) -> float:
        return self.log_marginals_alone[item]

    def open_cluster(self, cluster: int, item: int, rng: Generator) -> None:
        for j in range(self.latent.samples):
            rho2 = self.scales[item, j] / rng.standard_gamma(self.shapes[item, j])
            self.latent.positions[cluster, 1, j] = min(rho2, MAX_RHO2)
        _reset(self, cluster)
        _tabulate(self, cluster)

    def log_importance_ratio(self, cluster: int, item: int) -> float:
        return _log_weight(self, item, cluster) - self.log_marginals_alone[item]

    def move(self, item: int, old: int, new: int) -> None:
        if old < FIRST_BACKGROUND:
            _shift(self, item, old, new, old & -WIDTH)
        if new < FIRST_BACKGROUND and (old & -WIDTH != new & -WIDTH or old >= FIRST_BACKGROUND):
            _shift(self, item, old, new, new & -WIDTH)

    def draw_latents(self, labels: np.ndarray, top: int, rng: Generator) -> None:
        """Draw what the sweep integrated out: mu ~ N(m, 1 / P), then the latent points."""
        for cluster in range(top):
            for j in range(self.latent.samples):
                deviation = math.sqrt(self.tables[j, MEAN_VARIANCE, cluster]) * rng.standard_normal()
                self.latent.positions[cluster, 0, j] = self.tables[j, MEAN, cluster] + deviation
        draw_latent_points(self.latent, labels, top, rng)

    def learn_prior(self, sizes: np.ndarray, clusters: int, rng: Generator) -> None:
        learn_hyperparameters(self.latent, sizes, clusters, rng)

    def conjugate(self) -> Normal:
        return self.latent


@kernel
def _fit_proposals(model: Noisy) -> None:
    """Match the slope of the log posterior of log rho2 at the proposal's own mode."""
    latent = model.latent
    inflation = 1 + 1 / latent.prior.values[KAPPA0]
    for item in range(len(latent.values)):
        for j in range(0, latent.width, WIDTH):
            shape, scale = broadcast(latent.prior.values[ALPHA0]), broadcast(latent.prior.values[BETA0])
            for _ in range(4):
                signal = inflation * scale / (inflation * scale + shape * load(latent.variances, (item, j)))
                shrunk = signal * load(latent.values, (item, j))
                shape, scale = (
                    latent.prior.values[ALPHA0] + signal / 2.0,
                    latent.prior.values[BETA0] + shrunk * shrunk / (2 * inflation),
                )
            store(model.shapes, (item, j), shape)
            store(model.scales, (item, j), scale)
        model.log_marginals_alone[item] = _log_weight(model, item, -1)


@inline
def _reset(model: Noisy, cluster: int) -> None:
    for j in range(0, model.latent.width, WIDTH):
        store(
            model.precisions,
            (cluster, j),
            model.latent.prior.values[KAPPA0] / load(model.latent.positions, (cluster, 1, j)),
        )
        store(model.sums, (cluster, j), broadcast(0.0))


@inline
def _add(model: Noisy, cluster: int, item: int) -> None:
    latent = model.latent
    for j in range(0, latent.width, WIDTH):
        weight = 1.0 / (load(latent.positions, (cluster, 1, j)) + load(latent.variances, (item, j)))
        store(model.precisions, (cluster, j), load(model.precisions, (cluster, j)) + weight)
        store(
            model.sums, (cluster, j), load(model.sums, (cluster, j)) + weight * load(latent.values, (item, j))
        )


@inline
def _tabulate(model: Noisy, cluster: int) -> None:
    k = unsigned(cluster)
    for j in range(model.latent.samples):
        mean_variance = 1 / model.precisions[k, j]
        model.tables[j, MEAN, k] = model.sums[k, j] * mean_variance
        model.tables[j, MEAN_VARIANCE, k] = mean_variance
        model.tables[j, RHO2, k] = model.latent.positions[k, 1, j]
        model.tables[j, PRECISION, k] = model.precisions[k, j]
        model.tables[j, SUM, k] = model.sums[k, j]


@inline
def _shift(model: Noisy, item: int, old: int, new: int, first: int) -> None:
    """Update the tables of eight clusters at once.

    A vector load that follows a store of one number into the same place stalls, and `score` loads next.
    """
    tables, latent, row = model.tables, model.latent, unsigned(item)
    sign = if_equal(count_from(first), new, 1.0, if_equal(count_from(first), old, -1.0, 0.0))
    for j in range(latent.samples):
        weight = sign / (load(tables, (j, RHO2, first)) + latent.variances[row, unsigned(j)])
        precision = load(tables, (j, PRECISION, first)) + weight
        weighted = load(tables, (j, SUM, first)) + weight * latent.values[row, unsigned(j)]
        mean_variance = 1.0 / precision
        store(tables, (j, PRECISION, first), precision)
        store(tables, (j, SUM, first), weighted)
        store(tables, (j, MEAN_VARIANCE, first), mean_variance)
        store(tables, (j, MEAN, first), weighted * mean_variance)


@kernel
def _log_weight(model: Noisy, item: int, cluster: int) -> float:
    """log(prior x likelihood / proposal) of a lone item at a cluster's rho2. -1 stands for the mode."""
    latent = model.latent
    prior = latent.prior.values[ALPHA0] * math.log(latent.prior.values[BETA0]) - math.lgamma(
        latent.prior.values[ALPHA0]
    )
    result = broadcast(0.0)
    for j in range(0, latent.width, WIDTH):
        shape, scale = load(model.shapes, (item, j)), load(model.scales, (item, j))
        rho2 = scale / shape if cluster < 0 else load(latent.positions, (cluster, 1, j))
        x = load(latent.values, (item, j))
        v = rho2 * (1 + 1 / latent.prior.values[KAPPA0]) + load(latent.variances, (item, j))
        odds = prior - shape * log(scale) + log_gamma(shape)
        odds += (shape - latent.prior.values[ALPHA0]) * log(rho2) + (
            scale - latent.prior.values[BETA0]
        ) / rho2
        result += if_less(count_from(j), latent.samples, odds - 0.5 * (x * x / v + log(v)), 0.0)
    return total(result)
