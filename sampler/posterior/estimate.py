"""One partition to stand for the posterior.

Both losses depend on a candidate through sums of f(count): over its clusters, and over the entries of its
contingency tables with the draws. f counts pairs for PEAR (Fritsch and Ickstadt 2009), and is n log n for
the variation of information. So no N x N matrix is needed to judge a candidate.
"""

import numpy as np
from scipy.special import xlogy

from sampler.models.backgrounds import FIRST_BACKGROUND, with_one_background
from sampler.numerics.compiled import entry, signed, unsigned
from sampler.posterior.credible import believed, in_backgrounds
from sampler.posterior.cuts import cuts
from sampler.posterior.matching import adjusted_rand, by_size, contingency, pairs

MAX_TREE_ITEMS = 2000
LABEL_BUDGET = 5_000_000
"""Draws x items that a candidate is judged on."""


class ExpectedLoss:
    """1 - PEAR, or the expected variation of information in nats, over evenly spaced draws."""

    def __init__(self, draws: np.ndarray, loss: str) -> None:
        self.items, self.loss = draws.shape[1], loss
        self.draws = np.ascontiguousarray(draws[:: max(1, len(draws) // max(LABEL_BUDGET // self.items, 50))])
        counts = np.arange(self.items + 2.0)
        self.f = pairs(counts) if loss == "pear" else xlogy(counts, counts)
        self.theirs = self._mean_sum(contingency(np.zeros(self.items), self.draws))

    def __call__(self, labels: np.ndarray) -> float:
        both = self._mean_sum(contingency(labels, self.draws))
        return float(self.from_sums(np.array(both), self.f[np.bincount(labels)].sum()))

    def from_sums(self, both: np.ndarray, ours: np.ndarray) -> np.ndarray:
        if self.loss == "pear":
            return 1 - adjusted_rand(both, ours, self.theirs, self.items)
        return (ours + self.theirs - 2 * both) / self.items

    def _mean_sum(self, tables: np.ndarray) -> float:
        return _sum_over(self.f, tables.ravel()) / len(tables)

    def refined(self, labels: np.ndarray) -> np.ndarray:
        """Move items between the clusters while that lowers the loss, linearised about the present value."""
        labels, steps = labels.astype(np.uint8), np.diff(self.f).astype(np.float32)
        by_item = np.ascontiguousarray(self.draws.T)
        for _ in range(5):
            tables, sizes = contingency(labels, self.draws), np.bincount(labels)
            both, ours = self._mean_sum(tables), self.f[sizes].sum()
            here, more_both, more_ours = self.from_sums(
                both + np.array([0, 1, 0]), ours + np.array([0, 0, 1])
            )
            if more_both == here:
                break
            price = (more_ours - here) / (here - more_both) * len(tables)
            tables = np.ascontiguousarray(tables.transpose(0, 2, 1))
            scratch = steps[tables], np.empty(len(sizes), np.float32)
            if _reassign(labels, by_item, tables, sizes, steps, price, *scratch) <= self.items // 2000:
                break
        return labels


@entry
def _sum_over(f: np.ndarray, counts: np.ndarray) -> float:
    result = 0.0
    for count in counts:
        result += f[unsigned(count)]
    return result


@entry
def _reassign(
    labels: np.ndarray,
    by_item: np.ndarray,
    tables: np.ndarray,
    sizes: np.ndarray,
    steps: np.ndarray,
    price: float,
    table_steps: np.ndarray,
    gains: np.ndarray,
) -> int:
    """One pass. steps[n] = f(n + 1) - f(n). Joining gains the tables' steps and costs the size's."""
    moved = 0
    for item in range(len(labels)):
        own = signed(labels[item])
        for cluster in range(len(gains)):
            gains[cluster] = -price * steps[sizes[cluster]]
        staying = -price * steps[sizes[own] - 1]
        for draw in range(len(tables)):
            theirs = by_item[item, draw]
            staying += steps[tables[draw, theirs, own] - 1]
            for cluster in range(len(gains)):
                gains[cluster] += table_steps[draw, theirs, cluster]
        best = own
        for cluster in range(len(gains)):
            if cluster != own and sizes[cluster] and gains[cluster] > staying:
                best, staying = cluster, gains[cluster]
        if best != own:
            for cluster, change in ((own, -1), (best, 1)):
                sizes[cluster] += change
                for draw in range(len(tables)):
                    place = (draw, signed(by_item[item, draw]), cluster)
                    tables[place] += change
                    table_steps[place] = steps[tables[place]]
            labels[item] = best
            moved += 1
    return moved


def most_clusters(counts: np.ndarray, items: int) -> int:
    """Uncapped, PEAR shaves uncertain items off into clusters of their own."""
    low, median = np.quantile(counts, [0.05, 0.5], method="inverted_cdf")
    return int(max(low, min(-(-items // 8), median)))


def point_estimate(draws: np.ndarray, loss: str = "pear", psm: np.ndarray | None = None) -> np.ndarray:
    """Labels from 0, largest cluster first, from draw x item labels that run from 0 to K - 1.

    An item that is in backgrounds more often than not has the label of its likeliest one.
    """
    if draws.max() < FIRST_BACKGROUND:
        labels = _best_partition(draws, draws.max(axis=1).astype(int) + 1, loss, psm)
        return believed(labels, draws) if loss == "credible" else labels
    shares = in_backgrounds(draws)
    labels, outside = FIRST_BACKGROUND + shares.argmax(axis=0), shares.sum(axis=0)
    clustered = outside <= max(0.5, outside.min())
    counts = draws.max(axis=1, initial=0, where=draws < FIRST_BACKGROUND).astype(int) + 1
    psm = None if psm is None else psm[np.ix_(clustered, clustered)]
    labels[clustered] = _best_partition(with_one_background(draws[:, clustered])[0], counts, loss, psm)
    # Whatever the loss, items that share no more than their visits to a background are no cluster.
    return believed(labels, draws)


def _best_partition(draws: np.ndarray, counts: np.ndarray, loss: str, psm: np.ndarray | None) -> np.ndarray:
    """Given the draws' PSM it is a cut of its tree, and otherwise the best of a few draws, refined."""
    items, loss = draws.shape[1], "vi" if loss == "vi" else "pear"
    if items == 1 or np.bincount(counts).argmax() == 1:  # The adjusted Rand index never favours one cluster.
        return np.zeros(items, int)
    expected = ExpectedLoss(draws, loss)
    most = most_clusters(counts, items) if loss == "pear" else counts.max()
    if psm is not None:
        best = min(cuts(psm, min(max(most, 2), items)), key=expected)
        return by_size(best if loss == "pear" else min(best, expected.refined(best), key=expected))
    allowed = np.flatnonzero(counts <= most)
    return by_size(expected.refined(min(draws[allowed[:: 1 + len(allowed) // 10]], key=expected)))
