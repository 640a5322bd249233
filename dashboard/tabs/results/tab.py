"""The Results tab: the point estimate of a paused or finished run, to look through and take away."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

from dashboard.app.background import Background, DrawsKey
from dashboard.app.length import to_repeat
from dashboard.app.session import Session
from dashboard.components.theme import Card, at_least_high, at_most_wide, markup, text
from dashboard.export.downloads import Downloads, Offer
from dashboard.plots.scene import Scene
from dashboard.tabs.results.assignments import Assignments, AssignmentTable
from dashboard.tabs.results.placing import Placing
from sampler.data import Data
from sampler.formats.findings import findings
from sampler.formats.text.choices import counted
from sampler.result import Result
from sampler.runtime.snapshot import Snapshot

VIEWS = ("Heat map", "95% intervals", "Fit check")
CLONES = "Clones"
"""One more view, for read counts."""


@dataclass(frozen=True, eq=False)
class ResultViews:
    """A result with its table, plots and summary, which are slow to make."""

    offer: Offer
    assignments: Assignments
    plots: dict[str, tuple[Any, str]]  # each with its caption
    summary: str

    @classmethod
    def of(cls, result: Result, scene: Scene) -> ResultViews:
        from dashboard.plots import positions  # Importing HoloViews would delay every first paint.

        colours = scene.colours_of(result.estimate)
        table = positions.long_table(result.clusters, list(scene.data.samples), colours)
        quantity = result.snapshot.model.quantity
        summary = markup(
            "<b>{}</b> of {}. P(K = 1) = {}.",
            counted(len(colours), "cluster"),
            counted(len(result.labels), "item"),
            f"{result.diagnostics.p_one_cluster:.2f}",
        )
        for heading, sentence in findings(result).items():
            summary += "<br>" if heading in ("Tree", "Verdict", "Model fit") else " "
            summary += markup("<b>{}:</b> {}", heading, sentence)
        means = f"Each cluster's posterior mean {quantity.in_a_sentence} in each sample."
        if scene.counts:
            means += f" {positions.NESTING}"
        tiles = positions.in_tree_order(table, result)
        plots = [
            (positions.heat_map(tiles, quantity), positions.tiles_caption(result)),
            (positions.intervals(table, quantity.value), means),
            (positions.spreads(result.clusters, colours), positions.FIT_CAPTION),
        ]
        views = dict(zip(VIEWS, plots, strict=True))
        if result.clones is not None:
            views[CLONES] = positions.statuses(tiles, result.clones), positions.CLONES_CAPTION
        if result.fit_check.flagged.any():
            summary += " Filter them by “badly”."
        offer = Offer(result, scene.ids_of(result.estimate))
        return cls(offer, Assignments.of(result, colours), views, summary)


class ResultsTab(pn.viewable.Viewer):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.shown = False
        self._session = session
        self._background: Background[ResultViews] = Background()
        self._views: ResultViews | None = None
        self._table: AssignmentTable | None = None
        self._tabulated: Data | None = None
        self._page = pn.Column(sizing_mode="stretch_both")

    def _build(self) -> None:
        self._summary, self._downloads = text(margin=(8, 8, 2, 8)), Downloads(self._session)
        self._table_place = pn.Column(sizing_mode="stretch_both")
        self._choice = pmui.RadioButtonGroup(
            options=list(VIEWS), size="small", margin=(6, 4), **at_most_wide(370)
        )
        self._choice.param.watch(self._show_positions, "value")
        self._plot = pn.Column(sizing_mode="stretch_both", scroll=True, styles={"min-height": "0"})
        self._positions = Card("Clusters", self._choice, self._plot, saves=["positions"])
        self._placing = Placing(self._session)
        self._body = pn.Row(
            Card(
                "Assignments",
                self._table_place,
                caption="Each item's cluster, and the probability that it belongs there. "
                "Click a heading to sort, or a row to select it. Items selected in a plot come first.",
                share=1.3,
            ),
            self._positions,
            sizing_mode="stretch_both",
            styles=at_least_high(300),
            visible=False,
        )
        self._page[:] = [self._summary, self._downloads, self._body, self._placing, self._placing.table]

    def __panel__(self) -> pn.Column:
        return self._page

    def follow(self, snapshot: Snapshot, scene: Scene) -> None:
        """Show the result of these draws, or say why there is none."""
        if not self.shown:
            return
        if not self._page:
            self._build()
        views = None
        if snapshot.working:
            summary = "Sampling. The results appear here when the run finishes, or when you pause it."
        elif not snapshot.kept_trace().size:
            summary = "There are no draws under these settings yet. Press Run or Step."
        else:
            prepare = partial(ResultViews.of, self._session.result(snapshot), scene)
            views = self._background.poll((DrawsKey.of(snapshot), scene), prepare)
            summary = (
                views.summary if views else markup("{}", self._background.progress("Summarising the draws"))
            )
        if patient := self._session.source.patient:
            summary = markup("<b>Patient {}.</b> ", patient) + summary
        self._summary.object = f'<div class="summary">{summary}</div>'
        self._body.visible = views is not None
        self._downloads.offer(views.offer if views else None, to_repeat(snapshot))
        self._placing.offer(views.offer.result if views else None)
        fresh, self._views = views is not self._views, views
        if views and fresh:
            chosen = self._choice.value if self._choice.value in views.plots else VIEWS[0]
            self._choice.param.update(options=list(views.plots), value=chosen)
            self._show_positions()
        if views:
            self._table_for(views).fill(views.assignments.items)

    def _table_for(self, views: ResultViews) -> AssignmentTable:
        data = views.offer.result.data
        if self._table is None or data is not self._tabulated:
            self._table, self._tabulated = AssignmentTable(self._session, views.assignments), data
            self._table_place[:] = [self._table.widget]
        return self._table

    def _show_positions(self, _: object = None) -> None:
        if self._views:
            plot, caption = self._views.plots[self._choice.value]
            self._plot[:] = [pn.pane.HoloViews(plot, linked_axes=False, sizing_mode="stretch_both", margin=0)]
            self._positions.explain(caption)
