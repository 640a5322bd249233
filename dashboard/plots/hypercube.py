"""Items by current cluster, with the clusters' positions: points, an image, or a histogram."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from bokeh.models import BasicTicker, BoxZoomTool, FixedTicker, HoverTool, PlainText, ResetTool

from dashboard.plots import style
from dashboard.plots.labels import LabelStyles
from dashboard.plots.marks import Marks
from dashboard.plots.pairs import SIDE, Pairs
from dashboard.plots.plane import Plane, between

if TYPE_CHECKING:
    from dashboard.plots.raster import Raster

MOST_POINTS = 5_000
MOST_POINTS_IN_PAIRS = 15_000
"""Over all panels. It is higher because an image has few pixels for each."""
BINS = 48


class Hypercube:
    def __init__(self) -> None:
        self.figure = plot = style.canvas("hypercube")
        self.points = style.source("x", "y", "shade", "name", "marker")
        self._image = style.source("image", "x", "y", "dw", "dh")
        self._bars = style.source("left", "right", "bottom", "top", "shade", "count")
        self._panels = style.source("left", "right", "bottom", "top")
        self._raster: Raster | None = None
        self._rastered: np.ndarray | None = None

        plot.quad(source=self._panels, color=style.INK, fill_alpha=0.05, line_alpha=0.4)
        image = partial(plot.image_rgba, source=self._image, image="image", x="x", y="y", dw="dw", dh="dh")
        self._under_marks = image()
        bars = plot.quad(source=self._bars, fill_color=style.by_shade(), line_color=None)
        self._dots = plot.scatter(
            source=self.points, marker="marker", fill_color=style.by_shade(), line_color=None
        )
        self.marks = Marks(plot)
        # The rings lie where the items are densest, and would hide a small selection.
        self._over_marks = image(visible=False)
        style.add_selection(
            plot,
            BoxZoomTool(),
            ResetTool(),
            HoverTool(
                renderers=[self._dots], limit=3, visible=False, **style.naming_backgrounds("item", "@name")
            ),
            HoverTool(renderers=[bars], visible=False, **style.naming_backgrounds("items", "@count{0,0}")),
            self.marks.hover,
        )

    def show(
        self, plane: Plane | Pairs, names: np.ndarray, labels: LabelStyles | None = None, scale: float = 1
    ) -> None:
        """Set the items, with their coordinates, markers and size."""
        self.plane, self._raster, self._scale = plane, None, scale
        in_pairs = isinstance(plane, Pairs)
        self.flat = isinstance(plane, Plane) and plane.up is None
        self.shaded = not self.flat and len(plane.x) > (MOST_POINTS_IN_PAIRS if in_pairs else MOST_POINTS)
        for unused in (self._image, self._bars):
            unused.data = {column: [] for column in unused.data}
        drawn = slice(0 if self.shaded or self.flat else None)
        x, y = plane.x[drawn].astype(np.float32), plane.y[drawn].astype(np.float32)
        markers = list(np.resize(labels.markers, len(x))) if labels else ["circle"] * len(x)
        shade = np.resize(np.asarray(self.points.data["shade"], np.uint8), len(x))
        hints = list(np.resize(names, len(x)))
        self.points.data = {"x": x, "y": y, "name": hints, "shade": shade, "marker": markers}
        few = len(names) < 300
        size = scale * (8 if few else 4) * (1.3 if labels else 1) * (0.6 if in_pairs else 1)
        self._dots.glyph.update(size=size, fill_alpha=0.9 if few else 0.7)
        self.label_drivers({})

    def label_drivers(self, drivers: dict[int, str]) -> None:
        """Mark the items at these indices. Under a histogram they stand on the axis, with upright labels."""
        plane = self.plane
        x, y = (along.reshape(plane.panels, -1)[:, list(drivers)].ravel() for along in (plane.x, plane.y))
        places = x, np.zeros_like(x) if self.flat else y
        edges = np.full(len(x), -np.inf), np.full(len(x), np.inf)
        if isinstance(plane, Pairs):
            bottoms = np.repeat(plane.bottoms, len(drivers))
            edges = bottoms, bottoms + SIDE
        self.marks.show(places, edges, list(drivers.values()), self.flat, self._scale)

    def fit(self) -> None:
        """Set the axes to the items."""
        plane, plot = self.plane, self.figure
        style.span(plot.x_range, *plane.x_extent)
        if self.flat:
            self._edges = np.linspace(*plane.x_extent, BINS + 1)
            tallest = np.histogram(plane.x, self._edges)[0].max()
            style.span(plot.y_range, -0.04 * tallest, 1.05 * tallest)
        else:
            style.span(plot.y_range, *plane.y_extent)
        plot.grid.visible = isinstance(plane, Plane)
        plot.yaxis.major_label_orientation = "horizontal" if isinstance(plane, Plane) else "parallel"
        if isinstance(plane, Pairs):
            self._frame_panels(plane)
            return
        self._panels.data = {column: [] for column in self._panels.data}
        for axis in plot.axis:
            axis.update(ticker=BasicTicker(), major_label_overrides={})
        style.label_axes(plot, plane.across.name, plane.up.name if plane.up else "Items")

    def _frame_panels(self, pairs: Pairs) -> None:
        left, bottom = pairs.lefts.astype(float), pairs.bottoms.astype(float)
        self._panels.data = {"left": left, "right": left + SIDE, "bottom": bottom, "top": bottom + SIDE}
        for axis, ticks in zip(self.figure.axis, pairs.ticks(), strict=True):
            labels = {place: PlainText(text=text) for place, text in ticks.items()}
            axis.update(ticker=FixedTicker(ticks=sorted(ticks)), major_label_overrides=labels)
        style.label_axes(self.figure, pairs.unit, "")

    def rasterise(self, shades: np.ndarray, selected: np.ndarray | None) -> dict[str, list]:
        """The columns of the image. It changes no Bokeh model, so it can run off the event loop."""
        from dashboard.plots.raster import Raster  # Importing datashader would delay every first paint.

        window = style.window(self.figure)
        if self._raster is None or self._raster.window != window or self._rastered is not selected:
            in_front = None if selected is None else np.tile(selected, self.plane.panels)
            self._raster, self._rastered = Raster(self.plane.x, self.plane.y, window, in_front), selected
        (left, right), (bottom, top) = window
        image = self._raster.image(np.tile(shades, self.plane.panels))
        return {"image": [image], "x": [left], "y": [bottom], "dw": [right - left], "dh": [top - bottom]}

    def draw_items(self, shades: np.ndarray, image: dict[str, list] | None) -> None:
        if image is not None:
            style.send(self._image, **image)
            selecting = self._rastered is not None
            self._over_marks.visible, self._under_marks.visible = selecting, not selecting
        elif self.flat:
            self._draw_histogram(shades)
        else:
            style.send(self.points, shade=np.tile(shades, self.plane.panels))

    def draw_clusters(
        self, positions: np.ndarray, sizes: np.ndarray, numbers: np.ndarray, shades: np.ndarray
    ) -> None:
        self.marks.draw(self.plane.project(positions), sizes, numbers, shades)

    def items_in(self, box: dict[str, float]) -> np.ndarray:
        return between(self.plane.x, box["x0"], box["x1"]) if self.flat else self.plane.inside(box)

    def _draw_histogram(self, shades: np.ndarray) -> None:
        counts = np.histogram2d(shades, self.plane.x, (np.arange(len(style.SHADES) + 1), self._edges))[0]
        tops = counts.cumsum(axis=0)
        shade, column = filled = counts.nonzero()
        style.send(
            self._bars,
            left=self._edges[column],
            right=self._edges[column + 1],
            bottom=(tops - counts)[filled],
            top=tops[filled],
            count=counts[filled],
            shade=shade.astype(np.uint8),
        )
