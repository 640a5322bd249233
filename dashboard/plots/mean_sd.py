"""Genes' standard deviations against the ranks of their means. A stable variance gives a level line."""

import pandas as pd
from bokeh.models import NumeralTickFormatter
from bokeh.plotting import figure

from dashboard.plots import style
from sampler.signatures.summary import trend

MOST_POINTS = 3_000


def mean_sd(name: str, genes: pd.DataFrame) -> figure:
    plot, line = style.canvas(name, min_border_right=16), trend(genes)
    shown = genes.assign(rank=genes["mean"].rank(pct=True)).iloc[:: 1 + len(genes) // MOST_POINTS]
    plot.scatter(shown["rank"], shown["sd"], size=2.5, color=style.ACCENT, alpha=0.3, line_width=0)
    plot.line(line["rank"], line["sd"], color=style.PALETTE[1], line_width=2.5)
    plot.xaxis.formatter = NumeralTickFormatter(format="0%")
    style.label_axes(plot, "Rank of the gene's mean", "Standard deviation")
    style.span(plot.y_range, 0, max(1.8 * line["sd"].max(), genes["sd"].quantile(0.98)) or 1)
    return plot
