import panel as pn

from dashboard.scene import Scene
from dashboard.session import Session
from sampler.snapshot import Snapshot


class GroupsTab(pn.viewable.Viewer):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.shown = session, False

    def __panel__(self) -> pn.Column:
        return pn.Column()

    def follow(self, snapshot: Snapshot, scene: Scene) -> None:
        pass
