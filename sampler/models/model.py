"""A statistical model of one data set, as the rest of the library sees it: its units and predictions."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum
from typing import Any, ClassVar

import numpy as np
from scipy.special import ndtr

from sampler.data import Data
from sampler.models.backgrounds import Background, BackgroundTable
from sampler.settings import Settings


class Quantity(Enum):
    """What a cluster's position measures. The values are for display alone."""

    VAF = "VAF"
    CELL_FRACTION = "Cell fraction"
    VALUE = "Value"

    @property
    def in_a_sentence(self) -> str:
        return self.value if self is Quantity.VAF else self.value.lower()


@dataclass(frozen=True, kw_only=True)
class Selection:
    """What is decided from the data before sampling. `sampler.selection` makes it."""

    SETTINGS: ClassVar[tuple[str, ...]]
    """The settings that the decision depends on."""

    made_under: tuple[Any, ...]
    """The values that those settings had."""
    pending: bool = False
    """Pilot chains have yet to decide part of it. It is good enough to draw the data, but not to sample."""
    backgrounds: tuple[Background, ...] = ()

    @classmethod
    def settings_of(cls, settings: Settings) -> tuple[Any, ...]:
        return tuple(getattr(settings, name) for name in cls.SETTINGS)


class Model(ABC):
    """Data, settings and a selection, none of which changes.

    `positions` are the clusters' parameters as the sampler holds them: ... x kind of parameter x M.
    """

    quantity: Quantity
    """What `centres` measure."""
    limits = (-np.inf, np.inf)
    """The least and the greatest that a centre can be."""

    def __init__(self, data: Data, settings: Settings, selection: Selection) -> None:
        self.data, self.settings, self.selection = data, settings, selection

    @abstractmethod
    def with_settings(self, settings: Settings) -> Model:
        """The same data and selection under other settings, which must leave the selection valid."""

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

    @property
    def learnt(self) -> tuple[str, ...]:
        """The names of the priors that the chains sample."""
        return ()

    def correlations(self, positions: np.ndarray) -> np.ndarray | None:
        """... x M x M correlations within clusters, or None if the dimensions are independent."""
        return None

    def backgrounds(self) -> BackgroundTable:
        return BackgroundTable.empty(len(self.data.ids))

    def p_values(self, means: np.ndarray, deviations: np.ndarray) -> np.ndarray:
        """Two-sided p-values of `data.values`, given what was `predicted`."""
        return 2 * ndtr(-np.nan_to_num(abs(self.data.values - means) / deviations))
