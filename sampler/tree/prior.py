"""The sparse prior on the clones' shares of a sample, and the integrals that it needs.

The shares of K clones and of the cells with no clone are Dirichlet(a, ..., a). A small sparsity a puts most
shares near zero, as they are in real tumours, where most ancestors have died out in any one sample.
"""

import math
from functools import cache

import numpy as np

from sampler.numerics.compiled import inline

SPARSITIES = np.array([0.02, 0.035, 0.06, 0.1, 0.16, 0.25, 0.4, 0.65, 1.0])
"""The values that a may have, with equal prior probabilities."""
TOLERANCES = np.array([0.0, 0.005, 0.01, 0.02, 0.04])
"""Likewise for the error in a fraction near 1 that no number of reads removes, as from purity or copy
number."""
TOLERANCE_FLOOR = 0.05
"""The error's variance is tolerance^2 x (fraction + this), since miscalled bases affect even an absent
clone."""
LOWEST, HIGHEST, STEP = -8.0, 12.0, 0.04
"""The table's range. Outside it, series are accurate to a few parts in a thousand."""


def log_shape_prior(clones: int) -> np.ndarray:
    """The log prior of one tree, for each number of leaves.

    Among all trees, few are chains and few are stars. So the number of leaves is given a prior of its own,
    and trees with the same number are equally likely. A tree is a Prüfer sequence of K - 1 parents, whose
    leaves are the clones that it does not name, and these sequences are counted one place at a time.
    """
    leaves = np.arange(clones + 1)
    log_counts = np.where(leaves == clones, 0, -np.inf)
    for _ in range(clones - 1):
        names_a_leaf = np.r_[log_counts[1:] + np.log(leaves[1:]), -np.inf]
        log_counts = np.logaddexp(log_counts + np.log(clones + 1 - leaves), names_a_leaf)
    return np.r_[-np.inf, -log_counts[1:]]


@cache
def share_tables() -> np.ndarray:
    """Sparsity x t x (log integral, mean, variance), for the density x^(a - 1) N(t; x, 1) on x > 0.

    The log integral is stored without its term -t^2 / 2 for negative t, so that it can be interpolated.
    """
    t, edges = np.arange(LOWEST, HIGHEST + 2 * STEP, STEP), (HIGHEST + 7) * np.linspace(0, 1, 800) ** 2
    x = (edges[1:] + edges[:-1]) / 2
    normal = np.exp((np.minimum(t, 0)[:, None] ** 2 - (t[:, None] - x) ** 2) / 2) / math.sqrt(2 * math.pi)
    powers = SPARSITIES[:, None, None] + np.arange(3)
    integral, first, second = np.moveaxis(normal @ (np.diff(edges[:, None] ** powers, axis=1) / powers), 2, 0)
    mean = first / integral
    return np.stack([np.log(integral), mean, second / integral - mean**2], axis=2)


@inline
def share_posterior(table: np.ndarray, a: float, gap: float, variance: float) -> tuple[float, float, float]:
    """The log integral, mean and variance of share^(a - 1) N(gap; share, variance) over positive shares."""
    deviation = math.sqrt(variance)
    t = gap / deviation
    if t >= HIGHEST:
        correction = (a - 1) / (t * t)
        return (a - 1) * math.log(gap) + correction * (a - 2) / 2, gap * (1 + correction), variance
    if t > LOWEST:
        place = (t - LOWEST) / STEP
        row = int(place)
        above = place - row
        log_integral = table[row, 0] + above * (table[row + 1, 0] - table[row, 0])
        mean = table[row, 1] + above * (table[row + 1, 1] - table[row, 1])
        spread = table[row, 2] + above * (table[row + 1, 2] - table[row, 2])
    else:
        log_integral = table[0, 0] - a * math.log(t / LOWEST)
        mean, spread = table[0, 1] * LOWEST / t, table[0, 2] * (LOWEST / t) ** 2
    return (
        log_integral - min(t, 0.0) ** 2 / 2 + (a - 1) * math.log(deviation),
        mean * deviation,
        spread * variance,
    )
