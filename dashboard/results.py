"""The Results tab: the point estimate of a paused or finished run, to look through and take away."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui

from dashboard.background import Background
from dashboard.plots.style import PALETTE, shades
from dashboard.scene import Scene
from dashboard.session import Session
from dashboard.theme import TABLE_CSS, Card, markup, text
from sampler.formats.results import archive, to_tsv
from sampler.result import Result
from sampler.snapshot import Snapshot

VIEWS = ("Heat map", "95% intervals")
CAPTION = "Each cluster's posterior mean in each sample. Hover for the figures."
NESTING = "Clones nest, so a sample's fractions need not sum to 1."
PLAIN = {"type": "plaintext"}
FILTERS = {
    "id": {"type": "input", "func": "like", "placeholder": "contains"},
    "cluster": {"type": "number", "func": "=", "placeholder": "equals"},
    "probability": {"type": "number", "func": "<=", "placeholder": "at most", "step": 0.05},
    "note": {"type": "input", "func": "like", "placeholder": "contains"},
}


@dataclass(frozen=True, eq=False)
class Report:
    """A result, and all that is slow to make from it."""

    result: Result
    items: pd.DataFrame
    views: dict[str, Any]
    summary: str

    @classmethod
    def of(cls, snapshot: Snapshot, scene: Scene) -> "Report":
        from dashboard.plots import positions  # Importing HoloViews would delay every first paint.

        result = Result(snapshot)
        first = np.unique(result.labels, return_index=True)[1]
        colours = [PALETTE[shade] for shade in shades(scene.tracker.colours_of(result.labels)[first])]
        items = result.assignments.copy()
        items.insert(0, "colour", items["cluster"].map(dict(enumerate(colours, 1))).fillna("transparent"))
        table = positions.long_table(result.clusters, list(scene.data.samples), colours)
        quantity = "VAF" if scene.counts else "Mean"
        summary = markup(
            "<b>{} cluster{}</b> of {} items. P(K = 1) = {}. Verdict: <b>{}</b>. {}",
            len(colours),
            "s" * (len(colours) > 1),
            f"{len(result.labels):,}",
            f"{result.diagnostics.p_one_cluster:.2f}",
            result.diagnostics.verdict,
            result.diagnostics.advice,
        )
        views = positions.heat_map(table), positions.intervals(table, quantity)
        return cls(result, items, dict(zip(VIEWS, views, strict=True)), summary)


class ResultsTab(pn.viewable.Viewer):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.shown = False
        self._session = session
        self._reports = Background(lambda snapshot: Report.of(snapshot, self._scene))
        self._report: Report | None = None
        self._highlighted: np.ndarray | None = None

        self._summary = text(margin=(6, 8), align="center")
        self._downloads = pn.Row(
            self._download("assignments.tsv", "Assignments", self._table_file),
            self._download("clusters.tsv", "Clusters", self._table_file),
            self._download("dpscope-results.zip", "Everything", lambda result, _: archive(result)),
            visible=False,
        )
        self._table = pn.widgets.Tabulator(
            pd.DataFrame(columns=["colour", *FILTERS, "selected"]),
            disabled=True,
            # Tabulator's own selection is lost between remote pages, so a column carries it.
            selectable=False,
            show_index=False,
            pagination="remote",
            page_size=50,
            layout="fit_columns",
            header_filters=FILTERS,
            formatters={
                "colour": {"type": "color"},
                "selected": {"type": "tickCross", "tickElement": "✓", "crossElement": False},
                "id": PLAIN,
                "note": PLAIN,
                "cluster": {"type": "money", "precision": 0},
                "probability": {"type": "money", "precision": 3},
            },
            titles={"colour": " ", "selected": " "},
            sortable={"colour": False, "selected": False},
            widths={"colour": 8, "cluster": 88, "probability": 112, "selected": 40},
            configuration={
                "columns": [{"field": "colour", "minWidth": 8}],
                "paginationButtonCount": 3,
            },
            stylesheets=[TABLE_CSS],
            theme="simple",
            sizing_mode="stretch_both",
        )
        self._table.on_click(self._toggle_row)
        self._choice = pmui.RadioButtonGroup(
            options=list(VIEWS), size="small", width=220, margin=(0, 4, 6, 4)
        )
        self._choice.param.watch(self._show_positions, "value")
        self._plot = pn.Column(sizing_mode="stretch_both")
        self._positions = Card("Cluster positions", self._choice, self._plot)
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

    def __panel__(self) -> pn.Column:
        top = pn.Row(self._summary, self._downloads, sizing_mode="stretch_width")
        return pn.Column(top, self._body, sizing_mode="stretch_both")

    def follow(self, snapshot: Snapshot, scene: Scene) -> None:
        """Show the result of these draws, or say why there is none."""
        if not self.shown:
            return
        self._scene, report = scene, None
        if snapshot.status in ("compiling", "running"):
            summary = "Sampling. The results appear here when the run finishes, or when you pause it."
        elif not snapshot.kept_trace().size:
            summary = "There are no draws under these settings yet. Press Run or Step."
        else:
            report = self._reports.current(snapshot)
            summary = report.summary if report else "Summarising the draws…"
        self._summary.object = f'<div class="summary">{summary}</div>'
        self._body.visible = self._downloads.visible = report is not None
        fresh, self._report = report is not self._report, report
        if report and fresh:
            self._show_positions()
        if report and (fresh or self._session.selected is not self._highlighted):
            self._fill_table(report.items)

    def _show_positions(self, _: object = None) -> None:
        if self._report:
            plot = self._report.views[self._choice.value]
            self._plot[:] = [pn.pane.HoloViews(plot, linked_axes=False, sizing_mode="stretch_both", margin=0)]
            self._positions.explain(f"{CAPTION} {NESTING}" if self._scene.counts else CAPTION)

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

    def _download(self, name: str, label: str, write: Callable[[Result, str], bytes]) -> pmui.FileDownload:
        def content() -> io.BytesIO:
            assert self._report is not None, "the buttons are hidden until there is a result"
            return io.BytesIO(write(self._report.result, name))

        return pmui.FileDownload(callback=content, filename=name, label=label, size="small", margin=(6, 4))

    @staticmethod
    def _table_file(result: Result, name: str) -> bytes:
        return to_tsv(getattr(result, name.removesuffix(".tsv"))).encode()
