"""The grid of pairs, and the numbers and names over the items."""

import asyncio
from itertools import combinations

import numpy as np
import pytest

from dashboard.plots.hypercube import Hypercube
from dashboard.plots.pairs import Pairs
from dashboard.plots.plane import Plane
from sampler.posterior.projection import sample_axes
from tests.dashboard.test_controls import in_own_loop
from tests.dashboard.test_stress import Tab


def test_each_panel_shows_one_pair_on_the_scale_of_its_ticks():
    values = np.random.default_rng(0).random((50, 4)) * [1, 20, 0.03, 500] - [0, 10, 0, 0]
    pairs = Pairs(values, list("abcd"), "Value")
    points = pairs.x.reshape(6, -1), pairs.y.reshape(6, -1)
    for panel, samples in enumerate(combinations(range(4), 2)):
        for sample, places, ticks in zip(samples, points, pairs.ticks(), strict=True):
            near = {at: text for at, text in ticks.items() if int(at) == int(places[panel, 0])}
            assert "abcd"[sample] in [text.strip() for text in near.values()]
            at, read = np.array([(at, float(text)) for at, text in near.items() if "\n" not in text]).T
            assert np.polyval(np.polyfit(at, read, 1), places[panel]) == pytest.approx(values[:, sample])


def test_a_box_in_any_panel_selects_its_items():
    pairs = Pairs(np.array([[0, 0, 0], [1, 1, 0], [0, 1, 1], [1, np.nan, 1]]), list("abc"), "VAF")
    assert pairs.inside({"x0": 1.5, "x1": 2, "y0": 0, "y1": 1}).tolist() == [False, True, True, False]
    assert pairs.inside({"x0": 0.5, "x1": 0.99, "y0": 0.5, "y1": 1}).tolist() == [False, False, False, True]


def test_a_number_gives_way_to_a_larger_cluster_until_zooming_parts_them():
    values, plot = np.array([[0.5, 0.5], [0.51, 0.5], [0, 0], [1, 1]]), Hypercube()
    plot.show(Plane(values, values * 0, *sample_axes(["a", "b"])), np.arange(4))
    plot.label_drivers({0: "TP53", 1: "KRAS"})
    plot.fit()

    def numbers():
        plot.draw_clusters(values[:3], np.array([5, 9, 7]), np.array([3, 1, 2]), np.zeros(3, np.uint8))
        return sorted(plot.marks.rings.data["text"])

    assert numbers() == ["", "1", "2"]
    names = plot.marks.names.data
    assert names["text"] == ["TP53", "KRAS"] and len({*zip(names["dx"], names["dy"], strict=True)}) == 2
    plot.figure.x_range.update(start=0.45, end=0.55)
    assert numbers() == ["1", "2", "3"]


def test_crowded_clusters_take_turns_among_the_panels():
    values, plot = np.array([[0, 0, 0], [0.01, 0, 0], [0, 0.01, 0], [1, 1, 1]]), Hypercube()
    plot.show(Pairs(values, list("abc"), "VAF"), np.arange(4))
    plot.fit()
    plot.draw_clusters(values[:3], np.array([9, 7, 5]), np.array([1, 2, 3]), np.zeros(3, np.uint8))
    assert [text for text in plot.marks.rings.data["text"] if text] == ["1", "2", "3"]


@pytest.mark.parametrize(("samples", "panels"), [(2, 1), (3, 3), (5, 10), (6, 1)])
def test_three_to_five_samples_open_on_pairs_and_rings_are_numbered_as_the_tables(samples, panels):
    tab = Tab(iterations=200, overdispersion="none", tail="off", germline="off", noise="off")
    plot = tab.live.plots.hypercube

    async def work():
        await tab.load("microdissections", items=120, samples=samples, clones=3, depth=400)
        await tab.until("Finished")
        async with asyncio.timeout(180):
            while await tab.paint() or "as in Results" not in tab.live.board.cards["hypercube"][0].object:
                await asyncio.sleep(0.02)

    in_own_loop(work())
    result = tab.session.result(tab.session.run.snapshot())
    tab.session.close()
    assert len(plot.points.data["x"]) == len(plot.points.data["shade"]) == 120 * panels
    rings, shades = plot.marks.rings.data, plot.points.data["shade"][:120]
    assert set(rings["number"]) == {"1", "2", "3"}
    for number, shade in zip(rings["number"], rings["shade"], strict=True):
        assert np.bincount(result.labels[shades == shade]).argmax() == int(number)
