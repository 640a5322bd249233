"""What the moves ask of a likelihood. Models are NamedTuples of arrays with compiled methods."""

from typing import Any, Protocol

import numpy as np
from numpy.random import Generator

from sampler.numerics.compiled import inline
from sampler.numerics.lanes import WIDTH, Lanes, load, spread, store, total


class Scorer(Protocol):
    """What allocation needs. Terms that are the same for every cluster may be left out."""

    def score(self, item: int, own: int, first: int) -> tuple[Lanes, Lanes]:
        """The item's likelihood in eight clusters from `first` on, as if it had left its `own`.

        It is exp(score) x factor. A factor, from 1e-120 to 1e120, can spare a model a logarithm.
        """

    def log_alone(self, item: int) -> float:
        """Its log likelihood in a new cluster, or an estimate that `excess` corrects."""

    def open(self, cluster: int, item: int, rng: Generator) -> None:
        """Set up an empty cluster for the item to move into."""

    def excess(self, cluster: int, item: int) -> float:
        """The log importance weight of a cluster of one item, less `log_alone`. 0 if that is exact."""

    def move(self, item: int, old: int, new: int) -> None:
        """Follow the item to another cluster."""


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

    def plug_in(self, row: int, size: int, side: int) -> float:
        """Estimate the row's position for `lean`. Returns the log likelihood's part common to all items."""

    def lean(self, item: int) -> float:
        """The rest of the item's log likelihood at the estimate for side 0, less that for side 1."""

    def draw_position(self, cluster: int, size: int, rng: Generator) -> None:
        """Draw from the posterior given the cluster's statistics."""


# In an exponential family an item is a row of `features`, and its log likelihood is their dot product
# with the natural parameters in `guesses`. Such models share these two.


@inline
def add_features(model: Any, row: int, item: int, sign: float) -> None:
    for column in range(0, model.stats.shape[1], WIDTH):
        feature = load(model.features, (item, column))
        store(model.stats, (row, column), load(model.stats, (row, column)) + sign * feature)


@inline
def lean_of_features(model: Any, item: int) -> float:
    product = spread(0.0)
    for column in range(0, model.stats.shape[1], WIDTH):
        difference = load(model.guesses, (0, column)) - load(model.guesses, (1, column))
        product += difference * load(model.features, (item, column))
    return total(product)
