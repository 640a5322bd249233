"""Runs that wait for their tabs."""

import asyncio
import gc
import time
import weakref
from functools import partial

import numpy as np
import pytest

import sampler
from dashboard.app import keeping
from dashboard.app.keeping import Keeper, OpenPage
from dashboard.app.session import Session, Source
from dashboard.sidebar.files import FilesInHand
from sampler.formats.text.source import Upload
from tests.dashboard.test_controls import in_own_loop
from tests.dashboard.test_files import sample


def empty_page(connected=False):
    session = Session(sampler.Settings(iterations=200))
    return OpenPage(session, FilesInHand(session), lambda: connected)


async def entered(keeper, own_data=False, connected=False):
    page = empty_page(connected)
    token, _ = keeper.enter(page, "")
    if own_data:
        await page.files.add([sample("wide.tsv")])
    else:
        await page.session.load(partial(Source.simulate, "traits"), paused=True)
    return page, token


@pytest.mark.parametrize("ended", [False, True])
def test_a_run_that_was_kept_ends_as_an_unbroken_one_does(ended):
    async def work():
        keeper, later = Keeper(), empty_page()
        page, token = await entered(keeper)
        page.session.change(kappa0=0.1)
        page.session.param.update(pace=None, groups=page.session.source.truth)
        page.session.run.step(130)
        page.session.run.wait()
        if ended:
            keeper.leave(page)
        same, kept = keeper.enter(later, token)
        assert same == token and page.session.run.snapshot().status == "stopped"
        later.session.restore(kept.state)
        keeper.leave(page)  # Bokeh may end the earlier page only now.
        return later.session

    session = in_own_loop(work())
    snapshot = session.run.snapshot()
    assert (snapshot.status, snapshot.chains[0].iteration) == ("paused", 130)
    assert session.groups is session.source.truth
    session.command("resume")
    assert np.array_equal(
        session.run.result().draws, sampler.fit(snapshot.data, iterations=200, kappa0=0.1).draws
    )


def test_a_duplicated_tab_gets_a_copy_and_an_unknown_token_gets_nothing():
    async def work():
        keeper = Keeper()
        page, token = await entered(keeper, connected=True)
        second, copy = keeper.enter(empty_page(), token)
        assert second != token and copy.state.source is page.session.source
        assert page.session.run.snapshot().status == "paused"
        for brought in ("", "unknown"):
            issued, nothing = keeper.enter(empty_page(), brought)
            assert nothing is None and len(issued) > 40

    in_own_loop(work())


@pytest.mark.parametrize("limit", ["MOST_RUNS", "MOST_BYTES"])
def test_examples_make_room_first_and_then_the_oldest(monkeypatch, limit):
    async def work():
        keeper = Keeper()
        pages = [await entered(keeper, own_data) for own_data in (True, True, True, False)]
        sizes = [page.session.run.wait() and page.work().size for page, _ in pages]
        monkeypatch.setattr(keeping, limit, 2 if limit == "MOST_RUNS" else sizes[1] + sizes[2])
        for page, _ in pages:
            keeper.leave(page)
        return [keeper.enter(empty_page(), token)[1] is not None for _, token in pages]

    assert in_own_loop(work()) == [False, True, True, False]


def test_a_waiting_run_holds_no_page_and_is_let_go_in_time(monkeypatch):
    monkeypatch.setattr(keeping, "WAIT_SECONDS", 0)

    async def work():
        keeper = Keeper()
        page, token = await entered(keeper, own_data=True)
        await page.files.add([Upload("matrix.csv", b"id,a\nm,1\n")])
        assert page.files.attempts.latest.error
        await asyncio.sleep(0)
        session = weakref.ref(page.session)
        keeper.leave(page)
        del page
        for _ in range(100):  # The thread that read the files lets go of its task a moment after it ends.
            gc.collect()
            if session() is None:
                break
            time.sleep(0.05)
        assert session() is None
        await asyncio.sleep(0.01)
        assert keeper.enter(empty_page(), token)[1] is None

    in_own_loop(work())
