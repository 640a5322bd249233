"""The Tune tab: four views, each built when it is first shown."""

import panel as pn
import panel_material_ui as pmui

from dashboard.app.background import Background
from dashboard.app.session import Session
from dashboard.components.theme import at_most_wide
from dashboard.plots.scene import Scene
from dashboard.tabs.tune.compare import CompareView
from dashboard.tabs.tune.learning import LearningView
from dashboard.tabs.tune.parts import View
from dashboard.tabs.tune.prior import PriorView
from dashboard.tabs.tune.sensitivity import SensitivityView
from sampler.data import Data
from sampler.runtime.snapshot import Snapshot
from sampler.tuning.comparison import Outcome

VIEWS: dict[str, type[View]] = {
    "See the prior": PriorView,
    "Learn from the data": LearningView,
    "Compare two results": CompareView,
    "Map the sensitivity": SensitivityView,
}


class TuneTab(pn.viewable.Viewer):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.shown = session, False
        self._outcomes: Background[Outcome] = Background()
        self._data: Data | None = None
        self._views: dict[str, View] = {}
        self._layout = pn.Column(sizing_mode="stretch_both")
        pn.state.on_session_destroyed(lambda _: self._forget())

    def __panel__(self) -> pn.Column:
        return self._layout

    def follow(self, snapshot: Snapshot, scene: Scene) -> None:
        # A pin or a map outlives a change of likelihood, since comparing two is one of its uses.
        if snapshot.data is not self._data:
            self._data = snapshot.data
            self._forget()
        if not self.shown:
            return
        if not self._views:
            self._choice = pmui.RadioButtonGroup(
                options=list(VIEWS), size="small", margin=(6, 4), **at_most_wide(640)
            )
            self._layout.append(self._choice)
        chosen = self._choice.value
        if chosen not in self._views:
            self._views[chosen] = VIEWS[chosen](self._session, self._outcomes)
            self._layout.append(self._views[chosen].layout)
        for name, view in self._views.items():
            view.layout.visible = name == chosen
        self._views[chosen].follow(snapshot, scene)

    def _forget(self) -> None:
        for view in self._views.values():
            view.forget()
