"""Gibbs sweeps that offer each item every cluster."""

import math

import numpy as np
from numpy.random import Generator

from sampler.mcmc.partition import Backgrounds, Partition
from sampler.models.backgrounds import FIRST_BACKGROUND
from sampler.models.counts.binomial import Binomial
from sampler.models.likelihood import Scorer
from sampler.numerics.compiled import inline, kernel, signed, unsigned
from sampler.numerics.lanes import (
    WIDTH,
    broadcast,
    count_from,
    if_equal,
    if_less,
    largest,
    load,
    maximum,
    store,
    total,
)
from sampler.numerics.special import exp

SAFE_RANGE = 300.0
"""Scores are exponentiated relative to the item's best in an earlier sweep, while that is within this range.

Not waiting for this sweep's best saves a pass over the clusters.
"""


@kernel
def allocate(model: Scorer, partition: Partition, log_new_cluster: np.ndarray, rng: Generator) -> int:
    """One sweep of Neal's (2000) algorithm 2. Returns the number of slots in use, some of which may be empty.

    Item i joins cluster k with weight n_k p(i | k), and a new one with weight V(K + 1) / V(K) p(i), where
    n_k and K do not count i. If p(i) is an estimate, a birth is accepted with the probability of its
    importance ratio and a death with the reciprocal, which makes the step exact. It joins a background of
    n_b others with weight (n_b + 1) p(i | b).
    """
    labels, sizes, weights, peaks = partition.labels, partition.sizes, partition.weights, partition.peaks
    backgrounds, kinds = partition.backgrounds, len(partition.backgrounds.labels)
    top = clusters = partition.clusters[0]
    # The backgrounds' n_b + 1 and the new cluster's 1 cannot sum to more than this.
    log_most_outside = math.log(1.0 + (kinds + len(labels) if kinds else 0))
    for item in range(len(labels)):
        own = signed(labels[item])
        alone = own < FIRST_BACKGROUND and sizes[unsigned(own)] == 1
        if kinds and alone and clusters == 1:  # The prior has at least one cluster.
            continue
        log_new = log_new_cluster[unsigned(clusters - alone)] + model.log_marginal_alone(item)
        best_outside = log_new
        for kind in range(kinds):
            best_outside = max(best_outside, backgrounds.log_likelihoods[item, kind])

        # The item stays if u is below its own cluster's probability. A bound often shows that it is.
        u = rng.random()
        if own < FIRST_BACKGROUND and not alone:
            log_outside = best_outside + log_most_outside
            if u * (1 + model.most_odds_of_leaving(item, own, sizes, top, log_outside)) < 1:
                continue

        while True:
            peak, best, mass = peaks[item], broadcast(best_outside), broadcast(0.0)
            for first in range(0, top, WIDTH):
                others = load(sizes, first) - if_equal(count_from(first), own, 1.0, 0.0)
                score, factor = model.score(item, own, first)
                score = if_less(0.0, others, score, -np.inf)
                weight = if_less(0.0, others, others * factor, 0.0) * exp(score - peak)
                store(weights, first, weight)
                best, mass = maximum(score, best), mass + weight
            if not abs(largest(best) - peak) > SAFE_RANGE:
                break
            peaks[item] = largest(best)
        weight_new = total(exp(broadcast(log_new - peak))) / WIDTH
        weight_own = weights[unsigned(own)] if own < FIRST_BACKGROUND else 0.0
        weight_backgrounds = 0.0
        if kinds:
            weight_backgrounds = _weigh_backgrounds(backgrounds, item, own, peak)

        partition.masses[item] = whole = total(mass) + weight_new + weight_backgrounds
        u = u * whole - weight_own
        if u < 0:
            continue
        if u < weight_new:
            if alone:
                continue
            new = 0
            while sizes[new] > 0:
                new += 1
            model.open_cluster(new, item, rng)
            if not _accept(model.log_importance_ratio(new, item), rng):
                continue
            clusters += 1
            top = max(top, new + 1)
        else:
            if u < weight_new + weight_backgrounds:
                kind = pick(backgrounds.weights, kinds, u - weight_new)
                new = backgrounds.labels[kind] if kind >= 0 else -1
            else:
                if own < FIRST_BACKGROUND:
                    weights[own] = 0.0
                new = pick(weights, top, u - weight_new - weight_backgrounds)
            if new < 0 or new == own or (alone and not _accept(-model.log_importance_ratio(own, item), rng)):
                continue
        clusters -= alone
        _move(model, partition, item, own, new)
    return top


@inline
def _weigh_backgrounds(backgrounds: Backgrounds, item: int, own: int, peak: float) -> float:
    """Fill in the item's weight of joining each, and return their sum."""
    mass = 0.0
    for kind in range(len(backgrounds.labels)):
        others = backgrounds.sizes[backgrounds.components[item, kind]] - (backgrounds.labels[kind] == own)
        backgrounds.weights[kind] = (others + 1) * math.exp(backgrounds.log_likelihoods[item, kind] - peak)
        mass += backgrounds.weights[kind]
    return mass


@kernel
def allocate_to_sticks(
    model: Binomial, partition: Partition, log_weights: np.ndarray, rng: Generator
) -> None:
    """Item i joins each of the C sticks, empty or not, with weight exp(log_weights[k]) p(i | k)."""
    weights, top = partition.weights, len(partition.sticks)
    for item in range(len(partition.labels)):
        own = signed(partition.labels[item])
        best = broadcast(-np.inf)
        for first in range(0, top, WIDTH):
            score = model.score(item, own, first)[0] + load(log_weights, first)
            store(weights, first, score)
            best = maximum(score, best)
        peak, mass = largest(best), broadcast(0.0)
        for first in range(0, top, WIDTH):
            weight = exp(load(weights, first) - peak)
            store(weights, first, weight)
            mass += weight
        new = pick(weights, top, rng.random() * total(mass))
        if new >= 0 and new != own:
            _move(model, partition, item, own, new)


@inline
def pick(weights: np.ndarray, top: int, u: float) -> int:
    """The index at which the running sum of weights passes u, or -1 if rounding left it short."""
    for index in range(top):
        u -= weights[index]
        if u < 0:
            return index
    return -1


@inline
def _accept(log_ratio: float, rng: Generator) -> bool:
    return log_ratio > -rng.standard_exponential()


@inline
def _move(model: Scorer, partition: Partition, item: int, old: int, new: int) -> None:
    partition.labels[item] = new
    _count(partition, item, old, -1.0)
    _count(partition, item, new, 1.0)
    model.move(item, old, new)


@inline
def _count(partition: Partition, item: int, label: int, change: float) -> None:
    if label < FIRST_BACKGROUND:
        partition.sizes[label] += change
        return
    backgrounds = partition.backgrounds
    for kind in range(len(backgrounds.labels)):
        if backgrounds.labels[kind] == label:
            backgrounds.sizes[backgrounds.components[item, kind]] += change
