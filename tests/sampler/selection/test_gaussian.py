import numpy as np
import pytest

import sampler
from sampler import simulate


def test_columns_of_unlike_scales_are_standardised_and_reported_in_their_own_units():
    data, scales = simulate.three_clusters().data, np.array([1, 1e6])
    stretched = sampler.Measurements(data.values * scales, data.variances * scales**2)
    first, second = (
        sampler.fit(data, iterations=500, standardise="always"),
        sampler.fit(stretched, iterations=500),
    )
    assert np.array_equal(first.draws, second.draws)
    assert list(second.clusters["sample 2"]) == pytest.approx(list(1e6 * first.clusters["y"]), rel=1e-4)
    assert "standardised" in second.summary()["likelihood"]["reason"]
    assert not sampler.fit(stretched, iterations=9, standardise="never").summary()["likelihood"][
        "standardised"
    ]


def test_the_gwas_traits_stay_as_the_paper_ran_them(shared):
    data = sampler.read(shared / "data/gwas/values.tsv", variances=shared / "data/gwas/variances.tsv")
    assert not sampler.fit(data, iterations=9).summary()["likelihood"]["standardised"]
