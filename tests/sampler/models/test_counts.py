"""Single likelihoods for read counts, against scipy."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import comb
from scipy.stats import binom

from sampler import CopyNumber, Counts
from sampler.models.backgrounds import Background
from sampler.models.counts.backgrounds import background_table
from sampler.models.counts.genotypes import Copies
from sampler.models.counts.reads import Reads, Threshold
from tests.exact_counts import tail_chance


@pytest.mark.parametrize(
    ("depth", "threshold", "least", "limit", "purity"),
    [
        (2, Threshold(2, 0), 2, 0.5, 1),
        (30, Threshold(2, 0), 2, 0.5, 1),
        (100, Threshold(3, 0.05), 5, 0.5, 0.6),
        (100, Threshold(4, 0.01), 4, 0.05, 0.3),
        (400, Threshold(5, 0.06), 24, 1, 1),
    ],
)
def test_the_tail_is_a_distribution_over_the_called_counts(depth, threshold, least, limit, purity):
    alt = np.arange(least, depth + 1)
    data = Counts(alt, np.full(len(alt), depth), CopyNumber(purity=purity))
    about = Reads.of(data, None), Copies.of(data.copy_number), np.inf, threshold, np.array([limit]), 0.0
    chances = comb(depth, alt) * np.exp(background_table((Background.TAIL,), *about).log_likelihoods[:, 0])
    handicap = max(binom.sf(least - 1, depth, 0.6 * limit * purity / 2), 0.8)
    chances /= handicap
    assert chances.sum() == pytest.approx(1, abs=1e-9)
    some = slice(0, 30, 4)
    expected = [tail_chance(each, depth, least, limit * purity / 2) for each in alt[some]]
    assert chances[some] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("precision", [np.inf, 20])
def test_a_censored_entry_has_the_chance_of_too_few_reads_at_its_likely_depth(precision):
    """The last locus has 1.44 times the mean depth of the first sample, so 144 is likely in the second."""
    depth = np.array([[39, 100], [39, 100], [72, 0]])
    reads, vafs = Reads.of(Counts(depth // 3, depth), Threshold(3, 0.05)), np.array([0.001, 0.04, 0.1, 0.6])
    assert reads.censored.sum() == 1 and reads.depth[2, 1] == 144
    if precision == np.inf:
        below = stats.binom.cdf(7, 144, vafs)
    else:
        below = [stats.betabinom.cdf(7, 144, precision * vaf, precision * (1 - vaf)) for vaf in vafs]
    assert np.exp(reads.log_likelihood(vafs, precision)[2, 1]) == pytest.approx(
        0.005 + 0.995 * np.array(below)
    )
