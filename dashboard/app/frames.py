"""The one loop that carries snapshots of the run to the browser."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

import panel as pn
from bokeh.document import Document
from panel.io.state import set_curdoc

from dashboard.app.background import Background, DrawsKey
from dashboard.app.length import progress_fields
from dashboard.app.session import Session
from dashboard.components.widgets import StatusLine
from dashboard.plots.scene import Scene
from dashboard.tabs.live.tab import LiveTab
from sampler.formats.assemble.cohort import patient_of
from sampler.posterior.diagnostics import Diagnostics, diagnose
from sampler.runtime.snapshot import Snapshot

PERIOD_MS = 80
ECHO_SECONDS = 5
"""How long to wait for the browser to report a frame painted. A hidden tab never does."""
DRAWING_SHARE = 0.25
"""The share of the time that may go to drawing while the chains run flat out."""
WATCHING_SHARE = 0.5
"""The same at a set pace. A slow browser needs the rest of the time to answer the user."""
LONGEST_REST_SECONDS = 0.5
DIAGNOSTICS_SECONDS = 0.25
"""The least time between two computations of R-hat and ESS while the chains run."""
STARTING = {
    "state": "Starting",
    "advice": "Preparing the likelihood. On its first use here, numba also has to compile it.",
}
READING = {"state": "Reading", "verdict": "", "advice": "The run goes on until the new data have been read."}


class FollowingTab(Protocol):
    """A tab other than Live. `follow` is called on the event loop before every frame, so it must be quick."""

    shown: bool

    def follow(self, snapshot: Snapshot, scene: Scene) -> None: ...


class FrameLoop:
    """Sends a frame only when the last has been painted, so that a slow browser cannot fall behind.

    Bokeh's models are changed only from `tick`, because Bokeh holds the document's lock while it runs.
    """

    def __init__(
        self, session: Session, status: StatusLine, live: LiveTab, followers: list[FollowingTab]
    ) -> None:
        self._session, self._status, self._live, self._followers = session, status, live, followers
        self._diagnostics: Background[Diagnostics] = Background()
        self._final_diagnostics: Background[Diagnostics] = Background()
        self._counting: Background[int] = Background()
        self._scene: Scene | None = None
        self._run: object = None
        self._drawn: tuple = ()
        self._selected: object = None
        self._sent, self._began, self._rest_until = 0, 0.0, 0.0
        status.param.watch(self._schedule_next_frame, "painted")

    def start(self, document: Document) -> None:
        self._document = document
        # Panel's own periodic callback toggles the busy flag, which makes the Material page render again.
        document.add_periodic_callback(self.tick, PERIOD_MS)

    async def tick(self) -> None:
        session, live = self._session, self._live
        in_flight = self._status.painted != self._sent
        if session.run is None or (in_flight and time.monotonic() - self._began < ECHO_SECONDS):
            return
        run, snapshot = session.run, session.run.snapshot()
        if snapshot.preparing or session.loading:
            # Drawing calls compiled functions too. They would wait for numba's lock and freeze the page.
            self._wait(snapshot, stale=session.loading or run is not self._run)
            return
        if self._scene is None or not self._scene.suits(snapshot.model, session.as_vaf):
            if run is not self._run:
                self._wait(replace(snapshot, status="compiling"), stale=True)
            self._scene = await asyncio.to_thread(Scene, snapshot.model, session.as_vaf)
            with self._batch():
                live.open(self._scene, edited=run is self._run)
        self._run = run
        if snapshot.data is not session.source.data:
            return
        selected = session.selected
        diagnostics, clusters = self._diagnose(snapshot), self._clusters_in_results(snapshot)
        with self._batch():
            session.follow(snapshot)
            for follower in self._followers:
                follower.follow(snapshot, self._scene)
            live.follow(snapshot)
            live.update_view(session.groups)

        # What the user asked for is drawn at once. New draws may wait, to leave the cores to the chains.
        draws, failure = DrawsKey.of(snapshot), self._diagnostics.failure or self._final_diagnostics.failure
        asked = draws.posterior, snapshot.status, live.view, live.shown
        arrived = draws.iterations, id(diagnostics), failure, clusters, progress_fields(snapshot)
        as_asked = self._drawn[:1] == (asked,) and selected is self._selected
        if as_asked and (self._drawn[1] == arrived or time.monotonic() < self._rest_until):
            return
        self._drawn, self._selected, self._began = (asked, arrived), selected, time.monotonic()
        snapshot = live.with_partial_iteration(snapshot)
        picture = await asyncio.to_thread(live.compose, snapshot, selected) if live.shown else None
        self._sent += 1
        with self._batch():
            if picture:
                live.draw(snapshot, picture, diagnostics)
            fields = status_fields(snapshot, diagnostics, failure, clusters)
            self._status.fields = fields | {"frame": self._sent}

    def _wait(self, snapshot: Snapshot, stale: bool) -> None:
        """Update the header alone. The tabs are dimmed if they are `stale`: if their data are giving way."""
        fields = status_fields(snapshot, None) | (READING if self._session.loading else {})
        with self._batch():
            self._session.status = snapshot.status
            self._status.fields = fields | {"frame": self._sent, "stale": stale}
        self._drawn = ()

    def _clusters_in_results(self, snapshot: Snapshot) -> int | None:
        """The number of clusters in the point estimate, once the chains have halted and it is known."""
        if snapshot.working or not len(snapshot.kept(1)[0]):
            self._counting.forget()
            return None
        result = self._session.result(snapshot)
        return self._counting.poll(DrawsKey.of(snapshot), lambda: int(result.labels.max()))

    def _diagnose(self, snapshot: Snapshot) -> Diagnostics | None:
        """R-hat and ESS. Comparing the chains' point estimates is slow, so it waits until they halt."""
        key = DrawsKey.of(snapshot)
        interval = DIAGNOSTICS_SECONDS if snapshot.status == "running" else 0
        recent = self._diagnostics.poll(key, partial(diagnose, snapshot), interval, DrawsKey.precedes)
        halted = snapshot.status in ("paused", "finished") and not snapshot.burning_in
        if not (halted and recent and snapshot.kept_trace().size):
            self._final_diagnostics.forget()
            return recent
        result = self._session.result(snapshot)
        return self._final_diagnostics.poll(key, lambda: result.diagnostics) or recent

    def _schedule_next_frame(self, _: object) -> None:
        """The browser often shares the chains' cores, so new draws are drawn only part of the time."""
        cost, share = time.monotonic() - self._began, WATCHING_SHARE if self._session.pace else DRAWING_SHARE
        self._rest_until = self._began + min(cost / share, LONGEST_REST_SECONDS)

    @contextmanager
    def _batch(self) -> Iterator[None]:
        """Send every change made inside as one message."""
        with set_curdoc(self._document), pn.io.hold(self._document):
            yield


def status_fields(
    snapshot: Snapshot, diagnostics: Diagnostics | None, failure: str = "", clusters: int | None = None
) -> dict[str, Any]:
    """`failure` is why the diagnostics could not be computed, and `clusters` is the number in the results."""
    verdict, advice = (diagnostics.verdict, diagnostics.advice) if diagnostics else ("", "")
    if snapshot.preparing:
        verdict, advice = "", STARTING["advice"]
    elif snapshot.error:
        verdict, advice = "failed", snapshot.error
    elif failure:
        verdict, advice = "", f"The diagnostics failed, and will be tried again. {failure}"
    elif verdict == "converged":
        advice += " Whether the model fits is another matter: see Results."
    count = snapshot.chains[0].state.clusters if clusters is None else clusters
    return progress_fields(snapshot) | {
        "state": "Preparing" if snapshot.preparing else snapshot.status.capitalize(),
        "patient": patient_of(snapshot.data) or "",
        "rate": f"{snapshot.rate:,.0f}" if snapshot.status == "running" else "–",
        "clusters": str(count),
        "counted": f"{'cluster' if count == 1 else 'clusters'} {'now' if clusters is None else 'found'}",
        "verdict": verdict,
        "advice": advice,
    }
