"""The one loop that carries snapshots of the run to the browser."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import panel as pn
from bokeh.document import Document
from panel.io.state import set_curdoc
from tornado.websocket import WebSocketClosedError

from dashboard.app.background import Background, moment
from dashboard.app.session import Session
from dashboard.components.widgets import StatusLine
from dashboard.plots.scene import Scene
from dashboard.tabs.live.tab import LiveTab
from sampler.posterior.diagnostics import Diagnostics, diagnose
from sampler.result import Result
from sampler.runtime.snapshot import Snapshot

PERIOD_MS = 80
ECHO_SECONDS = 5
"""How long to wait for the browser to report a frame painted. A hidden tab never does."""
DRAWING_SHARE = 0.25
LONGEST_REST_SECONDS = 0.5
STARTING = {
    "state": "Starting",
    "advice": "Preparing the likelihood. On its first use here, numba also has to compile it.",
}


def _is_news(record: logging.LogRecord) -> bool:
    """A tab that closes while a frame is on its way leaves Panel a failed write, which is no fault."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


logging.getLogger("asyncio").addFilter(_is_news)


class Follower(Protocol):
    """A tab other than Live. `follow` is called on the event loop before every frame, so it must be quick."""

    shown: bool

    def follow(self, snapshot: Snapshot, scene: Scene) -> None: ...


class FrameLoop:
    """Keeps one frame in flight: nothing else stops a slow browser from falling ever further behind.

    Bokeh's models are changed here alone, where the document's lock is held.
    """

    def __init__(
        self, session: Session, status: StatusLine, live: LiveTab, followers: list[Follower]
    ) -> None:
        self._session, self._status, self._live, self._followers = session, status, live, followers
        self._diagnostics = Background(diagnose, rest=0.25)
        self._settled = Background(lambda snapshot: Result(snapshot).diagnostics)
        self._scene: Scene | None = None
        self._run: object = None
        self._drawn: tuple = ()
        self._selected: object = None
        self._sent, self._began, self._rest_until = 0, 0.0, 0.0
        status.param.watch(self._rest, "painted")

    def start(self, document: Document) -> None:
        self._document = document
        # Panel's own periodic callback toggles the busy flag, which makes the Material page render again.
        document.add_periodic_callback(self.tick, PERIOD_MS)  # type: ignore[arg-type]  # Bokeh awaits it

    async def tick(self) -> None:
        session, live = self._session, self._live
        in_flight = self._status.painted != self._sent
        if session.run is None or (in_flight and time.monotonic() - self._began < ECHO_SECONDS):
            return
        run, snapshot = session.run, session.run.snapshot()
        if snapshot.status == "compiling":
            # A frame's own kernels would queue behind the compiler, and the page with them.
            with self._batch():
                session.status = snapshot.status
                self._status.fields = status_fields(snapshot, None) | {"frame": self._sent}
            self._drawn = ()
            return
        if self._scene is None or not self._scene.suits(snapshot.target, session.as_vaf):
            self._scene = await asyncio.to_thread(Scene, snapshot.target, session.as_vaf)
            with self._batch():
                live.open(self._scene, edited=run is self._run)
            self._run = run
            if snapshot.data is not session.source.data:
                return
        selected = session.selected
        diagnostics = self._judge(snapshot)
        with self._batch():
            session.param.update(status=snapshot.status, likelihood=snapshot.target.description())
            for follower in self._followers:
                follower.follow(snapshot, self._scene)
            live.aim(session.groups)

        draws = moment(snapshot)
        asked, arrived = (draws[0], snapshot.status, live.view, live.shown), (draws[1], id(diagnostics))
        if self._drawn[:1] == (asked,) and selected is self._selected:
            resting = session.pace is None and time.monotonic() < self._rest_until
            if self._drawn[1] == arrived or resting:
                return
        self._drawn, self._selected, self._began = (asked, arrived), selected, time.monotonic()
        snapshot = live.staged(snapshot)
        picture = await asyncio.to_thread(live.compose, snapshot, selected) if live.shown else None
        self._sent += 1
        with self._batch():
            if picture:
                live.draw(snapshot, picture, diagnostics)
            self._status.fields = status_fields(snapshot, diagnostics) | {"frame": self._sent}

    def _judge(self, snapshot: Snapshot) -> Diagnostics | None:
        """Comparing the chains' point estimates, as the results do, is slow, so it waits until they rest."""
        resting = snapshot.status in ("paused", "finished") and not snapshot.burning_in
        if resting and self._diagnostics.current(snapshot) and snapshot.kept_trace().size:
            return self._settled.current(snapshot) or self._diagnostics.recent(snapshot)
        return self._diagnostics.recent(snapshot)

    def _rest(self, _: object) -> None:
        """The browser often shares the chains' cores, so a run flat out is drawn only part of the time."""
        cost = time.monotonic() - self._began
        self._rest_until = self._began + min(cost / DRAWING_SHARE, LONGEST_REST_SECONDS)

    @contextmanager
    def _batch(self) -> Iterator[None]:
        """Send every change made inside as one message."""
        with set_curdoc(self._document), pn.io.hold(self._document):
            yield


def status_fields(snapshot: Snapshot, diagnostics: Diagnostics | None) -> dict[str, Any]:
    slowest = min(snapshot.chains, key=lambda chain: chain.iteration)
    verdict, advice = (diagnostics.verdict, diagnostics.advice) if diagnostics else ("", "")
    if snapshot.status == "compiling":
        verdict, advice = "", STARTING["advice"]
    elif snapshot.error:
        verdict, advice = "failed", snapshot.error
    return {
        "state": snapshot.status.replace("compiling", "preparing").capitalize(),
        "iteration": f"{slowest.iteration:,} of {slowest.end:,}",
        "progress": snapshot.progress,
        "rate": f"{snapshot.rate:,.0f}" if snapshot.status == "running" else "–",
        "clusters": str(snapshot.chains[0].state.clusters),
        "verdict": verdict,
        "advice": advice,
    }
