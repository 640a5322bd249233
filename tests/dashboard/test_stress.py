"""Whole pages without a browser, worked far harder than a person could."""

import asyncio
import threading
from functools import partial

import numpy as np
import pytest
from bokeh.document import Document

import sampler
from dashboard.app.frames import FrameLoop
from dashboard.app.session import Session, Source
from dashboard.components.widgets import StatusLine
from dashboard.sidebar.run_controls import RunControls
from dashboard.tabs.live.tab import LiveTab
from sampler.mcmc.chain import Chain
from tests.dashboard.test_controls import in_own_loop


class Tab:
    def __init__(self, **settings):
        self.session, self.status = Session(sampler.Settings(**settings)), StatusLine()
        self.live = LiveTab(self.session)
        self.frames = FrameLoop(self.session, self.status, self.live, [])
        self.document = Document()
        self.frames.start(self.document)

    async def load(self, example, **options):
        return await self.session.load(partial(Source.simulate, example, **options))

    async def paint(self):
        await self.frames.tick()
        self.status.painted = self.status.fields.get("frame", 0)

    async def until(self, text, field="state"):
        self.session.pace = None
        async with asyncio.timeout(180):
            while await self.paint() or self.status.fields.get(field) != text:
                await asyncio.sleep(0.02)

    def matches_a_fresh_fit(self):
        snapshot = self.session.run.snapshot()
        fresh = sampler.fit(snapshot.data, **snapshot.asked.as_dict())
        return np.array_equal(sampler.Result(snapshot).draws, fresh.draws)


@pytest.fixture(autouse=True)
def no_thread_outlives_its_run():
    before = set(threading.enumerate())
    yield
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive()


def test_500_rapid_changes_of_settings_and_data_leave_a_sound_page():
    rng, tab = np.random.default_rng(0), Tab(iterations=300)
    choices = {"kappa0": [0.01, 5, -1], "max_clusters": [1, 3, 100], "chains": [1, 2, 3], "seed": [1, 2]}
    choices |= {"alpha_shape": [0.1, 50], "iterations": [2, 300], "ignore_uncertainty": [True, False]}
    examples = [("three-clusters", {"items": 12}), ("traits", {}), ("tumour", {"items": 90})]

    async def work():
        await tab.load("traits")
        under_way = []
        for change in range(500):
            if change % 10 == 0:
                example, options = examples[rng.integers(3)]
                under_way.append(asyncio.ensure_future(tab.load(example, **options)))
            else:
                name = rng.choice(list(choices))
                tab.session.change(**{name: choices[name][rng.integers(len(choices[name]))]})
                tab.session.select(rng.random(len(tab.session.source.data.ids)) < 0.5)
                tab.session.groups = tab.session.source.truth if change % 3 else None
            await (tab.paint() if change % 5 == 0 else asyncio.sleep(0))
        await asyncio.gather(*under_way)
        tab.session.command("restart")
        await tab.until("Finished")
        return example

    assert in_own_loop(work()) == tab.session.source.example
    assert tab.live.plots.hypercube.points.data["name"] == list(tab.session.source.data.ids)
    assert tab.matches_a_fresh_fit()


def test_hammering_the_buttons_does_not_change_the_result():
    tab = Tab(iterations=2000)

    async def work():
        await tab.load("three-clusters")
        tab.session.pace = None
        commands = np.random.default_rng(0).choice(["resume", "pause", "step", "restart"], 600)
        for count, command in enumerate(commands):
            tab.session.command(command)
            await (tab.paint() if count % 30 == 0 else asyncio.sleep(0.001))
        tab.session.command("resume")
        await tab.until("Finished")

    in_own_loop(work())
    assert tab.matches_a_fresh_fit()


def test_a_failure_in_a_sampler_thread_is_shown_and_the_run_can_go_on(monkeypatch):
    tab, advanced = Tab(iterations=2000), Chain.advanced

    def failing(chain, algorithm, thin, most):
        if chain.iteration >= 1200:
            raise MemoryError("no room")
        return advanced(chain, algorithm, thin, min(most, 100))

    async def work():
        with monkeypatch.context() as patch:
            patch.setattr(Chain, "advanced", failing)
            await tab.load("three-clusters")
            await tab.until("Failed")
        assert "MemoryError: no room" in tab.status.fields["advice"]
        assert not RunControls(tab.session).buttons()[0].disabled
        assert max(len(chain.draws) for chain in tab.session.run.snapshot().chains) >= 200
        tab.session.command("resume")
        await tab.until("Finished")

    in_own_loop(work())
    assert tab.matches_a_fresh_fit()


def test_the_status_line_comes_to_the_verdict_of_the_results():
    tab = Tab(iterations=600, seed=1, loss="pear")

    async def work():
        await tab.load("three-clusters")
        await tab.until("Finished")
        assert sampler.Result(tab.session.run.snapshot()).diagnostics.verdict == "chains disagree"
        await tab.until("chains disagree", "verdict")

    in_own_loop(work())


def test_twenty_sessions_at_once_stay_apart():
    tabs = [Tab(iterations=300) for _ in range(20)]

    async def work(number, tab):
        await tab.load("three-clusters", items=10 + number)
        tab.session.change(seed=number, kappa0=0.1 + number)
        await tab.until("Finished")

    async def together():
        await asyncio.gather(*(work(number, tab) for number, tab in enumerate(tabs)))

    in_own_loop(together())
    for number, tab in enumerate(tabs):
        assert (tab.session.settings.seed, tab.session.settings.kappa0) == (number, 0.1 + number)
        assert len(tab.live.plots.hypercube.points.data["x"]) == 10 + number
        assert tab.matches_a_fresh_fit()
