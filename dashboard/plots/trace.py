"""A quantity by iteration for each chain, with its posterior and prior alongside."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np
from bokeh.models import FixedTicker, NoOverlap, NumeralTickFormatter, Range1d, Ticker
from bokeh.models.annotations.geometry import BoxAnnotation
from bokeh.models.annotations.labels import Title

from dashboard.plots import style
from sampler.posterior.diagnostics import spell_rhat

MOST_POINTS = 400
CHAIN_COLOURS = (style.ACCENT, "#c79a5b", "#6fae9b", "#b087b8")
"""Duller than the clusters' colours, which mean something else."""


@dataclass(frozen=True)
class Timeline:
    """The iterations that a trace marks: how far the run is, where burn-in and the run end, and changes."""

    reached: int
    burn_in_end: int
    end: int
    changes: Sequence[int]
    hide_burn_in: bool

    @property
    def window(self) -> tuple[int, int]:
        """The whole run, unless so little of it is done that the trace could not be seen."""
        start = self.burn_in_end if self.hide_burn_in and self.reached > self.burn_in_end else 0
        done, length = self.reached - start, max(self.end - start, 1)
        return start, start + (length if done > 0.02 * length else min(length, 10 ** len(str(done))))


class Trace:
    def __init__(self, name: str, quantity: str, ticker: Ticker) -> None:
        self.figure = plot = style.canvas(name, x_axis_label="Iteration", y_axis_label=quantity)
        self.margin = side = style.canvas(f"{name}-margin", y_range=plot.y_range, x_range=Range1d(end=1.05))
        self._chains = style.source("xs", "ys", "colour")
        self._changes = style.source("x")
        self._posterior = style.source("y", "height", "right")
        self._prior = style.source("x", "y")
        self._burn_in = BoxAnnotation(right=0, fill_color=style.INK, fill_alpha=0.13, line_alpha=0)
        self._note = Title(text=" ", align="right", standoff=0, text_color=style.INK, text_font_size="0.85em")

        plot.add_layout(self._burn_in)
        plot.add_layout(self._note, "above")
        plot.multi_line(
            source=self._chains, line_color="colour", line_alpha=0.85, line_width=1.3, line_join="round"
        )
        plot.vspan(source=self._changes, line_color="#e5535f", line_dash=[4, 3], line_width=1.5)
        plot.update(min_border_left=52, min_border_right=16)
        plot.xaxis.formatter = NumeralTickFormatter(format="0.[0]a")
        plot.xaxis.ticker = style.whole_ticks(4)
        plot.yaxis.ticker = plot.ygrid.ticker = side.ygrid.ticker = ticker
        plot.xgrid.visible = False
        plot.xaxis.major_label_policy = NoOverlap(min_distance=6)
        plot.yaxis.major_label_policy = NoOverlap(min_distance=2)

        side.hbar(source=self._posterior, height="height", right="right", color=style.ACCENT, line_color=None)
        side.line(source=self._prior, color=style.INK, line_width=2)
        side.update(sizing_mode="stretch_height", width=96, min_border_left=4, min_border_right=8)
        side.yaxis.visible = side.xgrid.visible = False
        side.xaxis.update(axis_label="Posterior", ticker=FixedTicker(ticks=[0.5, 1]))

    def draw_chains(self, iterations: list[np.ndarray], values: list[np.ndarray], timeline: Timeline) -> None:
        start, end = timeline.window
        rows = [thinned(x, start) for x in iterations]
        style.send(
            self._chains,
            xs=[x[kept].astype(np.float32) for x, kept in zip(iterations, rows, strict=True)],
            ys=[y[kept].astype(np.float32) for y, kept in zip(values, rows, strict=True)],
            colour=list(islice(cycle(CHAIN_COLOURS), len(rows))),
        )
        style.send(self._changes, x=list(timeline.changes))
        self.figure.x_range.update(start=start, end=end)
        self._burn_in.right = timeline.burn_in_end

    def draw_posterior(self, centres: np.ndarray, mass: np.ndarray, height: float) -> None:
        style.send(self._posterior, y=centres, height=np.full(len(mass), height), right=_to_peak(mass))

    def draw_prior(self, points: np.ndarray, mass: np.ndarray) -> None:
        style.send(self._prior, y=points, x=_to_peak(mass))

    def draw_diagnostics(self, rhat: float, ess: float) -> None:
        known = not np.isnan([rhat, ess]).any()
        self._note.text = f"R-hat {spell_rhat(rhat)}   ESS {ess:,.0f}" if known else " "


def thinned(iterations: np.ndarray, start: int) -> np.ndarray:
    """The rows to draw. The stride is a power of two, so that points already drawn stay where they are."""
    rows = np.flatnonzero(iterations >= start)
    stride = 1 << (len(rows) // MOST_POINTS).bit_length()
    return np.union1d(rows[::stride], rows[-1:])


def _to_peak(mass: np.ndarray) -> np.ndarray:
    return mass / (mass.max(initial=0) or 1)
