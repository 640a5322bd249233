"""Too many items for the browser to draw, as one image."""

import datashader as ds
import numpy as np
import pandas as pd
from bokeh.colors import RGB

from dashboard.plots.style import FADED, SHADES, Window

PIXELS = 260
_RGB = np.array([[c.r, c.g, c.b] for c in map(RGB.from_hex_string, SHADES)], np.uint8)


class Raster:
    """Each pixel has the colour of one of its items, taken at random, and an opacity from their number.

    Items never move, so they are binned once for each window and a frame only looks up their colours.
    """

    def __init__(self, x: np.ndarray, y: np.ndarray, window: Window, selected: np.ndarray | None) -> None:
        self.window = window
        priority = np.random.default_rng(0).permutation(len(x)) + (
            0 if selected is None else len(x) * selected
        )
        points = pd.DataFrame({"x": x, "y": y, "priority": priority.astype(float)})
        bins = ds.Canvas(PIXELS, PIXELS, *window).points(
            points, "x", "y", ds.summary(count=ds.count(), item=ds.where(ds.max("priority")))
        )
        density = np.log1p(bins["count"].to_numpy())
        self._item = bins["item"].to_numpy()
        self._opacity = np.where(density > 0, 170 + 85 * density / (density.max() or 1), 0).astype(np.uint8)

    def image(self, shades: np.ndarray) -> np.ndarray:
        """PIXELS x PIXELS packed RGBA."""
        shade = shades[self._item]
        opacity = np.where(shade == FADED, self._opacity // 4, self._opacity)
        return np.dstack([_RGB[shade], opacity]).view(np.uint32)[..., 0]
