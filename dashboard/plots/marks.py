"""What stands over the items: a numbered ring for each cluster, and a named diamond for each driver."""

from itertools import product

import numpy as np
from bokeh.models import HoverTool
from bokeh.plotting import figure

from dashboard.plots import style

DARK = "#16202b"
RING, BARE_RING, DIAMOND = 15, 6, 11
LINE, CHARACTER = 13, 7
"""Sizes in pixels. The last two are a name's height, and its width for each letter."""
OFFSETS = [(10, 0), (-10, 0), *product((4, -4), (15, -15))]
"""Where a name may start, from its diamond. Each clears a ring at the same place."""
MOST_NAMES = 50
"""More drivers than this are marked but not named, since the names would hide the items."""
USUAL_FRAME = (270, 270)
"""About the pixels inside the axes, on a laptop. A larger plot only leaves more room between the marks."""

Points = tuple[np.ndarray, np.ndarray]


class Room:
    """The rectangles that are taken in a frame, in pixels from its lower left corner."""

    def __init__(self, window: style.Window, frame: tuple[float, float]) -> None:
        self._window, self._frame = np.array(window), np.array(frame)
        self._lows, self._highs = np.empty((0, 2)), np.empty((0, 2))

    def pixels(self, points: Points) -> np.ndarray:
        starts, ends = self._window.T
        return (np.column_stack(points) - starts) / (ends - starts) * self._frame

    def holds(self, low: np.ndarray, high: np.ndarray) -> bool:
        return bool((low >= 0).all() and (high <= self._frame).all())

    def take(self, low: np.ndarray, high: np.ndarray) -> bool:
        """Take the rectangle with these corners, unless it overlaps one that is taken."""
        if ((low < self._highs) & (high > self._lows)).all(axis=1).any():
            return False
        self._lows, self._highs = np.vstack([self._lows, low]), np.vstack([self._highs, high])
        return True


class Marks:
    """A number or a name that would cover another is left out, until zooming makes room for it."""

    def __init__(self, plot: figure) -> None:
        self._plot, self.frame = plot, USUAL_FRAME
        self.rings = rings = style.source("x", "y", "size", "number", "shade", "ring", "text", "fill")
        self._diamonds = style.source("x", "y")
        self.names = style.source("x", "y", "text", "angle", "align", "dx", "dy")
        plot.scatter(
            source=self._diamonds, marker="diamond", size=DIAMOND, fill_color=None, line_color=style.INK
        )
        discs = plot.scatter(
            source=rings, size="ring", fill_color="#fff", fill_alpha="fill", line_color=style.by_shade()
        )
        discs.glyph.line_width = 2
        numbers = plot.text(source=rings, name="numbers", text_align="center", text_baseline="middle")
        numbers.glyph.update(text_color=DARK, text_font_style="bold")
        names = plot.text(source=self.names, name="drivers", angle="angle", x_offset="dx", y_offset="dy")
        names.glyph.update(text_align={"field": "align"}, text_baseline="middle", text_color=DARK)
        names.glyph.background_fill_color = "#ffffffd8"
        self._texts = numbers.glyph, names.glyph
        tooltips = [("cluster", "@number"), ("items", "@size{0,0}")]
        self.hover = HoverTool(renderers=[discs], tooltips=tooltips, visible=False)

    def show(self, drivers: Points, edges: Points, names: list[str], upright: bool, scale: float) -> None:
        """`drivers` holds each driver's place in each panel, and `edges` that panel's bottom and top.

        Upright names suit a histogram.
        """
        self._drivers, self._edges, self._names = drivers, edges, names
        self._upright, self._scale = upright, scale
        self._diamonds.data = dict(zip("xy", drivers, strict=True))
        for glyph, size in zip(self._texts, (10, 11), strict=True):
            glyph.text_font_size = f"{size * scale:.0f}px"

    def draw(self, centres: Points, sizes: np.ndarray, numbers: np.ndarray, shades: np.ndarray) -> None:
        """`centres` holds each cluster's place in each panel. A cluster whose number is 0 has none."""
        width, height = self.frame
        room = Room(style.window(self._plot), (width / self._scale, height / self._scale))
        cluster, places = np.arange(len(centres[0])) % len(sizes), room.pixels(centres)
        numbered = np.zeros(len(cluster), bool)
        for first in range(0, len(cluster), len(sizes)):
            # In each panel, clusters that no panel has numbered yet go first, and then the larger.
            for ring in first + np.lexsort((-sizes, np.isin(range(len(sizes)), cluster[numbered]))):
                if numbers[cluster[ring]] and shades[cluster[ring]] != style.FADED:
                    numbered[ring] = room.take(places[ring] - RING / 2, places[ring] + RING / 2)
        order = np.argsort(numbered, kind="stable")  # so that no bare ring is drawn over a number
        cluster, numbered = cluster[order], numbered[order]
        texts = np.where(numbers > 0, numbers.astype(str), "none")[cluster]
        style.send(
            self.rings,
            x=centres[0][order],
            y=centres[1][order],
            size=sizes[cluster].astype(np.int32),
            shade=shades[cluster],
            number=texts.tolist(),
            text=np.where(numbered, texts, "").tolist(),
            ring=np.where(numbered, RING, BARE_RING) * float(self._scale),
            fill=np.where(numbered, 0.9, 0.6),
        )
        self._name_drivers(room)

    def _name_drivers(self, room: Room) -> None:
        """Each driver is named once, at the first free place beside its diamond in any panel."""
        rows, places, count = [], room.pixels(self._drivers), len(self._names)
        # A name that strayed into the panel above or below would seem to belong to a cluster there.
        bottoms, tops = (room.pixels((self._drivers[0], edge))[:, 1] for edge in self._edges)
        for driver, name in enumerate(self._names if count <= MOST_NAMES else []):
            box, offsets = np.array([CHARACTER * len(name), LINE]), OFFSETS
            if self._upright:
                box, offsets = box[::-1], [(0, 10)]
            for point, (dx, dy) in product(range(driver, len(places), count), offsets):
                anchor = (0.5, 0) if self._upright else (dx < 0, 0.5)
                low = places[point] + (dx, dy) - box * anchor
                in_panel = bottoms[point] - LINE / 2 <= low[1] <= tops[point] - LINE / 2
                if in_panel and room.holds(low, low + box) and room.take(low, low + box):
                    x, y = (float(along[point]) for along in self._drivers)
                    angle, align = self._upright * np.pi / 2, "right" if dx < 0 else "left"
                    rows.append((x, y, name, angle, align, dx * self._scale, -dy * self._scale))
                    break
        style.send(self.names, **{name: [row[k] for row in rows] for k, name in enumerate(self.names.data)})
