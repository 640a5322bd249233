"""Learnt priors, full covariance and outliers, as the page shows them."""

import numpy as np
import pytest

import sampler
from dashboard.app.address import query
from dashboard.app.session import Session, Source
from dashboard.export import scripts
from dashboard.export.report import report
from dashboard.export.settings_used import settings_used
from dashboard.plots.scene import Scene
from dashboard.plots.style import BACKGROUND_COLOURS, SHADES, shades
from dashboard.sidebar.form import SettingsForm
from dashboard.tabs.live.legend import Legend
from dashboard.tabs.tune.tab import TuneTab
from sampler import Settings, tuning
from sampler.models.backgrounds import Background
from sampler.posterior.projection import component_axes, ellipses
from sampler.selection import propose
from sampler.settings import GAUSSIAN_PRIOR
from sampler.tuning.prior import draw_clusters
from tests.dashboard.test_controls import in_own_loop
from tests.hard_measurements import five_on_a_line, wild_value

APART = five_on_a_line(np.random.default_rng(1))[0]
"""The paper's priors fit these data so badly that they are learnt by default."""


def finish(session):
    """Run to the end, and tell the session what was selected, as the frame loop does."""
    session.run.wait()
    snapshot = session.run.snapshot()
    session.likelihood = snapshot.model.description()
    return snapshot


@pytest.fixture
def session():
    session = Session(Settings(iterations=400))
    assert in_own_loop(session.load(lambda: Source(APART, "apart", "three-clusters")))
    session.pace = None
    yield session
    session.close()


def tune(session, view):
    tab = TuneTab(session)
    tab.shown = True
    follow(tab, session)
    tab._choice.value = view
    follow(tab, session)
    return tab, tab._views[view]


def follow(tab, session):
    async def once():
        tab.follow(snapshot, Scene(snapshot.model))

    snapshot = finish(session)
    in_own_loop(once())
    tab._outcomes.forget()  # Its task ended with that loop.


def test_the_sidebar_shows_what_is_learnt_and_sets_only_what_is_edited(session):
    widgets = SettingsForm(session).widgets
    kappa0 = widgets["kappa0"]
    finish(session)
    assert (kappa0.value, kappa0.placeholder, kappa0.can_unset) == (None, "learnt", False)
    widgets["max_clusters"].value = 50
    kappa0.value = 0.5
    snapshot = finish(session)
    assert snapshot.model.learnt == ("alpha0", "beta0_scale") and kappa0.can_unset
    for repeat in (query, scripts.command, scripts.python):
        text = repeat(session.source, snapshot.asked)
        assert "kappa0" in text and "alpha0" not in text and "beta0" not in text
    kappa0.value = None
    assert finish(session).model.learnt == tuple(GAUSSIAN_PRIOR) and kappa0.placeholder == "learnt"
    widgets["learn_priors"].value = "off"
    assert (kappa0.value, kappa0.can_unset, finish(session).asked.kappa0) == (0.5, False, None)


def test_one_click_adopts_a_median_and_another_learns_it_again(session):
    tab, view = tune(session, "Learn from the data")
    median = np.median(finish(session).kept_trace()["kappa0"])
    view._cards["kappa0"]._adopt.clicks += 1
    assert session.settings.kappa0 == pytest.approx(median, rel=0.01)
    assert session.settings.unset_priors == ("alpha0", "beta0_scale")
    follow(tab, session)
    view._adopt.clicks += 1
    assert finish(session).model.learnt == ()
    view._learn.clicks += 1
    assert finish(session).model.learnt == tuple(GAUSSIAN_PRIOR)


def test_a_pinned_fit_learns_as_the_run_does_and_outlives_a_change_of_likelihood(session):
    tab, view = tune(session, "Compare two results")
    view._pin_fit()
    [(_, pinned)] = view._fit
    assert (pinned.settings["kappa0"], pinned.clusters) == ("learnt", 5)
    session.change(learn_priors="off")
    follow(tab, session)
    assert view._pinned is pinned


def test_a_map_and_its_tiles_leave_the_other_priors_unset(session):
    _, view = tune(session, "Map the sensitivity")
    view._form.vary = lambda: {"kappa0": [0.5]}
    view._start(None)
    list(view._sweep.jobs)
    [tile], snapshot = view._sweep.outcomes, finish(session)
    assert [tile.settings[name] for name in GAUSSIAN_PRIOR] == [0.5, "learnt", "learnt"]
    assert view._sweep.baseline.settings["kappa0"] == "learnt"
    assert (
        view._changes({"kappa0": 0.5}, snapshot)
        == view._differences({"kappa0": 0.5}, snapshot)
        == {"kappa0": 0.5}
    )


def test_the_report_tells_a_learnt_prior_from_a_set_one():
    result = sampler.fit(APART, iterations=400, alpha0=3)
    used = settings_used(result).set_index("setting")
    assert used.loc["kappa0"].tolist() == [
        "auto",
        f"learnt: {tuning.learnt_priors(result.snapshot)['kappa0']}",
    ]
    assert used.loc["alpha0"].tolist() == ["3", ""]
    assert used.loc[["learn_priors", "covariance", "outliers"], "in this run"].tolist() == [
        "on",
        "diagonal",
        "off",
    ]


def test_an_ellipse_on_principal_components_is_two_deviations_of_the_projected_cluster():
    rng = np.random.default_rng(0)
    points = rng.standard_normal((500, 4)) @ rng.standard_normal((4, 4))
    x, y, *_ = component_axes(rng.standard_normal((20, 4)))
    [outline] = ellipses(points.std(axis=0, ddof=1)[None], x, y, np.corrcoef(points.T)[None])
    covariance = np.cov(x.coordinates(points), y.coordinates(points))
    np.testing.assert_allclose((outline * np.linalg.solve(covariance, outline)).sum(axis=0), 4)


def test_correlated_clusters_from_the_prior_have_the_margins_of_independent_ones():
    data = sampler.simulate.traits(dimensions=3).data
    *independent, _ = draw_clusters(propose(data, Settings(covariance="diagonal")), 20_000)
    *correlated, correlations = draw_clusters(propose(data, Settings(covariance="full")), 20_000)
    quartiles = np.quantile([independent, correlated], [0.25, 0.5, 0.75], axis=2)
    np.testing.assert_allclose(quartiles[:, 0], quartiles[:, 1], atol=0.025)
    # With alpha0 = 2, each correlation has the density (1 - r^2)^1, whose variance is 1/5.
    np.testing.assert_allclose(correlations[:, [0, 0, 1], [1, 2, 2]].var(axis=0), 0.2, atol=0.01)


def test_an_outlier_is_grey_and_named():
    result = sampler.fit(wild_value(np.random.default_rng(1))[0], iterations=200)
    frame, legend = Scene(result.snapshot.model).tracker.frame(result.snapshot), Legend()
    grey = BACKGROUND_COLOURS[Background.OUTLIER]
    legend.list_backgrounds(frame.backgrounds)
    assert SHADES[shades(frame.colours)[7]] == grey and legend.key == [("●", grey, "outlier")]
    assert f'{grey}"></i>outlier' in report(result)
