"""From data and settings to the posterior that the chains explore."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.random import Generator
from scipy.special import bdtr, bdtrc, ndtr

from sampler.algorithms import Algorithm, Common, Fast, LatentGibbs, StickBreaking
from sampler.data import Counts, Data
from sampler.errors import InputError
from sampler.lanes import aligned
from sampler.models.binomial import Binomial
from sampler.models.concentration import Concentration
from sampler.models.noisy import Noisy
from sampler.models.normal import Normal
from sampler.models.student import Student
from sampler.moves.split_merge import Proposals
from sampler.partition import Partition
from sampler.settings import Settings
from sampler.state import State, overcluster


class Target(ABC):
    """A likelihood, seen from outside compiled code. `positions` are in the model's units: ... x kind x M."""

    def __init__(self, data: Data, settings: Settings) -> None:
        self.data, self.settings = data, settings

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
    def tails(self, positions: np.ndarray) -> np.ndarray:
        """N x M two-sided p-values of the observations, given the position of each item's cluster."""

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

    def splits_and_merges(self) -> tuple[int, int]:
        """A split costs a pass over a cluster. Most merges of clones cost nothing, so large data get more."""
        return 2, min(2 + len(self.data.ids) // 20, 200)

    def proposals(self) -> Proposals:
        published = self.settings.algorithm == "published"
        splits, merges = (1, 0) if published else self.splits_and_merges()
        return Proposals((splits + merges) * self.settings.split_merge, splits / (splits + merges), published)


class BinomialTarget(Target):
    data: Counts

    def points(self) -> np.ndarray:
        return (self.data.alt + 0.5) / (self.data.depth + 1.0)

    def positions_at(self, centres: np.ndarray) -> np.ndarray:
        return centres[:, None]

    def algorithm(self, common: Common) -> Algorithm:
        slots = self.settings.max_clusters
        model = Binomial.build(self.data.alt, self.data.depth, slots)
        if self.settings.algorithm == "fast":
            return Fast(model, common)
        return StickBreaking(model, common, aligned(slots, fill=-np.inf), np.zeros(slots))

    def centres(self, positions: np.ndarray) -> np.ndarray:
        return positions[..., 0, :]

    def spreads(self, positions: np.ndarray) -> np.ndarray:
        vaf = self.centres(positions)
        typical = np.median(self.data.depth[:: 1 + len(self.data.ids) // 500], axis=0)
        return np.sqrt(vaf * (1 - vaf) / np.maximum(typical, 1))

    def latents(self, positions: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.centres(positions)

    def tails(self, positions: np.ndarray) -> np.ndarray:
        alt, depth, vaf = self.data.alt, self.data.depth, self.centres(positions).astype(float)
        high = alt > depth * vaf
        tail = bdtr(alt, depth, vaf)
        tail[high] = bdtrc(alt[high] - 1, depth[high], vaf[high])
        return np.minimum(2 * tail, 1)


class GaussianTarget(Target):
    """Works on (x - mu0) / unit, with unit^2 the mean of the columns' variances, so beta0 is its scale."""

    def __init__(self, data: Data, settings: Settings, earlier: Target | None = None) -> None:
        super().__init__(data, settings)
        held = isinstance(earlier, GaussianTarget)
        self.origin, self.unit = (earlier.origin, earlier.unit) if held else _scale(data)  # type: ignore
        self.values = (data.values - self.origin) / self.unit
        with np.errstate(over="ignore"):
            self.variances = data.variances * (not settings.ignore_uncertainty) / self.unit / self.unit

    def points(self) -> np.ndarray:
        return np.nan_to_num(self.values)

    def splits_and_merges(self) -> tuple[int, int]:
        """These clusters overlap, so a merge is seldom refused without a pass over them."""
        return 3, 9

    def positions_at(self, centres: np.ndarray) -> np.ndarray:
        return np.stack([centres, np.full_like(centres, self.settings.beta0_scale / self.settings.alpha0)], 1)

    def algorithm(self, common: Common) -> Algorithm:
        s = self.settings
        latent = Normal.build(self.values, self.variances, s.max_clusters, s.kappa0, s.alpha0, s.beta0_scale)
        if s.algorithm == "fast":
            return Fast(Noisy.build(latent), common)
        return LatentGibbs(Student.build(latent), common)

    def centres(self, positions: np.ndarray) -> np.ndarray:
        return self.origin + self.unit * positions[..., 0, :].astype(float)

    def spreads(self, positions: np.ndarray) -> np.ndarray:
        return self.unit * np.sqrt(positions[..., 1, :].astype(float))

    def latents(self, positions: np.ndarray, items: np.ndarray) -> np.ndarray:
        mu, rho2 = positions[..., 0, :], positions[..., 1, :]
        pull = np.nan_to_num(rho2 / (rho2 + self.variances[items]) * (self.values[items] - mu))
        return self.origin + self.unit * (mu + pull)

    def tails(self, positions: np.ndarray) -> np.ndarray:
        z = (self.values - positions[..., 0, :]) / np.sqrt(positions[..., 1, :] + self.variances)
        return 2 * ndtr(-np.nan_to_num(abs(z)))


def _scale(data: Data) -> tuple[np.ndarray, float]:
    values = np.ma.masked_invalid(data.values)
    origin = values.mean(axis=0).filled(0)
    reach = float(abs(values - origin).max())
    if not values.ptp(axis=0).any():
        raise InputError(
            "The values do not vary, so the Gaussian model has no scale for its prior. "
            "Give at least two items that differ."
        )
    return origin, reach * float(np.sqrt(((values - origin) / reach).var(axis=0, ddof=1).mean()))


def target_for(data: Data, settings: Settings, earlier: Target | None = None) -> Target:
    """`settings` must be resolved. What an `earlier` target took from its data is held fixed."""
    if settings.model == "gaussian":
        return GaussianTarget(data, settings, earlier)
    return BinomialTarget(data, settings)
