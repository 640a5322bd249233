"""What the moves ask of a likelihood. Models are NamedTuples of arrays with compiled methods."""

from typing import Protocol

import numpy as np
from numpy.random import Generator

from sampler.numerics.lanes import Lanes


class Scorer(Protocol):
    """What allocation needs. Terms that are the same for every cluster may be left out."""

    def score(self, item: int, own: int, first: int) -> tuple[Lanes, Lanes]:
        """The item's likelihood in eight clusters from `first` on, as if it had left its `own`.

        It is exp(score) x factor. A factor, from 1e-120 to 1e120, can spare a model a logarithm.
        """

    def most_odds_of_leaving(
        self, item: int, own: int, sizes: np.ndarray, top: int, log_outside: float
    ) -> float:
        """An upper bound on the weight of all other places, over that of the item's own cluster.

        The places that are no cluster weigh exp(`log_outside`) at most. A model that has no bound quicker
        than `score` inherits from `statistics.Unscreened`.
        """

    def log_marginal_alone(self, item: int) -> float:
        """Its log likelihood in a new cluster, or an estimate that `log_importance_ratio` corrects."""

    def open_cluster(self, cluster: int, item: int, rng: Generator) -> None:
        """Set up an empty cluster for the item to move into."""

    def log_importance_ratio(self, cluster: int, item: int) -> float:
        """The log importance weight of a cluster of one item, less its estimate. 0 if that is exact."""

    def move(self, item: int, old: int, new: int) -> None:
        """Follow the item to another cluster. Either label may be a background's, if the model has any."""


class Likelihood(Scorer, Protocol):
    """What the fast algorithm needs around a sweep. An item may have latent variables of its own."""

    def prepare(self, labels: np.ndarray, clusters: int) -> None:
        """Work out what `score` reads from the clusters' present positions."""

    def draw_latents(self, labels: np.ndarray, top: int, rng: Generator) -> None:
        """Draw what `score` integrated out, and bring the statistics up to date with it."""

    def learn_prior(self, sizes: np.ndarray, clusters: int, rng: Generator) -> None:
        """Update any hyperparameters, given the statistics."""

    def conjugate(self) -> Conjugate:
        """The model of the items given their latent variables."""


class Conjugate(Protocol):
    """What split-merge needs: sufficient statistics that add up, and positions that integrate out."""

    @property
    def stats(self) -> np.ndarray:
        """One row a cluster, then the spare rows."""

    @property
    def positions(self) -> np.ndarray:
        """Cluster x kind of parameter x sample."""

    def add(self, row: int, item: int, sign: float) -> None:
        """Add the item to a row of statistics, or take it away."""

    def log_marginal(self, row: int, size: int) -> float:
        """The log likelihood of a row's items, with their position integrated out."""

    def log_latent_prior(self, labels: np.ndarray) -> float:
        """The part of the log posterior that depends on the items' latent variables and not on positions."""

    def estimate_position(self, row: int, size: int, side: int) -> float:
        """Estimate the position of one side of a split. Returns the log likelihood's constant part."""

    def log_odds_of_first_side(self, item: int) -> float:
        """The rest of the item's log likelihood at the estimate for side 0, less that for side 1."""

    def draw_position(self, cluster: int, size: int, rng: Generator) -> None:
        """Draw from the posterior given the cluster's statistics."""
