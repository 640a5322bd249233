"""The cards of the Tree tab: the tree and its alternatives, and one other figure beside them."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import holoviews as hv
import numpy as np
import panel as pn
import panel_material_ui as pmui

from dashboard.app.background import Background
from dashboard.app.download import download_button
from dashboard.app.session import Session
from dashboard.components.theme import Card, at_least_high, at_most_wide, text
from dashboard.figures.catalogue import FIGURES
from dashboard.figures.pen import PAGE
from dashboard.figures.subject import Subject
from dashboard.figures.tree import WIDTH, rows, tree
from dashboard.tabs.tree.following import MOST_TREES, faded, other_trees
from dashboard.tabs.tree.pane import FigurePane
from sampler.formats.results import zip_of
from sampler.formats.write import trees

TREE_CAPTION = (
    "A branch is as long as its mutations are many, and paler where its probability P is lower. "
    "Click a clone to select its mutations."
)
CAPTIONS = {
    "composition": "Each clone's own share of each sample, on the best tree. Hover for the 95% interval.",
    "fish": "Each clone lies inside its parent. Only the vertical lines are observed, and are evenly spaced.",
    "trajectories": "The share of the cells that carry each clone's mutations, with its 95% interval.",
    "pairs": "The mutations in every pair of samples, by cluster.",
    "similarity": "How often two mutations share a cluster.",
}
UNSUITED = {
    "fish": "A fish plot needs two or more times. Choose the samples above, earliest first.",
    "pairs": "There is only one sample.",
    "similarity": "There is only one mutation.",
}
NARROWEST, WIDTH_STEP = 200, 40
"""Pixels. The tree is laid out again only when its width has changed by a step."""
SCROLLS = {"overflow": "hidden auto", "min-height": "0", "flex": "1 1 0"}


class Drawing(NamedTuple):
    subject: Subject
    rank: int  # of the tree that is drawn, among the alternatives
    tree: hv.Overlay
    name: str
    beside: hv.Overlay | None

    @classmethod
    def of(cls, subject: Subject, selected: np.ndarray | None, rank: int, name: str, width: int) -> Drawing:
        assert subject.tree
        shown, figure = faded(subject, selected), FIGURES[name]
        rank = rank if rank < len(subject.tree.alternatives) else 0
        beside = figure.draw(shown, PAGE) if figure.suits(shown) else None
        return cls(subject, rank, tree(shown, PAGE, rank, width), name, beside)

    @property
    def rows(self) -> list[int]:
        assert self.subject.tree
        return rows(self.subject.tree.alternatives[self.rank].parents)


class TreeView(pn.viewable.Viewer):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.background: Background[Drawing] = Background()
        self._session = session
        self._drawing: Drawing | None = None
        self._samples: list[str] = []
        self._rank = pmui.RadioButtonGroup(
            options={"Best": 0}, value=0, size="small", margin=4, **at_most_wide(340)
        )
        self._name = pmui.RadioButtonGroup(
            options={name.capitalize(): name for name in CAPTIONS},
            value="composition",
            size="small",
            margin=4,
        )
        self._time_order = pmui.MultiChoice(
            label="Samples in time order", sizing_mode="stretch_width", margin=(8, 4, 2, 4)
        )
        self._others = text(margin=(0, 4, 4, 4))
        left, right = (pn.Column(sizing_mode="stretch_both", styles=SCROLLS) for _ in range(2))
        self._tree, self._beside = FigurePane(left, self._select), FigurePane(right)
        self._card = Card("Composition", self._name, self._time_order, right)
        self._cards = pn.Row(
            Card("Clone tree", left, self._rank, self._others, caption=TREE_CAPTION),
            self._card,
            sizing_mode="stretch_both",
            styles=at_least_high(380),
        )
        self._buttons = [download_button(session, "Tree tables", "dpscope-tree.zip", self._tables)] + [
            download_button(
                session, f"Figures as {kind.upper()}", f"dpscope-{kind}.zip", partial(self._figures, kind)
            )
            for kind in ("svg", "pdf", "png")
        ]

    def __panel__(self) -> pn.Column:
        return pn.Column(pn.Row(*self._buttons), self._cards, sizing_mode="stretch_both")

    def follow(self, subject: Subject) -> bool:
        """False until there is a drawing of these data."""
        if subject.samples != self._samples:
            self._samples = subject.samples
            self._time_order.param.update(value=[], options=self._samples)
        selected, order = self._session.selected, tuple(self._time_order.value or ())
        width = min(max(self._tree.width or WIDTH, NARROWEST), WIDTH) // WIDTH_STEP * WIDTH_STEP
        choices = self._rank.value or 0, self._name.value, width
        key = subject, None if selected is None else selected.tobytes(), order, choices
        drawing = self.background.poll(
            key,
            partial(Drawing.of, replace(subject, time_order=order), selected, *choices),
            accept=lambda old, new: old[0].scene is new[0].scene,
        )
        if drawing and drawing is not self._drawing:
            self._drawing = drawing
            self._draw(drawing)
        return drawing is not None

    @property
    def subject(self) -> Subject:
        """What is on show."""
        assert self._drawing
        return self._drawing.subject

    def _draw(self, drawing: Drawing) -> None:
        subject, name = drawing.subject, drawing.name
        assert subject.tree
        self._tree.show("tree", drawing.tree, len(drawing.rows))
        if drawing.beside is None:
            self._beside.clear(text('<div class="summary">{}</div>', UNSUITED[name], margin=8))
        else:
            count = {"composition": len(subject.samples), "trajectories": len(subject.colours) + 10}
            self._beside.show(f"tree-{name}", drawing.beside, int(count.get(name, 0)))
        self._card.explain(CAPTIONS[name], name.capitalize())
        self._time_order.visible = name in ("fish", "trajectories")
        ranks = range(1, min(len(subject.tree.alternatives), MOST_TREES))
        self._rank.options = {"Best": 0} | {f"Tree {rank + 1}": rank for rank in ranks}
        self._rank.visible = bool(ranks)
        self._others.object = f'<div class="account">{other_trees(subject.tree)}</div>'
        for button in self._buttons:
            button.disabled = subject.result is None

    def _select(self, y: float) -> None:
        """A click on a clone's row selects its mutations, and a second click clears them."""
        assert self._drawing
        clone = dict(enumerate(self._drawing.rows)).get(round(-y), 0)
        members = self.subject.labels.astype(int) == clone - 1
        if self.subject.snapshot.data is self._session.source.data:
            self._session.select(None if np.array_equal(members, self._session.selected) else members)

    def _tables(self) -> bytes:
        assert self.subject.tree
        return zip_of(trees.texts(self.subject.tree))

    def _figures(self, kind: str) -> bytes:
        from dashboard.figures.files import figure_files  # Matplotlib is slow to import.

        return zip_of(figure_files(self.subject, [kind]))
