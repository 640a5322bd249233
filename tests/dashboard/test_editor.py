import asyncio
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from dashboard.app.session import Source
from dashboard.tabs.learn.tools import Tools
from dashboard.tabs.live.editor import editable
from tests.dashboard.test_stress import Tab


@pytest.fixture
def tab():
    tab = Tab(iterations=600)
    with ThreadPoolExecutor(1) as pool:
        runner = asyncio.Runner()
        tab.do = lambda coroutine: pool.submit(runner.run, coroutine).result()
        assert tab.do(tab.load("three-clusters"))
        tab.do(tab.until("Finished"))
        tab.live.editor.active = True
        yield tab
        tab.session.close()
        pool.submit(runner.close).result()


def at(x, y):
    return SimpleNamespace(x=x, y=y)


def test_an_added_point_stands_apart_when_precise_and_joins_in_when_vague(tab):
    def company():
        tab.do(tab.until("Finished"))
        draws = tab.session.run.snapshot().kept_labels()
        return (draws[..., :30] == draws[..., 30:]).sum(axis=-1).mean()

    editor, before = tab.live.editor, tab.session.run.snapshot()
    editor.set_error(0.1)
    editor.tap(at(-6, -4))
    precise = company()
    editor.set_error(20)
    assert company() > precise + 2
    after = tab.session.run.snapshot()
    assert after.data.variances[30].tolist() == [400, 400]
    assert after.model.selection == before.model.selection
    assert after.chains[0].iteration == 1800
    editor.set_error(-1)
    assert "standard error must be" in tab.session.problem and editor.error == 20


def test_a_drag_moves_one_point_and_keeps_the_colours(tab):
    editor, first = tab.live.editor, tab.session.source.data
    shades = tab.live.plots.hypercube.points.data["shade"]
    tab.session.command("pause")
    editor.grab(at(*first.values[4]))
    editor.drop(at(5, 1e9))
    editor.tap(at(-6, -4))
    tab.do(tab.until("Paused"))
    data = tab.session.source.data
    assert data.values[4].tolist() == [5, tab.live.plots.hypercube.figure.y_range.end]
    assert np.flatnonzero((data.values[:30] != first.values).any(axis=1)).tolist() == [4]
    np.testing.assert_array_equal(data.variances[:30], first.variances)
    np.testing.assert_array_equal(tab.live.plots.hypercube.points.data["shade"][:30], shades)


def test_only_simulated_measurements_in_two_dimensions_can_be_edited(tab):
    assert not editable(Source(tab.session.source.data, "Someone's own"))
    tab.do(tab.load("traits"))
    assert not tab.live.editor.active


def test_loaded_labels_come_back_when_the_truth_is_put_away(tab):
    session, tools = tab.session, Tools(tab.session, tab.live)
    session.groups = own = session.source.truth.map("site {}".format)
    tools.opened = True
    [truth] = [widget for widget in tools.__panel__() if getattr(widget, "label", "") == "Truth"]
    truth.value = True
    tab.live.editor.tap(at(-6, -4))
    assert session.groups is session.source.truth
    truth.value = False
    assert session.groups.dropna().equals(own) and len(session.groups) == 31
