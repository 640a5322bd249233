"""What placing asks of a model."""

from typing import Protocol

import numpy as np

from sampler.models.backgrounds import BackgroundTable


class NewItems(Protocol):
    """The log likelihoods of N new items. All three leave out the same constant for an item."""

    backgrounds: BackgroundTable

    def in_clusters(self, positions: np.ndarray) -> np.ndarray:
        """K x N, given the positions of one draw's clusters."""

    def alone(self, draw: int) -> np.ndarray:
        """N, in a cluster of its own, whose position is integrated over the prior."""
