import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy

from dashboard.plots import style
from dashboard.plots.counts import ClusterCounts
from dashboard.plots.hypercube import Hypercube
from dashboard.plots.labels import LabelStyles
from dashboard.plots.plane import Plane
from dashboard.plots.raster import FAINTEST, PIXELS, Raster
from dashboard.plots.similarity import dendrogram
from dashboard.plots.trace import MOST_POINTS, Timeline, thinned
from sampler.posterior.projection import component_axes, ellipses, sample_axes


def test_the_dendrogram_has_the_brackets_that_scipy_draws():
    linkage = hierarchy.complete(np.random.default_rng(0).random((12, 2)))
    expected = hierarchy.dendrogram(linkage, no_plot=True)
    x, height = (line.reshape(-1, 5)[:, :4] for line in dendrogram(linkage, np.array(expected["leaves"])))
    by_height, theirs = height[:, 1].argsort(), np.array(expected["dcoord"])[:, 1].argsort()
    np.testing.assert_allclose(height[by_height], np.array(expected["dcoord"])[theirs], rtol=1e-6)
    np.testing.assert_allclose(120 * x[by_height], np.array(expected["icoord"])[theirs], rtol=1e-6)


@pytest.mark.parametrize("length", [0, 1, 3, 399, 400, 2048])
def test_a_thinned_trace_is_short_and_reaches_the_last_draw(length):
    rows = thinned(np.arange(length), start=0)
    assert len(rows) <= MOST_POINTS + 1
    assert list(rows[-1:]) == list(range(length))[-1:]


@pytest.mark.parametrize(
    ("reached", "hide", "window"),
    [
        (3, False, (0, 10)),
        (900, False, (0, 20_000)),
        (900, True, (0, 20_000)),
        (15_000, True, (10_000, 20_000)),
    ],
)
def test_the_window_shows_a_trace_however_short(reached, hide, window):
    assert Timeline(reached, 10_000, 20_000, [], hide).window == window


def test_only_changed_columns_are_sent():
    source, x = style.source("x", "y"), np.array([1.0, np.nan])
    style.send(source, x=x, y=np.zeros(2))
    style.send(source, x=x.copy(), y=np.ones(2))
    assert source.data["x"] is x
    assert list(source.data["y"]) == [1, 1]


def test_a_lone_item_is_spread_and_a_selected_one_stands_out_of_a_crowd():
    x = np.r_[np.full(999, 0.251), 0.751]
    selected, crowd = np.arange(1000) == 7, (PIXELS // 4, PIXELS // 4)

    def image(selected):
        return Raster(x, x, ((0, 1), (0, 1)), selected).image(style.shades(np.full(1000, 2), selected))

    opacity = image(None) >> 24
    lone = opacity[PIXELS // 2 :]
    assert np.count_nonzero(lone) == 9 and FAINTEST <= lone.max() < opacity[crowd]
    marked = image(selected)
    assert marked[crowd].tobytes().hex() == f"{style.PALETTE[2][1:]}ff"
    assert (marked == marked[crowd]).sum() > 60 and (marked[PIXELS // 2 :] >> 24).max() < 64


@pytest.mark.parametrize(("rhat", "words"), [(1.0123, "1.012"), (9.9e15, "over 10"), (np.inf, "over 10")])
def test_the_rhat_of_stuck_chains_is_not_spelt_out(rhat, words):
    trace = ClusterCounts()
    trace.draw_diagnostics(rhat, 4)
    assert trace.figure.above[0].text == f"R-hat {words}   ESS 4"


def test_one_sample_gives_a_histogram_of_every_item():
    values = np.random.default_rng(0).normal(size=(300, 1))
    values[0] = np.nan
    plot = Hypercube()
    plot.show(Plane(values, np.ones_like(values), *sample_axes(["a"]), None), np.arange(300))
    plot.fit()
    plot.draw_items(style.shades(np.arange(300) % 3), None)
    [bars] = [r.data_source.data for r in plot.figure.renderers if "count" in r.data_source.data]
    assert (bars["top"] - bars["bottom"]).sum() == 299
    assert bars["top"].max() < plot.figure.y_range.end


def test_the_first_component_finds_the_direction_of_spread_despite_gaps():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(500, 1)) * [0.6, 0, 0.8, 0] + rng.normal(0, 0.01, (500, 4))
    values[0, 0] = values[:, 3] = np.nan
    first = component_axes(values)[0]
    np.testing.assert_allclose(first.weights, [0.6, 0, 0.8, 0], atol=0.01)
    assert np.isfinite(first.coordinates(values)).all()
    np.testing.assert_allclose(first.errors(np.full((1, 4), 9.0)), 3)


def test_an_ellipse_reaches_two_deviations_along_each_sample():
    x, _, y = sample_axes(["a", "b", "c"])
    [outline] = ellipses(np.array([[3.0, 100, 0.5]]), x, y)
    np.testing.assert_allclose((outline[0] / 6) ** 2 + (outline[1] / 1) ** 2, 1)


def test_the_commonest_labels_get_markers_and_unlabelled_items_do_not_count():
    groups = pd.Series([*sorted(2 * "abcdefghijkl"), "rare", None, None])
    labels = LabelStyles(groups)
    assert [text for *_, text in labels.key] == [*"abcdefghijkl", "1 other, or no label"]
    assert [style.SHADES[shade] for shade in labels.shades[:25:2]] == [colour for _, colour, _ in labels.key]
    assert len(set(labels.markers)) == 8
    assert labels.agreement(np.r_[np.arange(25) // 2, 0, 1]) == 1
