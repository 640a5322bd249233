"""The Results tab: the point estimate of a paused or finished run, to look through and take away."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui
from bokeh.models.widgets.tables import NumberFormatter

from dashboard.app.background import Background, DrawsKey
from dashboard.app.session import Session
from dashboard.components.theme import Card, markup, read_only_table, text
from dashboard.export.downloads import Downloads
from dashboard.plots.scene import Scene
from dashboard.plots.style import BACKGROUND_COLOURS, PALETTE
from dashboard.tabs.results.placing import Placing
from sampler.formats.findings import findings
from sampler.formats.layouts.annotations import most_telling_first
from sampler.formats.text.choices import counted
from sampler.result import Result
from sampler.runtime.snapshot import Snapshot

VIEWS = ("Heat map", "95% intervals", "Fit check")
CLONES = "Clones"
"""One more view, for read counts."""
PLAIN = {"type": "plaintext"}
FILTERS = {
    "id": {"type": "input", "func": "like", "placeholder": "has"},
    "cluster": {"type": "number", "func": "=", "placeholder": "equals"},
    "probability": {"type": "number", "func": "<=", "placeholder": "at most", "step": 0.05},
    "note": {"type": "input", "func": "like", "placeholder": "has"},
}
FORMATTERS = {
    "colour": {"type": "color"},
    "selected": {"type": "tickCross", "tickElement": "✓", "crossElement": False},
    "id": PLAIN,
    "note": {"type": "textarea"},  # Plain text too, but wrapped.
}
NUMBER_FORMATS = {"cluster": "0", "probability": "0.000"}
WIDTHS = {"colour": 8, "cluster": 88, "probability": 112, "selected": 40}
LEAST_WIDTHS = {"colour": 8, "id": 120, "note": 120}
ANNOTATION_WIDTH = 110


@dataclass(frozen=True, eq=False)
class ResultViews:
    """A result with its table, plots and summary, which are slow to make."""

    result: Result
    items: pd.DataFrame
    annotations: dict[str, str]  # the name of each column of `items` that is an annotation
    plots: dict[str, tuple[Any, str]]  # each with its caption
    summary: str

    @classmethod
    def of(cls, result: Result, scene: Scene) -> "ResultViews":
        from dashboard.plots import positions  # Importing HoloViews would delay every first paint.

        colours = [PALETTE[shade] for shade in scene.shades_of(result.estimate)]
        # A user's column may have any name, such as "colour", so the table knows it by its number.
        names = most_telling_first(result.assignments.columns[len(FILTERS) :].tolist())
        annotations = {f"annotation_{k}": name for k, name in enumerate(names)}
        items = result.assignments[[*FILTERS, *names]].set_axis([*FILTERS, *annotations], axis=1)
        by_item = pd.Series(result.estimate, result.data.ids).map(
            dict(enumerate(colours)) | BACKGROUND_COLOURS
        )
        items.insert(0, "colour", items["id"].map(by_item).fillna("transparent"))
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
        return cls(result, items, annotations, views, summary)


class ResultsTab(pn.viewable.Viewer):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.shown = False
        self._session = session
        self._background: Background[ResultViews] = Background()
        self._views: ResultViews | None = None
        self._highlighted: np.ndarray | None = None
        self._annotations: dict[str, str] = {}
        self._page = pn.Column(sizing_mode="stretch_both")

    def _build(self) -> None:
        self._summary, self._downloads = text(margin=(8, 8, 2, 8)), Downloads()
        # Tabulator's own selection is lost between remote pages, so a column carries it.
        self._table = read_only_table(
            pd.DataFrame(columns=["colour", *FILTERS, "selected"]),
            pagination="remote",
            page_size=50,
            layout="fit_columns",
            sortable={"colour": False, "selected": False},
            configuration={
                "columns": [{"field": field, "minWidth": width} for field, width in LEAST_WIDTHS.items()],
                "paginationButtonCount": 3,
            },
        )
        self._set_columns({})
        self._table.on_click(self._toggle_row)
        self._choice = pmui.RadioButtonGroup(options=list(VIEWS), size="small", width=370, margin=(6, 4))
        self._choice.param.watch(self._show_positions, "value")
        self._plot = pn.Column(sizing_mode="stretch_both", scroll=True, styles={"min-height": "0"})
        self._positions = Card("Clusters", self._choice, self._plot, saves=["positions"])
        self._placing = Placing(self._session)
        self._body = pn.Row(
            Card(
                "Assignments",
                self._table,
                caption="Each item's cluster, and the probability that it belongs there. "
                "Click a heading to sort, or a row to select it. Items selected in a plot come first.",
                share=1.3,
            ),
            self._positions,
            sizing_mode="stretch_both",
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
        self._summary.object = f'<div class="summary">{summary}</div>'
        self._body.visible = views is not None
        self._downloads.offer(views.result if views else None, self._session.source, snapshot.asked)
        self._placing.offer(views.result if views else None)
        fresh, self._views = views is not self._views, views
        if views and fresh:
            chosen = self._choice.value if self._choice.value in views.plots else VIEWS[0]
            self._choice.param.update(options=list(views.plots), value=chosen)
            self._show_positions()
            if views.annotations != self._annotations:
                self._set_columns(views.annotations)
        if views and (fresh or self._session.selected is not self._highlighted):
            self._fill_table(views.items)

    def _show_positions(self, _: object = None) -> None:
        if self._views:
            plot, caption = self._views.plots[self._choice.value]
            self._plot[:] = [pn.pane.HoloViews(plot, linked_axes=False, sizing_mode="stretch_both", margin=0)]
            self._positions.explain(caption)

    def _set_columns(self, annotations: dict[str, str]) -> None:
        """Tabulator takes a title for HTML, and so it does an entry that has no formatter."""
        self._annotations = annotations
        numbers = {
            name: NumberFormatter(format=digits, nan_format="–", null_format="–")
            for name, digits in NUMBER_FORMATS.items()
        }
        self._table.param.update(
            titles={"colour": " ", "selected": " "} | {k: markup("{}", v) for k, v in annotations.items()},
            formatters=FORMATTERS | numbers | dict.fromkeys(annotations, PLAIN),
            header_filters=FILTERS | dict.fromkeys(annotations, FILTERS["id"]),
            widths=WIDTHS | dict.fromkeys(annotations, ANNOTATION_WIDTH),
        )

    def _fill_table(self, items: pd.DataFrame) -> None:
        self._highlighted = selected = self._session.selected
        chosen = items["id"].isin([] if selected is None else self._session.source.data.ids[selected])
        self._table.value = (
            pd.concat([items[chosen], items[~chosen]]).assign(selected=chosen).reset_index(drop=True)
        )
        self._table.page = 1

    def _toggle_row(self, event: Any) -> None:
        """The row stays where it is, so that the next click finds its neighbour."""
        clicked = self._session.source.data.ids == self._table.value["id"].iloc[event.row]
        selected = clicked if self._session.selected is None else self._session.selected ^ clicked
        self._session.select(selected)
        self._highlighted = self._session.selected
        self._table.patch({"selected": [(event.row, bool(selected[clicked].any()))]})
