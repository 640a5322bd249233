"""The Groups tab: labels that are known for the items, set against the clusters."""

from functools import partial
from typing import Any, NamedTuple

import pandas as pd
import panel as pn
import panel_material_ui as pmui

from dashboard.app.background import Background, DrawsKey
from dashboard.app.download import download_button
from dashboard.app.session import Session
from dashboard.components.theme import WRAPPED, Card, markup, read_only_table, text, width_for
from dashboard.plots.scene import Scene
from dashboard.plots.shares import MOST_GROUPS, Shares
from sampler.errors import InputError
from sampler.formats.layouts.labels import Labels, read_labels
from sampler.formats.text.source import Upload
from sampler.formats.write.associations import FILE_NAMES, texts
from sampler.posterior.groups import Association, associate
from sampler.result import Result
from sampler.runtime.snapshot import Snapshot

INVITATION = (
    "Do the clusters follow something that you know, such as disease, gene or site? "
    "Load a table with a header, a column of the items' names, and one or more columns of labels."
)
CAPTION = "Each bar is a group, with its size in brackets, divided among the numbered clusters."
TRUTH_INSTEAD = "Truth is on, and stands in for your labels. Switch it off under Teach, on the Live tab."
NARROW_HEADINGS = ".tabulator-col-content, .tabulator-col-title { padding-inline: 0 !important; }"
COUNT_WIDTHS = (30, 100)
NAME_WIDTHS = (64, 150)
"""The least and the most pixels for the groups' names. A longer one wraps, to leave room for the counts."""


class GroupComparison(NamedTuple):
    name: str  # of the labels
    association: Association
    shades: list[int]

    @classmethod
    def of(cls, result: Result, scene: Scene, groups: pd.Series) -> GroupComparison:
        association = associate(result.labels, groups.reindex(result.data.ids), result.settings.seed)
        return cls(str(groups.name), association, scene.shades_of(result.estimate))

    def __str__(self) -> str:
        return f"Clusters against {self.name}. {self.association}"


class GroupsTab(pn.viewable.Viewer):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.shown = session, False
        self._page = pn.Column(sizing_mode="stretch_both")
        self._labels: Labels | None = None
        self._run: object = None  # the run that the labels were read for, which an edit of its points keeps
        self._groups: pd.Series | None = None
        self._scene: Scene | None = None
        self._comparison: GroupComparison | None = None
        self._comparing: Background[GroupComparison] = Background()
        self._reading: Background[Labels] = Background()

    def __panel__(self) -> pn.Column:
        return self._page

    def _build(self) -> None:
        label = "Load labels"
        small: dict[str, Any] = {"size": "small", "margin": (6, 4), "align": "center"}
        self._input = pmui.FileInput(
            label=label, uploaded_label=label, variant="outlined", width=150, css_classes=["labels"], **small
        )
        self._input.param.watch(self._receive, "value")
        self._menu = pmui.Select(label="Label", width=170, visible=False, **small)
        self._menu.param.watch(self._choose, "value")
        self._summary = text(margin=(6, 8), align="center")
        self._downloads = pn.Row(align="center")
        for name, label in zip(FILE_NAMES, ("Shares", "Test"), strict=True):
            content = partial(self._file, name)
            self._downloads.append(download_button(self._session, label, name, content, **small))
        self._shares = Shares()
        self._chart = Card("Shares", pn.pane.Bokeh(self._shares.figure, sizing_mode="stretch_both"))
        self._table = read_only_table(
            layout="fit_data_fill",
            sortable=False,
            header_align="center",
            text_align="center",
            configuration={"columnDefaults": {"minWidth": COUNT_WIDTHS[0]}},
            formatters={"group": WRAPPED},
            css=[NARROW_HEADINGS],
        )
        counts = Card(
            "Counts", self._table, caption="Labelled items by group, with a column for each cluster."
        )
        self._body = pn.Row(self._chart, counts, sizing_mode="stretch_both")
        top = pn.Row(self._input, self._menu, self._summary, self._downloads, sizing_mode="stretch_width")
        self._page[:] = [top, self._body]

    def follow(self, snapshot: Snapshot, scene: Scene) -> None:
        if not self.shown:
            return
        if not self._page:
            self._build()
        if self._run is not self._session.run:
            self._labels = None
        groups, comparison = self._session.groups, None
        is_truth = groups is not None and groups is self._session.source.truth
        self._menu.visible = self._labels is not None and len(self._labels.table.columns) > 1 and not is_truth
        if groups is not self._groups or scene is not self._scene:
            self._groups, self._scene = groups, scene
            self._comparing.forget()
        if groups is None:
            summary = INVITATION
        elif snapshot.working:
            summary = "Sampling. The comparison appears here when the run finishes, or when you pause it."
        elif not snapshot.kept_trace().size:
            summary = "There is nothing to compare yet. Press Run or Step."
        else:
            compare = partial(GroupComparison.of, self._session.result(snapshot), scene, groups)
            comparison = self._comparing.poll(DrawsKey.of(snapshot), compare)
            summary = str(comparison or self._comparing.progress("Comparing"))
        notes = [] if groups is None else [f"{groups.count():,} of {len(groups):,} items have a label."]
        if self._labels:
            notes += [TRUTH_INSTEAD] if is_truth else self._labels.notes
        self._summary.object = markup(
            '<div class="summary">{}</div><small>{}</small>', summary, " ".join(notes)
        )
        self._body.visible = self._downloads.visible = comparison is not None
        if comparison and comparison is not self._comparison:
            self._comparison = comparison
            self._draw(comparison)

    def _draw(self, comparison: GroupComparison) -> None:
        counts = comparison.association.counts
        self._shares.draw(counts, comparison.shades)
        limit = f" The largest {MOST_GROUPS} are shown." if len(counts) > MOST_GROUPS else ""
        self._chart.explain(CAPTION + limit)
        table = counts.rename(columns=lambda k: str(k or "background")).rename_axis(columns=None)
        widths = {name: width_for([name, *column], *COUNT_WIDTHS) for name, column in table.items()}
        widths["group"] = width_for(counts.index, *NAME_WIDTHS)
        self._table.param.update(value=table.reset_index(), widths=widths)

    async def _receive(self, _: object) -> None:
        source, run = self._session.source, self._session.run
        if not self._input.value:
            return
        upload = Upload(self._input.filename, self._input.value)
        self._input.clear()
        try:
            labels = await self._reading.run(partial(read_labels, upload, source.data.roster.index))
        except InputError as error:
            self._session.problem = str(error)
            return
        if labels is not None and run is self._session.run:
            self._labels, self._run, self._session.problem = labels, run, ""
            names = list(labels.table)
            self._menu.param.update(options=names, value=names[0])
            self._choose()

    def _choose(self, _: object = None) -> None:
        session = self._session
        if self._labels and self._run is session.run:
            session.groups = self._labels.table[self._menu.value].reindex(session.source.data.ids)

    def _file(self, name: str) -> str:
        assert self._comparison, "the buttons are hidden until then"
        return texts({self._comparison.name: self._comparison.association})[name]
