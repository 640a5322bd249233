"""Whether to learn the Gaussian model's priors, and to allow correlation. docs/measurements.md gives the
rule.

The paper's model stands unless another predicts the items decisively better and also gives other clusters.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from sampler.data import Measurements
from sampler.mcmc.chain import Chain
from sampler.mcmc.workspace import workspace
from sampler.models.backgrounds import FIRST_BACKGROUND
from sampler.models.gaussian.model import GaussianModel
from sampler.models.gaussian.selection import GaussianSelection
from sampler.posterior.estimate import point_estimate
from sampler.posterior.matching import ari
from sampler.runtime.cores import core
from sampler.selection.gaussian import may_be_correlated, propose
from sampler.selection.pilot import DECISIVE, Progress
from sampler.settings import Settings

PILOT_ITEMS = 1_000
ITERATIONS, BATCH = 300, 15
FITS_BADLY = 35.0
"""By how much learnt priors must predict better. It is well over `DECISIVE`, since no real data fit
exactly."""
SAME_ANSWER = 0.9
"""Two point estimates with at least this adjusted Rand index, and as many clusters, are the same answer."""
ENOUGH_TO_CUT, MANY_PIECES = 60, 4
"""With this many items and clusters, full covariance is tried whether or not any correlation shows."""
MOST_TIED = 0.2
"""If more of a column's values than this are exact repeats, learnt priors would shrink a cluster onto
each."""


def select(model: GaussianModel, progress: Progress) -> GaussianSelection:
    """The result depends neither on the seed nor on the priors that the user has set."""
    asked, first = model.settings, replace(model.selection, pending=False)
    measured = np.flatnonzero(~np.isnan(model.values).all(axis=1))
    rows = np.sort(np.random.default_rng(0).permutation(measured)[:PILOT_ITEMS])
    if _has_ties(model.values[rows], model.variances[rows]):
        return first
    data = Measurements(model.data.values[rows], model.data.variances[rows])
    settings = Settings(ignore_uncertainty=asked.ignore_uncertainty, iterations=ITERATIONS).resolved(data)
    pilots: list[_Pilot] = []

    def run(selection: GaussianSelection) -> _Pilot:
        pilots.append(_Pilot(GaussianModel(data, settings, selection), lambda: progress(len(pilots) / 4)))
        return pilots[-1]

    chosen = likeliest = run(first)
    if asked.learn_priors == "auto":
        run(replace(first, learns_priors=True))
        if first.standardised and asked.standardise == "auto":
            # A column may be wide because clusters lie along it, while they are round in the original units.
            run(
                replace(
                    propose(model.data, asked.replace(standardise="never")),
                    made_under=first.made_under,
                    pending=False,
                    learns_priors=True,
                )
            )
        likeliest = max(pilots, key=lambda pilot: pilot.log_predictive)
        if likeliest.log_predictive > chosen.log_predictive + FITS_BADLY and likeliest.differs_from(chosen):
            chosen = likeliest
    elif first.learns_priors and may_be_correlated(model.data, asked):
        # Learnt priors cut a sloping cluster into round pieces, which show no correlation.
        run(replace(first, learns_priors=False))
    if may_be_correlated(model.data, asked) and any(
        pilot.may_be_cut_up or pilot.shows_correlation for pilot in pilots
    ):
        correlated = run(replace(first, learns_priors=asked.learn_priors != "off", correlated=True))
        to_beat = max(likeliest.log_predictive, chosen.log_predictive + DECISIVE)
        if correlated.log_predictive > to_beat and correlated.differs_from(chosen):
            chosen = correlated
    return chosen.selection


class _Pilot:
    """`log_predictive` sums each item's log density given all the others, which a sweep works out anyway."""

    def __init__(self, model: GaussianModel, check: Callable[[], None]) -> None:
        self.model, self.selection, (items, samples) = model, model.selection, model.data.shape
        chain, algorithm, scores = Chain.first(model, 0).ready_for(model, 0), workspace(model), []
        partition, log_new_cluster = algorithm.common.partition, algorithm.common.prior.log_new_cluster
        while chain.iteration < chain.end:
            check()
            with core():
                chain = chain.advanced(algorithm, None, BATCH)
            if not chain.burning_in:
                weights = items - 1 + np.exp(log_new_cluster[chain.state.clusters])
                scores.append((np.log(partition.masses / weights) + partition.peaks).sum())
                if model.selection.correlated:
                    scores[-1] -= _optimism(chain.state.sizes, samples)
        self._draws = chain.draws
        self.log_predictive = np.mean(scores) - (~np.isnan(model.values) @ np.log(model.unit)).sum()

    @property
    def may_be_cut_up(self) -> bool:
        """Whether the clusters could be round pieces of sloping ones, in which no correlation shows."""
        return len(self.estimate) >= ENOUGH_TO_CUT and len(set(self.estimate)) >= MANY_PIECES

    @property
    def shows_correlation(self) -> bool:
        """Whether the correlations within the clusters are too large for chance. This spares most data a
        pilot.

        In a cluster of n, (n - 1) r^2 has a mean of 1 and a variance under 2 for each independent pair.
        """
        excess, pairs = 0.0, 0
        for cluster in np.unique(self.estimate[self.estimate < FIRST_BACKGROUND]):
            points = self.model.points()[self.estimate == cluster]
            points = points[:, np.ptp(points, axis=0) > 0]
            if min(len(points) - 2, points.shape[1]) > 1:
                squares = np.corrcoef(points.T)[np.triu_indices(points.shape[1], 1)] ** 2
                excess, pairs = excess + ((len(points) - 1) * squares - 1).sum(), pairs + len(squares)
        return excess > DECISIVE + 3 * np.sqrt(2 * pairs)

    @cached_property
    def estimate(self) -> np.ndarray:
        return point_estimate(self._draws.labels, "credible")

    def differs_from(self, other: _Pilot) -> bool:
        ours, theirs = self.estimate, other.estimate
        return len(set(ours)) != len(set(theirs)) or ari(ours, theirs) < SAME_ANSWER


def _optimism(sizes: np.ndarray, samples: int) -> float:
    """Under full covariance, items are scored at covariances that were drawn with their own help.

    That is worth a half for each parameter that the items decide. A small cluster's are mostly the prior's.
    """
    return ((sizes - 1) / (sizes + samples)).sum() * samples * (samples + 1) / 4


def _has_ties(values: np.ndarray, variances: np.ndarray) -> bool:
    exact = (column[noise == 0] for column, noise in zip(values.T, variances.T, strict=True))
    return any(len(column) - len(np.unique(column)) > MOST_TIED * len(values) for column in exact)
