"""Each lesson is taken as the page takes it, and must show what its text says."""

from types import SimpleNamespace

import numpy as np
import pytest

from dashboard.app.session import Session
from dashboard.plots.counts import LEAST_WEIGHT
from dashboard.plots.scene import Scene
from dashboard.tabs.learn.guide import Guide
from dashboard.tabs.learn.lessons import LESSONS
from dashboard.tabs.learn.tools import Tools
from dashboard.tabs.live.tab import LiveTab
from sampler import Result, Settings
from sampler.posterior.diagnostics import diagnose
from sampler.posterior.matching import ari
from tests.dashboard.test_controls import in_own_loop, load_example


class Pupil:
    def __init__(self):
        # A server's own settings must not spoil a lesson.
        self.session = Session(Settings(chains=1, seed=9, kappa0=50))
        self.live = LiveTab(self.session)
        self.guide = Guide(self.session, self.live)

    def begin(self, name):
        in_own_loop(self.guide.begin(LESSONS[name]))
        self.live.open(Scene(self.session.run.snapshot().model))
        self.live.update_view(self.session.groups)
        return self

    def press_next(self):
        in_own_loop(self.guide.advance())
        return self

    def watch(self, iterations=10**6):
        assert self.session.problem == ""
        self.session.run.step(iterations)
        self.session.run.wait()
        return self.session.run.snapshot()

    def picture(self):
        return self.live.compose(
            self.live.with_partial_iteration(self.session.run.snapshot()), self.session.selected
        )

    def ari(self, labels):
        return ari(labels, self.session.source.truth.to_numpy(int))


@pytest.fixture
def pupil(monkeypatch):
    monkeypatch.setattr(
        "sampler.runtime.run.Run.resume", lambda run: None
    )  # Chains move by steps, not by the clock.
    pupil = Pupil()
    yield pupil
    pupil.session.close()


def mean_clusters(snapshot):
    return snapshot.kept_trace()["clusters"].mean()


def test_a_large_alpha_leaves_weight_for_later_sticks(pupil):
    def visible_sticks(snapshot):
        return (snapshot.chains[0].state.stick_weights > LEAST_WEIGHT).sum()

    small = pupil.begin("sticks").watch(200)
    large = pupil.press_next().watch(600)
    assert mean_clusters(small) < 7.5 and 20 < mean_clusters(large) < 32
    assert visible_sticks(small) < 18 and visible_sticks(large) > 60
    assert pupil.ari(Result(large).labels) > 0.9


def test_the_moves_shown_add_up_to_the_iteration_that_the_chain_makes(pupil):
    assert pupil.begin("moves").session.run.snapshot().chains[0].state.clusters == 16
    counts = []
    for iteration in range(1, 9):
        for _ in range(3):
            counts.append(len(pupil.press_next().picture().frame.clusters))
        pupil.session.run.wait()
        made, shown = pupil.session.run.snapshot().chains[0], pupil.live.partial_iteration.shown
        assert made.iteration == iteration
        np.testing.assert_array_equal(made.state.labels, shown.labels)
        np.testing.assert_array_equal(made.state.positions, shown.positions)
    assert counts[1] < counts[0] and counts[2] == counts[1]
    assert pupil.ari(made.state.labels) > 0.85


@pytest.mark.parametrize("patience", [30, 1000])
def test_split_merge_frees_a_stuck_chain(pupil, patience):
    stuck, free = pupil.begin("stuck").watch(patience).chains
    assert stuck.state.clusters == 8 and pupil.picture().agreement < 0.75
    assert free.state.clusters == 12 or patience < 1000
    assert pupil.press_next().watch(LESSONS["stuck"].pace).chains[0].state.clusters == 12
    assert pupil.picture().agreement > 0.99


def test_ignoring_uncertainty_pushes_noisy_traits_out_of_their_groups(pupil):
    heeded = pupil.begin("uncertainty").watch()
    ignored = pupil.press_next().watch()
    assert len(set(Result(heeded).labels)) == 5
    assert pupil.ari(Result(heeded).labels) > pupil.ari(Result(ignored).labels) + 0.15
    np.testing.assert_allclose(pupil.picture().frame.latents, ignored.data.values, atol=1e-4)

    def arrowheads(snapshot):
        pupil.live.draw(snapshot, pupil.live.compose(snapshot, None), None)
        return np.count_nonzero(pupil.live.plots.arrows.figure.renderers[-1].data_source.data["head"])

    assert arrowheads(heeded) > 50 and arrowheads(ignored) == 0


def test_undoing_edits_keeps_the_lesson_and_the_truth_but_other_data_end_it(pupil):
    session, tools = pupil.session, Tools(pupil.session, pupil.live)
    pupil.begin("play")
    session.groups = session.source.truth
    pupil.live.editor.tap(SimpleNamespace(x=-6, y=-4))
    assert len(session.source.data.ids) == 31
    in_own_loop(tools.undo_edits())
    assert len(session.source.data.ids) == 30 and session.groups is session.source.truth
    assert pupil.guide.lesson is LESSONS["play"] and pupil.live.editor.active
    load_example(session, "traits")
    assert pupil.guide.lesson is None


def test_the_doubtful_point_is_half_shaded_against_two_blocks(pupil):
    pupil.begin("similarity").press_next().watch()
    psm, truth = pupil.picture().frame.psm, pupil.session.source.truth.to_numpy()
    [point] = np.flatnonzero(pupil.session.selected)
    blocks = [truth == name for name in np.unique(truth)]
    assert all(np.median(psm[np.ix_(block, block)]) > 0.7 for block in blocks)
    least, *others = sorted(np.median(psm[point, block]) for block in blocks)
    assert least < 0.15 and all(0.2 < share < 0.7 for share in others)


def test_a_low_cap_pins_the_clusters_and_a_high_one_changes_nothing(pupil):
    roomy, capped, wide = pupil.begin("cap").watch(), pupil.press_next().watch(), pupil.press_next().watch()
    assert [diagnose(each).verdict == "at the cap" for each in (roomy, capped, wide)] == [False, True, False]
    assert mean_clusters(capped) == 4
    assert ari(Result(roomy).labels, Result(wide).labels) > 0.99
    assert pupil.press_next().guide.lesson is None


def test_false_clones_come_and_go_with_the_tail(pupil):
    off = Result(pupil.begin("tail").watch(600))
    on, off_again, chosen = (Result(pupil.press_next().watch(600)) for _ in range(3))
    in_tail = pupil.session.source.truth.to_numpy() == "neutral tail"
    for result in (off, off_again):
        assert result.labels.max() >= 4 and result.labels.all()
    for result in (on, chosen):
        assert result.labels.max() == 2 and np.mean((result.labels == 0) == in_tail) > 0.95


def test_raw_labels_switch_and_matched_ones_do_not(pupil):
    def share_recoloured():
        colours = [pupil.watch(1) and pupil.picture().frame.colours for _ in range(12)]
        return np.mean(np.diff(colours, axis=0) != 0)

    pupil.begin("switching")
    assert share_recoloured() > 0.4
    pupil.press_next()
    assert share_recoloured() < 0.08


def test_the_sum_rule_nests_forks_and_leaves_one_clone_open(pupil):
    result = Result(pupil.begin("sum-rule").watch(500))
    tree, truth = result.tree, pupil.session.source.truth.to_numpy()
    trunk, falling, rising, nested, open_ = (np.bincount(result.labels[truth == k]).argmax() for k in "12345")
    assert np.array_equal(pupil.session.selected, truth == "1") and tree.parents[trunk - 1] == 0
    fractions = tree.proportions.pivot(index="cluster", columns="sample", values="fraction")
    said = [[0.92, 0.86], [0.63, 0.26], [0.24, 0.58], [0.39, 0], [0.2, 0.2]]
    np.testing.assert_allclose(fractions.loc[[trunk, falling, rising, nested, open_]], said, atol=0.025)
    assert tree.ancestry.loc[falling, nested] > 0.99
    assert tree.ancestry.loc[falling, rising] + tree.ancestry.loc[rising, falling] < 0.01
    assert {each.parents[open_ - 1] for each in tree.alternatives[:2]} == {falling, rising}
    assert tree.edges["probability"][open_ - 1] < 0.9


def test_sloping_clusters_break_up_unless_their_ellipses_can_tilt(pupil):
    diagonal = Result(pupil.begin("covariance").watch(400))
    assert pupil.picture().frame.correlations is None
    full, diagonal_again, chosen = (Result(pupil.press_next().watch(600)) for _ in range(3))
    for result in (diagonal, diagonal_again):
        assert result.labels.max() >= 6
    for result in (full, chosen):
        assert result.labels.max() == 3 and pupil.ari(result.labels) > 0.9
    frame = pupil.picture().frame
    slopes = frame.correlations[np.argsort(-frame.sizes)[:3], 0, 1]
    assert (np.sort(slopes) * [-1, 1, 1] > 0.5).all(), "in this one draw, each ellipse tilts the right way"
