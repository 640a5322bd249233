"""What Panel lacks: a number box with a log slider, the status line, the window, and a forgiving menu."""

from typing import Any, ClassVar

import panel_material_ui as pmui
import param
from panel.custom import JSComponent

from dashboard.components.theme import ASSETS, CSS


class Dial(JSComponent):
    """A number box beside a slider. An empty box is None, which stands for the default."""

    value = param.Number(default=None)
    label = param.String()
    hint = param.String()
    span = param.Range(default=None, doc="The ends of the slider, if there is one. The box can go beyond.")
    log = param.Boolean()
    integer = param.Boolean()
    disabled = param.Boolean()

    _esm = (ASSETS / "dial.js").read_text(encoding="utf-8")
    _stylesheets: ClassVar = [CSS]


class StatusLine(JSComponent):
    """Progress and verdict. It also tells the server which frame the browser has painted."""

    fields = param.Dict(default={}, doc="Its `frame` is the number to echo.")
    painted = param.Integer()

    _esm = (ASSETS / "status.js").read_text(encoding="utf-8")
    _stylesheets: ClassVar = [CSS]
    _busy__ignore: ClassVar = ["fields", "painted"]


class Window(JSComponent):
    """Nothing to see. It keeps the address, sets the scale of the type, and saves cards as images."""

    query = param.String(default=None)
    type_scale = param.Number(default=1)
    key = param.List(doc="The labels' key, to go under a saved plot of items.")

    _esm = (ASSETS / "window.js").read_text(encoding="utf-8")


def changing_menu(**options: Any) -> pmui.Select:
    """A menu whose options follow the data. The browser may still report an old one, which is ignored."""
    menu = pmui.Select(**options)
    receive = menu._process_property_change

    def receive_current(properties: dict[str, Any]) -> dict[str, Any]:
        try:
            return receive(properties)
        except ValueError:
            return {}

    menu._process_property_change = receive_current  # type: ignore[method-assign, assignment]
    return menu
