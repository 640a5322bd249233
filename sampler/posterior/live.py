"""Summaries cheap enough to make for every frame."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import leaves_list

from sampler.data import Data
from sampler.mcmc.state import overcluster
from sampler.models.backgrounds import FIRST_BACKGROUND, Background
from sampler.models.model import Model
from sampler.posterior.matching import by_size, origins, renamed
from sampler.posterior.similarity import dendrogram, similarity
from sampler.runtime.snapshot import Snapshot

PSM_DRAWS = 1000
LATENT_BUDGET = 100_000
"""Draws x items x samples that the latent positions are averaged over."""


class Frame(NamedTuple):
    """The first chain's present state, and running summaries of all chains for a subset of the items."""

    colours: np.ndarray  # N stable cluster ids, or backgrounds' labels
    clusters: np.ndarray  # K stable ids
    sizes: np.ndarray
    positions: np.ndarray  # K x M
    spreads: np.ndarray
    correlations: np.ndarray | None  # K x M x M, under full covariance
    subset: np.ndarray
    psm: np.ndarray
    linkage: np.ndarray | None
    order: np.ndarray  # the dendrogram's leaves, as places in `subset`
    latents: np.ndarray  # subset x M posterior means
    backgrounds: dict[Background, int]  # the size of each that the model uses or the state still has


class Tracker:
    """Follows clusters from frame to frame, so that their ids survive label switching."""

    def __init__(self, data: Data, subset_size: int = 200) -> None:
        self.subset, self._items = _stratified(data, subset_size), len(data.ids)
        self._colours: np.ndarray | None = None

    def continue_from(self, earlier: Tracker) -> None:
        """Keep the clusters' ids through an edit. An added item counts for the cluster of the one before."""
        if earlier._colours is not None:
            self._colours = np.pad(earlier._colours, (0, self._items - len(earlier._colours)), "edge")

    def colours_of(self, labels: np.ndarray) -> np.ndarray:
        """The id of the last frame's cluster that each item's cluster overlaps most, or an unused one.

        `labels` count from 0, and a background keeps its own.
        """
        return renamed(labels, self._ids(labels))

    def frame(self, snapshot: Snapshot) -> Frame:
        state, model, subset = snapshot.chains[0].state, snapshot.model, self.subset
        ids = self._ids(state.labels)
        self._colours = renamed(state.labels, ids)
        if len(snapshot.kept(1)[0]):
            draws = np.concatenate(snapshot.kept_labels(PSM_DRAWS // len(snapshot.chains), subset))
            few = max(10, LATENT_BUDGET // (len(subset) * snapshot.data.shape[1] * len(snapshot.chains)))
            labels = snapshot.kept_labels(few, subset)
            held = np.concatenate(snapshot.positions_of(labels * (labels < FIRST_BACKGROUND), few))
        else:
            labels = draws = state.labels[None, subset]
            held = state.positions[labels * (labels < FIRST_BACKGROUND)]
        sizes, used = np.bincount(state.labels, minlength=256), model.backgrounds().labels
        psm = similarity(draws)
        tree = dendrogram(psm)
        return Frame(
            colours=self._colours,
            clusters=ids,
            sizes=state.sizes,
            positions=model.centres(state.positions),
            spreads=model.spreads(state.positions),
            correlations=model.correlations(state.positions),
            subset=subset,
            psm=psm,
            linkage=tree,
            order=np.zeros(1, int) if tree is None else leaves_list(tree),
            latents=_latents(model, labels.reshape(-1, len(subset)), held, subset),
            backgrounds={kind: int(sizes[kind]) for kind in Background if sizes[kind] or kind in used},
        )

    def _ids(self, labels: np.ndarray) -> np.ndarray:
        previous = self._colours
        if previous is None:
            previous, clustered = labels.copy(), labels < FIRST_BACKGROUND
            previous[clustered] = by_size(labels[clustered])
        ids = origins(previous, labels)
        new = np.flatnonzero(ids < 0)
        free = np.setdiff1d(np.arange(len(ids) + 1), ids)
        ids[new] = free[: len(new)]
        # A run starts with many clusters. Survivors with high ids take low ones, whose colours differ most.
        for cluster in np.flatnonzero(ids >= len(ids) + 3):
            ids[cluster] = np.setdiff1d(np.arange(len(ids) + 1), ids)[0]
        return ids


def _latents(model: Model, labels: np.ndarray, positions: np.ndarray, items: np.ndarray) -> np.ndarray:
    """The mean over draws. A background has no position, so it leaves an item where it was observed."""
    latents, outside = model.latents(positions, items), labels >= FIRST_BACKGROUND
    if outside.any():
        latents = np.where(outside[..., None], model.observed()[0][items], latents)
    return latents.mean(axis=0)


def _stratified(data: Data, size: int) -> np.ndarray:
    """Items from every region of the data, each in proportion to the square root of its share."""
    items = len(data.ids)
    if items <= size:
        return np.arange(items)
    rng, points = np.random.default_rng(0), np.nan_to_num(data.values)
    regions = overcluster(points / (abs(points).max() or 1), size // 5 + 1, rng)[0]
    order = rng.permutation(items)
    order = order[regions[order].argsort(kind="stable")]
    sizes = np.bincount(regions)
    ranks = np.arange(items) - np.repeat(sizes.cumsum() - sizes, sizes)
    return np.sort(order[(ranks / np.sqrt(sizes[regions[order]])).argsort(kind="stable")[:size]])
