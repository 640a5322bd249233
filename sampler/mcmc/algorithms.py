"""An algorithm is a list of moves, with the arrays that they work on.

An iteration depends only on the labels, the positions, the hyperparameters and the sticks that the one before
left.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sampler.mcmc.moves.allocation import allocate, allocate_to_sticks
from sampler.mcmc.moves.alpha import condition_on, escobar_west, log_gamma_variate
from sampler.mcmc.moves.split_merge import Proposals, split_merge
from sampler.mcmc.moves.sticks import break_sticks, redraw_stick_labels
from sampler.mcmc.partition import Partition, close_gaps, count_backgrounds
from sampler.models.concentration import Weights, draw_log_alpha
from sampler.models.counts.binomial import Binomial
from sampler.models.gaussian.hyperprior import ALPHA0, BETA0, KAPPA0
from sampler.models.gaussian.normal import draw_latent_points
from sampler.models.gaussian.student import Student
from sampler.models.likelihood import Conjugate, Likelihood
from sampler.models.statistics import clear_row, recount
from sampler.numerics.compiled import entry, inline, kernel, with_methods


class Common(NamedTuple):
    """What every algorithm has."""

    partition: Partition
    prior: Weights
    proposals: Proposals
    log_alpha: np.ndarray  # one number
    hyperparameters: np.ndarray  # the Gaussian model's kappa0, alpha0 and beta0
    first_hyperparameters: np.ndarray  # as the settings have them
    learnt: np.ndarray  # whether each of those is sampled
    log_new_cluster: np.ndarray  # scratch: log alpha for each K below the cap


@with_methods
class Fast(NamedTuple):
    """The default for every likelihood. Alpha is integrated out, and drawn only to be recorded."""

    model: Likelihood
    common: Common

    def conjugate(self) -> Conjugate:
        return self.model.conjugate()

    def iterate(self, rng: Generator) -> None:
        model, partition, log_new_cluster = (
            self.model,
            self.common.partition,
            self.common.prior.log_new_cluster,
        )
        model.prepare(partition.labels, partition.clusters[0])
        top = allocate(model, partition, log_new_cluster, rng)
        model.draw_latents(partition.labels, top, rng)
        close_gaps(partition, model.conjugate().stats, top)
        split_merge(model.conjugate(), partition, log_new_cluster, self.common.proposals, rng)
        model.learn_prior(partition.sizes, partition.clusters[0], rng)
        _draw_positions(model.conjugate(), partition, partition.clusters[0], rng)

    def log_alpha(self, rng: Generator) -> float:
        return draw_log_alpha(self.common.prior, self.common.partition.clusters[0], rng)


@with_methods
class StickBreaking(NamedTuple):
    """The published sampler for read counts. The cycle is entered at step 2."""

    model: Binomial
    common: Common
    log_weights: np.ndarray  # by slot
    stick_weights: np.ndarray  # by stick, to show

    def log_alpha(self, rng: Generator) -> float:
        return self.common.log_alpha[0]

    def conjugate(self) -> Conjugate:
        return self.model

    def iterate(self, rng: Generator) -> None:
        model, common, partition, prior = self.model, self.common, self.common.partition, self.common.prior
        slots = len(partition.sticks)
        log_left = break_sticks(partition, math.exp(common.log_alpha[0]), self.log_weights, rng)  # step 2
        log_alpha = log_gamma_variate(slots + prior.shape - 1, rng) - math.log(
            prior.rate - log_left
        )  # step 5
        common.log_alpha[0] = log_alpha
        for slot in range(slots):
            self.stick_weights[partition.sticks[slot]] = math.exp(self.log_weights[slot])
        for slot in range(partition.clusters[0], slots):  # step 3 for empty sticks
            clear_row(model.stats, slot)
            model.draw_position(slot, 0, rng)
        model.prepare(partition.labels, slots)
        allocate_to_sticks(model, partition, self.log_weights, rng)  # step 1
        close_gaps(partition, model.stats, slots)
        if common.proposals.number:  # step 4
            condition_on(log_alpha, common.log_new_cluster)
            split_merge(model, partition, common.log_new_cluster, common.proposals, rng)
            redraw_stick_labels(partition, math.exp(log_alpha), rng)
        _draw_positions(model, partition, partition.clusters[0], rng)  # step 3


@with_methods
class LatentGibbs(NamedTuple):
    """The published sampler for measurements: DPMUnc."""

    model: Student
    common: Common

    def log_alpha(self, rng: Generator) -> float:
        return self.common.log_alpha[0]

    def conjugate(self) -> Conjugate:
        return self.model.latent

    def iterate(self, rng: Generator) -> None:
        model, common, partition = self.model, self.common, self.common.partition
        draw_latent_points(model.latent, partition.labels, partition.clusters[0], rng)
        model.tabulate(partition.sizes, partition.clusters[0])
        condition_on(common.log_alpha[0], common.log_new_cluster)
        close_gaps(partition, model.latent.stats, allocate(model, partition, common.log_new_cluster, rng))
        common.log_alpha[0] = escobar_west(common.prior, common.log_alpha[0], partition.clusters[0], rng)
        _draw_positions(model.latent, partition, partition.clusters[0], rng)


Algorithm = Fast | StickBreaking | LatentGibbs


@kernel
def _draw_positions(model: Conjugate, partition: Partition, clusters: int, rng: Generator) -> None:
    for cluster in range(clusters):
        model.draw_position(cluster, int(partition.sizes[cluster]), rng)


@entry
def sample(
    algorithm: Algorithm,
    statistics_are_current: bool,
    gaps: np.ndarray,
    trace: np.ndarray,
    labels: np.ndarray,
    positions: np.ndarray,
    rng: Generator,
) -> None:
    """Run `gaps[0]` iterations and record a draw, and so on. Nothing is recorded after the last gap.

    A draw is a row of `trace`, a row of `labels`, and the next K rows of `positions`.
    """
    model, partition = algorithm.conjugate(), algorithm.common.partition
    items, row = len(partition.labels), 0
    if not statistics_are_current:
        recount(model, partition.labels, partition.clusters[0])
        count_backgrounds(partition)
    for draw in range(len(gaps)):
        for _ in range(gaps[draw]):
            algorithm.iterate(rng)
        if draw == len(trace):
            return
        clusters = partition.clusters[0]
        log_posterior, entropy = algorithm.common.prior.log_v[clusters], 0.0
        log_posterior += count_backgrounds(partition) + model.log_latent_prior(partition.labels)
        for cluster in range(clusters):
            size = int(partition.sizes[cluster])
            log_posterior += partition.log_gammas[size] + model.log_marginal(cluster, size)
            entropy += size / items * math.log(items / size)
            for kind in range(positions.shape[1]):
                for j in range(positions.shape[2]):
                    positions[row, kind, j] = model.positions[cluster, kind, j]
            row += 1
        for item in range(items):
            labels[draw, item] = partition.labels[item]
        trace[draw].clusters = clusters
        trace[draw].log_alpha = algorithm.log_alpha(rng)
        trace[draw].log_posterior = log_posterior
        trace[draw].entropy = entropy
        trace[draw].kappa0 = _if_learnt(algorithm.common, KAPPA0)
        trace[draw].alpha0 = _if_learnt(algorithm.common, ALPHA0)
        trace[draw].beta0_scale = _if_learnt(algorithm.common, BETA0)


@inline
def _if_learnt(common: Common, which: int) -> float:
    return common.hyperparameters[which] if common.learnt[which] else np.nan
