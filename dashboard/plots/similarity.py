"""The posterior similarity matrix in dendrogram order, under a cluster strip and its dendrogram."""

import numpy as np
from bokeh.models import CustomJSHover, FixedTicker, HoverTool, LinearColorMapper, Range1d
from bokeh.models.annotations.legends import ColorBar
from bokeh.models.glyphs import Image

from dashboard.plots import style
from dashboard.plots.plane import between

# The matrix is the unit square, with its first item at the top left.
STRIP = (1.012, 1.05)
TREE = (1.06, 1.28)
LABELS = (-0.056, -0.012)


class Similarity:
    def __init__(self) -> None:
        self.figure = plot = style.canvas("similarity", y_range=Range1d(end=TREE[1] + 0.005), min_border=4)
        self._matrix = style.source("image")
        self._strip = style.source("image")
        self._labels = style.source("image")
        self._tree = style.source("x", "y")
        self._names = style.source("name")
        self._order = np.empty(0, int)

        # Opacity rather than lightness carries the value, so that zero is the background of either theme.
        ramp = [f"{style.ACCENT}{opacity:02x}" for opacity in np.linspace(12, 255, 64).astype(int)]
        mapper = LinearColorMapper(palette=ramp, low=0, high=100)
        matrix = plot.add_glyph(self._matrix, Image(x=0, y=0, dw=1, dh=1, color_mapper=mapper))
        strip = Image(x=0, y=STRIP[0], dw=1, dh=STRIP[1] - STRIP[0], color_mapper=style.shade_mapper())
        plot.add_glyph(self._strip, strip)
        beside = Image(x=LABELS[0], y=0, dw=LABELS[1] - LABELS[0], dh=1, color_mapper=style.shade_mapper())
        plot.add_glyph(self._labels, beside)
        plot.line(source=self._tree, color=style.INK)
        plot.grid.visible = plot.yaxis.visible = False
        plot.xaxis.update(ticker=FixedTicker(ticks=[]), axis_label="Items, in dendrogram order")
        ticks = {0: "0%", 50: "50%", 100: "100%"}
        key = ColorBar(color_mapper=mapper, width=8, padding=4, ticker=FixedTicker(ticks=list(ticks)))
        key.update(major_label_overrides=ticks, height=110, location="center")
        plot.add_layout(key, "right")

        name = CustomJSHover(
            args={"names": self._names},
            code="""const {name} = names.data
                return name[Math.floor(name.length * (format == "row" ? 1 - value : value))] ?? "" """,
        )
        tooltips = [("row", "$y{row}"), ("column", "$x{column}"), ("together", "@image%")]
        plot.add_tools(HoverTool(renderers=[matrix], tooltips=tooltips, formatters={"$x": name, "$y": name}))
        style.add_selection(plot, dimensions="width")

    def draw(
        self,
        psm: np.ndarray,
        linkage: np.ndarray | None,
        order: np.ndarray,
        shades: np.ndarray,
        names: np.ndarray,
    ) -> None:
        """`psm`, `shades` and `names` are in the subset's order; `order` lists it leaf by leaf."""
        self._order = order
        x, height = dendrogram(linkage, order)
        style.send(self._matrix, image=[np.rint(100 * psm[np.ix_(order[::-1], order)]).astype(np.uint8)])
        style.send(self._strip, image=[shades[order][None]])
        style.send(self._tree, x=x, y=TREE[0] + (TREE[1] - TREE[0]) * height)
        style.send(self._names, name=list(names[order]))

    def draw_labels(self, shades: np.ndarray | None) -> None:
        """A strip beside the rows just drawn, from the subset's known labels."""
        style.send(self._labels, image=[] if shades is None else [shades[self._order[::-1], None]])
        self.figure.x_range.update(start=0 if shades is None else LABELS[0])

    def leaves_in(self, box: dict[str, float]) -> np.ndarray:
        """The positions in the subset of the columns under a box."""
        centres = (np.arange(len(self._order)) + 0.5) / len(self._order)
        return self._order[between(centres, box["x0"], box["x1"])]


def dendrogram(linkage: np.ndarray | None, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One line, broken by NaN, through every bracket of the tree. Leaves are spread over 0 to 1."""
    x = ((np.argsort(order) + 0.5) / len(order)).tolist()
    height = [0.0] * len(order)
    brackets = []
    for first, second, joined, _ in [] if linkage is None else linkage.tolist():
        a, b = int(first), int(second)
        brackets += [x[a], height[a], x[a], joined, x[b], joined, x[b], height[b], np.nan, np.nan]
        x.append((x[a] + x[b]) / 2)
        height.append(joined)
    line = np.array(brackets, np.float32)
    return line[::2].copy(), line[1::2].copy()
