"""The Live tab: five plots of the run as it goes, sharing one view, one palette and one selection."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui
from bokeh.events import SelectionGeometry, Tap
from bokeh.models import Plot

from dashboard.app.session import Session
from dashboard.components.widgets import changing_menu
from dashboard.plots.alpha import Alpha
from dashboard.plots.arrows import Arrows
from dashboard.plots.counts import Counts
from dashboard.plots.hypercube import Hypercube
from dashboard.plots.labels import Labels
from dashboard.plots.plane import Plane
from dashboard.plots.scene import Scene
from dashboard.plots.similarity import Similarity
from dashboard.plots.style import FADED, shades, window
from dashboard.plots.trace import Timeline
from dashboard.tabs.live.board import Board
from dashboard.tabs.live.editor import Editor
from dashboard.tabs.live.legend import Legend
from sampler.formats.choices import counted
from sampler.mcmc.state import State
from sampler.models.concentration import Concentration
from sampler.posterior.diagnostics import Diagnostics
from sampler.posterior.live import Frame
from sampler.posterior.projection import Axis
from sampler.runtime.snapshot import Snapshot

STICK_BREAKING = ("binomial", "published")
COUNTS = (
    "A line for each chain; burn-in is shaded and a change of prior is dashed red. "
    "Beside it, the posterior (bars) and the prior (line), each scaled to its peak."
)
ALPHA = (
    "Larger α opens new clusters more readily. Draws below 0.001 lie on the dotted floor. "
    "Posterior (bars) and prior (line)."
)


@dataclass(frozen=True)
class Picture:
    """The costly part of a frame."""

    frame: Frame
    shades: np.ndarray  # by cluster
    marks: np.ndarray  # the hypercube's shades, by cluster or by label
    image: dict[str, list] | None
    kept: np.ndarray
    agreement: float


class LiveTab(pn.viewable.Viewer):
    scene: Scene

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.hypercube, self.arrows, self.similarity = Hypercube(), Arrows(), Similarity()
        self.counts, self.alpha = Counts(), Alpha()
        self.shown = True
        self._frame: Frame | None = None
        self._axes: tuple[Axis, Axis | None] | None = None
        self._look: tuple = ()
        self._labels: Labels | None = None
        self.board, self.legend, self.editor = Board(), Legend(), Editor(session, self.hypercube)
        self.raw_labels = False
        """Colour clusters by their numbers in the sampler, as nobody should but to see why."""
        self.interlude: tuple[State, State] | None = None
        """A state of the first chain, and one from within its next iteration to show in its place."""

        menu = {
            "size": "small",
            "width": 156,
            "margin": (0, 3),
            "sx": {
                "& .MuiSelect-select": {"py": "5px", "pl": "9px", "pr": "26px !important", "fontSize": 12.5}
            },
        }
        self._across, self._up = changing_menu(label="Across", **menu), changing_menu(label="Up", **menu)
        self._hide_burn_in = pmui.Switch(label="Hide burn-in", size="small", width=118, margin=(2, 0, 0, 8))
        self.toolbar = pn.Row(self._across, self._up, self._hide_burn_in)

        counts, alpha = self.counts, self.alpha
        self.board.add("Items", self.hypercube.figure)
        self.board.add("Uncertainty arrows", self.arrows.figure)
        self.board.add("Posterior similarity", self.similarity.figure)
        figures = counts.figure, counts.margin, counts.sizes, counts.sticks
        self.board.add("Cluster counts", *figures, caption=COUNTS, share=1.25)
        self.board.add("Concentration α", alpha.figure, alpha.margin, caption=ALPHA)

        self._selects(self.hypercube.figure, self.hypercube.items_in)
        self._selects(self.arrows.figure, self.arrows.items_in)
        self._selects(self.similarity.figure, self._leaves_in)
        self._selects(self.counts.sizes, self._clusters_in)

    def __panel__(self) -> pn.Column:
        return pn.Column(self.legend, self.board, sizing_mode="stretch_both", styles={"min-height": "0"})

    @property
    def view(self) -> tuple:
        """Changes whenever the same draws would give another picture."""
        switches = self._hide_burn_in.value, self.legend.colouring.value, self.raw_labels, self.editor.active
        return self._look, switches, self.board.plots, id(self.interlude), window(self.hypercube.figure)

    def staged(self, snapshot: Snapshot) -> Snapshot:
        first, *others = snapshot.chains
        if self.interlude is None or self.interlude[0] is not first.state:
            return snapshot
        return replace(snapshot, chains=(replace(first, state=self.interlude[1]), *others))

    def open(self, scene: Scene, edited: bool = False) -> None:
        """Edited data keep the colours, the axes and the zoom of those before."""
        if edited:
            scene.tracker.take_over(self.scene.tracker)
        if not edited or scene.quantity != self.scene.quantity:
            self.counts.forget_scales()
            options = {axis.name: axis for axis in scene.axes}
            several = len(scene.axes) > 1
            self._across.param.update(options=options, value=scene.axes[0], visible=several)
            self._up.param.update(options=options, value=scene.axes[several], visible=several)
        self.scene, self._frame = scene, None

    def aim(self, groups: pd.Series | None) -> None:
        """Turn the two scatter plots to the chosen axes, and mark the items with these labels."""
        scene = self.scene
        if groups is not (self._labels and self._labels.groups):
            self._labels = None if groups is None else Labels(groups)
            self.legend.list_labels(self._labels)
        axes = self._across.value, self._up.value if len(scene.axes) > 1 else None
        if (look := (scene, axes, self._labels, self.board.scale)) != self._look:
            plane = Plane(scene.values, scene.variances, *axes)
            for plot in (self.hypercube, self.arrows):
                plot.show(plane, scene.names, self._labels, self.board.scale)
                if axes != self._axes:
                    plot.fit()
            self._look, self._axes = look, axes
            self.board.enlarge()
        settings = self._session.settings
        self.counts.show_sticks(bool(settings) and (settings.model, settings.algorithm) == STICK_BREAKING)
        self.editor.draw()

    def compose(self, snapshot: Snapshot, selected: np.ndarray | None) -> Picture:
        """Changes no Bokeh model, so it can run off the event loop."""
        frame, labels = self.scene.converted(self.scene.tracker.frame(snapshot)), self._labels
        if self.raw_labels:
            state = snapshot.chains[0].state
            frame = frame._replace(colours=state.sticks[state.labels], clusters=state.sticks)
        marks = shade = shades(frame.colours, selected)
        if labels and self.legend.colouring.value:
            marks = np.where(shade == FADED, shade, labels.shades)
        image = self.hypercube.rasterise(marks, selected) if self.hypercube.shaded else None
        agreement = labels.agreement(frame.colours) if labels else np.nan
        return Picture(frame, shade, marks, image, snapshot.kept_trace(), agreement)

    def draw(self, snapshot: Snapshot, picture: Picture, diagnostics: Diagnostics | None) -> None:
        self._frame = frame = picture.frame
        clusters, subset = shades(frame.clusters), picture.shades[frame.subset]
        self.hypercube.draw_items(picture.marks, picture.image)
        self.hypercube.draw_clusters(frame.positions, frame.sizes)
        self.arrows.draw_items(frame.subset, frame.latents, subset)
        self.arrows.draw_clusters(frame.positions, frame.spreads, clusters)
        self.similarity.draw(frame.psm, frame.linkage, frame.order, subset, self.scene.names[frame.subset])
        self.similarity.draw_labels(self._labels.shades[frame.subset] if self._labels else None)
        if self._labels:
            self.legend.draw(picture.agreement)
        lit = np.bincount(picture.shades, minlength=FADED)[clusters] > 0
        self.counts.draw_sizes(frame.clusters, frame.sizes, shades(frame.clusters, lit))
        state = snapshot.chains[0].state
        self.counts.draw_sticks(state.stick_weights[: snapshot.settings.max_clusters], state.sticks, clusters)
        self._draw_traces(snapshot, picture.kept, diagnostics)
        self._explain(len(frame.subset))

    def _draw_traces(self, snapshot: Snapshot, kept: np.ndarray, diagnostics: Diagnostics | None) -> None:
        chains, settings = snapshot.chains, snapshot.settings
        timeline = Timeline(
            reached=max(chain.iteration for chain in chains),
            burn_in_end=max(chain.burn_in_end for chain in chains),
            end=max(chain.end for chain in chains),
            changes=[c.iterations[0] for c in snapshot.changes if c.settings.keys() - {"iterations", "loss"}],
            hide_burn_in=self._hide_burn_in.value,
        )
        prior = len(self.scene.names), settings.alpha_shape, settings.alpha_rate, settings.max_clusters
        concentration, cluster_prior = _priors(*prior)
        traces = [chain.trace for chain in chains]
        self.counts.draw(traces, kept["clusters"], cluster_prior, timeline)
        self.alpha.draw(traces, kept["log_alpha"], concentration.log_alpha_prior, timeline)
        for plot, name in ((self.counts, "clusters"), (self.alpha, "alpha")):
            figures = (diagnostics.rhat[name], diagnostics.ess[name]) if diagnostics else (np.nan, np.nan)
            plot.draw_diagnostics(*figures)

    def _explain(self, shown: int) -> None:
        total = len(self.scene.names)
        items = counted(total, "mutation" if self.scene.counts else "item")
        some = f"{shown:,} of {items}" if shown < total else "all " * (total > 1) + items
        latent = "mean" if self.scene.counts else "latent position"
        cards, flat = self.board.cards, self.hypercube.plane.up is None
        by = "label" if self._labels and self.legend.colouring.value else "current cluster"
        use = "Click to add a point; drag to move one." if self.editor.active else "Drag to select."
        cards["hypercube"].explain(
            f"{items} by {by}; rings mark the clusters' positions. {use}",
            title=f"{self.scene.quantity} {'histogram' if flat else 'hypercube'}"
            if self.scene.counts
            else "Measurements",
        )
        fractions = self.scene.quantity == "Cell fraction"
        hint = "A long one may be on several copies." if fractions else "Clusters at 2 SD."
        cards["arrows"].explain(f"From {latent} ○ to observation ● ± 1 SE, for {some}. {hint}")
        strips = "Clusters above, labels beside." if self._labels else "Hover for names."
        cards["similarity"].explain(f"How often two share a cluster, for {some}. {strips}")

    def _selects(self, figure: Plot, items_in: Callable[[dict[str, float]], np.ndarray]) -> None:
        def select(event: Any) -> None:
            if event.final and self._frame is not None and self.scene.data is self._session.source.data:
                self._session.select(items_in(event.geometry))

        figure.on_event(SelectionGeometry, select)
        figure.on_event(Tap, lambda _: self._session.select(None))

    def _leaves_in(self, box: dict[str, float]) -> np.ndarray:
        assert self._frame is not None
        return np.isin(np.arange(len(self.scene.names)), self._frame.subset[self.similarity.leaves_in(box)])

    def _clusters_in(self, box: dict[str, float]) -> np.ndarray:
        assert self._frame is not None
        return np.isin(self._frame.colours, self.counts.clusters_in(box))


@lru_cache(maxsize=32)
def _priors(items: int, shape: float, rate: float, max_clusters: int) -> tuple[Concentration, np.ndarray]:
    concentration = Concentration(items, shape, rate, max_clusters)
    return concentration, concentration.cluster_prior()
