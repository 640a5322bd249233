"""The marks that figures are made of. Bokeh and Matplotlib name their options differently, and only this
module knows how."""

import re
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import holoviews as hv
import numpy as np
import pandas as pd

from dashboard.plots.style import ACCENT, INK

TYPE_SIZE = 12
"""Sizes are in a screen's pixels."""
LETTER_WIDTH = 0.62 * TYPE_SIZE
PIXELS_AN_INCH = 96
POINTS_A_PIXEL = 72 / PIXELS_AN_INCH
FAINT = "#8a94a030"
PAINT = ["colour", "opacity"]

Ticks = Sequence[tuple[float, str]]

_options_lock = threading.Lock()
"""HoloViews keeps all options in one table, in which two threads could take the same place."""


class Axis(NamedTuple):
    limits: tuple[float, float]
    label: str = ""
    ticks: Ticks | None = None  # None leaves them to the library, and an empty list hides the axis
    rotation: int = 0


@dataclass(frozen=True)
class Pen:
    """Each method takes plain columns, in which a single value stands for all rows, and gives one layer."""

    backend: str
    ink: str

    def lines(self, x0: Any, y0: Any, x1: Any, y1: Any, colour: Any, width: float = 1) -> hv.Segments:
        table = self._table(x=x0, y=y0, x1=x1, y1=y1, colour=colour)
        return self.styled(
            hv.Segments(table, ["x", "y", "x1", "y1"], PAINT),
            bokeh={"color": "colour", "alpha": "opacity", "line_width": width},
            matplotlib={"color": "colour", "linewidth": width * POINTS_A_PIXEL},
        )

    def dots(self, x: Any, y: Any, colour: Any, size: float, about: Any = "") -> hv.Points:
        """`about` is what the page shows when the pointer is over a dot."""
        return self.styled(
            hv.Points(self._table(x=x, y=y, colour=colour, about=about), ["x", "y"], [*PAINT, "about"]),
            bokeh={"color": "colour", "alpha": "opacity", "size": size, "line_color": None, **_hover(about)},
            matplotlib={"color": "colour", "s": (size * POINTS_A_PIXEL) ** 2, "linewidth": 0},
        )

    def areas(self, outlines: Iterable[tuple[Any, Any, str, str]]) -> hv.Polygons:
        """Each outline is its x, its y, its colour, and what the page says of it. Later ones lie on top."""
        shapes = [
            {"x": x, "y": y, "about": about} | dict(zip(PAINT, self._paint(colour), strict=True))
            for x, y, colour, about in outlines
        ]
        return self.styled(
            hv.Polygons(shapes, vdims=[*PAINT, "about"]),
            bokeh={"color": "colour", "alpha": "opacity", "line_color": None, "hover_tooltips": "@about"},
            matplotlib={"color": "colour", "linewidth": 0},
        )

    def words(
        self, x: Any, y: Any, text: Any, colour: Any = None, size: float = TYPE_SIZE, align: str = "center"
    ) -> hv.Labels:
        table = self._table(x=x, y=y, text=text, colour=self.ink if colour is None else colour)
        return self.styled(
            hv.Labels(table, ["x", "y"], ["text", "colour"]),
            bokeh={"text_color": "colour", "text_font_size": f"{size:.0f}px", "text_align": align},
            matplotlib={
                "color": "colour",
                "size": size * POINTS_A_PIXEL,
                "horizontalalignment": align,
                "verticalalignment": "center_baseline",
            },
        )

    def badges(self, x: Any, y: Any, numbers: Any, colours: list[str], size: float, about: Any = "") -> list:
        """Clusters' numbers, each on a dot of its colour."""
        inks = [legible_on(colour) for colour in colours]
        numbers = [str(number) for number in numbers]
        return [self.dots(x, y, colours, size, about), self.words(x, y, numbers, inks, 0.6 * size)]

    def probabilities(self, matrix: np.ndarray, label: str) -> hv.Image:
        """A matrix on the unit square, with its first row at the top."""
        ramp = [f"{ACCENT}{opacity:02x}" for opacity in range(11, 256, 4)]
        shared = {"clim": (0, 1), "colorbar": True, "clabel": label}
        return self.styled(
            hv.Image(matrix, bounds=(0, 0, 1, 1)),
            bokeh=shared | {"cmap": ramp, "colorbar_opts": {"width": 8}},
            matplotlib=shared | {"cmap": [self._paint(shade)[0] for shade in ramp], "cbar_width": 0.025},
        )

    def figure(self, layers: Sequence[hv.Element], x: Axis, y: Axis, size: tuple[float, float]) -> hv.Overlay:
        """`size` is the width and height inside the axes, in a file. On the page a figure fills its card."""
        shared: dict[str, Any] = {"show_legend": False}
        for name, axis in (("x", x), ("y", y)):
            shared |= {f"{name}lim": axis.limits, f"{name}label": self._literal(axis.label)}
            shared[f"{name}rotation"] = axis.rotation
            if axis.ticks:
                shared[f"{name}ticks"] = [(float(place), self._literal(text)) for place, text in axis.ticks]
            elif axis.ticks is not None:
                shared[f"{name}axis"] = None
        # The page changes a figure's layers in place, so there even the empty ones must stay.
        return self.styled(
            hv.Overlay([layer for layer in layers if len(layer) or self.backend == "bokeh"]),
            bokeh=shared
            | {"responsive": True, "toolbar": None, "shared_axes": False, "fontsize": {"labels": "13px"}},
            matplotlib=shared
            | {
                "fig_inches": tuple(side / PIXELS_AN_INCH for side in size),
                "fig_bounds": (0, 0, 1, 1),
                "aspect": size[0] / size[1],
                "fontsize": dict.fromkeys(("labels", "ticks"), TYPE_SIZE * POINTS_A_PIXEL),
            },
        )

    def _table(self, **columns: Any) -> pd.DataFrame:
        arrays = np.broadcast_arrays(*map(np.atleast_1d, columns.values()))
        table = pd.DataFrame({name: array.ravel() for name, array in zip(columns, arrays, strict=True)})
        paints = pd.DataFrame([self._paint(colour) for colour in table["colour"].unique()], columns=PAINT)
        table[PAINT] = paints.iloc[pd.factorize(table["colour"])[0]].reset_index(drop=True)
        return table

    def _paint(self, colour: str) -> tuple[str, float]:
        """#rrggbb or #rrggbbaa as a colour and an opacity. The page's background depends on its theme, but
        paper is white, and journals often refuse transparency."""
        *channels, opacity = bytes.fromhex(f"{colour}ff"[1:9])
        if self.backend == "bokeh":
            return colour[:7], opacity / 255
        return "#" + bytes(255 - (255 - channel) * opacity // 255 for channel in channels).hex(), 1.0

    def _literal(self, text: str) -> str:
        """On an axis, Bokeh typesets what follows $$, \\[ or \\( as TeX. A space of no width prevents it."""
        return re.sub(r"([$\\])", "\\1\u200b", text) if self.backend == "bokeh" else text

    def styled(self, element: Any, **options: dict[str, Any]) -> Any:
        """Give an element the options that are listed for this backend."""
        chosen = options[self.backend]
        if self.backend == "bokeh":
            chosen |= {"default_tools": []}
        if not isinstance(element, hv.Overlay):
            chosen |= {"framewise": True, "show_legend": False}
        with _options_lock:
            return element.opts(backend=self.backend, **chosen)


PAGE = Pen("bokeh", INK)
PAPER = Pen("matplotlib", "#1c232b")


def legible_on(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return "#10161d" if 0.3 * red + 0.59 * green + 0.11 * blue > 135 else "#ffffff"


def named_axis(names: Sequence[str], limits: tuple[float, float], width: float) -> Axis:
    """A horizontal axis with a name at each whole number. They stand upright if they would touch."""
    room = width / (limits[1] - limits[0])
    crowded = LETTER_WIDTH * (max(map(len, names)) + 1) > room
    return Axis(limits, ticks=list(enumerate(names)), rotation=90 if crowded else 0)


def _hover(about: Any) -> dict[str, Any]:
    return {"hover_tooltips": "@about"} if not isinstance(about, str) else {}
