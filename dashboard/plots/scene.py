"""What the plots need of a data set, worked out once."""

import numpy as np

from dashboard.plots import pairs
from dashboard.plots.style import PALETTE, shades
from sampler.data import Counts, Data
from sampler.formats.layouts.annotations import most_telling_first
from sampler.models.backgrounds import FIRST_BACKGROUND
from sampler.models.model import Model, Quantity
from sampler.posterior.live import Frame, Tracker
from sampler.posterior.projection import component_axes, sample_axes
from sampler.result import Result

HOVER_COLUMNS, HOVER_CHARACTERS = 4, 40
"""A MAF has a hundred columns, and some of its entries fill a page."""


class Scene:
    """The items in the units of the clusters' positions, or as VAFs where those are cell fractions."""

    def __init__(self, model: Model, as_vaf: bool = False) -> None:
        self.data = data = model.data
        self._selection, self._as_vaf = model.selection, as_vaf
        self.tracker, self.names = Tracker(data), data.ids.to_numpy(object)
        self._coloured: tuple[np.ndarray, np.ndarray] | None = None  # an estimate, and its clusters' ids
        self.descriptions = _descriptions(data)
        self.drivers = dict(zip(data.ids.get_indexer(data.drivers.index), data.drivers, strict=True))
        self.counts, self.quantity = isinstance(data, Counts), model.quantity
        self.values, self.variances = model.observed()
        self._slopes, self.scale = np.broadcast_to(1.0, data.shape), np.ones(data.shape[1])
        if as_vaf and model.quantity is Quantity.CELL_FRACTION:
            self._slopes = np.nan_to_num(np.sqrt(data.variances / self.variances), nan=0.5)
            self.scale = np.median(self._slopes, axis=0)  # for a cluster, at each sample's usual copy number
            self.values, self.variances, self.quantity = data.values, data.variances, Quantity.VAF
        self.axes = sample_axes(
            [f"{self.quantity.value}, {name}" if self.counts else name for name in data.samples]
        )
        self.has_pairs = len(self.axes) in pairs.SAMPLES
        if self.has_pairs:
            self.axes += component_axes(self.values)
        elif len(self.axes) > 2:
            self.axes = component_axes(self.values) + self.axes

    @classmethod
    def for_files(cls, result: Result, ids: np.ndarray | None = None) -> Scene:
        """The result's clusters have the colours of the page's `ids_of`, or else the palette's in order."""
        scene = cls(result.snapshot.model)
        scene._coloured = result.estimate, np.arange(result.labels.max()) if ids is None else ids
        return scene

    def suits(self, model: Model, as_vaf: bool) -> bool:
        """Another selection may have another purity or multiplicity, which moves the items."""
        return model.data is self.data and model.selection is self._selection and as_vaf == self._as_vaf

    def has_moved_from(self, earlier: Scene) -> bool:
        return self.data is earlier.data and not np.array_equal(self.values, earlier.values, equal_nan=True)

    def ids_of(self, labels: np.ndarray) -> np.ndarray:
        """For each cluster of a `Result.estimate`, its id in the live plots, which sets its colour.

        The first answer for an estimate stands, so that every tab and file agrees, whenever it is drawn.
        """
        coloured = self._coloured
        if coloured is None or not np.array_equal(coloured[0], labels):
            present, first = np.unique(labels, return_index=True)
            ids = self.tracker.colours_of(labels)[first[present < FIRST_BACKGROUND]]
            self._coloured = coloured = labels, ids
        return coloured[1]

    def shades_of(self, labels: np.ndarray) -> list[int]:
        return list(shades(self.ids_of(labels)))

    def colours_of(self, labels: np.ndarray) -> list[str]:
        return [PALETTE[shade] for shade in self.shades_of(labels)]

    def converted(self, frame: Frame) -> Frame:
        return frame._replace(
            positions=frame.positions * self.scale,
            spreads=frame.spreads * self.scale,
            latents=frame.latents * self._slopes[frame.subset],
        )


def _descriptions(data: Data) -> np.ndarray:
    """Each item's hover text: its name and its first annotations."""
    annotations, texts = data.annotations, data.ids.to_numpy(object)
    for name in most_telling_first(annotations.columns.tolist())[:HOVER_COLUMNS]:
        entries = annotations[name].reindex(data.ids)
        texts = texts + np.array(
            [entry and f" · {name}: {entry[:HOVER_CHARACTERS]}" for entry in entries], object
        )
    return texts
