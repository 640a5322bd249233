"""Latent points scored by their clusters' predictive t distributions, as in DPMUnc's collapsed sweep."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sampler.models.gaussian.hyperprior import ALPHA0, BETA0, KAPPA0
from sampler.models.gaussian.normal import Normal, constant, posterior
from sampler.models.statistics import (
    Unscreened,
    clear_row,
)
from sampler.numerics.compiled import kernel, with_methods
from sampler.numerics.lanes import WIDTH, Lanes, aligned, broadcast, count_from, if_equal, load, store, total
from sampler.numerics.special import log


class _Arrays(NamedTuple):
    latent: Normal
    sizes: np.ndarray
    tables: np.ndarray  # dimension x (mean, 1 / beta_n) x cluster
    heights: np.ndarray  # the log density at the mean, for (a newcomer, a member) x cluster
    scratch: np.ndarray


@with_methods
class Student(_Arrays, Unscreened):
    @classmethod
    def build(cls, latent: Normal) -> Student:
        slots = len(latent.positions)
        tables = aligned(latent.samples, 2, slots)
        return cls(latent, aligned(slots), tables, aligned(2, slots), aligned(2, latent.samples))

    def tabulate(self, sizes: np.ndarray, clusters: int) -> None:
        """Tabulate the clusters after the latent points have changed."""
        for cluster in range(clusters):
            self.sizes[cluster] = sizes[cluster]
            _tabulate(self, cluster)

    def score(self, item: int, own: int, first: int) -> tuple[Lanes, Lanes]:
        """height - (s alpha_n + 1/2) sum_j log(1 + s kappa_n d_j^2 / (2 (kappa_n + s) beta_nj)).

        s is 1 for joining a cluster. -1 leaves the item out of its own.
        """
        latent, lanes = self.latent, count_from(first)
        sign, sizes = if_equal(lanes, own, -1.0, 1.0), load(self.sizes, first)
        kappa = latent.prior.values[KAPPA0] + sizes
        gain = 0.5 * sign * kappa / (kappa + sign)
        logs = broadcast(0.0)
        for start in range(0, latent.samples, 8):
            product = broadcast(1.0)
            for j in range(start, min(start + 8, latent.samples)):
                d = latent.features[item, j] - load(self.tables, (j, 0, first))
                product *= 1.0 + gain * d * d * load(self.tables, (j, 1, first))
            logs += log(product)
        height = if_equal(lanes, own, load(self.heights, (1, first)), load(self.heights, (0, first)))
        return height - (sign * (latent.prior.values[ALPHA0] + 0.5 * sizes) + 0.5) * logs, broadcast(1.0)

    def log_marginal_alone(self, item: int) -> float:
        spare = len(self.latent.stats) - 1
        clear_row(self.latent.stats, spare)
        self.latent.add(spare, item, 1.0)
        return self.latent.log_marginal(spare, 1)

    def open_cluster(self, cluster: int, item: int, rng: Generator) -> None:
        clear_row(self.latent.stats, cluster)
        self.sizes[cluster] = 0.0

    def log_importance_ratio(self, cluster: int, item: int) -> float:
        return 0.0

    def move(self, item: int, old: int, new: int) -> None:
        for cluster, sign in ((old, -1.0), (new, 1.0)):
            self.latent.add(cluster, item, sign)
            self.sizes[cluster] += sign
            _tabulate(self, cluster)


@kernel
def _tabulate(model: Student, cluster: int) -> None:
    latent, size = model.latent, int(model.sizes[cluster])
    logs = broadcast(0.0)
    for j in range(0, latent.width, WIDTH):
        mean, beta = posterior(latent, cluster, size, j)
        store(model.scratch, (0, j), mean)
        store(model.scratch, (1, j), 1.0 / beta)
        logs += log(beta / latent.prior.values[BETA0])
    for j in range(latent.samples):
        model.tables[j, 0, cluster], model.tables[j, 1, cluster] = model.scratch[0, j], model.scratch[1, j]
    for member in range(2):
        n = max(size - member, 0)
        model.heights[member, cluster] = constant(latent, n + 1) - constant(latent, n) - total(logs) / 2
