"""Updates of alpha for the published algorithms, in logs. The fast algorithm integrates alpha out."""

import math

import numpy as np
from numpy.random import Generator

from sampler.models.concentration import Weights
from sampler.numerics.compiled import inline, kernel


@inline
def log_gamma_variate(shape: float, rng: Generator) -> float:
    """log of a Gamma(shape) draw, which is itself too small for a float when the shape is."""
    return math.log(rng.standard_gamma(shape + 1)) - rng.standard_exponential() / max(shape, 1e-300)


@kernel
def escobar_west(prior: Weights, log_alpha: float, clusters: int, rng: Generator) -> float:
    """eta ~ Beta(alpha + 1, N), then alpha ~ Gamma(shape + K or shape + K - 1, rate - log eta)."""
    hits = rng.standard_gamma(math.exp(log_alpha) + 1)
    rate = prior.rate - math.log(hits / (hits + rng.standard_gamma(float(prior.items))))
    shape = prior.shape + clusters - 1
    if rng.random() * (shape + prior.items * rate) < shape:
        shape += 1
    return log_gamma_variate(shape, rng) - math.log(rate)


@inline
def condition_on(log_alpha: float, log_new_cluster: np.ndarray) -> None:
    """Give a new cluster weight alpha, whatever K below the cap."""
    for clusters in range(len(log_new_cluster) - 1):
        log_new_cluster[clusters] = log_alpha
