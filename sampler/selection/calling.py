"""What the caller asked of a mutation, and whether a missing entry means that it asked in vain."""

import numpy as np

from sampler.data import Counts
from sampler.models.counts.reads import Threshold

STRICTEST = Threshold(5, 0.06)
"""No caller is taken to ask for more. The lowest mutations of a file may just be its lowest clone."""
MANY_MISSING = 0.05
"""The share of the entries."""
FEW_EMPTY = 0.02
"""Listed entries with at most one variant read, for each missing entry."""


def lists_calls_alone(data: Counts) -> bool:
    """Whether many entries are missing, while almost none is listed as having no variant reads."""
    listed = data.depth > 0
    listed = listed[np.ix_(listed.any(axis=1), listed.any(axis=0))]
    missing, empty = (~listed).sum(), ((data.depth > 0) & (data.alt <= 1)).sum()
    return bool(missing >= MANY_MISSING * listed.size and empty <= FEW_EMPTY * missing)


def threshold(data: Counts, censored: bool) -> Threshold:
    """From the weakest hundredth of the calls. Without censoring, a mutation's best entry is its call."""
    alt, vafs = data.alt, data.alt / np.maximum(data.depth, 1)
    if not censored:
        alt, vafs = alt.max(axis=1), vafs.max(axis=1)
    if not (called := alt >= 2).any():
        return Threshold(2, 0.0)
    reads, vaf = (float(np.quantile(each[called], 0.01, method="lower")) for each in (alt, vafs))
    return Threshold(min(int(reads), STRICTEST.reads), min(round(vaf, 4), STRICTEST.vaf))
