"""A tree's evidence: the probability of the clusters' fractions, with the shares integrated out.

In each sample, a clone's fraction is its own share plus its children's fractions. So the integral can be done
from the leaves up. Each clone passes its parent a message: the mean and variance of its fraction, given its
own reads and its descendants'. Taking that distribution to be normal is the only approximation.

Nodes 0 to K - 1 are the clones. Node K is the root, which stands for all the cells and has a fraction of
exactly 1. A clone whose parent is OFF is on no tree.
"""

import math
from typing import NamedTuple

import numpy as np

from sampler.numerics.compiled import entry, inline, kernel
from sampler.tree.fractions import Fractions
from sampler.tree.prior import (
    SPARSITIES,
    TOLERANCE_FLOOR,
    TOLERANCES,
    log_shape_prior,
    share_posterior,
    share_tables,
)

OFF = -1
ROOT_VARIANCE = 1e-10


class Messages(NamedTuple):
    """The data, and the messages of the tree that was last evaluated. Tables are node x sample."""

    observed: np.ndarray
    read_variances: np.ndarray
    off_costs: np.ndarray  # the log prior odds against each clone's being on no tree
    log_shape_prior: np.ndarray  # for each number of leaves
    tables: np.ndarray
    sparsities: np.ndarray
    tolerances: np.ndarray

    levels: np.ndarray  # the places of the present sparsity and tolerance in their lists
    variances: np.ndarray  # of the reads and the tolerance together
    parents: np.ndarray
    order: np.ndarray  # the nodes, each before its parent
    waiting: np.ndarray  # scratch: the children of each node that are not yet in `order`
    stale: np.ndarray
    children_means: np.ndarray  # of the sum of the children's fractions
    children_variances: np.ndarray
    own_means: np.ndarray
    own_variances: np.ndarray
    log_evidences: np.ndarray  # each node's term, summed over the samples

    @classmethod
    def of(cls, fractions: Fractions, off_costs: np.ndarray) -> Messages:
        observed = np.pad(fractions.means, ((0, 1), (0, 0)), constant_values=1.0)
        variances = np.pad(fractions.variances, ((0, 1), (0, 0)), constant_values=ROOT_VARIANCE)
        nodes, tables = len(observed), np.zeros((4, *observed.shape))
        return cls(
            *(
                observed,
                variances,
                off_costs,
                log_shape_prior(nodes - 1),
                share_tables(),
                SPARSITIES,
                TOLERANCES,
            ),
            *(np.array([len(SPARSITIES) // 2, 0]), variances.copy()),
            *np.full((3, nodes), OFF),
            *(np.ones(nodes, bool), *tables, np.zeros(nodes)),
        )


@kernel
def set_levels(messages: Messages, sparsity: int, tolerance: int, heat: float) -> None:
    """A heat above 1 multiplies the variances, which lets a chain that is starting pass between trees."""
    messages.levels[0], messages.levels[1] = sparsity, tolerance
    for node in range(len(messages.parents) - 1):
        for sample in range(messages.observed.shape[1]):
            size = max(messages.observed[node, sample], 0.0) + TOLERANCE_FLOOR
            error = messages.tolerances[tolerance] ** 2 * size
            messages.variances[node, sample] = heat * (messages.read_variances[node, sample] + error)
    for node in range(len(messages.parents)):
        messages.stale[node] = True


@inline
def message(
    messages: Messages, node: int, sample: int, children_mean: float, children_variance: float
) -> tuple[float, float, float]:
    """The node's log evidence in one sample, and the mean and variance of its fraction."""
    level, observed, noise = (
        messages.levels[0],
        messages.observed[node, sample],
        messages.variances[node, sample],
    )
    gap, variance = observed - children_mean, noise + children_variance
    log_evidence, share, share_variance = share_posterior(
        messages.tables[level], messages.sparsities[level], gap, variance
    )
    pull = noise / variance
    return log_evidence, observed - pull * (gap - share), pull * (children_variance + pull * share_variance)


@kernel
def log_posterior(messages: Messages, parents: np.ndarray) -> float:
    """Up to a constant. Only the messages that differ from the last tree's are worked out again."""
    nodes, samples = messages.observed.shape
    leaves = _sort(messages, parents)
    stale = messages.stale
    for node in messages.order:
        if parents[node] != messages.parents[node] and messages.parents[node] != OFF:
            stale[messages.parents[node]] = True
        if parents[node] != messages.parents[node] and parents[node] != OFF:
            stale[parents[node]] = True
        messages.parents[node] = parents[node]
    for node in messages.order:
        if stale[node]:
            for sample in range(samples):
                messages.children_means[node, sample] = messages.children_variances[node, sample] = 0.0
            if parents[node] != OFF:
                stale[parents[node]] = True

    total = messages.log_shape_prior[leaves] + log_normaliser(messages, count_off(parents))
    for node in messages.order:
        if stale[node]:
            _renew(messages, node)
        total += messages.log_evidences[node]
        parent = parents[node]
        if parent == OFF and node < nodes - 1:
            total -= messages.off_costs[node]
        elif parent != OFF and stale[parent]:
            for sample in range(samples):
                messages.children_means[parent, sample] += messages.own_means[node, sample]
                messages.children_variances[parent, sample] += messages.own_variances[node, sample]
    return total


@kernel
def log_normaliser(messages: Messages, off: int) -> float:
    """Of the shares' prior, over all the samples. Each of the `off` clones has a Beta(a, 1) fraction."""
    (nodes, samples), a = messages.observed.shape, messages.sparsities[messages.levels[0]]
    on = nodes - off
    return samples * (math.lgamma(on * a) - on * math.lgamma(a) + off * math.log(a))


@inline
def count_off(parents: np.ndarray) -> int:
    off = 0
    for clone in range(len(parents) - 1):
        off += parents[clone] == OFF
    return off


@inline
def _renew(messages: Messages, node: int) -> None:
    total = 0.0
    for sample in range(messages.observed.shape[1]):
        at = node, sample
        term, messages.own_means[at], messages.own_variances[at] = message(
            messages, node, sample, messages.children_means[at], messages.children_variances[at]
        )
        total += term
    messages.log_evidences[node], messages.stale[node] = total, False


@inline
def _sort(messages: Messages, parents: np.ndarray) -> int:
    """List the nodes so that each comes after all its children. Returns the number of leaves."""
    waiting, listed = messages.waiting, 0
    leaves = count_children(parents, waiting)
    for first in range(len(parents)):
        node = first
        while node != OFF and waiting[node] == 0:
            messages.order[listed], waiting[node] = node, -1
            listed += 1
            node = parents[node]
            if node != OFF:
                waiting[node] -= 1
    return leaves


@inline
def count_children(parents: np.ndarray, children: np.ndarray) -> int:
    """Fill in each node's number of children. Returns the number of clones that have none."""
    root, leaves = len(parents) - 1, len(parents) - 1
    for node in range(root + 1):
        children[node] = 0
    for parent in parents:
        if parent != OFF:
            leaves -= parent != root and children[parent] == 0
            children[parent] += 1
    return leaves


@kernel
def gain_of_joining(messages: Messages, child: int, parent: int, least: float, changes: np.ndarray) -> float:
    """The change in log evidence if `child`, now on no tree, joined `parent`. Only the path to the root
    changes.

    The walk ends once the gain is below `least`. `changes` is scratch for two numbers a sample.
    """
    samples, node, gain = messages.observed.shape[1], parent, 0.0
    for sample in range(samples):
        changes[0, sample] = messages.own_means[child, sample]
        changes[1, sample] = messages.own_variances[child, sample]
    while node != OFF:
        gain -= messages.log_evidences[node]
        for sample in range(samples):
            at = node, sample
            children_variance = max(messages.children_variances[at] + changes[1, sample], 0.0)
            term, mean, variance = message(
                messages, node, sample, messages.children_means[at] + changes[0, sample], children_variance
            )
            gain += term
            changes[0, sample] = mean - messages.own_means[at]
            changes[1, sample] = variance - messages.own_variances[at]
        if gain < least:
            return -np.inf
        node = messages.parents[node]
    return gain


@entry
def evaluate(messages: Messages, parents: np.ndarray, sparsity: int, tolerance: int) -> float:
    """`log_posterior` for Python. The messages are left as those of this tree."""
    set_levels(messages, sparsity, tolerance, 1.0)
    return log_posterior(messages, parents)
