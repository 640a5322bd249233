"""Whether reads scatter beyond the binomial, and how far, from short pilot runs. docs/models.md has the rule.

An excess is the variance beyond the binomial's, as a multiple of it.
"""

import copy
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from sampler.data import CopyNumber, Counts
from sampler.mcmc.chain import Chain
from sampler.models.counts.model import CountsModel
from sampler.posterior.clusters import relabel
from sampler.posterior.estimate import point_estimate
from sampler.runtime.snapshot import Snapshot
from sampler.selection.pilot import Progress, run_pilot
from sampler.settings import Settings

EMPTY_VAF = 0.02
"""Below this VAF, a mutation is taken to be absent from a sample."""
PILOT_CAPS = (64, 250)
"""The pilots have the first cap on clusters, which is quicker, unless it binds."""
LADDER_ITEMS = 2_000
PRECISIONS = (20, 10**7)
DECISIVE = 15
"""The log evidence by which the beta-binomial must beat the binomial."""


class Residuals(NamedTuple):
    excess: float
    harmless: float  # the excess that would cut no clone in two, or that could be chance


class Candidate(NamedTuple):
    excess: float
    precision: float
    evidence: float
    mean_log_posterior: float  # the evidence less the partition's entropy
    pilot: Snapshot


def choose_precision(model: CountsModel, progress: Progress) -> tuple[float | None, str]:
    """The precision, or None for the binomial, and the reason. It does not depend on the seed."""
    data = model.data

    # With half the reads, the binomial does not cut an overdispersed clone into pieces that fit.
    halved = copy.copy(data)
    vars(halved).update(alt=data.alt / 2, depth=data.depth / 2)
    for cap in PILOT_CAPS:
        settings = Settings(chains=1, max_clusters=cap, iterations=30).resolved(data)
        first = _pilot(model, halved, settings, None, lambda: progress(0))
        if first.kept_trace()["clusters"].max() < cap:
            break
    found = _residuals(data, first, len(data.ids))
    if found.excess > found.harmless / 2:
        subset = _subset(data, max(LADDER_ITEMS, len(data.ids) // 10))
        ladder = list(_ladder(model, subset, settings.replace(iterations=100), progress))
        likeliest = max(ladder, key=lambda candidate: candidate.evidence)
        chosen = _cautious(ladder, likeliest, subset)
        found = _residuals(subset, chosen.pilot, len(data.ids))
        # The estimate of the evidence falls short by about 1 for each cluster that overlaps another.
        narrowest, best = (each.pilot.kept_trace()["clusters"].mean() for each in (ladder[0], likeliest))
        real = likeliest.evidence - ladder[0].evidence > DECISIVE + max(narrowest - best, 0)
        if real and max(found.excess, likeliest.excess / 3) > found.harmless:
            return chosen.precision, (
                f"Reads are overdispersed. The precision, {chosen.precision:,.0f}, "
                f"allows {1 + chosen.excess:.1f} times the binomial variance at a typical depth."
            )
    return None, "Within clusters, reads show no overdispersion that matters."


def _pilot(
    model: CountsModel,
    data: Counts,
    settings: Settings,
    precision: float | None,
    check: Callable[[], None],
    earlier: Chain | None = None,
) -> Snapshot:
    trial = CountsModel(data, settings, replace(model.selection, pending=False, precision=precision))
    return Snapshot(trial, settings, (run_pilot(trial, check, earlier),))


def _subset(data: Counts, items: int) -> Counts:
    rows = np.sort(np.random.default_rng(0).permutation(np.flatnonzero(data.depth.any(axis=1)))[:items])
    copies = data.copy_number and CopyNumber(*(field[rows] for field in data.copy_number))
    return Counts(data.alt[rows], data.depth[rows], copies)


def _residuals(data: Counts, pilot: Snapshot, all_items: int) -> Residuals:
    """Only cells in which a cluster is present count: it is their scatter that cuts clones."""
    labels, depth = point_estimate(pilot.kept_labels()[0]), data.depth
    means = pilot.model.predicted(relabel(pilot, labels).positions.mean(axis=0)[labels])[0]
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


def _ladder(model: CountsModel, data: Counts, settings: Settings, progress: Progress) -> Iterator[Candidate]:
    """Broaden one chain step by step. From a broad start, real clones would merge and stay merged."""
    depth, done = float(np.median(data.depth[data.alt > EMPTY_VAF * data.depth])), 0.2
    pilot = _pilot(model, data, settings, PRECISIONS[1], lambda: progress(done))
    first = best = _candidate(0, PRECISIONS[1], pilot)
    yield best
    for excess in 2 ** np.arange(-2, 30, 0.5):
        precision = float(f"{(depth - 1) / excess - 1:.3g}")
        if precision < PRECISIONS[0]:
            return
        if precision < PRECISIONS[1]:
            done += (1 - done) / 6
            pilot = _pilot(model, data, settings, precision, lambda: progress(done), pilot.chains[0])  # noqa: B023
            yield (rung := _candidate(excess, precision, pilot))
            best = max(best, rung, key=lambda each: each.evidence)
            binomial = best.evidence < first.evidence + DECISIVE
            if rung.evidence < best.evidence - DECISIVE and (binomial or not _within_reach(rung, best)):
                return


def _candidate(excess: float, precision: float, pilot: Snapshot) -> Candidate:
    """log p(data) = log p(data, partition) - log p(partition | data), the last taken given the positions."""
    assert isinstance(pilot.model, CountsModel)
    tables, draws, estimates = pilot.model.tables(), pilot.chains[0].draws, []
    for draw in pilot.kept(3)[0]:
        labels, sizes = draws.labels[draw], np.bincount(draws.labels[draw])
        points = np.searchsorted(
            tables.grid.edges[1:-1], draws.positions[draws.offsets[draw] :][: len(sizes), 0]
        )
        scores = sum(
            tables.table[rows[:, None], at] for rows, at in zip(tables.rows.T, points.T, strict=True)
        )
        chances = log_softmax(scores + np.log(sizes), axis=1)[np.arange(len(labels)), labels]
        estimates.append(draws.trace["log_posterior"][draw] - chances.sum())
    evidence, mean_log_posterior = tables.log_scale + np.array(
        [np.mean(estimates), draws.trace["log_posterior"].mean()]
    )
    return Candidate(excess, precision, evidence, mean_log_posterior, pilot)


def _within_reach(rung: Candidate, likeliest: Candidate) -> bool:
    return 1 + likeliest.excess <= 1 + rung.excess <= 3.5 * (1 + likeliest.excess)


def _cautious(ladder: list[Candidate], likeliest: Candidate, data: Counts) -> Candidate:
    """Real clones are not quite beta-binomial: the likeliest precision cuts some in overlapping parts."""
    near = [rung for rung in ladder if _within_reach(rung, likeliest)]
    slack = min(0.02 * np.count_nonzero(data.alt > EMPTY_VAF * data.depth), 30)
    highest = max(rung.mean_log_posterior for rung in near)
    return [rung for rung in near if rung.mean_log_posterior >= highest - slack][-1]
