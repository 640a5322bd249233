"""Mutations that belong to no clone, in everything that takes labels."""

import numpy as np
import pytest

import sampler
from dashboard.export.report import report
from dashboard.plots import style
from dashboard.plots.run_plots import RunPlots
from dashboard.plots.scene import Scene
from dashboard.tabs.results.tab import ResultViews
from sampler import simulate, tuning
from sampler.models.backgrounds import Background
from sampler.runtime.walkthrough import moves
from sampler.selection import propose, settle

GREY = style.BACKGROUND_COLOURS[Background.TAIL]
DATA = simulate.neutral_tail(items=600).data
QUICK = {"iterations": 200, "overdispersion": "none"}


@pytest.fixture(scope="module")
def result():
    return sampler.fit(DATA, tail="on", **QUICK)


@pytest.mark.parametrize("raw_labels", [False, True])
def test_a_tail_is_grey_in_the_live_plots(result, raw_labels):
    plots, snapshot, scene = RunPlots(), result.snapshot, Scene(result.snapshot.model)
    plots.show(scene, (scene.axes[0], None))
    picture = plots.compose(snapshot, raw_labels=raw_labels)
    plots.draw(snapshot, picture, None)
    frame, in_tail = picture.frame, snapshot.chains[0].state.labels == Background.TAIL
    assert np.array_equal(np.array(style.SHADES)[picture.shades] == GREY, in_tail)
    assert frame.backgrounds == {Background.TAIL: in_tail.sum()} and in_tail.sum() > 250
    assert np.array_equal(frame.colours == plots.counts.clusters_in({"y0": 0, "y1": 99})[-1], in_tail)
    sure = (result.draws[..., frame.subset] == 0).all(axis=(0, 1))
    assert sure.any() and frame.latents[sure] == pytest.approx(scene.values[frame.subset][sure])


def test_a_tail_is_grey_and_named_in_the_results_and_the_report(result):
    views, named = (
        ResultViews.of(result, Scene(result.snapshot.model)),
        f"neutral tail {sum(result.labels == 0)}",
    )
    assert np.array_equal(views.assignments.items["colour"] == GREY, result.labels == 0)
    page = report(result)
    assert named in views.summary and named in page and f'{GREY}"></i>neutral tail' in page


def test_items_that_stay_in_a_tail_have_not_moved(result):
    before, allocation = result.snapshot.chains[0].state.labels, moves(result.snapshot)[0]
    was, stays = before == Background.TAIL, allocation.state.labels == Background.TAIL
    assert np.array_equal(allocation.moved[was], ~stays[was]) and allocation.moved[stays & ~was].all()


def test_tuning_follows_items_into_and_out_of_a_tail(result):
    without, in_tail = sampler.fit(DATA, tail="off", **QUICK), result.labels == 0
    assert tuning.compare(result, result).moved.empty
    for pair in ((result, without), (without, result)):
        moved = tuning.compare(*pair).items["moved"]
        assert moved[in_tail].all() and moved[~in_tail].mean() < 0.1
    sensitive = tuning.sweep(DATA, {"tail": ["on"]}, tail="off", **QUICK).sensitive()
    assert set(sensitive["id"][sensitive["mostly_to"] == "background"]) == set(DATA.ids[in_tail])


def test_the_scene_is_made_again_when_selection_finds_another_purity():
    alt = np.random.default_rng(1).binomial(200, 0.4, 100)
    proposed = propose(
        sampler.Counts(alt, np.full(100, 200), sampler.CopyNumber(purity=0.5)), sampler.Settings()
    )
    settled, first = settle(proposed), Scene(proposed)
    assert not first.suits(settled, False) and Scene(settled).has_moved_from(first)
    assert Scene(settled).suits(settled.with_settings(settled.settings.replace(alpha_rate=2)), False)
    assert (first.values.mean(), Scene(settled).values.mean()) == pytest.approx((1.6, 1), abs=0.05)
