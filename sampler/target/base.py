"""What the rest of the library asks of a likelihood."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

from sampler.data import Data
from sampler.mcmc.algorithms import Algorithm, Common
from sampler.mcmc.moves.split_merge import Proposals
from sampler.mcmc.partition import Partition
from sampler.mcmc.state import State, overcluster
from sampler.models.concentration import Concentration
from sampler.settings import Settings

Learnt = dict[str, Any]
"""What a target worked out from its data, as plain values."""


class Target(ABC):
    """A likelihood, seen from outside compiled code. `positions` are in the model's units: ... x kind x M."""

    LEARNT_UNDER: ClassVar[tuple[str, ...]]
    """The settings that `learnt` depends on."""
    quantity: str
    """What `centres` measure."""
    limits = (-np.inf, np.inf)
    """Of `centres`."""

    def __init__(self, data: Data, settings: Settings, learnt: Learnt | None = None) -> None:
        self.data, self.settings = data, settings
        under = {name: getattr(settings, name) for name in self.LEARNT_UNDER}
        self.learnt: Learnt = dict(learnt) if learnt and learnt["under"] == under else {"under": under}

    @abstractmethod
    def description(self) -> dict[str, Any]:
        """The likelihood's `name`, the `reason` for it in sentences, and its figures."""

    @abstractmethod
    def observed(self) -> tuple[np.ndarray, np.ndarray]:
        """N x M observations and their variances, in the units of `centres`."""

    @abstractmethod
    def points(self) -> np.ndarray:
        """A rough position for each item, to start from."""

    @abstractmethod
    def positions_at(self, centres: np.ndarray) -> np.ndarray:
        """Starting positions of clusters around these points."""

    @abstractmethod
    def algorithm(self, common: Common) -> Algorithm:
        """Working arrays for one chain."""

    @abstractmethod
    def centres(self, positions: np.ndarray) -> np.ndarray:
        """Where clusters lie, in the units of the data."""

    @abstractmethod
    def spreads(self, positions: np.ndarray) -> np.ndarray:
        """The standard deviation of clusters about their centres, to draw them."""

    @abstractmethod
    def latents(self, positions: np.ndarray, items: np.ndarray) -> np.ndarray:
        """The expected true value of each item, given the position of its cluster."""

    @abstractmethod
    def predicted(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The N x M means and standard deviations of `data.values`, given each item's cluster's position."""

    def tails(self, means: np.ndarray, deviations: np.ndarray) -> np.ndarray:
        """Two-sided p-values of `data.values`, given what was `predicted`."""
        return 2 * ndtr(-np.nan_to_num(abs(self.data.values - means) / deviations))

    def first_state(self, rng: Generator) -> State:
        clusters = max(1, min(int(0.8 * self.settings.max_clusters), len(self.data.ids) // 2))
        labels, centres = overcluster(self.points(), clusters, rng)
        return State(labels, self.positions_at(centres), np.arange(len(centres)), np.empty(0))

    def workspace(self) -> Algorithm:
        settings, items = self.settings, len(self.data.ids)
        slots = settings.max_clusters
        common = Common(
            partition=Partition.empty(items, slots),
            prior=Concentration(items, settings.alpha_shape, settings.alpha_rate, slots).weights,
            proposals=self.proposals(),
            log_alpha=np.zeros(1),
            log_open=np.full(slots + 1, -np.inf),
        )
        return self.algorithm(common)

    @abstractmethod
    def splits_and_merges(self) -> tuple[int, int]:
        """How many of each the fast algorithm proposes in an iteration, on average."""

    def proposals(self) -> Proposals:
        published = self.settings.algorithm == "published"
        splits, merges = (1, 0) if published else self.splits_and_merges()
        return Proposals((splits + merges) * self.settings.split_merge, splits / (splits + merges), published)
