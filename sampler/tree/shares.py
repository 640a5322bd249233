"""Draws of the clones' shares on one tree, from the root down. Every draw obeys the sum rule."""

import numpy as np
from numpy.random import Generator

from sampler.tree.evidence import OFF, Messages

DRAWS = 200
STEPS = 24
"""A share's distribution is tabulated on this many intervals."""


def draw_shares(messages: Messages, rng: Generator) -> np.ndarray:
    """Node x draw x sample, for the tree that the messages were last evaluated on. NaN for a clone off it."""
    shape = len(messages.parents), DRAWS, messages.observed.shape[1]
    fractions, shares = np.ones(shape), np.full(shape, np.nan)
    for node in messages.order[::-1]:
        if messages.parents[node] == OFF and node < shape[0] - 1:
            continue
        children = np.flatnonzero(messages.parents == node)
        shares[node] = _own_share(messages, node, fractions[node], rng) if len(children) else fractions[node]
        if len(children):
            fractions[children] = _divide(messages, children, fractions[node] - shares[node], rng)
    return shares


def _own_share(messages: Messages, node: int, fraction: np.ndarray, rng: Generator) -> np.ndarray:
    """From share^(a - 1) N(fraction - share; the children's mean and variance), between 0 and the
    fraction."""
    a, deviation = messages.sparsities[messages.levels[0]], np.sqrt(messages.children_variances[node])
    gap = fraction - messages.children_means[node]
    low, high = (gap - 4 * deviation).clip(0, fraction), (gap.clip(0) + 4 * deviation).clip(0, fraction)
    edges = np.linspace(low, high, STEPS + 1)
    powers = edges**a
    log_masses = np.log(np.diff(powers, axis=0).clip(1e-300))
    log_masses -= (((edges[1:] + edges[:-1]) / 2 - gap) / deviation) ** 2 / 2
    cumulative = np.exp(log_masses - log_masses.max(axis=0)).cumsum(axis=0)
    chosen = (cumulative < rng.random(gap.shape) * cumulative[-1]).sum(axis=0, keepdims=True)
    start, end = (np.take_along_axis(powers, chosen + step, axis=0)[0] for step in (0, 1))
    return np.minimum((start + rng.random(gap.shape) * (end - start)) ** (1 / a), fraction)


def _divide(messages: Messages, children: np.ndarray, total: np.ndarray, rng: Generator) -> np.ndarray:
    """The children's fractions, given their messages and that they add up to `total`."""
    means, variances = messages.own_means[children, None], messages.own_variances[children, None]
    free = means + np.sqrt(variances) * rng.standard_normal((len(children), *total.shape))
    fractions = (free + variances / variances.sum(axis=0) * (total - free.sum(axis=0))).clip(1e-12)
    return fractions * total / fractions.sum(axis=0)
