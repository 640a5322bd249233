"""The Live tab: five plots of the run as it goes, sharing one view, one palette and one selection."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui
from bokeh.events import SelectionGeometry, Tap
from bokeh.models import Plot

from dashboard.app.background import Background, DrawsKey
from dashboard.app.session import Session
from dashboard.components.private_hooks import changing_menu
from dashboard.plots.labels import LabelStyles
from dashboard.plots.run_plots import Picture, RunPlots
from dashboard.plots.scene import Scene
from dashboard.plots.style import window
from dashboard.tabs.live.board import Board
from dashboard.tabs.live.editor import Editor
from dashboard.tabs.live.legend import Legend
from sampler.formats.text.choices import counted
from sampler.mcmc.state import State
from sampler.models.model import Quantity
from sampler.posterior.diagnostics import Diagnostics
from sampler.posterior.live import Frame
from sampler.runtime.snapshot import Snapshot

STICK_BREAKING = ("binomial", "published")
PAIRS = "All pairs"
COUNTS = (
    "A line for each chain; burn-in is shaded and a change of prior is dashed red. "
    "Beside it, the posterior (bars) and the prior (line), each scaled to its peak."
)
ALPHA = (
    "Larger α opens new clusters more readily. Draws below 0.001 lie on the dotted floor. "
    "Posterior (bars) and prior (line)."
)


class PartialIteration(NamedTuple):
    """A state from within the first chain's next iteration, which a lesson shows move by move."""

    start: State  # the chain's own state, from which the iteration began
    shown: State


class LiveTab(pn.viewable.Viewer):
    scene: Scene

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.plots = plots = RunPlots()
        self.shown = True
        self._frame: Frame | None = None
        self._look: tuple = ()
        self._estimating: Background[np.ndarray] = Background()
        self._estimate: np.ndarray | None = None
        self._labels: LabelStyles | None = None
        self.board, self.legend, self.editor = Board(), Legend(), Editor(session, plots.hypercube)
        self.raw_labels = False
        """Colour clusters by the sampler's own numbers, for the lesson on label switching."""
        self.partial_iteration: PartialIteration | None = None

        menu = {
            "size": "small",
            "width": 156,
            "margin": (0, 3),
            "styles": {"position": "relative", "top": "-9px"},  # The row of tabs has room for the label.
            "sx": {
                "& .MuiSelect-select": {"py": "5px", "pl": "9px", "pr": "26px !important", "fontSize": 12.5},
            },
        }
        self._across, self._up = changing_menu(label="Across", **menu), changing_menu(label="Up", **menu)
        self._hide_burn_in = pmui.Switch(label="Hide burn-in", size="small", width=118, margin=(2, 0, 0, 8))
        self.toolbar = pn.Row(self._across, self._up, self._hide_burn_in)

        counts, alpha = plots.counts, plots.alpha
        self.board.add("Items", plots.hypercube.figure)
        self.board.add("Uncertainty arrows", plots.arrows.figure)
        self.board.add("Posterior similarity", plots.similarity.figure)
        figures = counts.figure, counts.margin, counts.sizes, counts.sticks
        self.board.add("Cluster counts", *figures, caption=COUNTS, share=1.25)
        self.board.add("Concentration α", alpha.figure, alpha.margin, caption=ALPHA)

        self._select_by_dragging(plots.hypercube.figure, plots.hypercube.items_in)
        self._select_by_dragging(plots.arrows.figure, plots.arrows.items_in)
        self._select_by_dragging(plots.similarity.figure, self._leaves_in)
        self._select_by_dragging(plots.counts.sizes, self._clusters_in)

    def __panel__(self) -> pn.Column:
        return pn.Column(self.legend, self.board, sizing_mode="stretch_both", styles={"min-height": "0"})

    @property
    def view(self) -> tuple:
        """Changes whenever the same draws would give another picture."""
        switches = self._hide_burn_in.value, self.legend.colouring.value, self.raw_labels, self.editor.active
        return (
            self._look,
            switches,
            self.board.plots,
            id(self.partial_iteration),
            self._estimate is None,
            window(self.plots.hypercube.figure),
        )

    def with_partial_iteration(self, snapshot: Snapshot) -> Snapshot:
        """The snapshot to draw: with the lesson's partial iteration, if the chain is still at its start."""
        first, *others = snapshot.chains
        if self.partial_iteration is None or self.partial_iteration.start is not first.state:
            return snapshot
        return replace(snapshot, chains=(replace(first, state=self.partial_iteration.shown), *others))

    def open(self, scene: Scene, edited: bool = False) -> None:
        """Show new data. If they are an edit of the last, the colours, axes and zoom are kept.

        If the same items have all moved, as with another purity, the chosen axes are fitted to them again.
        """
        if edited:
            scene.tracker.continue_from(self.scene.tracker)
        if not edited or scene.quantity != self.scene.quantity or scene.has_moved_from(self.scene):
            self.plots.counts.forget_scales()
            axes = {axis.name: axis for axis in scene.axes}
            several = len(scene.axes) > 1
            across = {PAIRS: PAIRS, **axes} if scene.has_pairs else axes
            for menu, options, first in ((self._across, across, 0), (self._up, axes, int(several))):
                place = menu.values.index(menu.value) if edited else first
                menu.param.update(options=options, value=list(options.values())[place], visible=several)
        self.scene, self._frame = scene, None

    def follow(self, snapshot: Snapshot) -> None:
        """Once the chains halt, find the point estimate, whose numbers the rings share with the tables."""
        self._estimate = None
        if self.shown and not snapshot.working and len(snapshot.kept(1)[0]):
            result = self._session.result(snapshot)
            self._estimate = self._estimating.poll(DrawsKey.of(snapshot), lambda: result.estimate)

    def update_view(self, groups: pd.Series | None) -> None:
        """Turn the two scatter plots to the chosen axes, and mark the items with these labels."""
        scene = self.scene
        if groups is not (self._labels and self._labels.groups):
            self._labels = None if groups is None else LabelStyles(groups)
            self.legend.list_labels(self._labels)
        self._up.disabled = in_pairs = self._across.value == PAIRS
        axes = self._across.value, self._up.value if len(scene.axes) > 1 else None
        if in_pairs:
            axes = scene.axes[0], scene.axes[1]
        if (look := (scene, axes, self._labels, self.board.scale, in_pairs)) != self._look:
            with pn.io.hold(freeze=True):  # Bokeh would search the whole page for every new tick and label.
                self.plots.show(scene, axes, self._labels, self.board.scale, in_pairs)
            self._look = look
            self.board.enlarge()
        settings = self._session.settings
        self.plots.counts.show_sticks(
            bool(settings) and (settings.model, settings.algorithm) == STICK_BREAKING
        )
        self.editor.draw()

    def compose(self, snapshot: Snapshot, selected: np.ndarray | None) -> Picture:
        """Changes no Bokeh model, so it can run off the event loop."""
        by_label = self.legend.colouring.value
        return self.plots.compose(snapshot, selected, self.raw_labels, by_label, self._estimate)

    def draw(self, snapshot: Snapshot, picture: Picture, diagnostics: Diagnostics | None) -> None:
        self._frame = picture.frame
        self.plots.draw(snapshot, picture, diagnostics, self._hide_burn_in.value)
        self.legend.list_backgrounds(picture.frame.backgrounds)
        if self._labels:
            self.legend.draw(picture.agreement)
        self._explain(len(picture.frame.subset))

    def _explain(self, shown: int) -> None:
        total = len(self.scene.names)
        items = counted(total, "mutation" if self.scene.counts else "item")
        every = f"all {items}" if total > 1 else items
        some = f"{shown:,} of {items}" if shown < total else every
        latent = "mean" if self.scene.counts else "latent position"
        cards, flat = self.board.cards, self.plots.hypercube.flat
        by = "label" if self._labels and self.legend.colouring.value else "current cluster"
        use = "Click to add a point; drag to move one." if self.editor.active else "Drag to select."
        numbered = "by size so far" if self._estimate is None else "as in Results"
        if self.raw_labels:
            numbered = "by the sampler"
        cards["hypercube"].explain(
            f"{items} by {by}; rings mark the clusters, numbered {numbered}. {use}",
            title=f"{self.scene.quantity.value} {'histogram' if flat else 'hypercube'}"
            if self.scene.counts
            else "Measurements",
        )
        fractions = self.scene.quantity is Quantity.CELL_FRACTION
        hint = "A long one may be on several copies." if fractions else "Clusters at 2 SD."
        cards["arrows"].explain(f"From {latent} ○ to observation ● ± 1 SE, for {some}. {hint}")
        strips = "Clusters above, labels beside." if self._labels else "Hover for names."
        cards["similarity"].explain(f"How often two share a cluster, for {some}. {strips}")

    def _select_by_dragging(self, figure: Plot, items_in: Callable[[dict[str, float]], np.ndarray]) -> None:
        def select(event: Any) -> None:
            if event.final and self._frame is not None and self.scene.data is self._session.source.data:
                self._session.select(items_in(event.geometry))

        figure.on_event(SelectionGeometry, select)
        figure.on_event(Tap, lambda _: self._session.select(None))

    def _leaves_in(self, box: dict[str, float]) -> np.ndarray:
        assert self._frame is not None
        return np.isin(
            np.arange(len(self.scene.names)), self._frame.subset[self.plots.similarity.leaves_in(box)]
        )

    def _clusters_in(self, box: dict[str, float]) -> np.ndarray:
        assert self._frame is not None
        return np.isin(self._frame.colours, self.plots.counts.clusters_in(box))
