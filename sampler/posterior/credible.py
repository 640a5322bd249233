"""How often the items are in the clusters of an estimate, and the estimate without the doubtful clusters."""

import numpy as np

from sampler.models.backgrounds import FIRST_BACKGROUND, Background, with_one_background
from sampler.posterior.matching import by_size, contingency, match

CREDIBLE = 0.5
"""A cluster is believed if its median member is in it at least this often."""
JUDGED_ON_DRAWS = 400
APART = 0.25
"""A cluster stands apart if its members are anywhere else under this share as often as together."""


class Membership:
    """In each draw, clusters are matched one to one with those of the estimate, by their overlap."""

    def __init__(self, labels: np.ndarray, draws: np.ndarray) -> None:
        self.labels, self.draws = labels, draws
        (ours, clusters), (theirs, top) = with_one_background(labels), with_one_background(draws)
        self.tables = contingency(ours, theirs)[:, :clusters, :top]
        """Draw x cluster of the estimate x cluster of the draw: the items in both."""
        self._names = np.tile(np.arange(256, dtype=np.int16), (len(draws), 1))
        self._names[:, :top] = [match(table) for table in self.tables]

    def of_own(self) -> np.ndarray:
        """The share of the draws in which each item is in its own cluster or background."""
        stays, labels = np.zeros(len(self.labels), np.int32), self.labels.astype(np.int16)
        for names, draw in zip(self._names, self.draws, strict=True):
            stays += names.take(draw) == labels
        return stays / len(self.draws)

    def of_others(self, items: np.ndarray) -> np.ndarray:
        """Item x label: how often each is in a background, or beside a typical member of a cluster."""
        chances, sizes = np.zeros((len(items), 256)), np.bincount(self.labels)[: self.tables.shape[1]]
        for table, draw in zip(self.tables, self.draws[:, items], strict=True):
            clustered = draw < FIRST_BACKGROUND
            chances[clustered, : len(sizes)] += table[:, draw[clustered]].T / sizes
            chances[~clustered, draw[~clustered]] += 1
        return chances / len(self.draws)


def in_backgrounds(draws: np.ndarray) -> np.ndarray:
    """Background x item: the share of the draws in which it is there."""
    return np.array([(draws == kind).mean(axis=0) for kind in Background])


def believed(labels: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Dissolve the clusters that are not believed, the most doubtful first.

    Each member goes where it is most often: to another cluster, to a background, or to be alone. No item
    joins one that is mostly alone, since doubtful items could otherwise be passed between two such for ever.
    """
    labels, draws = labels.astype(int), draws[:: 1 + len(draws) // JUDGED_ON_DRAWS]
    while True:
        clustered = labels < FIRST_BACKGROUND
        labels[clustered] = by_size(labels[clustered])
        membership, sizes = Membership(labels, draws), np.bincount(labels[clustered])
        own, clusters = membership.of_own(), len(sizes)
        medians = [np.median(own[labels == cluster]) for cluster in range(clusters)]
        doubtful = (int(k) for k in np.argsort(medians, kind="stable") if medians[k] < CREDIBLE)
        worst = next((k for k in doubtful if not _stands_apart(membership, k)), None)
        if clusters == 1 or worst is None:
            return labels
        members, singles = (
            np.flatnonzero(labels == worst),
            np.flatnonzero(np.isin(labels, np.flatnonzero(sizes == 1))),
        )
        others = np.setdiff1d(np.arange(clusters), [worst, *labels[_mostly_alone(singles, draws)]])
        places = np.r_[others if len(others) else worst, list(Background)]
        labels[members] = places[membership.of_others(members)[:, places].argmax(axis=1)]
        loners = _mostly_alone(members, draws)[: FIRST_BACKGROUND - clusters]
        labels[loners] = clusters + np.arange(len(loners))
        if (labels[members] == worst).all():
            return labels


def _stands_apart(membership: Membership, cluster: int) -> bool:
    """Whether the cluster's members have nowhere else to go.

    A chain that has yet to mix holds a clone in several parts, and so matches it less than half the time.
    Dissolving it would put its members with items that they are never with.
    """
    members = np.flatnonzero(membership.labels == cluster)
    if 2 * len(_mostly_alone(members, membership.draws)) >= len(members):
        return False
    chances = membership.of_others(members)
    together = (chances[:, cluster] * len(members) - 1) / max(len(members) - 1, 1)
    chances[:, cluster] = 0
    return bool(np.median(chances.max(axis=1)) < APART * np.median(together))


def _mostly_alone(items: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Those of the items that are a cluster of their own more often than not."""
    alone = [(np.bincount(draw)[draw[items]] == 1) & (draw[items] < FIRST_BACKGROUND) for draw in draws]
    return items[np.mean(alone, axis=0) > CREDIBLE]
