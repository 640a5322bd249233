"""Dahl's (2003) sequentially allocated split-merge move, with positions integrated out.

A split of n items into n_a and n_b is accepted with probability

    min(1, posterior ratio x selection ratio / q),

and the merge that undoes it with the reciprocal. q is the probability of dealing the items, in random order,
to the two anchors as they lie in the split state. Dahl takes two items at random as anchors, so that the
selection ratio is 1. The default takes clusters at random, so that small ones get their turn.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sampler.mcmc.partition import (
    HAND,
    SPARE_ROWS,
    Partition,
    clear_row,
    close_gaps,
    copy_row,
    relabel,
    sum_rows,
)
from sampler.models.likelihood import Conjugate
from sampler.numerics.compiled import inline, kernel, signed, unsigned
from sampler.numerics.lanes import WIDTH, load, maximum, minimum, store
from sampler.numerics.special import exp

WHOLE, BLEND = 2, 3
"""The spare rows after those of the two sides: both sides together, and scratch."""
MAX_LEAN = 18.0
"""Bounds the log odds of dealing an item either way, so that a hand's probability stays within a float."""


class Proposals(NamedTuple):
    number: int  # in each iteration
    split_share: float  # the probability that one is a split, unless `dahl`
    dahl: bool  # anchors at random and exact predictive densities, as published


@kernel
def split_merge(
    model: Conjugate, partition: Partition, log_open: np.ndarray, proposals: Proposals, rng: Generator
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
        if b < 0 or (splitting and (sizes[a] < 2 or log_open[clusters] == -np.inf)):
            continue
        log_u = -rng.standard_exponential()

        if splitting:
            copy_row(stats, a, spare + WHOLE)
            size = _gather(partition, a, b, rng)
            log_q, size_a = _deal(model, partition, size, -1, -np.inf, proposals.dahl, rng)
            gain = (
                model.log_marginal(spare, size_a)
                + model.log_marginal(spare + 1, size - size_a)
                - marginals[a]
            )
            if (
                log_u
                < gain + _log_odds(partition, log_open, proposals, clusters, size_a, size - size_a) - log_q
            ):
                _split(partition, stats, a, size, size_a)
                stale = True
        else:
            size_a, size = int(sizes[a]), int(sizes[a] + sizes[b])
            sum_rows(stats, a, b, spare + WHOLE)
            gain = marginals[a] + marginals[b] - model.log_marginal(spare + WHOLE, size)
            needed = (
                log_u + gain + _log_odds(partition, log_open, proposals, clusters - 1, size_a, size - size_a)
            )
            if needed >= 0:  # q is at most 1, so most merges are refused without looking at an item
                continue
            _gather(partition, a, b, rng)
            if _deal(model, partition, size, a, needed, proposals.dahl, rng)[0] > needed:
                _merge(partition, stats, a, b)
                stale = True


@inline
def _below(bound: int, rng: Generator) -> int:
    return int(rng.random() * bound)


@inline
def _two_below(bound: int, rng: Generator) -> tuple[int, int]:
    first, second = _below(bound, rng), _below(bound - 1, rng)
    return first, second + (second >= first)


@inline
def _choose(labels: np.ndarray, clusters: int, proposals: Proposals, rng: Generator) -> tuple[int, int]:
    """The same cluster twice to split it, two to merge them, or -1 for no proposal."""
    if proposals.dahl:
        if len(labels) < 2:
            return -1, -1
        first, second = _two_below(len(labels), rng)
        return signed(labels[first]), signed(labels[second])
    if rng.random() < proposals.split_share:
        cluster = _below(clusters, rng)
        return cluster, cluster
    return _two_below(clusters, rng) if clusters > 1 else (-1, -1)


@inline
def _log_odds(
    partition: Partition, log_open: np.ndarray, proposals: Proposals, merged: int, size_a: int, size_b: int
) -> float:
    """The prior ratio and the selection ratio of a split, from `merged` clusters to one more."""
    size, log_gammas = size_a + size_b, partition.log_gammas
    prior = log_open[merged] + log_gammas[size_a] + log_gammas[size_b] - log_gammas[size]
    if proposals.dahl:
        return prior
    forward = proposals.split_share / (merged * size * (size - 1.0))
    reverse = (1 - proposals.split_share) / ((merged + 1.0) * merged * size_a * size_b)
    return prior + math.log(reverse / forward)


@kernel
def _gather(partition: Partition, a: int, b: int, rng: Generator) -> int:
    """List the members of clusters a and b, with a random anchor from a first and one from b second."""
    labels, members = partition.labels, partition.members
    size = 0
    for item in range(len(labels)):
        members[unsigned(size)] = item
        size += (labels[item] == a) | (labels[item] == b)
    for place, cluster in ((0, a), (1, b)):
        skip = _below(int(partition.sizes[cluster]) - (place if a == b else 0), rng)
        for index in range(place, size):
            skip -= labels[members[index]] == cluster
            if skip < 0:
                members[place], members[index] = members[index], members[place]
                break
    return size


@kernel
def _deal(
    model: Conjugate, partition: Partition, size: int, replay: int, floor: float, exact: bool, rng: Generator
) -> tuple[float, int]:
    """Deal the gathered items into the first two spare rows. Returns log q and the size of the first.

    Each goes to a side with weight (items there so far) x (its likelihood given them). If `replay` is a
    cluster, its members go to the first side instead, and dealing stops once log q is below `floor`.
    """
    members, sides, odds = partition.members, partition.sides, partition.odds
    spare = len(model.stats) - SPARE_ROWS
    for side in range(2):
        clear_row(model.stats, spare + side)
        model.add(spare + side, signed(members[side]), 1.0)
        sides[side] = side
    dealt, size_a, log_q, common, refresh_at = 2, 1, 0.0, 0.0, 2
    while dealt < size and log_q > floor:
        if dealt == refresh_at:  # Estimates move ever less as the sides grow.
            common = _estimate(model, 0, size_a, size) - _estimate(model, 1, dealt - size_a, size)
            refresh_at = 2 * dealt + 2

        # Under fixed estimates, the odds of several items can be worked out together.
        hand = 1 if exact else min(size - dealt, refresh_at - dealt, HAND)
        for card in range(hand):
            place = unsigned(dealt + card)
            other = place + unsigned(_below(size - dealt - card, rng))
            members[place], members[other] = members[other], members[place]
            item = signed(members[place])
            if exact:
                odds[card] = _log_predictive(model, spare, size_a, item)
                odds[card] -= _log_predictive(model, spare + 1, dealt - size_a, item)
            else:
                odds[card] = common + model.lean(item)
        for card in range(0, hand, WIDTH):
            store(odds, card, exp(minimum(maximum(load(odds, card), -MAX_LEAN), MAX_LEAN)))

        q = 1.0
        for card in range(hand):
            item = signed(members[unsigned(dealt)])
            weight_a, weight_b = size_a * odds[card], dealt - size_a
            weight = weight_a + weight_b
            to_a = partition.labels[item] == replay if replay >= 0 else rng.random() * weight < weight_a
            q *= (weight_a * to_a + weight_b * (1 - to_a)) / weight
            sides[unsigned(dealt)] = 1 - to_a
            model.add(spare + 1 - to_a, item, 1.0)
            size_a, dealt = size_a + to_a, dealt + 1
        log_q += math.log(q)
    return log_q, size_a


@inline
def _estimate(model: Conjugate, side: int, dealt: int, size: int) -> float:
    """In a large cluster each side borrows a few average items.

    Without them the side that grows first fits better everywhere, takes all, and hides a small subcluster.
    """
    stats, spare, borrowed = model.stats, len(model.stats) - SPARE_ROWS, min(size // 256, 8)
    if borrowed:
        for column in range(0, stats.shape[1], WIDTH):
            loan = borrowed / size * load(stats, (spare + WHOLE, column))
            store(stats, (spare + BLEND, column), load(stats, (spare + side, column)) + loan)
    return model.plug_in(spare + (BLEND if borrowed else side), dealt + borrowed, side)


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
