"""The Tree tab: the clone tree of the chains as they run."""

from functools import partial
from typing import TYPE_CHECKING

import panel as pn

from dashboard.app.background import Background, DrawsKey
from dashboard.app.session import Session
from dashboard.components.theme import markup, text
from dashboard.figures.subject import Subject
from dashboard.plots.scene import Scene
from dashboard.tabs.tree.following import subject_of, verdict
from sampler.runtime.snapshot import Snapshot

if TYPE_CHECKING:
    from dashboard.tabs.tree.view import TreeView

INTERVAL_SECONDS = 0.35
"""The least time between two trees, which leaves the cores mostly to the chains."""


class TreeTab(pn.viewable.Viewer):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.shown = False
        self._session = session
        self._background: Background[Subject] = Background()
        self._view: TreeView | None = None
        self._summary = text(margin=(8, 8, 2, 8), min_height=38)
        self._body = pn.Column(sizing_mode="stretch_both", visible=False)

    def __panel__(self) -> pn.Column:
        return pn.Column(self._summary, self._body, sizing_mode="stretch_both")

    def follow(self, snapshot: Snapshot, scene: Scene) -> None:
        if not self.shown:
            # A tree from before the tab was left could be far behind the chains.
            self._background.forget()
            return
        summary, self._body.visible = self._update(snapshot, scene)
        self._summary.object = f'<div class="summary">{summary}</div>'

    def _update(self, snapshot: Snapshot, scene: Scene) -> tuple[str, bool]:
        """What to say, and whether there is a tree to show."""
        if not scene.counts:
            return "A clone tree needs read counts, and these data are measurements.", False
        if not len(snapshot.kept(1)[0]):
            return "There are no draws under these settings yet. Press Run or Step.", False
        result = None if snapshot.working else self._session.result(snapshot)
        subject = self._background.poll(
            (scene, DrawsKey.of(snapshot), snapshot.working),
            partial(subject_of, snapshot, scene, result),
            INTERVAL_SECONDS,
            accept=lambda old, new: old[0] is new[0] and old[1].precedes(new[1]),
        )
        if subject is None or self._background.failure:
            return markup("{}", self._background.progress("Inferring the tree")), False
        if self._view is None:
            from dashboard.tabs.tree.view import (
                TreeView,
            )  # Importing HoloViews would delay every first paint.

            self._view = TreeView(self._session)
            self._body.append(self._view)
        if not self._view.follow(subject) or self._view.background.failure:
            return markup("{}", self._view.background.progress("Drawing the tree")), False
        return verdict(self._view.subject), True
