"""The concentration alpha ~ Gamma(shape, rate), integrated out of the prior on partitions.

A partition with K clusters of sizes n_k has prior V(K) prod_k Gamma(n_k), where V(K) is the prior mean
of alpha^K Gamma(alpha) / Gamma(alpha + N), and 0 above the cap. The integrand is log-concave in log alpha.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import softmax

from sampler.numerics.compiled import entry, kernel


class Weights(NamedTuple):
    """Tables indexed by K."""

    items: int
    shape: float
    rate: float
    log_v: np.ndarray
    log_new_cluster: np.ndarray  # log(V(K + 1) / V(K)), which takes the place of log alpha in the moves
    envelopes: np.ndarray  # log alpha's mode, the log integrand there, a width, and its falls at +-width


class Concentration:
    """What the prior on alpha implies for N items."""

    def __init__(self, items: int, shape: float, rate: float, max_clusters: int) -> None:
        self.most = min(items, max_clusters)
        log_v, log_new_cluster = np.full((2, max_clusters + 1), -np.inf)
        self.weights = Weights(
            items, float(shape), float(rate), log_v, log_new_cluster, np.zeros((max_clusters + 1, 5))
        )
        _integrate(self.weights, self.most)
        log_new_cluster[: self.most] = np.r_[0, np.diff(log_v[1 : self.most + 1])]

    def cluster_prior(self) -> np.ndarray:
        """P(K = k) at index k - 1."""
        return softmax(_log_stirling(self.weights.items, self.most) + self.weights.log_v[1 : self.most + 1])

    def log_alpha_prior(self, log_alpha: np.ndarray) -> np.ndarray:
        """The prior density of log alpha."""
        shape, rate = self.weights.shape, self.weights.rate
        return np.exp(shape * (log_alpha + math.log(rate)) - rate * np.exp(log_alpha) - math.lgamma(shape))


@lru_cache(maxsize=8)
def _log_stirling(items: int, most: int) -> np.ndarray:
    """log |s(N, k)| for k from 1, less a constant, as symmetric polynomials in 1, 1/2, ... 1/(N - 1)."""
    scale = 20.0  # keeps every term within the range of a float
    terms, row, ends = scale / np.arange(1, items), np.ones(items), [1.0]
    for _ in range(1, most):
        row = np.r_[0, np.cumsum(terms * row[:-1])]
        ends.append(row[-1])
    return np.log(ends) - np.arange(most) * math.log(scale)


@kernel
def _log_integrand(weights: Weights, clusters: int, log_alpha: float) -> float:
    """Without the gamma prior's constant."""
    alpha = math.exp(min(log_alpha, 100.0))
    power = (weights.shape + clusters - 1) * log_alpha
    return power - weights.rate * alpha + (math.lgamma(alpha + 1) - math.lgamma(alpha + weights.items))


@entry
def _integrate(weights: Weights, most: int) -> None:
    for clusters in range(1, most + 1):
        low, high = -30.0, 20.0
        for _ in range(50):
            third = (high - low) / 3
            if _log_integrand(weights, clusters, low + third) < _log_integrand(
                weights, clusters, high - third
            ):
                low += third
            else:
                high -= third
        mode = (low + high) / 2
        peak = _log_integrand(weights, clusters, mode)
        # The trapezium rule in u, with log alpha = mode + width sinh(u), reaches the long left tail of K = 1.
        width, step, area = 1 / math.sqrt(weights.shape + clusters), 0.04, 0.0
        for direction in (-1, 1):
            for node in range(400):
                u = direction * (node + 0.5) * step
                height = math.exp(_log_integrand(weights, clusters, mode + width * math.sinh(u)) - peak)
                area += height * width * math.cosh(u) * step
                if height < 1e-18:
                    break
        weights.log_v[clusters] = peak + math.log(area)
        left = peak - _log_integrand(weights, clusters, mode - area / 2)
        right = peak - _log_integrand(weights, clusters, mode + area / 2)
        for index, value in enumerate((mode, peak, area / 2, left, right)):
            weights.envelopes[clusters, index] = value


@kernel
def draw_log_alpha(weights: Weights, clusters: int, rng: Generator) -> float:
    """An independent draw given K, by rejection.

    A concave function lies below its peak, and beyond any point it lies below the line from the peak.
    """
    envelope = weights.envelopes[clusters]
    mode, peak, width, left, right = envelope[0], envelope[1], envelope[2], envelope[3], envelope[4]
    left_tail, right_tail = math.exp(-left) / left, math.exp(-right) / right
    while True:
        u, bound = (left_tail + 2 + right_tail) * rng.random() - left_tail - 1, 0.0
        if abs(u) > 1:
            fall = left if u < 0 else right
            u = math.copysign(1 + rng.standard_exponential() / fall, u)
            bound = -fall * abs(u)
        if _log_integrand(weights, clusters, mode + width * u) - peak > bound - rng.standard_exponential():
            return mode + width * u
