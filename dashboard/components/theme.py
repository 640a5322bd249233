"""The look of the page: its files, its Material theme, and its pieces of static text."""

import html
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import panel as pn

ASSETS = Path(str(files("dpscope_assets")))
CSS = (ASSETS / "page.css").read_text(encoding="utf-8")
TABLE_CSS = (ASSETS / "table.css").read_text(encoding="utf-8")

_SHARED = {
    "typography": {"fontSize": 12.5, "button": {"textTransform": "none"}},
    "shape": {"borderRadius": 6},
}
THEME = {
    "light": {"palette": {"primary": {"main": "#1a68a8"}}, **_SHARED},
    "dark": {
        "palette": {"primary": {"main": "#6db8f2"}, "background": {"default": "#19212b", "paper": "#19212b"}},
        **_SHARED,
    },
}
PAGE_STYLE = {
    "& .MuiAppBar-root": {"background": "#16324f", "color": "#fff", "boxShadow": "none"},
    "& .main": {"backgroundImage": "linear-gradient(#6f86a31a, #6f86a31a)"},
    "& .main-content": {"height": "100%", "minHeight": 0},
}
SURFACE = {
    "border": "1px solid #7f8b9948",
    "border-radius": "10px",
    "background": "var(--panel-surface-color)",
}
WRAPS = {"flex-wrap": "wrap", "min-width": "0"}
"""A row with this style goes on in a second line where the window is narrow."""
WRAPPED = {"type": "textarea"}
"""A table's formatter for plain text, which goes on in a second line instead of being cut."""
HEADER = '<h2>{0}</h2><small title="{1}"><span>{1}</span></small>'
"""A card's title and caption. Hovering gives the whole of a caption that is cut short."""
SAVE = (
    '<button class="save" data-saves="{}" data-keyed="{}" title="Save as an image">'
    '<svg viewBox="0 0 16 16"><path d="M8 2v8M4.5 7 8 10.5 11.5 7M3 13.5h10"/></svg></button>'
)


def at_least_high(pixels: int) -> dict[str, str]:
    """Styles that make a short window scroll. Panel would add up hidden parts' `min_height`."""
    return {"min-height": f"{pixels}px"}


def at_most_wide(pixels: int) -> dict[str, Any]:
    """The layout of a widget that gives way in a narrow card."""
    return {"sizing_mode": "stretch_width", "max_width": pixels, "styles": {"min-width": "0"}}


def markup(template: str, *texts: object) -> str:
    """Fill a trusted template with escaped texts. All users' text that reaches HTML passes through here."""
    return template.format(*(html.escape(str(text)) for text in texts))


def text(template: str = "", *texts: object, **layout: Any) -> pn.pane.HTML:
    layout = {"margin": 0, "sizing_mode": "stretch_width", **layout}
    return pn.pane.HTML(markup(template, *texts), stylesheets=[CSS], disable_math=True, **layout)


def heading(title: str) -> pn.pane.HTML:
    return text("<h3>{}</h3>", title, margin=(12, 0, 4, 0))


def read_only_table(*value: Any, css: Sequence[str] = (), **options: Any) -> pn.widgets.Tabulator:
    return pn.widgets.Tabulator(
        *value,
        disabled=True,
        selectable=False,
        show_index=False,
        stylesheets=[TABLE_CSS, *css],
        theme="simple",
        sizing_mode="stretch_both",
        **options,
    )


def width_for(entries: Iterable[object], least: int, most: int) -> int:
    """The pixels that a table's column needs for its longest entry, within these limits."""
    letters = max((len(str(entry)) for entry in entries), default=0)
    return min(max(8 * letters + 14, least), most)


def table_stylesheets() -> pn.widgets.Tabulator:
    """An empty, hidden table, which puts the tables' stylesheets in the page from the start.

    The Material theme restyles a table as it arrives, and the browser reports the table's stylesheets back.
    It sends a copy of any that came in the same message, and Bokeh warns "reference already known".
    Panel shares one model for each stylesheet, so those that came earlier are only referred to.
    """
    return read_only_table(visible=False)


class Card(pn.Column):
    """A titled box that takes `share` parts of its row, with a caption that says how to read it.

    `saves` names the Bokeh plots in it that a button in its corner saves as one image.
    """

    def __init__(
        self, title: str, *content: Any, caption: str = "", share: float = 1, saves: Sequence[str] = ()
    ) -> None:
        self._title, self._header = title, text(margin=(0, 4))
        self._save = markup(SAVE, " ".join(saves), "yes" if len(saves) == 1 else "") if saves else ""
        self.explain(caption)
        styles = {"flex": f"{share} 1 0", "min-width": "0", "min-height": "0", "padding": "10px 8px 4px"}
        super().__init__(
            self._header, *content, margin=4, sizing_mode="stretch_both", styles=styles | SURFACE
        )

    def explain(self, caption: str, title: str = "") -> None:
        """The title stays as it is unless one is given."""
        self._title = title or self._title
        self._header.object = self._save + markup(HEADER, self._title, caption)
