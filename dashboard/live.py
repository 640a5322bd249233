"""The Live tab: five plots of the run as it goes, sharing one view, one palette and one selection."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import panel as pn
import panel_material_ui as pmui
from bokeh.events import SelectionGeometry, Tap
from bokeh.models import Plot, Row

from dashboard.plots.alpha import Alpha
from dashboard.plots.arrows import Arrows
from dashboard.plots.counts import Counts
from dashboard.plots.hypercube import Hypercube
from dashboard.plots.plane import Plane
from dashboard.plots.similarity import Similarity
from dashboard.plots.style import shades, window
from dashboard.plots.trace import Timeline
from dashboard.scene import Scene
from dashboard.session import Session
from dashboard.theme import Card
from sampler.models.concentration import Concentration
from sampler.posterior.diagnostics import Diagnostics
from sampler.posterior.live import Frame
from sampler.posterior.projection import Axis
from sampler.snapshot import Snapshot


@dataclass(frozen=True)
class Picture:
    """The costly part of a frame."""

    frame: Frame
    shades: np.ndarray
    image: dict[str, list] | None
    kept: np.ndarray


class LiveTab(pn.viewable.Viewer):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.hypercube, self.arrows, self.similarity = Hypercube(), Arrows(), Similarity()
        self.counts, self.alpha = Counts(), Alpha()
        self.shown = True
        self._frame: Frame | None = None
        self._plane: tuple[Axis, Axis | None] | None = None

        menu = {"size": "small", "width": 190, "margin": (0, 4), "sx": {"& .MuiSelect-select": {"py": "5px"}}}
        self._across, self._up = pmui.Select(label="Across", **menu), pmui.Select(label="Up", **menu)
        self._hide_burn_in = pmui.Switch(label="Hide burn-in", size="small", width=125, margin=(2, 0, 0, 14))
        self.toolbar = pn.Row(self._across, self._up, self._hide_burn_in)

        self._hypercube_card = Card("VAF hypercube", _pane(self.hypercube.figure))
        self._arrows_card = Card("Uncertainty arrows", _pane(self.arrows.figure))
        self._similarity_card = Card("Posterior similarity", _pane(self.similarity.figure))

        self._selects(self.hypercube.figure, self.hypercube.items_in)
        self._selects(self.arrows.figure, self.arrows.items_in)
        self._selects(self.similarity.figure, self._leaves_in)
        self._selects(self.counts.sizes, self._clusters_in)

    def __panel__(self) -> pn.Column:
        counts = Card(
            "Cluster counts",
            _pane(self.counts.figure, self.counts.margin, self.counts.sizes, self.counts.sticks),
            caption="A line for each chain; burn-in is shaded and a change of prior is dashed red. "
            "Beside it, the posterior (bars) and the prior (line), each scaled to its peak.",
            share=1.25,
        )
        alpha = Card(
            "Concentration α",
            _pane(self.alpha.figure, self.alpha.margin),
            caption="Larger α opens new clusters more readily. Draws below 0.001 lie on the dotted floor. "
            "Posterior (bars) and prior (line).",
        )
        top = self._hypercube_card, self._arrows_card, self._similarity_card
        return pn.Column(
            pn.Row(*top, sizing_mode="stretch_both", styles={"flex": "1.45 1 0"}),
            pn.Row(counts, alpha, sizing_mode="stretch_both", styles={"flex": "1 1 0"}),
            sizing_mode="stretch_both",
        )

    @property
    def view(self) -> tuple:
        """Changes whenever the same draws would give another picture."""
        return self._across.value, self._up.value, self._hide_burn_in.value, window(self.hypercube.figure)

    def open(self, scene: Scene) -> None:
        self.scene, self._frame = scene, None
        self.counts.forget_scales()
        options = {axis.name: axis for axis in scene.axes}
        several = len(scene.axes) > 1
        self._across.param.update(options=options, value=scene.axes[0], visible=several)
        self._up.param.update(options=options, value=scene.axes[several], visible=several)

    def aim(self) -> None:
        """Turn the two scatter plots to the chosen axes."""
        scene = self.scene
        chosen = self._across.value, self._up.value if len(scene.axes) > 1 else None
        if chosen != self._plane:
            self._plane, plane = chosen, Plane(scene.values, scene.variances, *chosen)
            self.hypercube.show(plane, scene.names)
            self.arrows.show(plane, scene.names)

    def compose(self, snapshot: Snapshot, selected: np.ndarray | None) -> Picture:
        """Changes no Bokeh model, so it can run off the event loop."""
        frame = self.scene.tracker.frame(snapshot)
        shade = shades(frame.colours, selected)
        image = self.hypercube.rasterise(shade, selected) if self.hypercube.shaded else None
        return Picture(frame, shade, image, snapshot.kept_trace())

    def draw(self, snapshot: Snapshot, picture: Picture, diagnostics: Diagnostics | None) -> None:
        self._frame = frame = picture.frame
        clusters, subset = shades(frame.clusters), picture.shades[frame.subset]
        self.hypercube.draw_items(picture.shades, picture.image)
        self.hypercube.draw_clusters(frame.positions, frame.sizes)
        self.arrows.draw_items(frame.subset, frame.latents, subset)
        self.arrows.draw_clusters(frame.positions, frame.spreads, clusters)
        self.similarity.draw(frame.psm, frame.linkage, frame.order, subset, self.scene.names[frame.subset])
        lit = np.isin(clusters, picture.shades)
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
        total, items = len(self.scene.names), "mutations" if self.scene.counts else "items"
        some = f"{shown:,} of {total:,} {items}" if shown < total else f"all {total:,} {items}"
        latent = "mean VAF" if self.scene.counts else "latent position"
        self._hypercube_card.explain(
            f"{total:,} {items} by current cluster; rings mark the clusters' positions. Drag to select.",
            title="VAF hypercube" if self.scene.counts else "Measurements",
        )
        self._arrows_card.explain(f"From {latent} ○ to observation ● ± 1 SE, for {some}. Clusters at 2 SD.")
        self._similarity_card.explain(f"How often two share a cluster, for {some}. Hover for names.")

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


def _pane(*figures: Plot) -> pn.pane.Bokeh:
    row = Row(children=list(figures), sizing_mode="stretch_both")
    return pn.pane.Bokeh(row, sizing_mode="stretch_both", margin=0)


@lru_cache(maxsize=32)
def _priors(items: int, shape: float, rate: float, max_clusters: int) -> tuple[Concentration, np.ndarray]:
    concentration = Concentration(items, shape, rate, max_clusters)
    return concentration, concentration.cluster_prior()
