"""The page, in headless Chromium on the same cores as its server"""

import asyncio
import time
from contextlib import contextmanager
from functools import partial

import numpy as np
import panel as pn
from bokeh.document import Document
from bokeh.protocol import Protocol
from playwright.sync_api import expect, sync_playwright

import sampler
from dashboard.app.background import DrawsKey
from dashboard.app.frames import FrameLoop
from dashboard.app.session import Session, Source
from dashboard.components.widgets import StatusLine
from dashboard.tabs.live.tab import LiveTab
from sampler import simulate
from sampler.posterior.diagnostics import diagnose
from tests.benchmarks.common import heading, row
from tests.benchmarks.processes import DPSCOPE
from tests.browser.conftest import Dashboard, chromium, served

FRAMES = 30
SECONDS = 10


class Unconnected(FrameLoop):
    """Panel drops the events of a document that has no browser, and they are what is to be serialised."""

    @contextmanager
    def _batch(self):
        self._document.hold("combine")
        yield
        self._document.unhold()

    diagnosed = True

    def _schedule_next_frame(self, _):
        """Every step is drawn, since there is no browser to leave time for."""

    def _clusters_in_results(self, snapshot):
        """A running page makes no point estimate."""

    def _diagnose(self, snapshot):
        """As for a running page, though this one is stepped."""
        compute = partial(diagnose, snapshot) if self.diagnosed else lambda: None
        return self._diagnostics.poll(DrawsKey.of(snapshot), compute, accept=DrawsKey.precedes)


def main():
    heading("Items", "Server CPU a frame, ms", "With R-hat and ESS renewed, ms", "Message, kB")
    for items in (2_000, 200_000):
        row(items, asyncio.run(frame_cost(items, False))[0], *asyncio.run(frame_cost(items, True)))
    print()
    heading("Command to first frame, s", "Frames a second", "Longest gap, s", "Speed kept with the page open")
    alone = speed_alone()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium())
        dashboard = Dashboard(browser.new_page(viewport={"width": 1440, "height": 900}))
        began = time.perf_counter()
        with served(DPSCOPE, "--no-browser") as (_, address):
            dashboard.page.goto(address)
            expect(dashboard.field("state")).to_have_text("Running")  # Points alone are drawn before this.
            dashboard.page.evaluate("new Promise(requestAnimationFrame)")
            first = time.perf_counter() - began
            times, iterations = watch(dashboard)
    speed = np.ptp(iterations) / np.ptp(times)
    row(first, len(times) / SECONDS, np.diff(times).max(), f"{speed / alone:.0%}")
    print("\nOne frame is in flight at a time, so a picture is never staler than two gaps between frames.")


async def frame_cost(items, diagnosed):
    """From snapshot to serialised message. A running page renews diagnostics up to four times a second."""
    session = Session(sampler.Settings(iterations=10**6, burn_in=0, overdispersion="none"))
    status = StatusLine()
    live, document, events = LiveTab(session), Document(), []
    document.add_root(pn.Column(status, live).get_root(document))
    document.on_change(lambda event: events.append(event))
    live.follow = lambda snapshot: None  # This too would make the point estimate, between steps.
    frames = Unconnected(session, status, live, [])
    frames.start(document)
    frames.diagnosed = diagnosed
    await session.load(lambda: Source(simulate.tumour(items=items).data, ""), paused=True)
    session.run.step(min(2_000, 10**7 // items))
    session.run.wait()
    session.pace, costs = 1, []
    for _ in range(FRAMES):
        session.run.step()
        session.run.wait()
        events.clear()
        began = time.process_time()
        await frames.tick()
        message = Protocol().create("PATCH-DOC", events)
        size = len(message.content_json) + sum(len(buffer.to_bytes()) for buffer in message.buffers)
        await asyncio.sleep(0.1)  # The diagnostics end in the background, and count too.
        costs.append((1000 * (time.process_time() - began), size / 1000))
        status.painted = status.fields["frame"]
    session.close()
    return np.median(costs, axis=0).tolist()


def speed_alone():
    run = sampler.start(simulate.tumour().data, iterations=10**8, paused=True)
    run.step(100)
    run.wait()
    run.resume()
    time.sleep(SECONDS)
    run.stop()
    return (min(chain.iteration for chain in run.snapshot().chains) - 100) / SECONDS


def watch(dashboard):
    """When each frame arrived, in seconds, and its iteration, with the tumour running flat out."""
    dashboard.set("Iterations", 10**8)
    dashboard.page.get_by_role("slider", name="Speed").press("End")
    dashboard.page.wait_for_timeout(3000)
    seen = dashboard.field("iteration").evaluate(
        """(field, seconds) => new Promise(done => {
            const seen = [], note = () => seen.push([performance.now() / 1000, field.textContent])
            new MutationObserver(note).observe(field, {childList: true})
            setTimeout(() => done(seen), 1000 * seconds)
        })""",
        SECONDS,
    )
    return [when for when, _ in seen], [int(text.split()[0].replace(",", "")) for _, text in seen]
