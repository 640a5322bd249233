"""The number of clusters by iteration, its posterior beside its prior, and the clusters' sizes."""

import numpy as np
from bokeh.models import FixedTicker, HoverTool, NumeralTickFormatter, Range1d

from dashboard.plots import style
from dashboard.plots.plane import between
from dashboard.plots.trace import Timeline, Trace
from sampler.models.backgrounds import FIRST_BACKGROUND

LEAST_WEIGHT = 1e-5
WEIGHTS = {0.0001: "0.0001", 0.01: "0.01", 1: "1"}


class ClusterCounts(Trace):
    def __init__(self) -> None:
        super().__init__("counts", "Clusters, K", style.whole_ticks(5))
        self.sizes = plot = style.canvas("sizes", x_axis_label="Size now", min_border_right=14)
        self._sizes = style.source("y", "size", "shade")
        self._ranked = np.empty(0, int)

        bars = plot.hbar(source=self._sizes, right="size", height=0.8, color=style.by_shade(), line_width=0)
        plot.update(sizing_mode="stretch_height", width=140, min_border_left=6)
        plot.xaxis.formatter = NumeralTickFormatter(format="0.[0]a")
        plot.xaxis.ticker = plot.xgrid.ticker = style.whole_ticks(2)
        plot.yaxis.update(ticker=FixedTicker(ticks=[]), axis_label="Cluster")
        plot.ygrid.visible = False
        plot.add_tools(HoverTool(renderers=[bars], **style.naming_backgrounds("items", "@size{0,0}")))
        style.add_selection(plot, dimensions="height")

        self.sticks = plot = style.canvas(
            "sticks",
            x_axis_label="Weight, log scale",
            y_axis_label="Stick",
            x_axis_type="log",
            x_range=Range1d(start=1.2 * LEAST_WEIGHT, end=1),
        )
        self._sticks = style.source("y", "weight", "shade")
        plot.hbar(
            source=self._sticks,
            left=LEAST_WEIGHT,
            right="weight",
            height=0.8,
            color=style.by_shade(),
            line_width=0,
        )
        plot.update(sizing_mode="stretch_height", width=190, min_border_right=14, visible=False)
        plot.xaxis.ticker = plot.xgrid.ticker = FixedTicker(ticks=list(WEIGHTS))
        plot.xaxis.update(major_label_overrides=WEIGHTS)
        plot.yaxis.ticker = style.whole_ticks(5)
        plot.y_range.update(start=0.3)
        plot.ygrid.visible = False

    def forget_scales(self) -> None:
        for axis in (self.figure.y_range, self.sizes.x_range, self.sizes.y_range):
            axis.update(end=1)

    def draw(
        self, traces: list[np.recarray], kept: np.ndarray, prior: np.ndarray, timeline: Timeline
    ) -> None:
        """`kept` holds the kept draws of K, and `prior` P(K = k) at index k - 1."""
        self.draw_chains([t["iteration"] for t in traces], [t["clusters"] for t in traces], timeline)
        # The scale ignores the first tenth of a trace, where K is far too high, and any rare spike.
        settled = max(np.quantile(np.r_[1, t["clusters"][len(t) // 10 :]], 0.99) for t in traces)
        style.make_room(self.figure.y_range, float(settled) + 0.5)
        values, draws = np.unique(kept, return_counts=True)
        self.draw_posterior(values.astype(float), draws, height=0.8)
        steps = np.arange(1, len(prior) + 1).repeat(2) + np.tile([-0.5, 0.5], len(prior))
        self.draw_prior(steps, prior.repeat(2))

    def draw_sizes(self, clusters: np.ndarray, sizes: np.ndarray, shades: np.ndarray) -> None:
        """The clusters by size, and above them any backgrounds."""
        order = np.lexsort((-sizes, clusters >= FIRST_BACKGROUND))
        self._ranked = clusters[order]
        style.send(self._sizes, y=self._heights(), size=sizes[order].astype(np.int32), shade=shades[order])
        style.make_room(self.sizes.x_range, float(sizes.max()))
        style.make_room(self.sizes.y_range, len(sizes))

    def show_sticks(self, shown: bool) -> None:
        """Call this in a message without new data, or the change of layout paints before they are read."""
        self.sticks.visible, self.sizes.visible = shown, not shown

    def draw_sticks(self, weights: np.ndarray, sticks: np.ndarray, shades: np.ndarray) -> None:
        """`sticks` holds each cluster's stick. Only stick-breaking has weights; its empty sticks are grey."""
        if len(weights):
            shade = np.full(len(weights), style.GREY, np.uint8)
            shade[sticks] = shades
            style.send(self._sticks, y=np.arange(len(weights)) + 1.0, weight=weights, shade=shade)
            style.make_room(self.sticks.y_range, max(16.0, float(sticks.max())))

    def clusters_in(self, box: dict[str, float]) -> np.ndarray:
        return self._ranked[between(self._heights(), box["y0"] - 0.4, box["y1"] + 0.4)]

    def _heights(self) -> np.ndarray:
        return np.arange(len(self._ranked)) + 0.5
