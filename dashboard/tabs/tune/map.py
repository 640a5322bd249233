"""A sweep as a grid of tiles: the number of clusters on each, shaded by its agreement with a result."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from bokeh.events import Tap
from bokeh.models import FixedTicker, HoverTool, LinearColorMapper
from bokeh.models.annotations.legends import ColorBar
from bokeh.palettes import interp_palette

from dashboard.components.labels import label
from dashboard.plots import style
from dashboard.tabs.tune.parts import in_words
from sampler.tuning.values import spell

AGREEMENT = interp_palette(("#ee8a76", "#f5b98c", "#f3e3b8", "#cfe3ea", "#86bdea"), 50)
TEXT = "#16202b"


class SensitivityMap:
    """The first varied setting runs across, and the second up."""

    def __init__(self, clicked: Callable[[int], None]) -> None:
        self.figure = plot = style.canvas("map")
        self._clicked = clicked
        self._x = self._y = np.empty(0)
        self._tiles = style.source("x", "y", "settings", "ari", "clusters", "index", "verdict")
        self._here = style.source("x", "y")
        shading = LinearColorMapper(palette=AGREEMENT, low=0, high=1, nan_color="#7f8b9928")
        size: dict[str, Any] = {"width": 0.96, "height": 0.94, "border_radius": 4}
        fill: Any = {"field": "ari", "transform": shading}
        tiles = plot.rect(source=self._tiles, fill_color=fill, line_color=None, **size)
        plot.rect(source=self._here, fill_color=None, line_color="#1a68a8", line_width=4, **size)
        centred: dict[str, Any] = {"text_align": "center", "text_baseline": "middle", "text_color": TEXT}
        plot.text(
            source=self._tiles,
            text="clusters",
            y_offset=-6,
            text_font_size="15px",
            text_font_style="bold",
            **centred,
        )
        plot.text(source=self._tiles, text="index", y_offset=9, text_font_size="11px", **centred)
        tooltips = [("settings", "@settings"), ("verdict", "@verdict")]
        plot.add_tools(HoverTool(renderers=[tiles], tooltips=tooltips))
        bar = ColorBar(
            color_mapper=shading, width=8, title="ARI to the current result", background_fill_alpha=0
        )
        plot.add_layout(bar, "right")
        plot.grid.visible = False
        plot.on_event(Tap, self._tap)

    def lay_out(self, vary: dict[str, list[Any]], combinations: list[dict[str, Any]]) -> None:
        (across, xs), (up, ys) = [*vary.items(), ("", [""])][:2]
        for axis, bounds, values in zip(
            self.figure.axis, (self.figure.x_range, self.figure.y_range), (xs, ys), strict=True
        ):
            names = dict(enumerate(map(spell, values)))
            axis.update(ticker=FixedTicker(ticks=list(names)), major_label_overrides=names, axis_line_alpha=0)
            # A lone row is kept from filling the height.
            style.span(bounds, -0.5, (len(values) if len(values) > 1 else 2) - 0.5)
        style.label_axes(self.figure, label(across), up and label(up))
        self._x, self._y = np.divmod(np.arange(len(combinations), dtype=float), len(ys))
        self._names = list(map(in_words, combinations))

    def draw(self, table: pd.DataFrame, verdicts: list[str], here: np.ndarray) -> None:
        """`table` is the sweep's. `here` marks the tile that has the run's settings, if any does."""
        doubts = np.where(table["verdict"] == "converged", "", "?")
        style.send(
            self._tiles,
            x=self._x,
            y=self._y,
            settings=self._names,
            ari=table["ari"].to_numpy(float),
            clusters=[
                "" if pd.isna(k) else f"{k}{doubt}"
                for k, doubt in zip(table["clusters"], doubts, strict=True)
            ],
            index=["" if np.isnan(ari) else f"{ari:.2f}" for ari in table["ari"]],
            verdict=verdicts,
        )
        style.send(self._here, x=self._x[here], y=self._y[here])

    def _tap(self, event: Any) -> None:
        for tile in np.flatnonzero((self._x == round(event.x)) & (self._y == round(event.y))):
            self._clicked(int(tile))
