import numpy as np
import pandas as pd
import pytest
from scipy.stats import random_table

from sampler.posterior.groups import associate


def of_table(table, **options):
    table = np.array(table)
    group, cluster = np.indices(table.shape).reshape(2, -1).repeat(table.ravel(), axis=1)
    return associate(cluster + 1, pd.Series(group).astype(str), **options)


def test_shares_leave_out_unlabelled_items():
    found = associate(np.array([1, 1, 2, 2, 3]), pd.Series(["a", "a", "a", "b", np.nan]))
    assert found.counts.to_numpy().tolist() == [[2, 1], [0, 1]]
    assert found.shares.loc["a", 1] == pytest.approx(2 / 3)


def test_the_lady_tasting_tea():
    found = of_table([[3, 1], [1, 3]])
    assert (found.p, found.floor, found.resamples) == pytest.approx((34 / 70, 2 / 70, 0))
    assert "which is its floor" in str(of_table([[0, 5], [4, 0]]))


def test_monte_carlo_agrees_with_enumeration_and_is_seeded():
    table, null = [[5, 1, 2], [1, 5, 2]], random_table([8, 8], [6, 6, 4])
    tops = [np.array([a, b, 8 - a - b]) for a in range(7) for b in range(7) if 4 <= a + b <= 8]
    masses = np.array([null.pmf([top, [6, 6, 4] - top]) for top in tops])
    found = of_table(table)
    assert found.p == pytest.approx(masses[masses <= null.pmf(table) * (1 + 1e-9)].sum(), abs=0.01)
    assert found.p == of_table(table).p != of_table(table, seed=2).p


def test_a_table_whose_probability_underflows():
    assert of_table(np.full((20, 20), 100) + 60 * np.eye(20, dtype=int)).p == 1e-4
    assert of_table([[5000, 0], [0, 5000]]).p == 1e-300


@pytest.mark.parametrize("groups", [["a", "a"], [np.nan, np.nan]])
def test_nothing_to_test(groups):
    assert "nothing to test" in str(associate(np.array([1, 2]), pd.Series(groups)))
