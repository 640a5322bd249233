"""Whether reads scatter beyond the binomial, and how far, from short pilot runs. docs/models.md has the rule.

An excess is the variance beyond the binomial's, as a multiple of it.
"""

import copy
import math
from collections.abc import Iterator
from typing import Any, NamedTuple, cast

import numpy as np
from scipy.special import log_softmax

from sampler.data import CopyNumber, Counts
from sampler.posterior.clusters import relabel
from sampler.posterior.estimate import point_estimate
from sampler.result import Result
from sampler.runtime.run import fit, start
from sampler.target.base import Learnt
from sampler.target.counts import EMPTY_VAF, CountsTarget

PILOT = {"chains": 1, "max_clusters": 64}
LADDER_ITEMS = 2_000
PRECISIONS = (20, 10**7)
DECISIVE = 15
"""The log evidence by which the beta-binomial must beat the binomial."""


class Residuals(NamedTuple):
    excess: float
    harmless: float  # the excess that would cut no clone in two, or that could be chance


class Rung(NamedTuple):
    excess: float
    precision: float
    evidence: float
    crispness: float  # the mean log posterior: the evidence less the partition's entropy
    result: Result


def choose(target: CountsTarget) -> Learnt:
    """The precision, or None for the binomial, and the reason. It does not depend on the seed."""
    data = target.data
    settings = PILOT | {"position_prior": "sparse" if target.prior_shape < 1 else "uniform"}

    # With half the reads, the binomial does not cut an overdispersed clone into pieces that fit.
    halved = copy.copy(data)
    halved.alt, halved.depth = data.alt / 2, data.depth / 2
    found = _residuals(data, fit(halved, overdispersion="none", iterations=30, **settings), len(data.ids))
    if found.excess > found.harmless / 2:
        pilot = _subset(data, max(LADDER_ITEMS, len(data.ids) // 10))
        ladder = list(_ladder(pilot, settings))
        likeliest = max(ladder, key=lambda rung: rung.evidence)
        chosen = _cautious(ladder, likeliest, pilot)
        found = _residuals(pilot, chosen.result, len(data.ids))
        # The estimate of the evidence falls short by about 1 for each cluster that overlaps another.
        surplus = max(
            ladder[0].result.trace["clusters"].mean() - likeliest.result.trace["clusters"].mean(), 0
        )
        real = likeliest.evidence - ladder[0].evidence > DECISIVE + surplus
        if real and max(found.excess, likeliest.excess / 3) > found.harmless:
            return {
                "precision": chosen.precision,
                "reason": f"Reads are overdispersed. The precision, {chosen.precision:,.0f}, "
                f"allows {1 + chosen.excess:.1f} times the binomial variance at a typical depth.",
            }
    return {"precision": None, "reason": "Within clusters, reads show no overdispersion that matters."}


def _subset(data: Counts, items: int) -> Counts:
    rows = np.sort(np.random.default_rng(0).permutation(np.flatnonzero(data.depth.any(axis=1)))[:items])
    copies = data.copy_number and CopyNumber(*(field[rows] for field in data.copy_number))
    return Counts(data.alt[rows], data.depth[rows], copies)


def _residuals(data: Counts, result: Result, all_items: int) -> Residuals:
    """Only cells in which a cluster is present count: it is their scatter that cuts clones."""
    labels, depth = point_estimate(result.snapshot.kept_labels()[0]), data.depth
    means = result.snapshot.target.predicted(relabel(result.snapshot, labels).positions.mean(axis=0)[labels])[
        0
    ]
    sizes = np.broadcast_to(np.bincount(labels)[labels, None], depth.shape)
    used = (means > EMPTY_VAF) & (np.minimum(means, 1 - means) * depth >= 5) & (sizes > 1)
    if not used.any():
        return Residuals(0, math.inf)
    p, n = means[used], sizes[used]
    squares = (data.values[used] - p) ** 2 * depth[used] / (p * (1 - p)) * n / (n - 1)
    variance = 1.0
    for _ in range(30):  # Huber's proposal 2, which a few outliers do not throw.
        variance = float(np.minimum(squares, 2.5**2 * variance).mean() / 0.9776)
    # The gain from cutting a clone of n items grows as n excess^2.
    typical = sizes.mean() * all_items / len(labels)
    return Residuals(variance - 1, max(0.15, 4.5 / math.sqrt(typical), 3 * math.sqrt(2 / len(squares))))


def _ladder(data: Counts, settings: dict[str, Any]) -> Iterator[Rung]:
    """Broaden one chain step by step. From a broad start, real clones would merge and stay merged."""
    depth = float(np.median(data.depth[data.alt > EMPTY_VAF * data.depth]))
    run = start(data, overdispersion=PRECISIONS[1], iterations=100, **settings)
    first = best = _rung(0, PRECISIONS[1], run.result())
    yield best
    for excess in 2 ** np.arange(-2, 30, 0.5):
        precision = float(f"{(depth - 1) / excess - 1:.3g}")
        if precision < PRECISIONS[0]:
            return
        if precision < PRECISIONS[1]:
            run.update(overdispersion=precision)
            yield (rung := _rung(excess, precision, run.result()))
            best = max(best, rung, key=lambda each: each.evidence)
            binomial = best.evidence < first.evidence + DECISIVE
            if rung.evidence < best.evidence - DECISIVE and (binomial or not _within_reach(rung, best)):
                return


def _rung(excess: float, precision: float, result: Result) -> Rung:
    """log p(data) = log p(data, partition) - log p(partition | data), the last taken given the positions."""
    tables = cast(CountsTarget, result.snapshot.target).tables()
    draws, estimates = result.snapshot.chains[0].draws, []
    for draw in result.snapshot.kept(3)[0]:
        labels, sizes = draws.labels[draw], np.bincount(draws.labels[draw])
        points = np.searchsorted(
            tables.grid.edges[1:-1], draws.positions[draws.offsets[draw] :][: len(sizes), 0]
        )
        scores = sum(
            tables.table[rows[:, None], at] for rows, at in zip(tables.cells.places.T, points.T, strict=True)
        )
        chances = log_softmax(scores + np.log(sizes), axis=1)[np.arange(len(labels)), labels]
        estimates.append(draws.trace["log_posterior"][draw] - chances.sum())
    evidence, crispness = tables.log_scale + np.array(
        [np.mean(estimates), draws.trace["log_posterior"].mean()]
    )
    return Rung(excess, precision, evidence, crispness, result)


def _within_reach(rung: Rung, likeliest: Rung) -> bool:
    return 1 + likeliest.excess <= 1 + rung.excess <= 3.5 * (1 + likeliest.excess)


def _cautious(ladder: list[Rung], likeliest: Rung, data: Counts) -> Rung:
    """Real clones are not quite beta-binomial: the likeliest precision cuts some in overlapping parts."""
    near = [rung for rung in ladder if _within_reach(rung, likeliest)]
    slack = min(0.02 * np.count_nonzero(data.alt > EMPTY_VAF * data.depth), 30)
    crispest = max(rung.crispness for rung in near)
    return [rung for rung in near if rung.crispness >= crispest - slack][-1]
