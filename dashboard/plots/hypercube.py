"""Items by current cluster, with the clusters' positions: points, an image, or a histogram."""

from typing import TYPE_CHECKING

import numpy as np
from bokeh.models import BoxZoomTool, HoverTool, ResetTool

from dashboard.plots import style
from dashboard.plots.labels import LabelStyles
from dashboard.plots.plane import Plane

if TYPE_CHECKING:
    from dashboard.plots.raster import Raster

MOST_POINTS = 5_000
BINS = 48
MOST_LABELS = 50
"""More drivers than this are marked but not named, since the names would hide the items."""


class Hypercube:
    def __init__(self) -> None:
        self.figure = plot = style.canvas("hypercube")
        self.points = style.source("x", "y", "shade", "name", "marker")
        self._image = style.source("image", "x", "y", "dw", "dh")
        self._bars = style.source("left", "right", "bottom", "top", "shade", "count")
        self._centres = style.source("x", "y", "size", "ring")
        self._drivers = style.source("x", "y", "text", "angle", "align")
        self._raster: Raster | None = None
        self._rastered: np.ndarray | None = None

        plot.image_rgba(source=self._image, image="image", x="x", y="y", dw="dw", dh="dh")
        bars = plot.quad(source=self._bars, fill_color=style.by_shade(), line_color=None)
        self._dots = plot.scatter(
            source=self.points, marker="marker", fill_color=style.by_shade(), line_color=None
        )
        plot.scatter(source=self._centres, size="ring", fill_color=None, line_color="#16202b", line_width=2.5)
        centres = plot.scatter(
            source=self._centres, size="ring", fill_alpha=0, line_color="#fff", line_width=1
        )
        plot.scatter(source=self._drivers, marker="diamond", size=13, fill_color=None, line_color=style.INK)
        names = plot.text(
            source=self._drivers,
            name="drivers",
            angle="angle",
            text_align={"field": "align"},
            y_offset=-8,
            text_font_size="11px",
            text_color="#16202b",
        )
        names.glyph.background_fill_color = "#ffffffc0"
        style.add_selection(
            plot,
            BoxZoomTool(),
            ResetTool(),
            HoverTool(
                renderers=[self._dots], limit=3, visible=False, **style.naming_backgrounds("item", "@name")
            ),
            HoverTool(renderers=[bars], visible=False, **style.naming_backgrounds("items", "@count{0,0}")),
            HoverTool(renderers=[centres], tooltips=[("cluster of", "@size{0,0}")], visible=False),
        )

    def show(
        self, plane: Plane, names: np.ndarray, labels: LabelStyles | None = None, scale: float = 1
    ) -> None:
        """Set the items, with their coordinates, markers and size."""
        self.plane, self._raster = plane, None
        self.shaded = plane.up is not None and len(names) > MOST_POINTS
        for unused in (self._image, self._bars):
            unused.data = {column: [] for column in unused.data}
        drawn = slice(0 if self.shaded or plane.up is None else None)
        x, y = plane.x[drawn].astype(np.float32), plane.y[drawn].astype(np.float32)
        markers = list(labels.markers[drawn]) if labels else ["circle"] * len(x)
        shade = np.resize(np.asarray(self.points.data["shade"], np.uint8), len(x))
        self.points.data = {"x": x, "y": y, "name": list(names[drawn]), "shade": shade, "marker": markers}
        few = len(x) < 300
        size = scale * (8 if few else 4) * (1.3 if labels else 1)
        self._dots.glyph.update(size=size, fill_alpha=0.9 if few else 0.7)

    def label_drivers(self, drivers: dict[int, str]) -> None:
        """Mark the items at these indices. Under a histogram they stand on the axis, with upright labels."""
        plane, items = self.plane, np.array(list(drivers), int)
        x = plane.x[items]
        # A label runs towards the middle, so that it stays in the plot.
        leftwards = (x > np.mean(plane.x_extent)) & (plane.up is not None)
        self._drivers.data = {
            "x": x,
            "y": plane.y[items] if plane.up else np.zeros(len(x)),
            "text": list(drivers.values()) if len(x) <= MOST_LABELS else [""] * len(x),
            "angle": np.full(len(x), 0 if plane.up else np.pi / 2),
            "align": np.where(leftwards, "right", "left").tolist(),
        }

    def fit(self) -> None:
        """Set the axes to the items."""
        plane = self.plane
        style.span(self.figure.x_range, *plane.x_extent)
        if plane.up is None:
            self._edges = np.linspace(*plane.x_extent, BINS + 1)
            tallest = np.histogram(plane.x, self._edges)[0].max()
            style.span(self.figure.y_range, -0.04 * tallest, 1.05 * tallest)
        else:
            style.span(self.figure.y_range, *plane.y_extent)
        style.label_axes(self.figure, plane.across.name, plane.up.name if plane.up else "Items")

    def rasterise(self, shades: np.ndarray, selected: np.ndarray | None) -> dict[str, list]:
        """The columns of the image. It changes no Bokeh model, so it can run off the event loop."""
        from dashboard.plots.raster import Raster  # Importing datashader would delay every first paint.

        window = style.window(self.figure)
        if self._raster is None or self._raster.window != window or self._rastered is not selected:
            self._raster, self._rastered = Raster(self.plane.x, self.plane.y, window, selected), selected
        (left, right), (bottom, top) = window
        image = self._raster.image(shades)
        return {"image": [image], "x": [left], "y": [bottom], "dw": [right - left], "dh": [top - bottom]}

    def draw_items(self, shades: np.ndarray, image: dict[str, list] | None) -> None:
        if image is not None:
            style.send(self._image, **image)
        elif self.plane.up is None:
            self._draw_histogram(shades)
        else:
            style.send(self.points, shade=shades)

    def draw_clusters(self, positions: np.ndarray, sizes: np.ndarray) -> None:
        x = self.plane.across.coordinates(positions)
        y = self.plane.up.coordinates(positions) if self.plane.up else np.zeros_like(x)
        ring = np.full(len(x), 10.0 if len(x) < 12 else 5.0)  # Many large rings would hide the items.
        style.send(self._centres, x=x, y=y, size=sizes.astype(np.int32), ring=ring)

    def items_in(self, box: dict[str, float]) -> np.ndarray:
        return self.plane.inside(box, any_height=self.plane.up is None)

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
