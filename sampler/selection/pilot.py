"""Short chains, run in the caller's thread, and the evidence that they find for a model."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from sampler.mcmc.algorithms import Common, Fast
from sampler.mcmc.chain import Chain
from sampler.mcmc.state import State
from sampler.mcmc.workspace import workspace
from sampler.models.backgrounds import FIRST_BACKGROUND, Background
from sampler.models.counts.backgrounds import LEAST_CALLED, log_handicap
from sampler.models.counts.model import CountsModel
from sampler.models.counts.tabulated import Tabulated
from sampler.numerics.compiled import entry
from sampler.numerics.lanes import WIDTH, aligned, if_less, load, store
from sampler.numerics.special import log
from sampler.runtime.cores import core

Progress = Callable[[float], None]
"""Takes the share of the work that is done. It may raise an exception to stop the work."""

DECISIVE = 15.0
"""The log evidence by which an extension must beat the model without it."""
ITERATIONS = 60
BATCH = 5


class Pilot(NamedTuple):
    model: CountsModel
    chain: Chain
    evidence: float  # log p(reads | model), less the binomial coefficients
    clarity: float
    """The integrated completed likelihood (Biernacki et al. 2000): the evidence less the entropy of the
    items' labels, at the best state. It charges for clusters that overlap."""
    strict_evidence: float
    """The evidence if a clonal mutation's genotypes shared a weight of 1, and did not have 1 each."""

    def beats(self, other: Pilot) -> bool:
        return self.evidence > other.evidence + DECISIVE


def run_pilot(model: CountsModel, check: Callable[[], None], earlier: Pilot | None = None) -> Pilot:
    """Run afresh, or from an earlier pilot's state. `check` is called between batches, and may raise."""
    model = model.with_settings(model.settings.replace(iterations=ITERATIONS, burn_in=0))
    chain = earlier.chain.under(model.settings) if earlier else Chain.first(model, 0)
    algorithm, estimates, normalisers = workspace(model), [], []
    assert isinstance(algorithm, Fast) and isinstance(algorithm.model, Tabulated)
    chain = chain.ready_for(model, 0)
    with ThreadPoolExecutor(1) as beside_the_chain:
        while chain.iteration < chain.end:
            check()
            with core():
                chain = chain.advanced(algorithm, None, BATCH)
                if chain.end - chain.iteration < ITERATIONS / 2:
                    estimates.append(_evidence(algorithm.model, algorithm.common))
                    normalisers.append(beside_the_chain.submit(_normalisers, model, chain.state))
    evidence, entropy = np.transpose(estimates)
    called, genotypes = np.transpose([each.result() for each in normalisers])
    evidence -= called
    evidence += model.tables().log_scales.sum()
    return Pilot(model, chain, evidence.mean(), (evidence - entropy).max(), (evidence - genotypes).mean())


def _normalisers(model: CountsModel, state: State) -> tuple[float, float]:
    """The log chance of being called, and the log weight of all genotypes, each summed over the mutations.

    Only called mutations are listed, so models are compared on the likelihood given that. A clone's lacks the
    division by its chance, and a tail's has a handicap that stands for it.
    """
    clustered, selection = state.labels < FIRST_BACKGROUND, model.selection
    fractions = state.positions[np.where(clustered, state.labels, 0), 0]
    chances = model.reads().chance_called(model.copies().vafs(fractions, 1), selection.threshold)
    called = np.log(np.maximum(chances, LEAST_CALLED))[clustered].sum()
    if (in_tail := state.labels == Background.TAIL).any():
        reads, copies = model.reads().take(in_tail), model.copies().take(in_tail)
        called += log_handicap(reads, copies, selection.threshold, np.array(selection.tail_limits)).sum()
    return called, model.genotypes().log_total_weights(fractions)[clustered].sum()


def _evidence(model: Tabulated, common: Common) -> tuple[float, float]:
    """Chib's (1995) identity at the present state: log p(data) = log p(data, z) - log p(z | data).

    z is the labels and genotypes, and p(z | data) is taken given the clusters' positions and sizes. What is
    left is the likelihood of the mixture, less a price for each position and each weight that it has fitted.
    """
    partition, backgrounds = common.partition, common.partition.backgrounds
    items, clusters = len(partition.labels), int(partition.clusters[0])
    sizes, log_marginals = partition.sizes[:clusters], np.empty(clusters)
    scores = aligned(items, clusters)
    _score_all(model, partition.labels, partition.sizes, scores, log_marginals)
    of_backgrounds = backgrounds.log_likelihoods + np.log(backgrounds.sizes + 1)[backgrounds.components]
    scores = np.hstack([scores[:, :clusters], of_backgrounds])
    peaks = scores.max(axis=1, keepdims=True)
    weights = np.exp(np.maximum(scores - peaks, -50))
    masses = weights.sum(axis=1)
    entropy = np.log(masses).sum() - ((weights * np.log(weights)).sum(axis=1) / masses).sum()

    samples, points = model.points.shape[0], model.points[:, :clusters].T.astype(int)
    stats = model.stats[:clusters].reshape(clusters, samples, -1)
    for_positions = log_marginals.sum() - np.take_along_axis(stats, points[..., None], 2).sum()
    for_sizes = common.prior.log_v[clusters] + sum(math.lgamma(n) - n * math.log(n) for n in sizes)
    # A weight with a flat prior costs log N even if nothing joins it.
    for_sizes += sum(math.lgamma(n + 1) - n * math.log(n + 1) - math.log(items) for n in backgrounds.sizes)
    return peaks.sum() + np.log(masses).sum() + for_positions + for_sizes, entropy


@entry
def _score_all(
    model: Tabulated, labels: np.ndarray, sizes: np.ndarray, scores: np.ndarray, log_marginals: np.ndarray
) -> None:
    """Fill in log(size x likelihood) for every item and cluster, and each cluster's log marginal."""
    model.prepare(labels, len(log_marginals))
    for cluster in range(len(log_marginals)):
        log_marginals[cluster] = model.log_marginal(cluster, int(sizes[cluster]))
    for item in range(len(labels)):
        for first in range(0, len(log_marginals), WIDTH):
            score, factor = model.score(item, FIRST_BACKGROUND, first)
            size = load(sizes, first)
            store(scores, (item, first), score + log(if_less(0.0, size, size * factor, 1.0)))
