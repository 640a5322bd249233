"""Too many items for the browser to draw, as one image."""

import datashader as ds
import datashader.transfer_functions as tf
import numpy as np
import pandas as pd
from bokeh.colors import RGB

from dashboard.plots.style import FADED, SHADES, Window

PIXELS = 260
RADIUS = 1
"""Each item is spread over the pixels this near to it."""
SELECTED_RADII = {30: 5, 300: 3, 3_000: 2}
"""The radius in a selection of up to so many points. The fewer they are, the harder they are to find."""
FAINTEST = 130
"""The opacity of a lone item, out of 255."""
_BINNING = ds.summary(count=ds.count(), rank=ds.max("rank"))
_RGB = np.array([[c.r, c.g, c.b] for c in map(RGB.from_hex_string, SHADES)], np.uint8)


class Raster:
    """Each pixel has the colour of one of its items, taken at random, and an opacity from their number.

    Items never move, so they are binned, spread and shaded once for each window and selection, and a frame
    only looks up their colours. Selected items lie in front, opaque.
    """

    def __init__(self, x: np.ndarray, y: np.ndarray, window: Window, selected: np.ndarray | None) -> None:
        self.window = window
        canvas, order = ds.Canvas(PIXELS, PIXELS, *window), np.random.default_rng(0).permutation(len(x))
        points = pd.DataFrame({"x": x[order], "y": y[order], "rank": np.arange(len(x), dtype=float)})
        bins = canvas.points(points, "x", "y", _BINNING)
        counts = tf.spread(bins["count"], RADIUS)
        ranks = tf.spread(bins["rank"], RADIUS, how="max").to_numpy()
        shaded = tf.shade(counts, cmap="black", how="eq_hist", min_alpha=FAINTEST)
        self._opacity = (shaded.to_numpy() >> 24).astype(np.uint8)
        if selected is not None:
            radius = next((px for most, px in SELECTED_RADII.items() if selected.sum() <= most), RADIUS)
            chosen = canvas.points(points[selected[order]], "x", "y", _BINNING)
            in_front = tf.spread(chosen["rank"], radius, how="max").to_numpy()
            covered = ~np.isnan(in_front)
            ranks[covered], self._opacity[covered] = in_front[covered], 255
        self._item = order[np.nan_to_num(ranks).astype(int)]

    def image(self, shades: np.ndarray) -> np.ndarray:
        """PIXELS x PIXELS packed RGBA."""
        shade = shades[self._item]
        opacity = np.where(shade == FADED, self._opacity // 4, self._opacity)
        return np.dstack([_RGB[shade], opacity]).view(np.uint32)[..., 0]
