"""What the plots share: one palette, one kind of figure, and ways to change them cheaply."""

from typing import Any

import numpy as np
from bokeh.models import (
    BasicTicker,
    BoxSelectTool,
    ColumnDataSource,
    CustomJSHover,
    LinearColorMapper,
    PlainText,
    Range1d,
)
from bokeh.plotting import figure

from sampler.models.backgrounds import FIRST_BACKGROUND, Background

PALETTE = [
    *("#2f8fdd", "#f28e2b", "#2fb380", "#e5535f", "#9a6fdc", "#d4b520", "#22bfd0", "#ea7cc0", "#a9744f"),
    *("#8bbf3d", "#5563d6", "#c23a8c", "#168080", "#ffab8a", "#8fb4f0", "#b8460e", "#7fd8b0", "#c9a6ec"),
    *("#6b7a1c", "#e8c99a", "#7a3f9e", "#55677d", "#f5a3b5", "#9c2f3f", "#c8dd6a", "#9adfee", "#d24fe0"),
]
FADED = len(PALETTE)
"""The shade of an item outside the selection."""
LABEL_COLOURS = [
    "#b5179e",
    "#0a9396",
    "#ca6702",
    "#4361ee",
    "#6a994e",
    "#d00000",
    "#b08968",
    "#9d8df1",
    "#48bfe3",
    "#e9b000",
    "#f15bb5",
    "#52d681",
    "#8a94a0",
]
"""The colours of known labels, which differ from the clusters'. The last is for all other labels."""
BACKGROUND_COLOURS = {
    Background.TAIL: "#9b9b9b",
    Background.GERMLINE: "#626262",
    Background.NOISE: "#c6c6c6",
    Background.OUTLIER: "#858585",
}
"""Items that belong to no cluster are grey."""
SHADES = [*PALETTE, "#8a94a040", *LABEL_COLOURS, *BACKGROUND_COLOURS.values()]
"""Every colour that an item can have. A "shade" is an index into this list, sent as one byte."""
FIRST_BACKGROUND_SHADE = len(SHADES) - len(BACKGROUND_COLOURS)
GREY = FIRST_BACKGROUND_SHADE - 1

# These read on both the light and the dark background.
INK = "#7f8b99"
ACCENT = "#3b86c8"

CLEAR = ":host(.bk-inner) { background: none !important; }"
"""A toolbar's own white would hide the items, and glare in the dark theme."""

Window = tuple[tuple[float, float], tuple[float, float]]


def shades(colours: np.ndarray, selected: np.ndarray | None = None) -> np.ndarray:
    """Indices into SHADES for stable cluster ids and backgrounds' labels."""
    greys = colours.astype(int) - FIRST_BACKGROUND + FIRST_BACKGROUND_SHADE
    shade = np.where(colours < FIRST_BACKGROUND, colours % len(PALETTE), greys)
    return (shade if selected is None else np.where(selected, shade, FADED)).astype(np.uint8)


def shade_mapper() -> LinearColorMapper:
    return LinearColorMapper(palette=SHADES, low=-0.5, high=len(SHADES) - 0.5)


def by_shade() -> Any:
    """A glyph colour that follows the source's `shade` column."""
    return {"field": "shade", "transform": shade_mapper()}


def naming_backgrounds(heading: str, field: str) -> dict[str, Any]:
    """A hover tool's options, to show a field and then the name of a background, if the shade is one's."""
    names = [""] * FIRST_BACKGROUND_SHADE + [f"({kind.title})" for kind in BACKGROUND_COLOURS]
    name = CustomJSHover(args={"names": names}, code="return names[value]")
    return {"tooltips": [(heading, field + " @shade{name}")], "formatters": {"@shade": name}}


def canvas(name: str, **options: Any) -> figure:
    options = {"x_range": Range1d(), "y_range": Range1d(), "tools": "", "toolbar_location": None, **options}
    plot = figure(name=name, sizing_mode="stretch_both", outline_line_color=None, **options)
    plot.update(background_fill_alpha=0, border_fill_alpha=0)
    for axis in plot.axis:
        axis.update(major_tick_out=0, minor_tick_out=0, major_label_standoff=4, axis_label_standoff=3)
    return plot


def add_selection(plot: figure, *others: Any, dimensions: Any = "both") -> None:
    """Dragging reports a box to the server, which knows the items in it even where they are not glyphs."""
    box = BoxSelectTool(renderers=[], dimensions=dimensions)
    plot.add_tools(box, *others)
    plot.toolbar.update(active_drag=box, logo=None, autohide=True, stylesheets=[CLEAR])
    if others:
        plot.update(toolbar_location="above", toolbar_inner=True)


def whole_ticks(about: int) -> BasicTicker:
    return BasicTicker(min_interval=1, desired_num_ticks=about)


def window(plot: Any) -> Window:
    return (plot.x_range.start, plot.x_range.end), (plot.y_range.start, plot.y_range.end)


def label_axes(plot: figure, x: str, y: str) -> None:
    # As bare strings, names between dollar signs would be typeset as TeX.
    plot.xaxis.axis_label, plot.yaxis.axis_label = PlainText(text=x), PlainText(text=y)


def shortened(name: str, most: int) -> str:
    """The middle is dropped, since samples' names often differ only at one end."""
    return name if len(name) <= most else f"{name[: (most - 1) // 2]}…{name[-(most // 2) :]}"


def source(*columns: str) -> ColumnDataSource:
    return ColumnDataSource({column: [] for column in columns})


def send(target: ColumnDataSource, **columns: Any) -> None:
    """Send the browser those columns that have changed."""
    changed = {name: new for name, new in columns.items() if not _same(target.data[name], new)}
    if changed:
        target.data.update(changed)


def _same(old: Any, new: Any) -> bool:
    if isinstance(new, np.ndarray):
        return isinstance(old, np.ndarray) and old.shape == new.shape and old.tobytes() == new.tobytes()
    return len(old) == len(new) and all(
        _same(a, b) if isinstance(b, np.ndarray) else a == b for a, b in zip(old, new, strict=True)
    )


def span(axis: Any, start: float, end: float) -> None:
    axis.update(start=start, end=end, reset_start=start, reset_end=end)


def extent(values: np.ndarray) -> tuple[float, float]:
    """The range of the finite values, with a margin."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    margin = 0.05 * ((high - low) or abs(high) or 1)
    return low - margin, high + margin


def make_room(axis: Any, needed: float) -> None:
    """Fit an axis that starts at zero, moving it only when it is too short or far too long."""
    if not 0.55 * axis.end <= needed <= axis.end:
        axis.end = 1.25 * needed
