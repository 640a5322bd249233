import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sampler
from sampler import simulate
from sampler.posterior.live import Tracker
from sampler.posterior.matching import ari
from tests import labelled


def test_positions_and_intervals_are_those_of_the_beta_posterior():
    alt = np.repeat([[40, 10], [5, 60]], [30, 20], axis=0)
    result = sampler.fit(sampler.Counts(alt, np.full((50, 2), 100)))
    assert list(result.labels) == [1] * 30 + [2] * 20
    posterior = stats.beta(1 + 20 * 60, 1 + 20 * 40)
    found = result.clusters.loc[1, ["sample 2", "sample 2_low", "sample 2_high"]]
    assert list(found) == pytest.approx([posterior.mean(), *posterior.interval(0.95)], abs=0.002)
    assert json.loads(json.dumps(result.summary(), allow_nan=False))["diagnostics"]["verdict"] == "converged"


def test_an_item_between_two_clusters_is_uncertain():
    alt = np.r_[[30] * 40, [70] * 40, 50]
    probabilities = sampler.fit(sampler.Counts(alt, np.r_[[100] * 80, 100]), max_clusters=2).assignments[
        "probability"
    ]
    assert probabilities[:80].min() > 0.99 and probabilities[80] == pytest.approx(0.5, abs=0.05)


def test_every_input_item_comes_back_with_a_reason_or_a_flag():
    alt = pd.DataFrame(40, index=[f"m{i}" for i in range(30)], columns=["a", "b"])
    depth = alt + 60
    alt.loc["m1", "b"] = 0
    alt.loc["m2"] = depth.loc["m2"] = 0
    roster = pd.Series("", index=alt.index.insert(3, "gone")).mask(lambda s: s.index == "gone", "on X")
    table = sampler.fit(sampler.Counts(alt, depth, roster=roster), max_clusters=1).assignments
    assert list(table["id"]) == list(roster.index)
    assert list(table["note"][:5]) == [
        "",
        "fits its cluster badly in b: 0 against 0.386",
        "not measured in any sample",
        "on X",
        "",
    ]
    assert list(table.index[table["cluster"].isna()]) == [3]


def test_a_stuck_run_is_told_from_a_healthy_one():
    example = simulate.tumour(items=40_000)
    stuck = sampler.fit(example.data, iterations=200, split_merge=False, loss="pear")
    healthy = sampler.fit(example.data, iterations=200)
    assert ari(stuck.labels, example.truth) < 0.9 < ari(healthy.labels, example.truth)
    assert stuck.diagnostics.verdict == "chains disagree" != healthy.diagnostics.verdict
    assert sampler.fit(simulate.tumour().data, iterations=2000).diagnostics.verdict == "converged"


def test_live_colours_survive_label_switching():
    example = simulate.EXAMPLES["microdissections"].make()
    run, tracker = sampler.start(example.data, paused=True), Tracker(example.data)
    frames = []
    for iterations in (300, 1, 200):
        run.step(iterations)
        run.wait()
        frames.append(tracker.frame(run.snapshot()))
    assert (frames[1].colours == frames[2].colours).mean() > 0.8
    assert frames[2].psm.shape == (200, 200) and set(example.truth[frames[2].subset]) == set(example.truth)
    assert np.array_equal(tracker.colours_of(frames[2].colours.max() - frames[2].colours), frames[2].colours)


def test_noisy_items_are_pulled_further():
    values = np.r_[np.linspace(-0.5, 0.5, 20), 1.0, 1.0]
    data = sampler.Measurements(values, np.r_[[0.01] * 21, 4.0])
    latents = Tracker(data).frame(sampler.fit(data).snapshot).latents[:, 0]
    assert latents[20] > 0.8 and latents[21] < 0.4


def test_liver_simulated(shared):
    """The benchmark `clones` runs five seeds."""
    data, truth = labelled.load(shared / "data", "liver-simulated")
    result = sampler.fit(data)
    assert result.labels.max() == 26
    assert labelled.score(result.labels, truth) >= 0.94
    assert result.diagnostics.verdict == "converged"
