import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.signal import lfilter

from sampler.posterior.mixing import effective_sample_size, rhat


@pytest.mark.parametrize("correlation", [0, 0.5, 0.95])
@pytest.mark.parametrize("draws", [301, 2000])
@pytest.mark.parametrize("change", [lambda x: x, np.round, lambda x: x + np.c_[:2], lambda x: x * [[1], [3]]])
def test_both_agree_with_arviz(correlation, draws, change):
    values = change(lfilter([1], [1, -correlation], np.random.default_rng(draws).normal(size=(2, draws))))
    expected = max(array_stats.rhat(values, method=method) for method in ("z_scale", "folded"))
    assert rhat(values) == pytest.approx(expected)
    # ArviZ also adds the first term of the pair at which it stops.
    assert effective_sample_size(values) == pytest.approx(array_stats.ess(values, method="bulk"), rel=0.1)


def test_chains_that_are_stuck_apart():
    values = np.repeat([[3.0], [4.0]], 100, axis=1)
    assert rhat(values) > 1e6 and effective_sample_size(values) < 5
