"""One chain's position in the space of partitions, and where it starts."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator
from scipy.cluster.vq import vq
from scipy.spatial.distance import pdist, squareform

from sampler.models.backgrounds import FIRST_BACKGROUND
from sampler.models.gaussian.model import GaussianModel
from sampler.models.model import Model

STRAYS_A_CLUSTER = 25
WILD_UNITS = 10


@dataclass(frozen=True)
class State:
    """With a random generator, this is all that the next iteration depends on."""

    labels: np.ndarray  # N: from 0 to K - 1, or a background's
    positions: np.ndarray  # K x kind of parameter x M, in the model's units
    sticks: np.ndarray  # K; used by stick-breaking alone, like the weights
    stick_weights: np.ndarray  # C, in the order of the sticks
    log_alpha: float = 0.0
    hyperparameters: np.ndarray = field(default_factory=lambda: np.full(3, np.nan))
    """kappa0, alpha0 and beta0 where they have been learnt, and otherwise NaN."""

    @property
    def clusters(self) -> int:
        return len(self.positions)

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels)[: self.clusters]

    def capped(self, max_clusters: int) -> State:
        """Merge the closest clusters until at most `max_clusters` are left."""
        labels, positions = self.labels, self.positions
        while len(positions) > max_clusters:
            distances = squareform(pdist(positions[:, 0])) + np.diag(np.full(len(positions), np.inf))
            pair = np.array(np.unravel_index(distances.argmin(), distances.shape))
            smaller, larger = pair[np.bincount(labels)[pair].argsort()]
            labels = np.where(labels == smaller, larger, labels)
            labels, positions = (
                (labels - ((labels > smaller) & (labels < FIRST_BACKGROUND))).astype(np.uint8),
                np.delete(positions, smaller, 0),
            )
        fits = self.sticks.max() < max_clusters
        sticks = self.sticks if fits else np.arange(len(positions))
        return replace(self, labels=labels, positions=positions, sticks=sticks)


def first_state(model: Model, rng: Generator) -> State:
    clusters = max(1, min(int(0.8 * model.settings.max_clusters), len(model.data.ids) // 2))
    labels, centres = overcluster(model.points(), clusters, rng)
    return State(labels, model.positions_at(centres), np.arange(len(centres)), np.empty(0))


def suited_to_learning(model: GaussianModel, rng: Generator) -> State:
    """A start with few clusters, and with priors that suit them by the method of moments.

    In many dimensions, priors that suit a cluster for every item hold a chain in that state for good.
    """
    points = model.points()
    weights = 1 / (1 + np.nan_to_num(model.variances, nan=np.inf)) * (abs(points) < WILD_UNITS)
    labels, centres = overcluster(points, min(1 + len(points) // 6, 20, model.settings.max_clusters), rng)
    squares = np.sum(weights * (points - centres[labels]) ** 2) / weights.sum()
    within = max(squares * len(points) / max(len(points) - len(centres), 1), 1e-4)
    kappa0, alpha0 = within / max(1 - within, 0.01), 10.0
    positions = model.positions_at(centres, within)
    return State(
        labels,
        positions,
        np.arange(len(centres)),
        np.empty(0),
        0.0,
        np.array([kappa0, alpha0, alpha0 * within]).clip(1e-4, 1e3),
    )


def with_backgrounds(state: State, model: Model, rng: Generator) -> State:
    """A state from which the model's backgrounds, and the clusters that they compete with, can both grow.

    An empty background is given half of the items that might be in it. The members of a background that the
    model lacks are put in new clusters.
    """
    table, labels, positions = model.backgrounds(), state.labels.astype(int), state.positions
    strays = (labels >= FIRST_BACKGROUND) & ~np.isin(labels, table.labels)
    if strays.any():
        room = min(
            model.settings.max_clusters - state.clusters, 1 + int(strays.sum()) // STRAYS_A_CLUSTER, 30
        )
        if room:
            joined, centres = overcluster(model.points()[strays], room, rng)
            labels[strays] = state.clusters + joined.astype(int)
            positions = np.concatenate([positions, model.positions_at(centres)])
        else:
            labels[strays] = vq(model.points()[strays], positions[:, 0])[0]
    # Each cluster keeps its first item, so that none is emptied.
    movable = labels < FIRST_BACKGROUND
    movable[np.unique(labels, return_index=True)[1]] = False
    for label, plausible in zip(table.labels, table.plausible.T, strict=True):
        if label not in labels:
            labels[movable & plausible & (rng.random(len(labels)) < 0.5)] = label
    if np.array_equal(labels, state.labels):
        return state
    return replace(
        state, labels=labels.astype(np.uint8), positions=positions, sticks=np.arange(len(positions))
    )


def overcluster(points: np.ndarray, clusters: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Labels and means of up to this many clusters around k-means++ centres.

    Merging surplus clusters is far easier for a chain than finding missing ones.
    """
    pool = points[rng.permutation(len(points))[:5000]]
    centres, distances = [pool[0]], np.full(len(pool), np.inf)
    for _ in range(1, clusters):
        offsets = pool - centres[-1]
        distances = np.minimum(distances, np.einsum("ij,ij->i", offsets, offsets))
        if not distances.any():
            break
        centres.append(pool[rng.choice(len(pool), p=distances / distances.sum())])
    labels = np.unique(vq(points, np.array(centres))[0], return_inverse=True)[1]
    sums = np.stack([np.bincount(labels, column) for column in points.T], axis=1)
    return labels.astype(np.uint8), sums / np.bincount(labels)[:, None]
