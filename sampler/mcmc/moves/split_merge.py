"""Dahl's (2003) sequentially allocated split-merge move, with positions integrated out.

A split of n items into n_a and n_b is accepted with probability

    min(1, posterior ratio x selection ratio / q),

and the merge that undoes it with the reciprocal. q is the probability of allocating the items, in random
order, to the two anchors as they lie in the split state. Dahl takes two items at random as anchors, so the
selection ratio is 1. The default takes clusters at random, so that small ones get their turn.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sampler.mcmc.partition import BLOCK, Partition, close_gaps, relabel
from sampler.models.likelihood import Conjugate
from sampler.models.statistics import SPARE_ROWS, clear_row, copy_row, sum_rows
from sampler.numerics.compiled import inline, kernel, signed, unsigned
from sampler.numerics.lanes import WIDTH, load, maximum, minimum, store
from sampler.numerics.special import exp

UNION, SCRATCH = 2, 3
"""The spare rows after those of the two sides: both sides together, and scratch."""
MAX_LOG_ODDS = 18.0
"""Bounds an item's log odds of either side, so that a block's probability stays within a float."""


class Proposals(NamedTuple):
    number: int  # in each iteration
    split_share: float  # the probability that one is a split, unless `dahl`
    dahl: bool  # anchors at random and exact predictive densities, as published


@kernel
def split_merge(
    model: Conjugate, partition: Partition, log_new_cluster: np.ndarray, proposals: Proposals, rng: Generator
) -> None:
    labels, sizes, marginals = partition.labels, partition.sizes, partition.weights
    stats, spare, stale = model.stats, len(model.stats) - SPARE_ROWS, True
    for _ in range(proposals.number):
        clusters = partition.clusters[0]
        if stale:
            for cluster in range(clusters):
                marginals[cluster] = model.log_marginal(cluster, int(sizes[cluster]))
            stale = False
        a, b = _choose(labels, clusters, proposals, rng)
        splitting = a == b
        if b < 0 or (splitting and (sizes[a] < 2 or log_new_cluster[clusters] == -np.inf)):
            continue
        log_u = -rng.standard_exponential()

        if splitting:
            copy_row(stats, a, spare + UNION)
            size = _list_members(partition, a, b, rng)
            log_q, size_a = _allocate_sequentially(model, partition, size, -1, -np.inf, proposals.dahl, rng)
            gain = (
                model.log_marginal(spare, size_a)
                + model.log_marginal(spare + 1, size - size_a)
                - marginals[a]
            )
            if (
                log_u
                < gain
                + _log_prior_and_proposal_ratio(
                    partition, log_new_cluster, proposals, clusters, size_a, size - size_a
                )
                - log_q
            ):
                _split(partition, stats, a, size, size_a)
                stale = True
        else:
            size_a, size = int(sizes[a]), int(sizes[a] + sizes[b])
            sum_rows(stats, a, b, spare + UNION)
            gain = marginals[a] + marginals[b] - model.log_marginal(spare + UNION, size)
            least_log_q = (
                log_u
                + gain
                + _log_prior_and_proposal_ratio(
                    partition, log_new_cluster, proposals, clusters - 1, size_a, size - size_a
                )
            )
            if least_log_q >= 0:  # q is at most 1, so most merges are refused without looking at an item
                continue
            _list_members(partition, a, b, rng)
            if (
                _allocate_sequentially(model, partition, size, a, least_log_q, proposals.dahl, rng)[0]
                > least_log_q
            ):
                _merge(partition, stats, a, b)
                stale = True


@inline
def _random_index(bound: int, rng: Generator) -> int:
    return int(rng.random() * bound)


@inline
def _two_random_indices(bound: int, rng: Generator) -> tuple[int, int]:
    first, second = _random_index(bound, rng), _random_index(bound - 1, rng)
    return first, second + (second >= first)


@inline
def _choose(labels: np.ndarray, clusters: int, proposals: Proposals, rng: Generator) -> tuple[int, int]:
    """The same cluster twice to split it, two to merge them, or -1 for no proposal."""
    if proposals.dahl:
        if len(labels) < 2:
            return -1, -1
        first, second = _two_random_indices(len(labels), rng)
        return signed(labels[first]), signed(labels[second])
    if rng.random() < proposals.split_share:
        cluster = _random_index(clusters, rng)
        return cluster, cluster
    return _two_random_indices(clusters, rng) if clusters > 1 else (-1, -1)


@inline
def _log_prior_and_proposal_ratio(
    partition: Partition,
    log_new_cluster: np.ndarray,
    proposals: Proposals,
    merged: int,
    size_a: int,
    size_b: int,
) -> float:
    """The prior ratio and the selection ratio of a split, from `merged` clusters to one more."""
    size, log_gammas = size_a + size_b, partition.log_gammas
    prior = log_new_cluster[merged] + log_gammas[size_a] + log_gammas[size_b] - log_gammas[size]
    if proposals.dahl:
        return prior
    forward = proposals.split_share / (merged * size * (size - 1.0))
    reverse = (1 - proposals.split_share) / ((merged + 1.0) * merged * size_a * size_b)
    return prior + math.log(reverse / forward)


@kernel
def _list_members(partition: Partition, a: int, b: int, rng: Generator) -> int:
    """List the members of clusters a and b, with a random anchor from a first and one from b second."""
    labels, members = partition.labels, partition.members
    size = 0
    for item in range(len(labels)):
        members[unsigned(size)] = item
        size += (labels[item] == a) | (labels[item] == b)
    for place, cluster in ((0, a), (1, b)):
        skip = _random_index(int(partition.sizes[cluster]) - (place if a == b else 0), rng)
        for index in range(place, size):
            skip -= labels[members[index]] == cluster
            if skip < 0:
                members[place], members[index] = members[index], members[place]
                break
    return size


@kernel
def _allocate_sequentially(
    model: Conjugate, partition: Partition, size: int, replay: int, floor: float, exact: bool, rng: Generator
) -> tuple[float, int]:
    """Allocate the listed items to the first two spare rows. Returns log q and the size of the first.

    Each goes to a side with weight (items there so far) x (its likelihood given them). If `replay` is a
    cluster, its members go to the first side instead, and allocation stops once log q is below `floor`.
    """
    members, sides, odds = partition.members, partition.sides, partition.odds
    spare = len(model.stats) - SPARE_ROWS
    for side in range(2):
        clear_row(model.stats, spare + side)
        model.add(spare + side, signed(members[side]), 1.0)
        sides[side] = side
    allocated, size_a, log_q, common, refresh_at = 2, 1, 0.0, 0.0, 2
    while allocated < size and log_q > floor:
        if allocated == refresh_at:  # The estimates change less as the sides grow, so are renewed less.
            common = _estimate(model, 0, size_a, size) - _estimate(model, 1, allocated - size_a, size)
            refresh_at = 2 * allocated + 2

        # Under fixed estimates, the odds of several items can be worked out together.
        block = 1 if exact else min(size - allocated, refresh_at - allocated, BLOCK)
        for offset in range(block):
            place = unsigned(allocated + offset)
            other = place + unsigned(_random_index(size - allocated - offset, rng))
            members[place], members[other] = members[other], members[place]
            item = signed(members[place])
            if exact:
                odds[offset] = _log_predictive(model, spare, size_a, item)
                odds[offset] -= _log_predictive(model, spare + 1, allocated - size_a, item)
            else:
                odds[offset] = common + model.log_odds_of_first_side(item)
        for offset in range(0, block, WIDTH):
            store(odds, offset, exp(minimum(maximum(load(odds, offset), -MAX_LOG_ODDS), MAX_LOG_ODDS)))

        q = 1.0
        for offset in range(block):
            item = signed(members[unsigned(allocated)])
            weight_a, weight_b = size_a * odds[offset], allocated - size_a
            weight = weight_a + weight_b
            to_a = partition.labels[item] == replay if replay >= 0 else rng.random() * weight < weight_a
            q *= (weight_a * to_a + weight_b * (1 - to_a)) / weight
            sides[unsigned(allocated)] = 1 - to_a
            model.add(spare + 1 - to_a, item, 1.0)
            size_a, allocated = size_a + to_a, allocated + 1
        log_q += math.log(q)
    return log_q, size_a


@inline
def _estimate(model: Conjugate, side: int, allocated: int, size: int) -> float:
    """Estimate a side's position. In a large cluster, a few average items are added to each side for this.

    Without them, the side that happens to grow first has the better estimate in every sample, so it takes
    all the items and a small subcluster is never proposed.
    """
    stats, spare, borrowed = model.stats, len(model.stats) - SPARE_ROWS, min(size // 256, 8)
    if borrowed:
        for column in range(0, stats.shape[1], WIDTH):
            pseudo_items = borrowed / size * load(stats, (spare + UNION, column))
            store(stats, (spare + SCRATCH, column), load(stats, (spare + side, column)) + pseudo_items)
    return model.estimate_position(spare + (SCRATCH if borrowed else side), allocated + borrowed, side)


@kernel
def _log_predictive(model: Conjugate, row: int, size: int, item: int) -> float:
    result = 0.0
    for sign, count in ((1.0, size + 1), (-1.0, size)):
        model.add(row, item, sign)
        result += sign * model.log_marginal(row, count)
    return result


@inline
def _split(partition: Partition, stats: np.ndarray, cluster: int, size: int, size_a: int) -> None:
    new = partition.clusters[0]
    for index in range(size):
        if partition.sides[index]:
            partition.labels[partition.members[index]] = new
    copy_row(stats, len(stats) - SPARE_ROWS, cluster)
    copy_row(stats, len(stats) - SPARE_ROWS + 1, new)
    partition.sizes[cluster], partition.sizes[new] = size_a, size - size_a
    partition.clusters[0] += 1


@inline
def _merge(partition: Partition, stats: np.ndarray, a: int, b: int) -> None:
    relabel(partition.labels, b, a)
    sum_rows(stats, a, b, a)
    partition.sizes[a] += partition.sizes[b]
    partition.sizes[b] = 0.0
    close_gaps(partition, stats, partition.clusters[0])
