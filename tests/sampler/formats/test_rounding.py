import numpy as np
import pytest

import sampler
from sampler.formats.write import rounding


@pytest.mark.parametrize(("origin", "unit"), [(0, 1), (1e6, 1), (0, 1e-9)])
def test_rounding_is_small_beside_the_uncertainty_in_any_units(origin, unit):
    values = origin + unit * np.random.default_rng(0).normal(size=20)
    result = sampler.fit(sampler.Measurements(values, np.full(20, unit**2)), iterations=50)
    exact, rounded = result.clusters, rounding.clusters(result)
    errors = abs(rounded["sample 1"] - exact["sample 1"]) / (exact["sample 1_high"] - exact["sample 1_low"])
    assert 0 < errors.max() <= 0.005
    for name in ("sample 1_observed", "sample 1_expected"):
        assert 0 < abs(rounding.fitted(result)[name] - result.fitted[name]).max() < 0.001 * unit
