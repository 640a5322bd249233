"""Clusters against known labels: each group's share in each cluster, and Fisher's exact test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import gammaln

SMALLEST_P = 1e-300


@dataclass(frozen=True, eq=False)
class Association:
    counts: pd.DataFrame
    """Labelled items, as group x cluster."""
    p: float
    floor: float
    """The least p that the test could have given."""
    resamples: int
    """The number of random tables, or 0 where p is exact."""

    @property
    def shares(self) -> pd.DataFrame:
        return self.counts.div(self.counts.sum(axis=1), axis=0)

    def __str__(self) -> str:
        if self.floor == 1:
            return "There is nothing to test: the labelled items need two groups and two clusters."
        how = f"by {self.resamples:,} random tables" if self.resamples else "for a table with these totals"
        if self.p <= self.floor:
            return f"Fisher's exact test: p ≤ {self.p:.2g}, which is its floor {how}."
        return f"Fisher's exact test: p = {self.p:.2g}. Its floor {how} is {self.floor:.2g}."


def associate(clusters: np.ndarray, groups: pd.Series, seed: int = 1) -> Association:
    """`groups` has a label or NaN for each item, in the order of `clusters`. Cluster 0 is the backgrounds."""
    counts = pd.crosstab(np.asarray(groups, object), clusters, rownames=["group"], colnames=["cluster"])
    table = counts.to_numpy()
    if min(table.shape) < 2:
        return Association(counts, 1.0, 1.0, 0)
    return Association(counts, *(_exact(table) if table.shape == (2, 2) else _monte_carlo(table, seed)))


def _exact(table: np.ndarray) -> tuple[float, float, int]:
    from scipy.stats import fisher_exact  # Importing scipy.stats would delay every first paint.

    swap = np.array([[1, -1], [-1, 1]])
    extremes = table - swap * table.diagonal().min(), table + swap * min(table[0, 1], table[1, 0])
    p, *ends = (max(float(fisher_exact(cells).pvalue), SMALLEST_P) for cells in (table, *extremes))
    return p, min(ends), 0


def _monte_carlo(table: np.ndarray, seed: int) -> tuple[float, float, int]:
    """The share of tables with the same totals that are no more probable.

    scipy's `fisher_exact` compares the probabilities themselves, which underflow in a large table and then
    give p = 1. This is the same test on their logs, less the terms that the totals fix.
    """
    from scipy.stats import monte_carlo_test, random_table

    tables = random_table(table.sum(axis=1), table.sum(axis=0), seed=np.random.default_rng(seed))
    log_factorial = gammaln(np.arange(table.sum() + 1) + 1)
    resamples = 9_999 if table.size <= 5_000 else 999
    test = monte_carlo_test(
        table.ravel(),
        lambda size: tables.rvs(size[0]).reshape(size),
        lambda cells, axis: -log_factorial[cells.astype(int)].sum(axis=axis),
        n_resamples=resamples,
        batch=1 + 10**6 // table.size,
        alternative="less",
    )
    return float(test.pvalue), 1 / (resamples + 1), resamples
