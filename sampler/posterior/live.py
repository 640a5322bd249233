"""Summaries cheap enough to make for every frame."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import leaves_list

from sampler.data import Data
from sampler.mcmc.state import overcluster
from sampler.posterior.matching import by_size, contingency, match
from sampler.posterior.similarity import dendrogram, similarity
from sampler.runtime.snapshot import Snapshot

PSM_DRAWS = 1000
LATENT_BUDGET = 100_000
"""Draws x items x samples that the latent positions are averaged over."""


class Frame(NamedTuple):
    """The first chain's present state, and running summaries of all chains for a subset of the items."""

    colours: np.ndarray  # N stable cluster ids
    clusters: np.ndarray  # K stable ids
    sizes: np.ndarray
    positions: np.ndarray  # K x M
    spreads: np.ndarray
    subset: np.ndarray
    psm: np.ndarray
    linkage: np.ndarray | None
    order: np.ndarray  # the dendrogram's leaves, as places in `subset`
    latents: np.ndarray  # subset x M posterior means


class Tracker:
    """Follows clusters from frame to frame, so that their ids survive label switching."""

    def __init__(self, data: Data, subset_size: int = 200) -> None:
        self.subset, self._items = _stratified(data, subset_size), len(data.ids)
        self._colours: np.ndarray | None = None

    def continue_from(self, earlier: "Tracker") -> None:
        """Keep the clusters' ids through an edit. An added item counts for the cluster of the one before."""
        if earlier._colours is not None:
            self._colours = np.pad(earlier._colours, (0, self._items - len(earlier._colours)), "edge")

    def colours_of(self, labels: np.ndarray) -> np.ndarray:
        """The id of the last frame's cluster that each item's cluster overlaps most, or an unused one."""
        labels = labels - labels.min()
        return self._ids(labels)[labels]

    def frame(self, snapshot: Snapshot) -> Frame:
        state, model, subset = snapshot.chains[0].state, snapshot.model, self.subset
        ids = self._ids(state.labels)
        self._colours = ids[state.labels]
        if len(snapshot.kept(1)[0]):
            draws = np.concatenate(snapshot.kept_labels(PSM_DRAWS // len(snapshot.chains), subset))
            few = max(10, LATENT_BUDGET // (len(subset) * snapshot.data.shape[1] * len(snapshot.chains)))
            held = np.concatenate(snapshot.positions_of(snapshot.kept_labels(few, subset), few))
        else:
            draws = state.labels[None, subset]
            held = state.positions[draws]
        psm = similarity(draws)
        tree = dendrogram(psm)
        return Frame(
            colours=self._colours,
            clusters=ids,
            sizes=state.sizes,
            positions=model.centres(state.positions),
            spreads=model.spreads(state.positions),
            subset=subset,
            psm=psm,
            linkage=tree,
            order=np.zeros(1, int) if tree is None else leaves_list(tree),
            latents=model.latents(held, subset).mean(axis=0),
        )

    def _ids(self, labels: np.ndarray) -> np.ndarray:
        previous = by_size(labels) if self._colours is None else self._colours
        table = contingency(previous, labels[None])[0]
        ids = match(table)
        new = np.flatnonzero(ids < 0)
        free = np.setdiff1d(np.arange(len(ids) + 1), ids)
        ids[new] = free[: len(new)]
        # A run starts with many clusters. Survivors with high ids take low ones, whose colours differ most.
        for cluster in np.flatnonzero(ids >= len(ids) + 3):
            ids[cluster] = np.setdiff1d(np.arange(len(ids) + 1), ids)[0]
        return ids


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
