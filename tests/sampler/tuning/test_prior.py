import numpy as np
import pytest
from scipy import stats

from sampler import InputError, Measurements, Settings, simulate, tuning
from sampler.posterior.projection import sample_axes
from sampler.selection import select
from sampler.tuning.prior import cluster_width, draw_clusters

POINTS = simulate.three_clusters(items=200).data
READS = simulate.tumour().data


def target(data, **settings):
    return select(data, Settings(**settings))


def restaurant(items, alpha_shape, alpha_rate, draws=20_000):
    """K in the Chinese restaurant process, simulated."""
    rng = np.random.default_rng(0)
    alpha = rng.gamma(alpha_shape, 1 / alpha_rate, draws)
    return 1 + sum(rng.random(draws) < alpha / (alpha + seated) for seated in range(1, items))


@pytest.mark.parametrize(("fewest", "most"), [(2, 12), (5, 30), (1, 4)])
def test_an_expected_range_leaves_five_percent_on_each_side(fewest, most):
    clusters = restaurant(200, **tuning.expect_clusters(POINTS, fewest, most))
    assert (clusters > most).mean() == pytest.approx(0.05, abs=0.006)
    assert (clusters < fewest).mean() == pytest.approx(0.05 * (fewest > 1), abs=0.006)


def test_a_range_narrower_than_the_process_allows_gets_equal_tails():
    found = tuning.expect_clusters(POINTS, 6, 7)
    clusters = restaurant(200, **found)
    assert found["alpha_shape"] == 100
    assert (clusters < 6).mean() == pytest.approx((clusters > 7).mean(), abs=0.02)
    assert tuning.cluster_prior(POINTS, **found)[5:7].sum() == pytest.approx(
        np.isin(clusters, (6, 7)).mean(), abs=0.01
    )


@pytest.mark.parametrize(
    ("fewest", "most", "words"),
    [
        (8, 3, "smaller first"),
        (0, 3, "from 1"),
        (2.5, 4, "whole"),
        (3, 100, "raise max_clusters"),
        (3, 200, "200 items"),
    ],
)
def test_an_impossible_range_is_refused(fewest, most, words):
    with pytest.raises(InputError, match=words):
        tuning.expect_clusters(POINTS, fewest, most)


def test_gaussian_draws_follow_the_normal_inverse_gamma():
    centres, spreads, _ = draw_clusters(target(POINTS, kappa0=0.1, alpha0=3, beta0_scale=0.4), 4000)
    beta0 = 0.4 * POINTS.values.var(axis=0, ddof=1).mean()
    assert stats.kstest(spreads.ravel() ** 2, stats.invgamma(3, scale=beta0).cdf).pvalue > 0.01
    z = (centres - POINTS.values.mean(axis=0)) / spreads * np.sqrt(0.1)
    assert stats.kstest(z.ravel(), "norm").pvalue > 0.01


@pytest.mark.parametrize(("position_prior", "shape"), [("uniform", 1), ("sparse", 0.5)])
def test_draws_for_counts_follow_the_prior_on_positions(position_prior, shape):
    centres, *_ = draw_clusters(target(READS, position_prior=position_prior), 4000)
    assert stats.kstest(centres.ravel(), stats.beta(shape, 1).cdf).pvalue > 0.01


def test_an_expected_width_is_the_median_width_and_centres_cover_the_data():
    centres, spreads, _ = draw_clusters(target(POINTS, **tuning.expect_width(POINTS, 0.5)), 4000)
    assert np.median(spreads) == pytest.approx(0.5, rel=0.03)
    assert stats.iqr(centres, scale="normal") == pytest.approx(POINTS.values.std(), rel=0.15)


def test_a_width_along_one_standardised_column_is_in_its_units():
    data, y = Measurements(POINTS.values * [1, 1000], POINTS.variances), sample_axes(["x", "y"])[1]
    tuned = target(data, **tuning.expect_width(data, 800, y))
    assert cluster_width(tuned, y) == pytest.approx(800, rel=0.01)
    assert np.median(draw_clusters(tuned, 4000)[1][:, 1]) == pytest.approx(800, rel=0.03)


@pytest.mark.parametrize(
    ("data", "width", "words"), [(POINTS, 0, "from"), (POINTS, np.nan, "from"), (READS, 1, "Depth")]
)
def test_an_impossible_width_is_refused(data, width, words):
    with pytest.raises(InputError, match=words):
        tuning.expect_width(data, width)
