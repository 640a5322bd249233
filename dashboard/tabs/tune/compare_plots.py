"""HoloViews views of a comparison: both posteriors of K, and where the items went."""

from typing import Any

import holoviews as hv
import numpy as np

from dashboard.plots import style
from dashboard.plots.positions import FRAME
from dashboard.tabs.tune.parts import MOVED
from sampler.tuning.comparison import Comparison

PLAIN: dict[str, Any] = {name: value for name, value in FRAME.items() if not name.startswith("hover")}
OVERLAY = {name: value for name, value in PLAIN.items() if name != "default_tools"}
MOST_LABELS = 14


def posteriors(comparison: Comparison) -> hv.Overlay:
    table = comparison.p_clusters
    counts = table.index.to_numpy(float)

    def bars(side: str, name: str, left: float, colour: str) -> hv.Rectangles:
        corners = counts + left, np.zeros(len(counts)), counts + left + 0.4, table[side]
        return hv.Rectangles(corners, label=name).opts(color=colour, line_width=0, show_legend=True, **PLAIN)

    return (bars("first", "Pinned", -0.4, style.INK) * bars("second", "Now", 0, style.ACCENT)).opts(
        xlabel="Clusters, K",
        ylabel="Probability",
        xlim=(counts[0] - 1, counts[-1] + 1),
        ylim=(0, 1.3 * table.to_numpy().max()),
        xticks=style.whole_ticks(5),
        legend_position="top_right",
        legend_opts={"orientation": "horizontal", "background_fill_alpha": 0, "padding": 0, "margin": 4},
        fontsize={"legend": "11px"},
        yticks=3,
        **OVERLAY,
    )


def flows(comparison: Comparison) -> hv.Overlay:
    """A table of counts, darker where they are larger."""
    table = comparison.flows
    table = table.assign(
        left=table["second"] - 0.47,
        bottom=table["first"] - 0.47,
        right=table["second"] + 0.47,
        top=table["first"] + 0.47,
        colour=np.select([table["moved"], table["first"] == 0], [MOVED, style.INK], style.ACCENT),
        pinned=table["first"].map(_name),
        now=table["second"].map(_name),
        opacity=0.55 + 0.45 * np.sqrt(table["items"] / table["items"].max()),
        count=table["items"].map("{:,}".format),
    )
    across, down = table["second"].max(), table["first"].max()
    tooltips = [("pinned cluster", "@pinned"), ("cluster now", "@now"), ("items", "@count")]
    tiles = hv.Rectangles(
        table, ["left", "bottom", "right", "top"], ["pinned", "now", "count", "colour", "opacity"]
    )
    figures = hv.Labels(
        table if max(across, down) <= MOST_LABELS else table[:0], ["second", "first"], "count"
    )
    return (
        tiles.opts(color="colour", alpha="opacity", line_width=0, hover_tooltips=tooltips, **PLAIN)
        * figures.opts(text_color="#fff", text_font_size="12px", text_font_style="bold", **PLAIN)
    ).opts(
        xlabel="Cluster now",
        ylabel="Pinned cluster",
        xlim=(table["second"].min() - 0.5, across + 0.5),
        ylim=(table["first"].min() - 0.5, down + 0.5),
        xticks=style.whole_ticks(int(min(across, MOST_LABELS)) + 1),
        yticks=style.whole_ticks(int(min(down, MOST_LABELS)) + 1),
        invert_yaxis=True,
        **OVERLAY,
    )


def _name(cluster: int) -> str:
    return str(cluster or "background")
