"""Every use of a private part of Panel, Bokeh or panel-material-ui.

An upgrade may remove any of them without notice, so tests/dashboard/test_private_hooks.py exercises each.
"""

from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui
from bokeh.document import Document
from panel.io.resources import get_dist_path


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


def prompt_text_input(**options: Any) -> pmui.TextInput:
    """A text box whose `value_input` skips Panel's short delay, which a click on a button could overtake."""
    widget = pmui.TextInput(**options)
    widget._priority_changes = ["value_input"]  # type: ignore[misc]
    return widget


def never_busy[Component: type[pn.reactive.Reactive]](*names: str) -> Callable[[Component], Component]:
    """Keep changes of these parameters from setting the busy flag, which renders the whole page again."""

    def decorate(component: Component) -> Component:
        component._busy__ignore = list(names)
        return component

    return decorate


def keep_stylesheets_local(document: Document) -> None:
    """Say where Panel's stylesheets are, which Panel itself does only when it writes a page's HTML.

    If a slow browser connects after its session has expired, Bokeh builds another with no HTML. That one
    would fetch its stylesheets from the internet.
    """
    document.template_variables.setdefault("dist_url", get_dist_path())
