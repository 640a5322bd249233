"""Directions along which to look at M-dimensional data: single samples, and principal components."""

from dataclasses import dataclass

import numpy as np

COMPONENTS = 4


@dataclass(frozen=True, eq=False)
class Axis:
    """The coordinate `values @ weights`."""

    name: str
    weights: np.ndarray
    centre: np.ndarray | None = None
    """The origin of a component, where missing values are put. Along a sample they stay missing."""

    def coordinates(self, values: np.ndarray) -> np.ndarray:
        if self.centre is None:
            return values[:, self.weights.argmax()]
        return np.nan_to_num(values - self.centre) @ self.weights

    def errors(self, variances: np.ndarray) -> np.ndarray:
        """Standard errors of the coordinates, for independent samples."""
        return np.sqrt(np.nan_to_num(variances) @ self.weights**2)


def sample_axes(names: list[str]) -> list[Axis]:
    return [Axis(name, weights) for name, weights in zip(names, np.eye(len(names)), strict=True)]


def component_axes(values: np.ndarray) -> list[Axis]:
    """The leading principal components of N x M values, each named with its share of the variance."""
    centre = np.nansum(values, axis=0) / np.maximum(np.isfinite(values).sum(axis=0), 1)
    centred = np.nan_to_num(values - centre)
    variances, directions = np.linalg.eigh(centred.T @ centred)
    shares = np.abs(variances) / (variances.sum() or 1)
    return [
        # An eigenvector's sign is arbitrary; fixing it draws the same picture on every machine.
        Axis(f"Component {rank} ({share:.0%})", weights * np.sign(weights[np.abs(weights).argmax()]), centre)
        for rank, share, weights in zip(
            range(1, COMPONENTS + 1), shares[::-1], directions.T[::-1], strict=False
        )
    ]


def ellipses(
    spreads: np.ndarray,
    x: Axis,
    y: Axis,
    correlations: np.ndarray | None = None,
    deviations: float = 2,
    points: int = 41,
) -> np.ndarray:
    """Outlines about the origin, K x 2 x points, of K clusters with K x M standard deviations.

    Without K x M x M `correlations`, the dimensions are independent.
    """
    loadings = np.stack([x.weights, y.weights]) * np.nan_to_num(spreads)[:, None]
    correlated = loadings if correlations is None else loadings @ correlations
    variances, directions = np.linalg.eigh(correlated @ loadings.swapaxes(1, 2))
    angles = np.linspace(0, 2 * np.pi, points)
    radii = deviations * np.sqrt(np.maximum(variances, 0))
    return (directions * radii[:, None, :]) @ np.stack([np.cos(angles), np.sin(angles)])
