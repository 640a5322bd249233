"""The five plots of a run, which the Live tab and the report both show."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from dashboard.plots.alpha import Alpha
from dashboard.plots.arrows import Arrows
from dashboard.plots.counts import ClusterCounts
from dashboard.plots.hypercube import Hypercube
from dashboard.plots.labels import LabelStyles
from dashboard.plots.pairs import Pairs
from dashboard.plots.plane import Plane
from dashboard.plots.scene import Scene
from dashboard.plots.similarity import Similarity
from dashboard.plots.style import FADED, SHADES, shades
from dashboard.plots.trace import Timeline
from sampler.models.concentration import Concentration
from sampler.posterior.diagnostics import Diagnostics
from sampler.posterior.live import Frame
from sampler.posterior.matching import origins, renamed
from sampler.posterior.projection import Axis
from sampler.runtime.snapshot import Snapshot


@dataclass(frozen=True)
class Picture:
    """What is slow to compute for one drawing of the plots."""

    frame: Frame
    shades: np.ndarray  # each item's, by cluster
    hypercube_shades: np.ndarray  # each item's, by cluster or by label
    image: dict[str, list] | None
    numbers: np.ndarray  # each cluster's in the tables, or 0 if they do not have it
    kept: np.ndarray  # the trace of the kept draws
    agreement: float  # the adjusted Rand index of the clusters and the labels


class RunPlots:
    """The figures have no callback into Python, so they also work in a file without a server."""

    def __init__(self) -> None:
        self.hypercube, self.arrows, self.similarity = Hypercube(), Arrows(), Similarity()
        self.counts, self.alpha = ClusterCounts(), Alpha()
        self._view: tuple = ()

    def show(
        self,
        scene: Scene,
        axes: tuple[Axis, Axis | None],
        labels: LabelStyles | None = None,
        scale: float = 1,
        in_pairs: bool = False,
    ) -> None:
        """Place the items along these axes, or those of the hypercube in every pair of samples.

        The zoom is kept unless the axes have changed.
        """
        self._scene, self._labels = scene, labels
        plane = Plane(scene.values, scene.variances, *axes)
        pairs = Pairs(scene.values, list(scene.data.samples), scene.quantity.value) if in_pairs else None
        self.hypercube.show(pairs or plane, scene.descriptions, labels, scale)
        self.hypercube.label_drivers(scene.drivers)
        self.arrows.show(plane, scene.descriptions, labels, scale)
        if (axes, in_pairs) != self._view:
            self.hypercube.fit()
            self.arrows.fit()
        self._view = axes, in_pairs

    def compose(
        self,
        snapshot: Snapshot,
        selected: np.ndarray | None = None,
        raw_labels: bool = False,
        by_label: bool = False,
        estimate: np.ndarray | None = None,
    ) -> Picture:
        """This changes no Bokeh model, so it can run off the event loop.

        Clusters take their numbers and colours from `estimate`, a `Result.estimate`, or else count by size.
        """
        frame, labels = self._scene.converted(self._scene.tracker.frame(snapshot)), self._labels
        state = snapshot.chains[0].state
        if estimate is None:
            numbers = np.lexsort((frame.clusters, -frame.sizes)).argsort() + 1
        else:
            numbers = origins(estimate, state.labels) + 1
            ids = _matching_ids(frame.clusters, numbers, self._scene.ids_of(estimate))
            frame = frame._replace(colours=renamed(state.labels, ids), clusters=ids)
        if raw_labels:
            numbers = state.sticks + 1
            frame = frame._replace(colours=renamed(state.labels, state.sticks), clusters=state.sticks)
        in_hypercube = by_cluster = shades(frame.colours, selected)
        if labels and by_label:
            in_hypercube = np.where(by_cluster == FADED, by_cluster, labels.shades)
        image = self.hypercube.rasterise(in_hypercube, selected) if self.hypercube.shaded else None
        agreement = labels.agreement(frame.colours) if labels else np.nan
        return Picture(frame, by_cluster, in_hypercube, image, numbers, snapshot.kept_trace(), agreement)

    def draw(
        self,
        snapshot: Snapshot,
        picture: Picture,
        diagnostics: Diagnostics | None,
        hide_burn_in: bool = False,
    ) -> None:
        frame = picture.frame
        clusters, subset = shades(frame.clusters), picture.shades[frame.subset]
        self.hypercube.draw_items(picture.hypercube_shades, picture.image)
        in_colour = np.bincount(picture.shades, minlength=len(SHADES)) > 0
        # Over an image, the other clusters' rings would draw the eye from a small selection.
        rings = shades(frame.clusters, in_colour[clusters]) if self.hypercube.shaded else clusters
        self.hypercube.draw_clusters(frame.positions, frame.sizes, picture.numbers, rings)
        self.arrows.draw_items(frame.subset, frame.latents, subset)
        self.arrows.draw_clusters(frame.positions, frame.spreads, frame.correlations, clusters)
        self.similarity.draw(frame.psm, frame.linkage, frame.order, subset, self._scene.names[frame.subset])
        self.similarity.draw_labels(self._labels.shades[frame.subset] if self._labels else None)
        bars = np.array([*frame.clusters, *frame.backgrounds])
        sizes = np.array([*frame.sizes, *frame.backgrounds.values()])
        self.counts.draw_sizes(bars, sizes, shades(bars, in_colour[shades(bars)]))
        state = snapshot.chains[0].state
        self.counts.draw_sticks(state.stick_weights[: snapshot.settings.max_clusters], state.sticks, clusters)
        self._draw_traces(snapshot, picture.kept, diagnostics, hide_burn_in)

    def _draw_traces(
        self, snapshot: Snapshot, kept: np.ndarray, diagnostics: Diagnostics | None, hide_burn_in: bool
    ) -> None:
        chains, settings = snapshot.chains, snapshot.settings
        timeline = Timeline(
            reached=max(chain.iteration for chain in chains),
            burn_in_end=max(chain.burn_in_end for chain in chains),
            end=max(chain.end for chain in chains),
            changes=[c.iterations[0] for c in snapshot.changes if c.settings.keys() - {"iterations", "loss"}],
            hide_burn_in=hide_burn_in,
        )
        prior = len(self._scene.names), settings.alpha_shape, settings.alpha_rate, settings.max_clusters
        concentration, cluster_prior = _priors(*prior)
        traces = [chain.trace for chain in chains]
        self.counts.draw(traces, kept["clusters"], cluster_prior, timeline)
        self.alpha.draw(traces, kept["log_alpha"], concentration.log_alpha_prior, timeline)
        for plot, name in ((self.counts, "clusters"), (self.alpha, "alpha")):
            figures = (diagnostics.rhat[name], diagnostics.ess[name]) if diagnostics else (np.nan, np.nan)
            plot.draw_diagnostics(*figures)


def _matching_ids(own: np.ndarray, numbers: np.ndarray, of_estimate: np.ndarray) -> np.ndarray:
    """A draw's clusters take the ids of the estimate's. One that it lacks keeps its own, if that is free."""
    ids = np.where(numbers > 0, of_estimate[numbers - 1], own)
    taken = (numbers == 0) & np.isin(ids, ids[numbers > 0])
    ids[taken] = np.setdiff1d(np.arange(len(ids)), ids)[: taken.sum()]
    return ids


@lru_cache(maxsize=32)
def _priors(items: int, shape: float, rate: float, max_clusters: int) -> tuple[Concentration, np.ndarray]:
    concentration = Concentration(items, shape, rate, max_clusters)
    return concentration, concentration.cluster_prior()
