"""The two directions along which the hypercube and the arrows show the items."""

import numpy as np

from dashboard.plots.style import extent
from sampler.posterior.projection import Axis


class Plane:
    """Items' coordinates and standard errors. With one sample, the standard error serves as y."""

    panels = 1

    def __init__(self, values: np.ndarray, variances: np.ndarray, across: Axis, up: Axis | None) -> None:
        self.across, self.up = across, up
        self.x, self.x_error = across.coordinates(values), across.errors(variances)
        if up is None:
            self.y, self.y_error = self.x_error, np.zeros_like(self.x_error)
        else:
            self.y, self.y_error = up.coordinates(values), up.errors(variances)
        self.x_extent, self.y_extent = extent(self.x), extent(self.y)

    def project(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The x and y of each row of `values`. With one sample, they stand on the axis."""
        x = self.across.coordinates(values)
        return x, self.up.coordinates(values) if self.up else np.zeros_like(x)

    def inside(self, box: dict[str, float]) -> np.ndarray:
        return in_box(self.x, self.y, box)


def in_box(x: np.ndarray, y: np.ndarray, box: dict[str, float]) -> np.ndarray:
    """Which points lie in a box given by its corners x0, y0, x1 and y1."""
    return between(x, box["x0"], box["x1"]) & between(y, box["y0"], box["y1"])


def between(values: np.ndarray, one: float, other: float) -> np.ndarray:
    return (values >= min(one, other)) & (values <= max(one, other))
