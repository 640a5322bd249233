"""Adding and dragging points, and changing their uncertainty, while the chains run."""

from typing import Any

import numpy as np
import pandas as pd
import param
from bokeh.events import Pan, PanEnd, PanStart, Tap
from bokeh.models import CustomJS

from dashboard.app.session import Session, Source
from dashboard.plots import style
from dashboard.plots.hypercube import Hypercube
from dashboard.plots.plane import Plane
from sampler.data import Measurements

MOST_POINTS = 200
MOST_ERROR = 1_000
REACH = 0.035
"""How near the pointer must be to take a point, as a share of the plot."""

FOLLOW_THE_POINTER = """
    if (!ring.visible) return
    const {x, y} = cb_obj, across = plot.x_range, up = plot.y_range
    if (cb_obj.event_name == "panstart") {
        const width = across.end - across.start, height = up.end - up.start
        const near = (a, i) => Math.hypot((a - x) / width, (points.data.y[i] - y) / height) < reach
        ring.dragging = points.data.x.some(near)
    } else if (ring.dragging) ring.data_source.setv({data: {x: [x], y: [y]}}, {sync: false})
"""


def editable(source: Source | None) -> bool:
    """Only simulated data can be edited, so that a slip of the mouse cannot alter a real result."""
    return bool(
        source and source.example and isinstance(source.data, Measurements) and source.data.shape[1] == 2
    )


class Editor(param.Parameterized):
    active = param.Boolean()
    error = param.Parameter(default=1.0, doc="The standard error of the ringed point, and of new ones.")

    def __init__(self, session: Session, plot: Hypercube) -> None:
        super().__init__()
        self._session, self._plot, figure = session, plot, plot.figure
        self._held: int | None = None
        self._dragging = False
        self._run: object = None
        self._selecting = figure.toolbar.active_drag
        self._mark = style.source("x", "y")
        self._ring = figure.scatter(source=self._mark, size=26, fill_color=None, line_color="#e5535f")
        self._ring.visible, self._ring.glyph.line_width = False, 2
        session.param.watch(self._release_if_data_replaced, "source")
        args = {"ring": self._ring, "plot": figure, "points": plot.points, "reach": REACH}
        for gesture in (PanStart, Pan):
            figure.js_on_event(gesture, CustomJS(args=args, code=FOLLOW_THE_POINTER))
        for event, handle in ((Tap, self.tap), (PanStart, self.grab), (PanEnd, self.drop)):
            figure.on_event(event, handle)

    def draw(self) -> None:
        """Ring the held point, and take dragging away from selection while editing."""
        plane, held = self._plot.plane, np.array([] if self._held is None else [self._held], int)
        held = held[held < len(plane.x)]
        style.send(self._mark, x=plane.x[held], y=plane.y[held])
        self._ring.update(visible=self.active)
        self._plot.figure.toolbar.update(active_drag=None if self.active else self._selecting)

    def tap(self, event: Any) -> None:
        """Take the point under the pointer, or add one."""
        if not self._usable(event) or self._take(event):
            return
        data = self._session.source.data
        if len(data.ids) == MOST_POINTS:
            self._session.problem = f"An edited example holds at most {MOST_POINTS} points."
            return
        self._held = len(data.ids)
        self._change(self._place(event, data.values.mean(axis=0)), self.error**2)

    def grab(self, event: Any) -> None:
        self._dragging = self._usable(event) and self._take(event)

    def drop(self, event: Any) -> None:
        if self._dragging and self._held is not None:
            data = self._session.source.data
            self._change(self._place(event, data.values[self._held]), data.variances[self._held])
        self._dragging = False

    def set_error(self, error: float | None) -> None:
        if error is None or not 0 <= error <= MOST_ERROR:
            self._session.problem = f"The standard error must be a number from 0 to {MOST_ERROR:,}."
            self.param.trigger("error")
        elif error != self.error:
            self.error = error
            if self._held is not None:
                self._change(self._session.source.data.values[self._held], error**2)

    def _usable(self, event: Any) -> bool:
        (left, right), (bottom, top) = style.window(self._plot.figure)
        if not (self.active and left <= event.x <= right and bottom <= event.y <= top):
            return False
        # For a frame after other data are loaded, the plot still has points that are gone.
        return len(self._plot.plane.x) <= len(self._session.source.data.ids)

    def _take(self, event: Any) -> bool:
        data, x, y = self._session.source.data, self._plot.plane.x, self._plot.plane.y
        width, height = np.ptp(style.window(self._plot.figure), axis=1)
        distances = np.hypot((x - event.x) / width, (y - event.y) / height)
        if distances.min() >= REACH:
            return False
        self._held = held = int(distances.argmin())
        self.error = float(f"{np.sqrt(data.variances[held].mean()):.2g}")
        return True

    def _place(self, event: Any, start: np.ndarray) -> np.ndarray:
        """The values under the pointer, clipped to the plot so that a point stays in view."""
        plane, (across, up), values = self._plot.plane, style.window(self._plot.figure), start.copy()
        assert isinstance(plane, Plane) and plane.up is not None
        values[plane.across.weights.argmax()] = np.clip(event.x, *across)
        values[plane.up.weights.argmax()] = np.clip(event.y, *up)
        return values

    def _change(self, values: np.ndarray, variances: Any) -> None:
        data = self._session.source.data
        assert self._held is not None
        tables = [pd.DataFrame(table, data.ids, data.samples) for table in (data.values, data.variances)]
        name = data.ids[self._held] if self._held < len(data.ids) else f"added{self._held + 1}"
        tables[0].loc[name], tables[1].loc[name] = values, variances
        self._session.edit(
            Measurements(*tables, annotations=data.annotations.loc[data.ids], drivers=data.drivers)
        )

    def _release_if_data_replaced(self, _: object) -> None:
        if self._session.run is not self._run:
            self._run, self._held = self._session.run, None
            self.active = self.active and editable(self._session.source)
