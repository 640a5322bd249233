"""Slow summaries: shared between the tabs, and tried again when they fail."""

import asyncio

import panel as pn
import pytest

import sampler.result
from dashboard.app import background, frames
from dashboard.tabs.groups.tab import GroupsTab
from dashboard.tabs.results.tab import ResultsTab
from dashboard.tabs.tune.tab import TuneTab
from tests.dashboard.test_controls import in_own_loop
from tests.dashboard.test_stress import Tab


@pytest.fixture
def page(monkeypatch):
    monkeypatch.setattr(background, "RETRY_SECONDS", 0.05)
    page = Tab(iterations=200)
    page.tabs = [kind(page.session) for kind in (ResultsTab, GroupsTab, TuneTab)]
    page.frames = frames.FrameLoop(page.session, page.status, page.live, page.tabs)
    page.frames.start(page.document)
    yield page
    page.session.close()


async def finish(page):
    await page.load("three-clusters")
    page.session.groups = page.session.source.truth
    await page.until("Finished")


async def until_it_says(page, tab, words):
    tab.shown = True
    async with asyncio.timeout(120):
        while not any(words in pane.object for pane in pn.panel(tab).select(pn.pane.HTML)):
            await page.paint()
            await asyncio.sleep(0.02)


def out_of_memory(*_):
    raise MemoryError("no <room>")


def test_the_tabs_share_one_result(page, monkeypatch):
    made, initialise = [], sampler.Result.__init__

    def counting(result, snapshot):
        made.append(result)
        initialise(result, snapshot)

    monkeypatch.setattr(sampler.Result, "__init__", counting)
    results, groups, tune = page.tabs

    async def work():
        await finish(page)
        await until_it_says(page, results, "Verdict")
        await until_it_says(page, groups, "Fisher")
        await until_it_says(page, tune, "this prior expects")
        tune._choice.value = "Compare two results"
        await until_it_says(page, tune, "Nothing is pinned")

    in_own_loop(work())
    assert len(made) == 1


@pytest.mark.parametrize(("index", "done"), [(0, "Verdict"), (1, "Fisher")])
def test_a_failed_summary_is_shown_and_tried_again(page, monkeypatch, index, done):
    async def work():
        with monkeypatch.context() as patch:
            patch.setattr(sampler.result, "point_estimate", out_of_memory)
            await finish(page)
            await until_it_says(page, page.tabs[index], "tried again. MemoryError: no &lt;room&gt;")
            await page.until(
                "The diagnostics failed, and will be tried again. MemoryError: no <room>", "advice"
            )
        await until_it_says(page, page.tabs[index], done)
        await page.until(sampler.Result(page.session.run.snapshot()).diagnostics.advice, "advice")

    in_own_loop(work())
