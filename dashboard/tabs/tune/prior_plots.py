"""The prior on the number of clusters, clusters drawn from the prior, and a learnt prior's posterior."""

import numpy as np
from bokeh.models import CustomJSTickFormatter, HoverTool, NumeralTickFormatter

from dashboard.plots import style
from dashboard.plots.plane import Plane, between
from sampler.posterior.projection import Axis, ellipses

MOST_POINTS = 2_000
BINS = 60

Extent = tuple[float, float]


class CountPrior:
    def __init__(self) -> None:
        self.figure = plot = style.canvas(
            "count-prior", x_axis_label="Clusters, K", y_axis_label="Prior probability", min_border_right=14
        )
        self._bars = style.source("x", "top", "opacity")
        bars = plot.vbar(source=self._bars, width=0.85, color=style.ACCENT, alpha="opacity", line_width=0)
        plot.add_tools(HoverTool(renderers=[bars], tooltips="P(K = @x) = @top{0.0%}", mode="vline"))
        plot.xaxis.ticker = style.whole_ticks(8)
        plot.yaxis.formatter = NumeralTickFormatter(format="0.[0]%")
        plot.xgrid.visible = False

    def draw(self, prior: np.ndarray, low: int, high: int, reach: int) -> None:
        """`prior` holds P(K = k) at index k - 1. It is dark from `low` to `high`, and shown to `reach`."""
        counts = np.arange(1.0, len(prior) + 1)
        style.send(self._bars, x=counts, top=prior, opacity=np.where(between(counts, low, high), 1, 0.35))
        style.span(self.figure.x_range, 0.4, max(reach + 2, 10) + 0.6)
        style.make_room(self.figure.y_range, float(prior.max()))
        self.figure.y_range.update(end=min(self.figure.y_range.end, 1))  # type: ignore[attr-defined]


class PriorDraws:
    def __init__(self) -> None:
        self.figure = plot = style.canvas("prior-draws", min_border_right=14)
        self._items = style.source("x", "y")
        self._clusters = style.source("x", "y", "xs", "ys", "shade")
        colour = style.by_shade()
        plot.patches(source=self._clusters, color=colour, fill_alpha=0.06, line_width=1.5)
        self._dots = plot.scatter(source=self._items, color=style.INK, line_color=None)
        plot.scatter(source=self._clusters, marker="cross", size=9, line_color=colour, line_width=1.5)

    def draw(
        self,
        plane: Plane,
        centres: np.ndarray,
        spreads: np.ndarray,
        correlations: np.ndarray | None,
        limits: Extent,
    ) -> int:
        """Clusters at two standard deviations. Returns how many have their centre out of view."""
        some = slice(None, None, 1 + len(plane.x) // (MOST_POINTS + 1))
        style.send(self._items, x=plane.x[some].astype(np.float32), y=plane.y[some].astype(np.float32))
        self._dots.glyph.update(size=6 if len(plane.x) < 300 else 3, fill_alpha=0.7)

        x = plane.across.coordinates(centres)
        if plane.up is None:
            # A cluster has no height, so each gets a thin band of its own.
            y, gap = np.linspace(*plane.y_extent, len(x), retstep=True)
            xs = centres + 2 * spreads * np.array([-1, 1, 1, -1])
            ys = y[:, None] + 0.2 * gap * np.array([-1, -1, 1, 1])
        else:
            y, outlines = (
                plane.up.coordinates(centres),
                ellipses(spreads, plane.across, plane.up, correlations),
            )
            xs, ys = x[:, None] + outlines[:, 0], y[:, None] + outlines[:, 1]
        style.send(self._clusters, x=x, y=y, xs=list(xs), ys=list(ys), shade=style.shades(np.arange(len(x))))

        across, up = _view(plane.across, plane.x_extent, limits), _view(plane.up, plane.y_extent, limits)
        style.span(self.figure.x_range, *across)
        style.span(self.figure.y_range, *up)
        style.label_axes(self.figure, plane.across.name, plane.up.name if plane.up else "Standard error")
        return int((~(between(x, *across) & between(y, *up))).sum())


class PriorPosterior:
    """A histogram of a setting's draws, on the log scale of its slider, with a line where the slider is."""

    def __init__(self, name: str, axis_label: str, slider_ends: Extent) -> None:
        self.figure = plot = style.canvas(
            name, x_axis_label=axis_label, min_border_left=20, min_border_right=20
        )
        self._slider_ends = slider_ends
        self._bars, self._line = style.source("left", "right", "top", "opacity"), style.source("at")
        plot.quad(source=self._bars, bottom=0, color=style.ACCENT, alpha="opacity", line_width=0)
        plot.vspan("at", source=self._line, line_color=style.INK, line_width=2, line_dash="dashed")
        plot.xaxis.ticker = style.whole_ticks(5)
        plot.xaxis.formatter = CustomJSTickFormatter(code="return String(Number(`1e${tick}`))")
        plot.yaxis.visible = plot.ygrid.visible = False
        style.span(plot.y_range, 0, 1.05)

    def draw(self, draws: np.ndarray, value: float, faded: bool) -> None:
        """The axis covers the slider, and reaches further by whole powers of ten if it must."""
        reach = np.log10(np.r_[draws, value, self._slider_ends])
        ends = float(np.floor(reach.min())), float(np.ceil(reach.max()))
        counts, edges = np.histogram(np.log10(draws), BINS, ends)
        top, opacity = counts / counts.max(initial=1), np.full(BINS, 0.35 if faded else 1)
        style.send(self._bars, left=edges[:-1], right=edges[1:], top=top, opacity=opacity)
        style.send(self._line, at=np.log10([value]))
        style.span(self.figure.x_range, *ends)


def _view(axis: Axis | None, extent: Extent, limits: Extent) -> Extent:
    """All that a fraction can be, or the data with a margin. It stays put as the prior moves."""
    low, high = extent
    if axis and axis.centre is None and np.isfinite(limits).all():
        return min(low, limits[0] - 0.05), max(high, limits[1] + 0.05)
    return low - 0.15 * (high - low), high + 0.15 * (high - low)
