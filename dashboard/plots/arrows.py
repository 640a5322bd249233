"""An arrow from each item's latent position to its observation, after S5 Fig of the DPMUnc paper."""

import numpy as np
from bokeh.models import BoxZoomTool, HoverTool, ResetTool
from bokeh.models.annotations.arrows import Arrow, VeeHead

from dashboard.plots import style
from dashboard.plots.labels import LabelStyles
from dashboard.plots.plane import Plane
from sampler.posterior.projection import ellipses

HEAD_PIXELS = 7
SHORTEST = 1e-4
"""An arrow under this share of the data's extent is only rounding, and has no direction for a head."""


class Arrows:
    def __init__(self) -> None:
        self.figure = plot = style.canvas("arrows")
        self._items = items = style.source(
            *("x", "y", "latent_x", "latent_y", "head"),
            *("left", "right", "bottom", "top", "shade", "name", "marker"),
        )
        self._outlines = style.source("xs", "ys", "shade")

        colour = style.by_shade()
        plot.patches(source=self._outlines, color=colour, fill_alpha=0.08, line_alpha=0.8, line_dash=[4, 3])
        plot.segment("left", "y", "right", "y", source=items, color=style.INK, alpha=0.4)
        plot.segment("x", "bottom", "x", "top", source=items, color=style.INK, alpha=0.4)
        head = VeeHead(size="head", fill_color=colour, line_color=None)
        arrows = Arrow(source=items, x_start="latent_x", y_start="latent_y", x_end="x", y_end="y", end=head)
        arrows.update(line_color=colour, line_alpha=0.8)
        plot.add_layout(arrows)
        plot.scatter("latent_x", "latent_y", source=items, size=6, fill_color=None, line_color=colour)
        self._observed = observed = plot.scatter(
            "x", "y", source=items, marker="marker", fill_color=colour, line_color=None
        )
        hover = HoverTool(
            renderers=[observed], limit=3, visible=False, **style.naming_backgrounds("item", "@name")
        )
        style.add_selection(plot, BoxZoomTool(), ResetTool(), hover)

    def show(
        self, plane: Plane, names: np.ndarray, labels: LabelStyles | None = None, scale: float = 1
    ) -> None:
        """Set the items, with their coordinates, markers and size."""
        self._plane, self._names, self._labels = plane, names, labels
        self._observed.glyph.size = scale * (8 if labels else 4.5)

    def fit(self) -> None:
        """Set the axes to the items."""
        plane = self._plane
        style.span(self.figure.x_range, *plane.x_extent)
        style.span(self.figure.y_range, *plane.y_extent)
        style.label_axes(self.figure, plane.across.name, plane.up.name if plane.up else "Standard error")

    def draw_items(self, subset: np.ndarray, latents: np.ndarray, shades: np.ndarray) -> None:
        plane = self._plane
        x, y, x_error, y_error = (a[subset] for a in (plane.x, plane.y, plane.x_error, plane.y_error))
        latent_x = plane.across.coordinates(latents)
        latent_y = plane.up.coordinates(latents) if plane.up else y
        lengths = np.hypot((x - latent_x) / np.ptp(plane.x_extent), (y - latent_y) / np.ptp(plane.y_extent))
        style.send(
            self._items,
            x=x,
            y=y,
            latent_x=latent_x,
            latent_y=latent_y,
            head=np.where(lengths > SHORTEST, HEAD_PIXELS, 0).astype(np.uint8),
            left=x - x_error,
            right=x + x_error,
            bottom=y - y_error,
            top=y + y_error,
            shade=shades,
            name=list(self._names[subset]),
            marker=list(self._labels.markers[subset]) if self._labels else ["circle"] * len(subset),
        )

    def draw_clusters(
        self, positions: np.ndarray, spreads: np.ndarray, correlations: np.ndarray | None, shades: np.ndarray
    ) -> None:
        """Two standard deviations around each cluster: an ellipse, or with one sample a band."""
        across, up = self._plane.across, self._plane.up
        if up is None:
            xs = positions + 2 * spreads * np.array([-1, 1, 1, -1])
            ys = np.tile(np.repeat(self._plane.y_extent, 2), (len(xs), 1))
        else:
            outlines = ellipses(spreads, across, up, correlations)
            xs = across.coordinates(positions)[:, None] + outlines[:, 0]
            ys = up.coordinates(positions)[:, None] + outlines[:, 1]
        # BokehJS fails if patches become fewer in the frame that shows a key, so spare ones stay, empty.
        spare = max(len(self._outlines.data["xs"]) - len(xs), 0)
        empty = [np.empty(0, np.float32)] * spare
        style.send(
            self._outlines,
            xs=[*xs.astype(np.float32), *empty],
            ys=[*ys.astype(np.float32), *empty],
            shade=np.pad(shades, (0, spare)),
        )

    def items_in(self, box: dict[str, float]) -> np.ndarray:
        return self._plane.inside(box)
