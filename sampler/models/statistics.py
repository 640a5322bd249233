"""Rows of sufficient statistics: one for each cluster, then a few spare ones."""

from typing import Any

import numpy as np
from numpy.random import Generator

from sampler.models.backgrounds import FIRST_BACKGROUND
from sampler.models.likelihood import Conjugate
from sampler.numerics.compiled import inline, kernel, signed
from sampler.numerics.lanes import WIDTH, broadcast, load, store, total

SPARE_ROWS = 4
"""The last rows of a model's statistics hold the clusters that split-merge proposes."""


@inline
def clear_row(stats: np.ndarray, row: int) -> None:
    for column in range(0, stats.shape[1], WIDTH):
        store(stats, (row, column), broadcast(0.0))


@inline
def copy_row(stats: np.ndarray, source: int, target: int) -> None:
    for column in range(0, stats.shape[1], WIDTH):
        store(stats, (target, column), load(stats, (source, column)))


@inline
def sum_rows(stats: np.ndarray, first: int, second: int, target: int) -> None:
    for column in range(0, stats.shape[1], WIDTH):
        store(stats, (target, column), load(stats, (first, column)) + load(stats, (second, column)))


@kernel
def recount(model: Conjugate, labels: np.ndarray, slots: int) -> None:
    """Rebuild the sufficient statistics from the labels."""
    for cluster in range(slots):
        clear_row(model.stats, cluster)
    for item in range(len(labels)):
        if labels[item] < FIRST_BACKGROUND:
            model.add(signed(labels[item]), item, 1.0)


class FullyConjugate:
    """The methods shared by models whose statistics are kept current, and whose marginals are exact."""

    __slots__ = ()

    def log_marginal_alone(self: Any, item: int) -> float:
        return self.log_marginals_alone[item]

    def log_importance_ratio(self, cluster: int, item: int) -> float:
        return 0.0

    def move(self: Any, item: int, old: int, new: int) -> None:
        if old < FIRST_BACKGROUND:
            self.add(old, item, -1.0)
        if new < FIRST_BACKGROUND:
            self.add(new, item, 1.0)

    def draw_latents(self, labels: np.ndarray, top: int, rng: Generator) -> None:
        """There are none, unless a model says otherwise."""

    def learn_prior(self, sizes: np.ndarray, clusters: int, rng: Generator) -> None:
        """The prior on positions is fixed."""

    def conjugate(self: Any) -> Conjugate:
        return self


class Unscreened:
    """For a model whose every item is scored in full."""

    __slots__ = ()

    def most_odds_of_leaving(
        self, item: int, own: int, sizes: np.ndarray, top: int, log_outside: float
    ) -> float:
        return np.inf


class ExponentialFamily:
    """The methods shared by models in which an item is a row of `features`.

    Its log likelihood is their dot product with the natural parameters, which `estimates` holds.
    """

    __slots__ = ()

    def log_latent_prior(self, labels: np.ndarray) -> float:
        return 0.0

    def add(self: Any, row: int, item: int, sign: float) -> None:
        for column in range(0, self.stats.shape[1], WIDTH):
            feature = load(self.features, (item, column))
            store(self.stats, (row, column), load(self.stats, (row, column)) + sign * feature)

    def log_odds_of_first_side(self: Any, item: int) -> float:
        product = broadcast(0.0)
        for column in range(0, self.stats.shape[1], WIDTH):
            difference = load(self.estimates, (0, column)) - load(self.estimates, (1, column))
            product += difference * load(self.features, (item, column))
        return total(product)
