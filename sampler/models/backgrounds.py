"""Backgrounds: components beside the Dirichlet process, for items that belong to no cluster.

Each has a fixed likelihood for every item, and a weight that is learnt. The weight has a flat prior and is
integrated out, so an item joins a background of n others with weight n + 1, as it joins a cluster with n.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

FIRST_BACKGROUND = 250
"""Clusters are labelled from 0. A label from this one on is a background's."""


class Background(IntEnum):
    """The values are the labels."""

    TAIL = FIRST_BACKGROUND
    GERMLINE = FIRST_BACKGROUND + 1
    NOISE = FIRST_BACKGROUND + 2
    OUTLIER = FIRST_BACKGROUND + 3

    @property
    def setting(self) -> str:
        return self.name.lower()

    @property
    def title(self) -> str:
        return "neutral tail" if self is Background.TAIL else self.name.lower()


OF_COUNTS = (Background.TAIL, Background.GERMLINE, Background.NOISE)
"""Each of these has a setting of its name."""


def with_one_background(labels: np.ndarray) -> tuple[np.ndarray, int]:
    """The labels with every background's changed to the one after the last cluster's, and that label."""
    if (top := int(labels.max())) < FIRST_BACKGROUND:
        return labels, top + 1
    after = int(labels.max(initial=0, where=labels < FIRST_BACKGROUND)) + 1
    return np.minimum(labels, after), after


class BackgroundTable(NamedTuple):
    """The B backgrounds in use.

    One may have several components, each with a weight of its own, as the tail has one for each sample. An
    item can join only one of them, so its label need not say which.
    """

    labels: np.ndarray  # B
    log_likelihoods: np.ndarray  # N x B
    components: np.ndarray  # N x B: the component that the item would join, counted over all backgrounds
    plausible: np.ndarray  # N x B: whether the item might start there

    @classmethod
    def empty(cls, items: int) -> BackgroundTable:
        shape = items, 0
        return cls(np.empty(0, np.int64), np.empty(shape), np.empty(shape, np.int64), np.empty(shape, bool))

    def sizes(self, labels: np.ndarray) -> np.ndarray:
        """The number of items in each component."""
        members = self.components[labels[:, None] == self.labels]
        return np.bincount(members, minlength=self.components.max(initial=-1) + 1).astype(float)
