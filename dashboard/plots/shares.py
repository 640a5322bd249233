"""Each group's share in each cluster, as a bar a group."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from bokeh.models import FixedTicker, HoverTool, NoOverlap, NumeralTickFormatter, PlainText

from dashboard.plots import style

MOST_GROUPS = 25
NAME_LETTERS = 24


class Shares:
    def __init__(self) -> None:
        self.figure = plot = style.canvas("shares", x_axis_label="Share of the group", min_border_right=20)
        self._bars = style.source("y", "left", "right", "shade", "group", "cluster", "items", "share")
        self._numbers = style.source("x", "y", "text")
        bars = plot.hbar(source=self._bars, left="left", height=0.7, color=style.by_shade(), line_width=0)
        numbers = plot.text(source=self._numbers, text_color="#10161d", text_font_style="bold")
        numbers.glyph.update(text_align="center", text_baseline="middle", text_font_size="12px")
        hints = [("group", "@group"), ("cluster", "@cluster"), ("items", "@items{0,0} (@share{0%})")]
        plot.add_tools(HoverTool(renderers=[bars], tooltips=hints, point_policy="follow_mouse"))
        plot.xaxis.formatter = NumeralTickFormatter(format="0%")
        plot.xaxis.major_label_policy = NoOverlap(min_distance=6)
        plot.yaxis.major_label_text_font_size = "12px"
        plot.ygrid.visible = False

    def draw(self, counts: pd.DataFrame, shades: Sequence[int]) -> None:
        """`counts` is group x cluster, and cluster k has `shades[k - 1]`. Only the largest groups fit.

        Cluster 0 holds the members of all backgrounds.
        """
        counts = counts[counts.sum(axis=1).rank(method="first", ascending=False) <= MOST_GROUPS]
        items, sizes = counts.to_numpy(), counts.to_numpy().sum(axis=1)
        row, column = np.nonzero(items)
        share, right = items[row, column] / sizes[row], items.cumsum(axis=1)[row, column] / sizes[row]
        cluster = counts.columns.to_numpy(np.int32)[column]
        called = np.where(cluster > 0, cluster.astype(str), "background")
        style.send(
            self._bars,
            y=row.astype(float),
            left=right - share,
            right=right,
            shade=np.array([style.FIRST_BACKGROUND_SHADE, *shades])[cluster],
            group=list(counts.index[row]),
            cluster=called.tolist(),
            items=items[row, column].astype(np.int32),
            share=share,
        )
        wide = share > np.where(cluster > 0, 0.03, 0.16)
        numbers = called[wide].tolist()
        style.send(self._numbers, x=(right - share / 2)[wide], y=row[wide].astype(float), text=numbers)
        names = {
            y: PlainText(text=f"{style.shortened(name, NAME_LETTERS)} ({size:,})")
            for y, (name, size) in enumerate(zip(map(str, counts.index), sizes, strict=True))
        }
        self.figure.yaxis.update(ticker=FixedTicker(ticks=list(names)), major_label_overrides=names)
        spare = max(6 - len(names), 0) / 2
        style.span(self.figure.y_range, len(names) - 0.5 + spare, -0.5 - spare)
