"""What Panel lacks: a number box with a log slider, the status line, and access to the browser's window."""

from typing import ClassVar

import param
from panel.custom import JSComponent
from panel.widgets import WidgetBase

from dashboard.components.private_hooks import never_busy
from dashboard.components.theme import ASSETS, CSS


class SliderBox(JSComponent, WidgetBase):
    """A number box beside a slider. An empty box is None, which stands for the default."""

    value = param.Number(default=None)
    hint = param.String()
    span = param.Range(default=None, doc="The ends of the slider, if there is one. The box can go beyond.")
    log = param.Boolean()
    integer = param.Boolean()
    disabled = param.Boolean()
    placeholder = param.String(default="auto", doc="What an empty box says.")
    can_unset = param.Boolean(doc="Show a button that empties the box.")

    _esm = (ASSETS / "slider_box.js").read_text(encoding="utf-8")
    _stylesheets: ClassVar = [CSS]


@never_busy("fields", "painted")
class StatusLine(JSComponent):
    """Progress and verdict. It also tells the server which frame the browser has painted."""

    fields = param.Dict(default={}, doc="Its `frame` is the number to echo.")
    painted = param.Integer()

    _esm = (ASSETS / "status.js").read_text(encoding="utf-8")
    _stylesheets: ClassVar = [CSS]


@never_busy("brought")
class Connection(JSComponent):
    """Holds the run's token, says when the server has gone, and warns before work would be lost."""

    brought = param.String(default=None, doc="The token that the tab came with, or an empty text.")
    token = param.String(doc="The token for the tab to hold.")
    beats = param.Integer(doc="Counts up while the server is alive.")
    too_large = param.Boolean(doc="The run could not wait for the tab to come back.")

    _esm = (ASSETS / "connection.js").read_text(encoding="utf-8")
    _stylesheets: ClassVar = [(ASSETS / "connection.css").read_text(encoding="utf-8")]


class BrowserWindow(JSComponent):
    """An invisible component that updates the address, scales the type, and saves files and images."""

    query = param.String(default=None)
    dark = param.Boolean(doc="The theme, which the address names too.")
    type_scale = param.Number(default=1)
    key = param.List(doc="The labels' key, to go under a saved plot of items.")

    _esm = (ASSETS / "window.js").read_text(encoding="utf-8")

    def save_file(self, name: str, content: bytes) -> None:
        """The two go in one message. Panel's own download button sends them apart, and in either order."""
        self._send_msg({"name": name, "content": content})
