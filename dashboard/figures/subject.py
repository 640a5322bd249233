"""What the figures are drawn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dashboard.plots.scene import Scene
from sampler.data import Counts
from sampler.formats.findings import best_tree
from sampler.models.backgrounds import FIRST_BACKGROUND
from sampler.result import Result
from sampler.runtime.snapshot import Snapshot
from sampler.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Subject:
    """A clustering and its tree, with the colours and the order of samples to draw them in."""

    snapshot: Snapshot
    scene: Scene
    labels: np.ndarray  # as `Result.estimate`
    tree: Tree | None
    colours: list[str]  # by cluster
    result: Result | None = None  # None while the chains run
    time_order: Sequence[str] = ()  # samples, earliest first; if empty, the data's timepoints are used

    @classmethod
    def of(cls, result: Result, ids: np.ndarray | None = None) -> Subject:
        """A tree that failed is left out, and the figures that need none can still be drawn.

        `ids` are as for `Scene.for_files`.
        """
        scene = Scene.for_files(result, ids)
        colours = scene.colours_of(result.estimate)
        return cls(result.snapshot, scene, result.estimate, best_tree(result), colours, result)

    @property
    def samples(self) -> list[str]:
        return list(self.snapshot.data.samples)

    @property
    def times(self) -> list[list[int]]:
        """The indices of the samples at each time, earliest first. Those of unknown time are left out."""
        if self.time_order:
            return [[self.samples.index(name)] for name in self.time_order]
        data = self.snapshot.data
        points = data.timepoints if isinstance(data, Counts) else np.empty(0)
        return [np.flatnonzero(points == time).tolist() for time in np.unique(points[np.isfinite(points)])]

    @property
    def sample_order(self) -> list[int]:
        """Every sample's index, in time order as far as that is known."""
        timed = [sample for samples in self.times for sample in samples]
        return timed + [sample for sample in range(len(self.samples)) if sample not in timed]

    @property
    def drivers(self) -> dict[int, list[str]]:
        """The drivers' labels, by the number of their cluster."""
        data = self.snapshot.data
        named = data.drivers
        found: dict[int, list[str]] = {}
        for name, label in zip(named, self.labels[data.ids.get_indexer(named.index)].tolist(), strict=True):
            if label < FIRST_BACKGROUND:
                found.setdefault(label + 1, []).append(name)
        return found

    def proportions(self, column: str) -> np.ndarray:
        """A column of `Tree.proportions`, as cluster's number x sample. NaN for a cluster off the tree."""
        assert self.tree
        table = self.tree.proportions.pivot(index="cluster", columns="sample", values=column)
        return table.reindex(index=range(len(self.colours) + 1), columns=self.samples).to_numpy()
