"""A place on the page for one figure at a time."""

from collections.abc import Callable
from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh
import panel as pn
from bokeh.events import Tap

from dashboard.figures.pen import PAGE

ROW_PIXELS = 17
AXIS_PIXELS = 50


class FigurePane:
    """A figure that follows another of its kind changes in place, which is far quicker than a new plot."""

    def __init__(self, holder: pn.Column, on_tap: Callable[[float], None] | None = None) -> None:
        self._holder, self._on_tap = holder, on_tap
        self._kind: tuple = ()  # the name and least height of the figure on show
        self._pipe = hv.streams.Pipe()
        self.width: int | None = None
        """The pixels inside the axes, once the browser has drawn them."""

    def show(self, name: str, figure: hv.Overlay, rows: int = 0) -> None:
        """The card scrolls if it is too short for this many rows of text."""
        height = ROW_PIXELS * rows + AXIS_PIXELS
        if self._kind == (name, height):
            self._pipe.send(figure)
            return
        self._kind, self._pipe = (name, height), hv.streams.Pipe(figure)
        changing = hv.DynamicMap(self._hooked, streams=[self._pipe])
        options = {"linked_axes": False, "sizing_mode": "stretch_both", "margin": 0, "min_height": height}
        self._holder[:] = [pn.pane.HoloViews(changing, backend="bokeh", **options)]

    def clear(self, *instead: Any) -> None:
        if self._kind or not self._holder.objects:
            self._kind, self._holder[:] = (), list(instead)

    def _hooked(self, data: hv.Overlay) -> hv.Overlay:
        return PAGE.styled(data, bokeh={"hooks": [self._finish], "min_height": self._kind[1]})

    def _finish(self, plot: Any, _: hv.Overlay) -> None:
        if plot.state.name == self._kind[0]:
            return
        # HoloViews prefers WebGL, which is slow without a graphics card.
        plot.state.update(name=self._kind[0], output_backend="canvas", outline_line_color=None)
        plot.state.on_change("inner_width", self._note_width)
        if on_tap := self._on_tap:
            plot.state.on_event(Tap, lambda event: on_tap(event.y))

    def _note_width(self, _: str, old: int, new: int) -> None:
        self.width = new or self.width  # A hidden plot has none.
