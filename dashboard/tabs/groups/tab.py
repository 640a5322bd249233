"""The Groups tab: labels that are known for the items, set against the clusters."""

import io
from functools import partial
from typing import NamedTuple

import pandas as pd
import panel as pn
import panel_material_ui as pmui

from dashboard.app.background import Background, DrawsKey
from dashboard.app.session import Session, Source
from dashboard.components.theme import Card, markup, read_only_table, text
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


class GroupComparison(NamedTuple):
    association: Association
    shades: list[int]

    @classmethod
    def of(cls, result: Result, scene: Scene, groups: pd.Series) -> "GroupComparison":
        association = associate(result.labels, groups.reindex(result.data.ids), result.settings.seed)
        return cls(association, scene.shades_of(result.estimate))


class GroupsTab(pn.viewable.Viewer):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.shown = session, False
        self._page = pn.Column(sizing_mode="stretch_both")
        self._labels: Labels | None = None
        self._source: Source | None = None  # the data that the labels were read for
        self._groups: pd.Series | None = None
        self._scene: Scene | None = None
        self._comparison: GroupComparison | None = None
        self._comparing: Background[GroupComparison] = Background()
        self._reading: Background[Labels] = Background()

    def __panel__(self) -> pn.Column:
        return self._page

    def _build(self) -> None:
        label, small = "Load labels", {"size": "small", "margin": (6, 4), "align": "center"}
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
            self._downloads.append(pmui.FileDownload(callback=content, filename=name, label=label, **small))
        self._shares = Shares()
        self._chart = Card(
            "Shares", pn.pane.Bokeh(self._shares.figure, sizing_mode="stretch_both"), share=1.3
        )
        self._table = read_only_table(
            layout="fit_data_fill",
            sortable=False,
            header_align="center",
            text_align="center",
            configuration={"columnDefaults": {"minWidth": 48}},
            formatters={"group": {"type": "plaintext"}},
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
        if self._source is not self._session.source:
            self._labels, self._menu.visible = None, False
        groups, comparison = self._session.groups, None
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
            summary = str(comparison.association) if comparison else self._comparing.progress("Comparing")
        notes = [] if groups is None else [f"{groups.count():,} of {len(groups):,} items have a label."]
        notes += self._labels.notes if self._labels else ()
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
        self._table.value = (
            counts.rename(columns=lambda k: str(k or "background")).rename_axis(columns=None).reset_index()
        )

    async def _receive(self, _: object) -> None:
        source = self._session.source
        if not self._input.value:
            return
        upload = Upload(self._input.filename, self._input.value)
        self._input.clear()
        try:
            labels = await self._reading.run(partial(read_labels, upload, source.data.roster.index))
        except InputError as error:
            self._session.problem = str(error)
            return
        if labels is not None and source is self._session.source:
            self._labels, self._source, self._session.problem = labels, source, ""
            names = list(labels.table)
            self._menu.param.update(options=names, value=names[0], visible=len(names) > 1)
            self._choose()

    def _choose(self, _: object = None) -> None:
        if self._labels and self._source and self._source is self._session.source:
            self._session.groups = self._labels.table[self._menu.value].reindex(self._source.data.ids)

    def _file(self, name: str) -> io.BytesIO:
        assert self._comparison and self._groups is not None, "the buttons are hidden until then"
        return io.BytesIO(texts({str(self._groups.name): self._comparison.association})[name].encode())
