import numpy as np
import pytest
from scipy import stats

import sampler
from sampler.models.concentration import Concentration
from tests import exact


@pytest.mark.parametrize(("shape", "rate"), [(0.001, 0.001), (0.01, 0.01), (3, 4), (40, 0.5)])
@pytest.mark.parametrize("items", [1, 7, 3000])
def test_weights_match_adaptive_quadrature(items, shape, rate):
    most = min(items, 7)
    expected = np.array([exact.log_v(items, k, shape, rate) for k in range(1, most + 1)])
    log_new_cluster = Concentration(items, shape, rate, 7).weights.log_new_cluster
    assert log_new_cluster[1:most] == pytest.approx(np.diff(expected), abs=1e-5)
    assert log_new_cluster[most] == -np.inf


def test_prior_on_clusters_matches_the_chinese_restaurant():
    rng = np.random.default_rng(0)
    alpha = rng.gamma(3, 1 / 4, (50_000, 1))
    clusters = (rng.random((50_000, 200)) < alpha / (alpha + np.arange(200))).sum(axis=1)
    simulated = np.bincount(clusters, minlength=101)[1:] / 50_000
    assert Concentration(200, 3, 4, 100).cluster_prior() == pytest.approx(simulated, abs=0.006)


@pytest.mark.parametrize(("shape", "rate"), [(0.01, 0.01), (3, 4)])
def test_alpha_follows_its_prior_when_one_item_says_nothing(shape, rate):
    result = sampler.fit(sampler.Counts([3], [9]), alpha_shape=shape, alpha_rate=rate)
    log_alpha = result.snapshot.kept_trace().log_alpha.ravel()
    assert stats.kstest(log_alpha, stats.loggamma(shape, -np.log(rate)).cdf).pvalue > 0.001
