import panel as pn

from dashboard.session import Session


class ExpressionBox(pn.viewable.Viewer):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.shown = session, False

    def __panel__(self) -> pn.Column:
        return pn.Column()
