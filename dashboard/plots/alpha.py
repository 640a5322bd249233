"""The concentration by iteration on a log scale, and its posterior beside its prior."""

from collections.abc import Callable

import numpy as np
from bokeh.models import FixedTicker
from bokeh.models.annotations.geometry import Span

from dashboard.plots import style
from dashboard.plots.trace import Timeline, Trace

FLOOR = -3
"""log10 of the least alpha drawn. With one cluster, a vague prior lets alpha fall below 1e-300."""
TICKS = {FLOOR: "≤0.001"} | {power: f"{10.0**power:g}" for power in range(FLOOR + 1, 9)}
BIN = 0.1


class Alpha(Trace):
    def __init__(self) -> None:
        super().__init__("alpha", "α, log scale", FixedTicker(ticks=list(TICKS)))
        self.figure.yaxis.update(major_label_overrides=TICKS)
        self.figure.add_layout(Span(location=FLOOR, line_color=style.INK, line_dash=[2, 3]))

    def draw(
        self,
        traces: list[np.recarray],
        kept: np.ndarray,
        prior: Callable[[np.ndarray], np.ndarray],
        timeline: Timeline,
    ) -> None:
        """`kept` holds the kept draws of log alpha, and `prior` gives its density."""
        heights = [_height(t["log_alpha"]) for t in traces]
        self.draw_chains([t["iteration"] for t in traces], heights, timeline)
        top = float(np.ceil(max(h.max(initial=1.5) for h in heights) + 0.3))
        self.figure.y_range.update(start=FLOOR - 0.2, end=top + 0.2)
        centres = np.arange(FLOOR, top + BIN, BIN)
        draws = np.histogram(_height(kept), np.append(centres, centres[-1] + BIN) - BIN / 2)[0]
        self.draw_posterior(centres, draws, height=BIN)
        self.draw_prior(centres, prior(centres * np.log(10)))


def _height(log_alpha: np.ndarray) -> np.ndarray:
    return np.maximum(log_alpha / np.log(10), FLOOR)
