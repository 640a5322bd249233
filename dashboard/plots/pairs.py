"""Every pair of samples, as a triangle of panels in the coordinates of one figure.

One figure, rather than one a pair, shares its tools and costs the browser a single canvas.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from dashboard.plots import style
from dashboard.plots.plane import in_box

SAMPLES = range(3, 6)
"""With more samples the panels are too small to read."""
SIDE = 0.93
"""A panel's width and height. Panels start at whole numbers."""
NAME_CHARACTERS = 44
"""The room that the samples' names share along one side."""


class Pairs:
    """Panel after panel, a point for each item. A column is a sample, and a row is a later sample."""

    def __init__(self, values: np.ndarray, samples: Sequence[str], unit: str) -> None:
        self.unit, self._samples = unit, list(samples)
        self._across, self._up = np.array(list(combinations(range(len(samples)), 2))).T
        self.lefts, self.bottoms = self._across, len(samples) - 1 - self._up
        self._low, self._high = np.array([style.extent(column) for column in values.T]).T
        self.panels = len(self.lefts)
        self.x, self.y = self.project(values)
        margin = 0.02 * (len(samples) - 1)  # for a ring at the edge
        self.x_extent = self.y_extent = (-margin, len(samples) - 2 + SIDE + margin)

    def project(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The x and y of each row of `values` in the first panel, then in the second, and so on."""
        within = self._within_panel(values).T
        x, y = within[self._across] + self.lefts[:, None], within[self._up] + self.bottoms[:, None]
        return x.ravel(), y.ravel()

    def inside(self, box: dict[str, float]) -> np.ndarray:
        """Which items lie in the box in any panel."""
        return np.any(in_box(self.x, self.y, box).reshape(self.panels, -1), axis=0)

    def ticks(self) -> tuple[dict[float, str], dict[float, str]]:
        """The labels of the x and y axes, by place: round values, and outside them the samples' names."""
        across: dict[float, str] = {}
        up: dict[float, str] = {}
        last = len(self._samples) - 1
        values = np.array([_round_values(*ends) for ends in zip(self._low, self._high, strict=True)])
        for sample, places in enumerate(self._within_panel(values.T).T):
            name = style.shortened(self._samples[sample], NAME_CHARACTERS // last)
            numbers = {float(at): f"{value:g}" for at, value in zip(places, values[sample], strict=True)}
            if sample < last:
                across |= {sample + at: text for at, text in (numbers | {SIDE / 2: f"\n{name}"}).items()}
            if sample > 0:
                up |= {last - sample + at: text for at, text in (numbers | {SIDE / 2: f"{name}\n"}).items()}
        return across, up

    def _within_panel(self, values: np.ndarray) -> np.ndarray:
        return SIDE * ((values - self._low) / (self._high - self._low)).clip(0, 1)


def _round_values(low: float, high: float) -> tuple[float, float]:
    """Two round numbers that are far apart, and short of the upper end, where the next panel starts."""
    reach = 0.85 * (high - low)
    steps = np.outer(10.0 ** (np.floor(np.log10(reach)) + np.array([-1, 0])), [1, 2, 5]).ravel()
    step = steps[steps <= reach / 2].max()
    return step * np.ceil(low / step) + 0.0, step * np.floor((low + reach) / step) + 0.0  # never "-0"
