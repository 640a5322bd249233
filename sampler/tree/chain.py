"""A Markov chain over trees. A tree is an array of parents, as in `evidence`."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sampler.mcmc.moves.allocation import pick
from sampler.numerics.compiled import entry, inline, kernel
from sampler.tree.evidence import (
    OFF,
    Messages,
    count_children,
    count_off,
    gain_of_joining,
    log_normaliser,
    log_posterior,
    set_levels,
)
from sampler.tree.fractions import Fractions

FIRST_HEAT = 30.0
NEGLIGIBLE = 20.0
"""A parent is not followed to the root once it is less likely than the present one by this much in the log,
and by 1 more for each sample."""
UNLIKELY = 0.02
"""How often, beside a likely one, a parent or child is proposed that the fractions seem to rule out."""


class Proposals(NamedTuple):
    """They depend on the data alone, so they cancel from the acceptance ratios or are easily put in."""

    largest_first: np.ndarray
    may_contain: np.ndarray  # clone x node: 1 if the node could be the clone's ancestor, or else UNLIKELY
    likeness: np.ndarray  # clone x clone: the weight of proposing to swap the two
    trial: np.ndarray  # scratch: a whole number for each node, such as a tree
    weights: np.ndarray  # scratch: a number for each node
    changes: np.ndarray  # scratch: two numbers for each sample

    @classmethod
    def of(cls, fractions: Fractions) -> Proposals:
        means, variances, _ = fractions
        clones, samples = means.shape
        excess = (means[:, None] - means) / np.sqrt(variances[:, None] + variances + 1e-4)
        may_contain = np.where((excess.clip(0) ** 2).sum(axis=2) < 16 + samples, 1.0, UNLIKELY)
        may_contain = np.c_[may_contain * (1 - np.eye(clones)), np.ones(clones)]
        likeness = 1 / np.maximum((excess**2).sum(axis=2).argsort().argsort(), 1) * (1 - np.eye(clones))
        scratch = np.empty(clones + 1, np.int64), np.empty(clones + 1), np.empty((2, samples))
        return cls(np.argsort(-means.sum(axis=1)), may_contain, likeness, *scratch)


@entry
def sample(
    messages: Messages,
    proposals: Proposals,
    parents: np.ndarray,
    heats: np.ndarray,
    trees: np.ndarray,
    levels: np.ndarray,
    rng: Generator,
) -> None:
    """One sweep for each heat, each recorded in a row of `trees` and of `levels`."""
    for sweep in range(len(heats)):
        set_levels(messages, messages.levels[0], messages.levels[1], heats[sweep])
        for clone in proposals.largest_first:
            _regraft(messages, proposals, parents, clone, rng)
        present = log_posterior(messages, parents)
        for clone in proposals.largest_first:
            for move in range(2):
                _copy(parents, proposals.trial)
                log_ratio = _swap(proposals, clone, rng) if move else _reinsert(proposals, clone, rng)
                if log_ratio > -np.inf:
                    proposed = log_posterior(messages, proposals.trial)
                    if proposed - present + log_ratio > -rng.standard_exponential():
                        present = proposed
                        _copy(proposals.trial, parents)
        _learn_levels(messages, parents, present, heats[sweep], rng)
        _copy(parents, trees[sweep])
        _copy(messages.levels, levels[sweep])


@kernel
def _regraft(
    messages: Messages, proposals: Proposals, parents: np.ndarray, clone: int, rng: Generator
) -> None:
    """Cut the clone off with its descendants, and draw its parent from all the nodes that are left
    (Gibbs)."""
    root, weights, old = len(parents) - 1, proposals.weights, parents[clone]
    parents[clone] = OFF
    log_posterior(messages, parents)
    children = proposals.trial
    leaves = count_children(parents, children)
    # Only a clone without children can be on no tree. The clone's own place in `weights` stands for that.
    staying_off, off = -np.inf, count_off(parents)
    if not children[clone]:
        staying_off = log_normaliser(messages, off) - log_normaliser(messages, off - 1)
        staying_off -= messages.off_costs[clone]
    present = staying_off if old == OFF else gain_of_joining(messages, clone, old, -np.inf, proposals.changes)
    least, best = present - NEGLIGIBLE - messages.observed.shape[1], -np.inf
    for node in range(root + 1):
        weights[node] = staying_off if node == clone else -np.inf
        if _top(parents, node) == root:
            weights[node] = gain_of_joining(messages, clone, node, least, proposals.changes)
            if node != root and not children[node]:
                weights[node] += messages.log_shape_prior[leaves - 1] - messages.log_shape_prior[leaves]
        best = max(best, weights[node])
    for node in range(root + 1):
        weights[node] = math.exp(weights[node] - best)
    new = _draw(weights, rng)
    parents[clone] = old if new < 0 else OFF if new == clone else new


@inline
def _swap(proposals: Proposals, clone: int, rng: Generator) -> float:
    """Let two clones change places in `trial`. Returns the log of the Hastings ratio, or -inf for no move."""
    tree, other = proposals.trial, _draw(proposals.likeness[clone], rng)
    if other < 0:
        return -np.inf
    tree[clone], tree[other] = tree[other], tree[clone]
    for node in range(len(tree)):
        tree[node] = other if tree[node] == clone else clone if tree[node] == other else tree[node]
    return 0.0


@inline
def _reinsert(proposals: Proposals, clone: int, rng: Generator) -> float:
    """Take the clone alone out of `trial`, and put it between another node and some of that node's children.

    Its own children pass to its parent. Being on no tree is proposed as often as an unlikely parent.
    """
    tree, may_contain = proposals.trial, proposals.may_contain
    root, old = len(tree) - 1, tree[clone]
    new = OFF if rng.random() < UNLIKELY else _draw(may_contain[clone], rng)
    if new != OFF and new != root and tree[new] == OFF:
        return -np.inf
    log_ratio = _log_chance_of_parent(may_contain[clone], old) - _log_chance_of_parent(
        may_contain[clone], new
    )
    for node in range(root):
        if node == clone or tree[node] == OFF:
            continue
        adoption = may_contain[node, clone] / 2
        if tree[node] == clone:
            log_ratio += math.log(adoption)
            tree[node] = old
        elif tree[node] == old:
            log_ratio += math.log(1 - adoption)
        if tree[node] == new:
            adopted = rng.random() < adoption
            log_ratio -= math.log(adoption if adopted else 1 - adoption)
            tree[node] = clone if adopted else new
    tree[clone] = new
    return log_ratio


@inline
def _log_chance_of_parent(weights: np.ndarray, parent: int) -> float:
    return math.log(UNLIKELY if parent == OFF else (1 - UNLIKELY) * weights[parent] / _total(weights))


@kernel
def _learn_levels(
    messages: Messages, parents: np.ndarray, present: float, heat: float, rng: Generator
) -> None:
    """Propose a neighbouring sparsity, and then a neighbouring tolerance."""
    for which in range(2):
        sparsity, tolerance = messages.levels[0], messages.levels[1]
        step = 1 if rng.random() < 0.5 else -1
        new_sparsity, new_tolerance = sparsity + step * (1 - which), tolerance + step * which
        if 0 <= new_sparsity < len(messages.sparsities) and 0 <= new_tolerance < len(messages.tolerances):
            set_levels(messages, new_sparsity, new_tolerance, heat)
            proposed = log_posterior(messages, parents)
            if proposed - present > -rng.standard_exponential():
                present = proposed
            else:
                set_levels(messages, sparsity, tolerance, heat)


@inline
def _top(parents: np.ndarray, node: int) -> int:
    while parents[node] != OFF:
        node = parents[node]
    return node


@inline
def _draw(weights: np.ndarray, rng: Generator) -> int:
    return pick(weights, len(weights), rng.random() * _total(weights))


@inline
def _total(weights: np.ndarray) -> float:
    total = 0.0
    for weight in weights:
        total += weight
    return total


@inline
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for index in range(len(source)):
        target[index] = source[index]


def run_chain(
    fractions: Fractions, off_costs: np.ndarray, draws: int, rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draw x node parents, and the levels of each draw. Half as many sweeps come first, while the chain
    cools.

    All clones start on no tree, so the first sweep builds one greedily, from the largest clone down.
    """
    cooling = np.geomspace(FIRST_HEAT, 1, draws // 3)
    heats = np.r_[cooling, np.ones(draws // 6 + draws)]
    parents = np.full(len(fractions.sizes) + 1, OFF)
    trees, levels = np.empty((len(heats), len(parents)), np.int64), np.empty((len(heats), 2), np.int64)
    sample(Messages.of(fractions, off_costs), Proposals.of(fractions), parents, heats, trees, levels, rng)
    return trees[-draws:], levels[-draws:]
